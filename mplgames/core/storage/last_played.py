"""The settings and display options that each game was last played with.

These are only a convenience, so a file that cannot be read or written is ignored.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..rules import Rules
from ..typed_json import decode, encode, to_line
from .files import home, read_bytes, write_atomically
from .saves import SHAPE_ERRORS


def remember(board: Rules, options: Mapping[str, object]) -> bool:
    """Store a board's settings, and the `options` that are strings, numbers or booleans.

    Returns False if the disk refused the file, so that the caller can try again later.
    """
    path = _settings_path(type(board))
    try:
        settings = {name: encode(value) for name, value in board.settings.items()}
        data = to_line(
            {"game": board.name, "settings": settings, "options": _scalar_options(options)}
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data, sync=False)
    except OSError:
        return False
    except ValueError:  # a setting that JSON cannot hold, so a retry would not help
        pass
    return True


def recall(rules: type[Rules]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the settings and options that `remember` stored. Each is empty if unreadable."""
    settings = {}
    options = {}
    with suppress(OSError, ValueError, *SHAPE_ERRORS):
        stored = json.loads(read_bytes(_settings_path(rules), megabytes=1))
        options = _scalar_options(stored["options"])
        decoded = {name: decode(value) for name, value in stored["settings"].items()}
        settings = rules(**decoded, seed=None).settings
    return settings, options


def _scalar_options(options: Mapping[str, object]) -> dict[str, Any]:
    """Return the options whose values are strings, numbers or booleans."""
    return {name: value for name, value in options.items() if isinstance(value, str | int | float)}


def _settings_path(rules: type[Rules]) -> Path:
    """Return the path of the file that stores a game's last settings."""
    # Hash the game's name, since it may hold characters that a file name cannot.
    digest = hashlib.sha256(rules.name.encode()).hexdigest()[:16]
    return home() / "last-played" / f"{digest}.json"
