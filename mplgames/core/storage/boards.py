"""One board as JSON values: its settings, its own `get_state`, and its other attributes by name.

An attribute that is not plain data must come back from the constructor and `set_state`. If it
does not, the save is refused, so that none is silently incomplete.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from reprlib import repr as brief
from typing import Any

import numpy as np

from ..contents import contents
from ..rules import NOT_STATE, REGISTRY, Rules, new_board
from ..typed_json import decode, encode, to_line
from ..validation import boolean, whole_number

Document = dict[str, Any]

#: Attributes of every board, which have fields of their own.
_COMMON = {"seed", "known", "settings", "turn", "_seeded", "_is_given", "_own_settings"}


def board_document(board: Rules) -> Document:
    """Return all that `board_from` needs, or raise a ValueError that names what cannot be kept."""
    document: Document = {"game": board.name, "settings": {}}
    for name, value in board.settings.items():
        try:
            encoded = encode(value)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"cannot save the setting `{name}`: {error}") from None
        is_json = repr(encoded) == repr(value)
        document.setdefault("settings" if is_json else "extra_settings", {})[name] = encoded
    document |= {"seed": board.seed, "known": board.known, "seeded": board._seeded}
    document |= {"given": board._is_given, "turn": board.turn, "start": None}
    if (type(board).get_state, type(board).set_state) != (Rules.get_state, Rules.set_state):
        document["start"] = json.loads(to_line(board.get_state()))
    state = {name: value for name, value in board.__getstate__().items() if name not in _COMMON}
    extra = _plain_data({name: state[name] for name in state if name not in board._restored})
    if extra or document["start"] is None:
        document["extra"] = extra

    loaded = _build(type(board), document)
    for name in sorted(state.keys() - extra.keys()):
        if not _has(loaded, name, state[name], board):
            raise ValueError(
                f"cannot save the attribute `{name}`: it is not plain data of its own, or does not "
                "follow from the settings. If __init__ shuffles it, use self.stable_rng(), or let "
                "the Game build the board. Override get_state and set_state to keep anything else"
            )
    return document


def board_from(document: Document) -> Rules:
    """Build the board that `board_document` described."""
    name = field(document, "game", str)
    if name not in REGISTRY:
        raise ValueError(f"unknown game {name!r:.120}: import or define its rules first")
    return _build(REGISTRY[name], document)


def field(document: Document, name: str, kind: type) -> Any:
    """Return a field if it is of the right type."""
    if not isinstance(value := document[name], kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {brief(value)}")
    return value


def _build(rules: type[Rules], document: Document) -> Rules:
    settings = field(document, "settings", dict) | document.get("extra_settings", {})
    settings = {name: decode(value) for name, value in settings.items()}
    board = new_board(rules, **settings, seed=whole_number("seed", document["seed"], 0))
    board._is_given = boolean("given", document.get("given", False))
    if "seeded" in document:
        board._seeded = boolean("seeded", document["seeded"])
    else:  # the oldest saves do not say: the seed was chosen if the start follows from it
        board._seeded = to_line(board.get_state()) == to_line(document["start"])
    if document["start"] is not None or "extra" not in document:
        board.set_state(field(document, "start", dict))
    for name, data in document.get("extra", {}).items():
        if name in _COMMON | board._restored | board._reserved | NOT_STATE.keys():
            raise ValueError(f"{brief(name)} is not extra state of a {board.name} board")
        if not _has(board, name, value := decode(data), board):  # others may refer to the old one
            vars(board)[name] = value
    turn = whole_number("turn", document["turn"], 0, 2**53)
    board._set(known=boolean("known", document["known"]), turn=turn)
    return board


def _has(board: Rules, name: str, value: Any, owner: Rules) -> bool:
    """Return whether an attribute of `board` is like `value`, which is an attribute of `owner`."""
    with suppress(KeyError, TypeError, RecursionError):
        own = contents(vars(board)[name], {id(board): board})
        return bool(own == contents(value, {id(owner): owner}))
    return False


def _plain_data(attributes: dict[str, Any]) -> Document:
    """Encode the attributes that are plain data. A list that two share is not: it loads as two."""
    encoded = {}
    taken: set[int] = set()
    for name, value in attributes.items():
        with suppress(ValueError, RecursionError):
            data, parts = encode(value), list(_containers(value))
            if len(set(parts) - taken) == len(parts):
                encoded[name] = data
            taken.update(parts)
    return encoded


def _containers(value: Any) -> Iterator[int]:
    """Yield the id of each container in a value. A view counts as the array that it shows."""
    if isinstance(value, list | dict | set | np.ndarray):
        base = getattr(value, "base", None)
        yield id(value if base is None else base)
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _containers(item)
