"""A game's settings as options on a command line."""

import argparse
from collections.abc import Sequence
from typing import Any

from .settings import Setting, Switch


def option_name(setting: Setting) -> str:
    """Return a setting as it is typed, such as ``--first-click``."""
    return f"--{setting.name.replace('_', '-')}"


def add_settings(parser: "argparse._ActionsContainer", table: Sequence[Setting]) -> None:
    """Add an option for each setting to a parser or a group. `given_settings` reads them."""
    for setting in table:
        if isinstance(setting, Switch):
            parser.add_argument(
                option_name(setting), action="store_const", const="on", help=setting.help
            )
        else:
            default = "" if setting.default is None else f" (default: {setting.default})"
            parser.add_argument(option_name(setting), help=setting.help + default)


def given_settings(args: argparse.Namespace, table: Sequence[Setting]) -> dict[str, Any]:
    """Return the settings that were given, so that the rules supply the rest."""
    settings = {}
    for setting in table:
        if (text := getattr(args, setting.name)) is not None:
            try:
                settings[setting.name] = setting.parse(text)
            except ValueError as error:
                raise ValueError(f"{option_name(setting)}: {error}") from None
    return settings
