"""Settings as text that is the same in every run, for labels and for telling games apart."""

import re
from typing import Any

from .typed_json import to_line


def describe(value: Any) -> str:
    """Return a value as text that is the same in every run: no memory address, and sets sorted."""
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(describe, value))) + "}"
    return re.sub(r" at 0x\w+", "", str(getattr(value, "__name__", value)))


def settings_key(settings: dict[str, Any]) -> str:
    """Return a string that is equal for two boards if and only if their settings are."""
    plain = {}
    for name, value in sorted(settings.items()):
        try:
            to_line(value)
        except (TypeError, ValueError):
            value = describe(value)
        plain[name] = value
    return to_line(plain).decode().rstrip("\n")
