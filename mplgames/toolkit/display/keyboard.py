"""Naming keys so that bindings work on any layout."""

from ..input_values import Key

_CYRILLIC_TO_LATIN = dict(
    zip("йцукенгшщзфывапролдячсмитьі", "qwertyuiopasdfghjklzxcvbnms", strict=True)
)
#: The AZERTY keys in the positions of W and A, as (letter, position). They steer as W and A do.
_AZERTY_STEERING = {("z", "w"), ("q", "a")}
_NUMPAD_ARROWS = {"8": "up", "4": "left", "2": "down", "6": "right"}


def read_key(name: str, place: str | None = None, numpad: bool = False) -> Key:
    """Convert matplotlib's name for a key to a `Key`, whatever the layout and Caps Lock.

    Parameters
    ----------
    name : str
        The ``key`` of a matplotlib event, such as "a" or "ctrl+z".
    place : str, optional
        The letter in the same physical position on a US keyboard, if that is known.
    numpad : bool
        Whether the key is on the number pad, whose digits act as arrow keys.
    """
    if name in ("backspace", "delete"):
        return Key(name, "")
    if len(name) > 1:
        modifiers, plus, last = name.rpartition("+")
        # With Ctrl held, Tk calls a Russian letter by a name such as "cyrillic_ya".
        if plus and (not last.isascii() or "_" in last):
            letter = place or _CYRILLIC_TO_LATIN.get(last.lower(), last)
            return Key(f"{modifiers}+{letter.upper() if last.isupper() else letter}")
        return Key(name)
    if numpad and name.isdigit():
        return Key(_NUMPAD_ARROWS.get(name, f"numpad{name}"), name)
    letter = name.lower()
    if not letter.isascii() or (letter, place) in _AZERTY_STEERING:
        letter = place or _CYRILLIC_TO_LATIN.get(letter, letter)
    return Key("space" if name == " " else letter, name)
