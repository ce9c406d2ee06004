"""Converting one board to and from JSON: its settings, its `get_state`, and its other attributes.

An attribute that is not plain data must be rebuilt by the constructor or by `set_state`. Otherwise
the save is refused, so that no save is silently incomplete.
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

#: The upper limit of a count in a file. Many JSON readers cannot hold a larger integer exactly.
MAX_COUNT = 2**53

#: The attributes that every board has. A save stores these in dedicated fields.
_COMMON_ATTRIBUTES = {
    "seed",
    "known",
    "settings",
    "turn",
    "_seeded",
    "_is_given",
    "_constructor_arguments",
}


def board_document(board: Rules) -> Document:
    """Return a board as JSON values, or raise a ValueError that names what cannot be saved."""
    document: Document = {"game": board.name, "settings": {}}
    for name, value in board.settings.items():
        try:
            encoded = encode(value)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"cannot save the setting `{name}`: {error}") from None
        is_plain_json = repr(encoded) == repr(value)
        section = "settings" if is_plain_json else "extra_settings"
        document.setdefault(section, {})[name] = encoded
    document |= {"seed": board.seed, "known": board.known, "seeded": board._seeded}
    document |= {"given": board._is_given, "turn": board.turn, "start": None}
    rules = type(board)
    if rules.get_state != Rules.get_state or rules.set_state != Rules.set_state:
        document["start"] = json.loads(to_line(board.get_state()))
    state = {
        name: value
        for name, value in board.__getstate__().items()
        if name not in _COMMON_ATTRIBUTES
    }
    extra = _encode_plain_data({name: state[name] for name in state if name not in board._restored})
    if extra or document["start"] is None:
        document["extra"] = extra

    # Load the document, to check that the attributes which it leaves out are rebuilt.
    loaded = _build_board(rules, document)
    for name in sorted(state.keys() - extra.keys()):
        if not _attribute_matches(loaded, name, state[name], board):
            raise ValueError(
                f"cannot save the attribute `{name}`: it is not plain data of its own, or does not "
                "follow from the settings. If __init__ shuffles it, use self.stable_rng(), or let "
                "the Game build the board. Override get_state and set_state to keep anything else"
            )
    return document


def board_from_document(document: Document) -> Rules:
    """Build a board from the JSON values that `board_document` returned."""
    name = field(document, "game", str)
    if name not in REGISTRY:
        raise ValueError(f"unknown game {name!r:.120}: import or define its rules first")
    return _build_board(REGISTRY[name], document)


def field(document: Document, name: str, kind: type) -> Any:
    """Return ``document[name]``, or raise TypeError if the value is not of the type `kind`."""
    value = document[name]
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {brief(value)}")
    return value


def _build_board(rules: type[Rules], document: Document) -> Rules:
    """Create a board of the class `rules`, and restore the state that `document` holds."""
    settings = field(document, "settings", dict) | document.get("extra_settings", {})
    settings = {name: decode(value) for name, value in settings.items()}
    board = new_board(rules, **settings, seed=whole_number("seed", document["seed"], 0))
    board._is_given = boolean("given", document.get("given", False))
    if "seeded" in document:
        board._seeded = boolean("seeded", document["seeded"])
    else:  # the oldest saves lack this field: the seed was chosen if it reproduces the start
        board._seeded = to_line(board.get_state()) == to_line(document["start"])
    if document["start"] is not None or "extra" not in document:
        board.set_state(field(document, "start", dict))
    for name, data in document.get("extra", {}).items():
        if name in _COMMON_ATTRIBUTES | board._restored | board._reserved | NOT_STATE.keys():
            raise ValueError(f"{brief(name)} is not extra state of a {board.name} board")
        value = decode(data)
        # Keep an equal value that the constructor made, since other attributes may refer to it.
        if not _attribute_matches(board, name, value, board):
            board.__dict__[name] = value  # as pickle does, so no property or setter runs
    turn = whole_number("turn", document["turn"], 0, MAX_COUNT)
    board._set(known=boolean("known", document["known"]), turn=turn)
    return board


def _attribute_matches(board: Rules, name: str, value: Any, owner: Rules) -> bool:
    """Return True if the attribute `name` of `board` has the same contents as `value`.

    `value` belongs to the board `owner`. Where `value` refers to `owner`, the attribute must
    refer to `board`.
    """
    with suppress(KeyError, TypeError, RecursionError):
        actual = contents(vars(board)[name], {id(board): board})
        return bool(actual == contents(value, {id(owner): owner}))
    return False


def _encode_plain_data(attributes: dict[str, Any]) -> Document:
    """Encode the attributes that are plain data, and leave out the others.

    An attribute that shares a container with an earlier attribute is left out too, because the
    shared container would load as two separate objects.
    """
    encoded = {}
    seen_ids: set[int] = set()
    for name, value in attributes.items():
        with suppress(ValueError, RecursionError):
            data = encode(value)
            container_ids = list(_container_ids(value))
            is_unshared = len(set(container_ids) - seen_ids) == len(container_ids)
            if is_unshared:
                encoded[name] = data
            seen_ids.update(container_ids)
    return encoded


def _container_ids(value: Any) -> Iterator[int]:
    """Yield the id of each mutable container in `value`. An array view yields its base's id."""
    if isinstance(value, list | dict | set | np.ndarray):
        base = getattr(value, "base", None)
        yield id(value if base is None else base)
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        for item in items:
            yield from _container_ids(item)
