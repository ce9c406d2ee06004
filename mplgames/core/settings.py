"""A game's settings, each defined in one place.

The constructor's checks, the command lines, the settings panel and the labels of records all
derive from the table in `Rules.setting_table`.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from .validation import boolean, one_of, real_number, whole_number

#: How much one step in the settings panel changes a probability.
_PROBABILITY_STEP = 0.05


@dataclass(frozen=True)
class Setting:
    """One keyword of a board's constructor.

    Parameters
    ----------
    name : str
        The keyword.
    default : object
        The default value, or None if the default depends on other settings.
    help : str
        The help text on the command line.
    title : str, optional
        The label in the settings panel. By default, the name in words.
    describe : callable, optional
        Returns the text for a value other than the default, for the labels of records.
    shorthand : bool
        True if the setting only stands for other settings, as a level stands for a size. A board
        does not store a shorthand, and the panel does not show one.
    """

    name: str
    default: Any
    help: str
    _: KW_ONLY
    title: str = ""
    describe: Callable[[Any], str] | None = None
    shorthand: bool = False

    def check(self, value: Any) -> Any:
        """Validate a value and return it as a plain Python value, or raise ValueError."""
        return value

    def parse(self, text: str) -> Any:
        """Convert text that a person typed to a valid value, or raise ValueError."""
        return self.check(text)

    def show(self, value: Any) -> str:
        """Return a value as text that `parse` reads."""
        return str(value)

    def step(self, value: Any, direction: int) -> Any:
        """Return the next value, for a `direction` of 1, or the one before, for -1."""
        return value


@dataclass(frozen=True, kw_only=True)
class Number(Setting):
    """A `Setting` that is a whole number from `low` to `high`."""

    low: int
    high: int | None = None

    def check(self, value: Any) -> int:
        return whole_number(self.name, value, self.low, self.high)

    def parse(self, text: str) -> int:
        return self.check(_converted(int, text))

    def step(self, value: int, direction: int) -> int:
        value = max(value + direction, self.low)
        return value if self.high is None else min(value, self.high)


@dataclass(frozen=True)
class Chance(Setting):
    """A `Setting` that is a probability."""

    def check(self, value: Any) -> float:
        return real_number(self.name, value, 0, 1)

    def parse(self, text: str) -> float:
        return self.check(_converted(float, text))

    def step(self, value: float, direction: int) -> float:
        value = round(value + _PROBABILITY_STEP * direction, 6)
        return min(max(value, 0.0), 1.0)


@dataclass(frozen=True, kw_only=True)
class Choice(Setting):
    """A `Setting` that is one of a few words, its `choices`."""

    choices: tuple[str, ...]

    def check(self, value: Any) -> str:
        return one_of(self.name, value, self.choices)

    def step(self, value: str, direction: int) -> str:
        return self.choices[(self.choices.index(value) + direction) % len(self.choices)]


@dataclass(frozen=True)
class Switch(Setting):
    """A `Setting` that is True or False."""

    def check(self, value: Any) -> bool:
        return boolean(self.name, value)

    def parse(self, text: str) -> bool:
        return one_of(self.name, text, ("on", "off")) == "on"

    def show(self, value: bool) -> str:
        return "on" if value else "off"

    def step(self, value: bool, direction: int) -> bool:
        return not value


def option_name(setting: Setting) -> str:
    """Return a setting's command-line option, such as ``--first-click``."""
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
    """Return the settings that were given on the command line, parsed and validated."""
    settings = {}
    for setting in table:
        text = getattr(args, setting.name)
        if text is not None:
            try:
                settings[setting.name] = setting.parse(text)
            except ValueError as error:
                raise ValueError(f"{option_name(setting)}: {error}") from None
    return settings


def _converted(kind: Callable[[str], Any], text: str) -> Any:
    """Return ``kind(text)``, or the text itself if that fails, for `Setting.check` to refuse."""
    try:
        return kind(text)
    except ValueError:
        return text
