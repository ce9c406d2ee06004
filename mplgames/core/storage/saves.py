"""A game's history as versioned JSON. Reading plays every move again, and so checks it."""

import json
from reprlib import repr as brief
from typing import Any

import numpy as np

from ..history import Clock, History, Step
from ..rules import REGISTRY, Rules
from ..validation import IllegalMoveError, boolean, real_number, whole_number
from .files import FilePath, decode, naming, read_bytes, write_atomically

FORMAT, VERSION = "mplgames save", 1
MAX_MEGABYTES = 50
MAX_SECONDS = 1e10

Document = dict[str, Any]
#: What a game's own code raises when it is handed values of the wrong shape.
MISFITS = (TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def write_save(history: History[Any], path: FilePath) -> None:
    """Write a game to a file, whole or not at all."""
    data = to_line(to_document(history))
    if len(data) > MAX_MEGABYTES * 10**6:
        raise ValueError(f"the game is too long to save: the limit is {MAX_MEGABYTES} MB")
    write_atomically(path, data)


def read_save(path: FilePath) -> History[Any]:
    """Read what `write_save` wrote, or raise a ValueError that says what is wrong with it."""
    with naming(path):
        text = decode(read_bytes(path, MAX_MEGABYTES))
        try:
            document = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"this is not a saved game, or it is cut short ({error})") from None
        history = from_document(document)
    history.aid = "a saved game"  # anyone can read the mines or the seed in the file
    return history


def to_line(value: Any) -> bytes:
    """Return a value as one line of JSON."""
    return _ENCODER.encode(value).encode() + b"\n"


def settings_key(board: Rules) -> str:
    """Return a string that boards share just when their settings are the same."""
    return _ENCODER.encode(dict(sorted(board.settings.items())))


def to_document(history: History[Any]) -> Document:
    """Return all that is needed to replay a game and to play on."""
    start = history.start
    return {
        "format": FORMAT,
        "version": VERSION,
        "game": start.name,
        "settings": start.settings,
        "seed": start.seed,
        "known": start.known,
        "turn": start.turn,
        "start": start.get_state(),
        "cursor": history.cursor,
        "clock": round(history.clock.elapsed, 3),
        "clicks": history.clicks,
        "ended": history.ended,
        "steps": history.steps,
    }


def from_document(document: Any) -> History[Any]:
    """Rebuild the history that `to_document` described, or raise ValueError."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'this is not a saved game: it lacks "format": "{FORMAT}"')
    try:
        if (version := whole_number("version", document["version"], 1)) > VERSION:
            raise ValueError(f"this save has the newer format {version}: upgrade mplgames")
        history = History(_start_board(document))
        _replay(history, _field(document, "steps", list))
        cursor = whole_number("cursor", document["cursor"], 0, len(history.steps))
        if cursor != history.cursor:
            history.seek(cursor)
        history.clock = Clock(real_number("clock", document["clock"], 0, MAX_SECONDS))
        history.clicks = whole_number("clicks", document["clicks"], 0, 2**53)
        history.ended = boolean("ended", document["ended"])
    except KeyError as error:
        raise ValueError(f"the save lacks {error}") from None
    except MISFITS as error:
        raise ValueError(f"the save has the wrong shape: {error}") from None
    return history


def _start_board(document: Document) -> Rules:
    name = _field(document, "game", str)
    if name not in REGISTRY:
        raise ValueError(f"unknown game {brief(name)}: import or define its rules first")
    seed = whole_number("seed", document["seed"], 0)
    board = REGISTRY[name](**_field(document, "settings", dict), seed=seed)
    board.set_state(_field(document, "start", dict))
    board.known = boolean("known", document["known"])
    board.turn = whole_number("turn", document["turn"], 0, 2**53)
    return board


def _replay(history: History[Any], steps: list[Any]) -> None:
    for number, entry in enumerate(steps, 1):
        try:
            move, outcomes, time = entry
            if type(time) is not float or not 0 <= time <= MAX_SECONDS:
                time = real_number("its time", time, 0, MAX_SECONDS)
            step = Step(frozen(move), frozen(outcomes), time)
            if not history.board.play(step.move, step.outcomes):
                raise IllegalMoveError("it changes nothing")
        except (ValueError, *MISFITS) as error:
            raise ValueError(f"move {number} is illegal, {brief(entry)}: {error}") from None
        history.append(step)


def _field(document: Document, name: str, kind: type) -> Any:
    if not isinstance(value := document[name], kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {brief(value)}")
    return value


def frozen(values: Any) -> tuple[Any, ...]:
    """Turn JSON's lists back into the tuples that moves and cells are made of."""
    if type(values) is not list:
        raise TypeError(f"expected a list, not {brief(values)}")
    return tuple([frozen(value) if type(value) is list else value for value in values])


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise ValueError(f"a save holds only numbers, strings and lists of them, not {brief(value)}")


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=_plain)
