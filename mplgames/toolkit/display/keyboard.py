"""Naming keys so that bindings work on any layout."""

from ..events import Key

_CYRILLIC = dict(zip("йцукенгшщзфывапролдячсмитьі", "qwertyuiopasdfghjklzxcvbnms", strict=True))
#: On AZERTY, the keys in the places of W and A.
_STEERING_ELSEWHERE = {("z", "w"), ("q", "a")}
_NUMPAD = {"8": "up", "4": "left", "2": "down", "6": "right"}


def read_key(name: str, place: str | None = None, numpad: bool = False) -> Key:
    """Return the key that matplotlib calls `name`. Caps Lock changes nothing.

    Parameters
    ----------
    name : str
    place : str, optional
        The letter that an American keyboard has there, if that is known.
    numpad : bool
        Whether the key is on the number pad, whose digits steer.
    """
    if name in ("backspace", "delete"):
        return Key(name, "")
    if len(name) > 1:
        held, plus, last = name.rpartition("+")
        # With Ctrl held, Tk calls a Russian letter by a name such as "cyrillic_ya".
        if plus and (not last.isascii() or "_" in last):
            letter = place or _CYRILLIC.get(last.lower(), last)
            return Key(f"{held}+{letter.upper() if last.isupper() else letter}")
        return Key(name)
    if numpad and name.isdigit():
        return Key(_NUMPAD.get(name, f"numpad{name}"), name)
    letter = name.lower()
    if not letter.isascii() or (letter, place) in _STEERING_ELSEWHERE:
        letter = place or _CYRILLIC.get(letter, letter)
    return Key("space" if name == " " else letter, name)
