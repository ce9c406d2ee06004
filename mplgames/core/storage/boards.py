"""One board as JSON values: its settings, what `Rules.get_state` gives, and all that it leaves out.

Each description is checked by building the board again, so none is silently incomplete.
"""

import json
from collections.abc import Iterator
from reprlib import repr as brief
from typing import Any

import numpy as np

from ..rules import REGISTRY, Rules, copied_settings
from ..validation import boolean, whole_number
from ..values import alike, decode, encode, to_line

Document = dict[str, Any]

#: Attributes of every board that have fields of their own, or that last only for one move.
_COMMON = {"seed", "known", "settings", "turn", "_seeded", "_is_given", "_outcomes", "_script"}
_MISSING = object()


def board_document(board: Rules) -> Document:
    """Return all that `board_from` needs, or raise a ValueError that names what cannot be kept."""
    document: Document = {"game": board.name, "settings": {}, "extra_settings": {}}
    for name, value in board.settings.items():
        try:
            encoded = encode(value)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"cannot save the setting `{name}`: {error}") from None
        document["settings" if alike(encoded, value) else "extra_settings"][name] = encoded
    if not document["extra_settings"]:
        del document["extra_settings"]
    origin = {"known": board.known, "seeded": board._seeded, "given": board._is_given}
    return document | {"seed": board.seed, **origin, **state_document(board)}


def state_document(board: Rules) -> Document:
    """Return the fields of `board_document` that moves change."""
    state = json.loads(to_line(board.get_state()))
    rebuilt = type(board)(**copied_settings(board), seed=board.seed)
    try:
        rebuilt.set_state(state)
    except ValueError:
        if type(board).get_state is not Rules.get_state:
            raise
        # An array has changed its shape, or an attribute is new. All then go by name.
        state, rebuilt = None, type(board)(**copied_settings(board), seed=board.seed)
    document = {"turn": board.turn, "start": state}
    if extra := _extra_state(board, rebuilt, state or {}):
        document["extra"] = extra
    return document


def board_from(document: Document) -> Rules:
    """Build the board that `board_document` described."""
    name = field(document, "game", str)
    if name not in REGISTRY:
        raise ValueError(f"unknown game {brief(name)}: import or define its rules first")
    settings = field(document, "settings", dict) | _decoded(document, "extra_settings")
    board = REGISTRY[name](**settings, seed=whole_number("seed", document["seed"], 0))
    board.known = boolean("known", document["known"])
    board._is_given = boolean("given", document.get("given", False))
    if "seeded" in document:
        board._seeded = boolean("seeded", document["seeded"])
    else:  # then the seed was chosen if the start follows from it
        board._seeded = to_line(board.get_state()) == to_line(document["start"])
    if document["start"] is not None or "extra" not in document:
        board.set_state(field(document, "start", dict))
    for attribute, value in _decoded(document, "extra").items():
        if attribute in _COMMON | board._restored or callable(getattr(Rules, attribute, None)):
            raise ValueError(f"{brief(attribute)} is not extra state of a {name} board")
        if not alike(vars(board).get(attribute, _MISSING), value):
            vars(board)[attribute] = value
    board.turn = whole_number("turn", document["turn"], 0, 2**53)
    return board


def field(document: Document, name: str, kind: type) -> Any:
    """Return a field if it is of the right type."""
    if not isinstance(value := document[name], kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {brief(value)}")
    return value


def _decoded(document: Document, name: str) -> dict[str, Any]:
    return {key: decode(value) for key, value in document.get(name, {}).items()}


def _extra_state(board: Rules, rebuilt: Rules, state: Document) -> Document:
    """Return the attributes that `state` leaves out, given the board that it leads to."""
    extra = {}
    holders: dict[int, str] = {}
    for name, value in board.__getstate__().items():
        if name in _COMMON:
            continue
        comes_back = alike(vars(rebuilt).get(name, _MISSING), value, owner=type(board))
        # Anything else may have come back by luck, from a constructor that uses chance.
        if comes_back and (name in state or name in board._restored):
            continue
        try:
            if name in board._restored:
                raise ValueError("it does not follow from the settings and the state")
            encoded = encode(value)
            for part in _changeable_parts(value):
                if id(part) in holders:
                    raise ValueError(
                        f"it shares a {type(part).__name__} with `{holders[id(part)]}`"
                    )
                holders[id(part)] = name
            extra[name] = encoded
        except (ValueError, RecursionError) as error:
            if not comes_back:
                raise ValueError(
                    f"cannot save the attribute `{name}`: {error}. "
                    "Override get_state and set_state to keep it"
                ) from None
    return extra


def _changeable_parts(value: Any) -> Iterator[Any]:
    """Yield the containers in a value. One that is in two places would load as two."""
    if isinstance(value, list | dict | set | np.ndarray):
        yield value
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _changeable_parts(item)
