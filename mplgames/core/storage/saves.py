"""A game's history as versioned JSON. Reading plays every move again, and so checks it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from reprlib import repr as brief
from types import NoneType
from typing import Any

import numpy as np

from ...games import GAMES
from .. import typed_json
from ..history import Clock, History, ReplayError, Step, play_again
from ..typed_json import to_line
from ..validation import IllegalMoveError, boolean, real_number, whole_number
from .boards import Document, board_document, board_from, field
from .files import FilePath, decode, naming, read_bytes, write_atomically

FORMAT = "mplgames save"
#: Version 2 adds the "extra" fields, and 3 the fingerprints of a user's board. A save is written
#: in the oldest version that can hold it.
VERSION = 3
MAX_MEGABYTES = 50
MAX_SECONDS = 1e10

#: What a game's own code raises when it is handed values of the wrong shape.
SHAPE_ERRORS = (TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


class NewerFormatError(ValueError):
    """The file is from a later release, and need not be damaged."""


def write_save(history: History[Any], path: FilePath) -> None:
    """Write a game to a file, whole or not at all."""
    history.check_replay()
    write_atomically(path, to_bytes(history))


def to_bytes(history: History[Any]) -> bytes:
    """Return the contents of a game's save, or raise a ValueError that says what cannot be kept."""
    data = to_line(to_document(history))
    if len(data) > MAX_MEGABYTES * 10**6:
        raise ValueError(f"the game is too long to save: the limit is {MAX_MEGABYTES} MB")
    return data


def read_save(path: FilePath, max_side: int | None = None) -> History[Any]:
    """Read what `write_save` wrote, or raise a ValueError that says what is wrong with it.

    A board with more than `max_side` rows or columns is refused before any move is played.
    """
    with naming(path):
        return from_bytes(read_bytes(path, MAX_MEGABYTES), max_side)


def from_bytes(data: bytes, max_side: int | None = None) -> History[Any]:
    """Do what `read_save` does, given the file's contents."""
    # A save counts as help, since anyone can read the mines or the seed in it.
    return from_document(parse(data), "a saved game", max_side)


def parse(data: bytes) -> Document:
    """Return the JSON of a save, once it is known to be in a format that this release reads."""
    text = decode(data)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"this is not a saved game, or it is cut short ({error})") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'this is not a saved game: it lacks "format": "{FORMAT}"')
    with checking_shape():
        version = whole_number("version", document["version"], 1)
    if version > VERSION:
        raise NewerFormatError(f"this save has the newer format {version}: upgrade mplgames")
    return document


def from_document(document: Document, help_used: str, max_side: int | None = None) -> History[Any]:
    """Return the game of a document that `parse` gave."""
    with checking_shape():
        history = start_history(document, help_used)
        if max_side and max(history.board.shape) > max_side:
            size = "{}x{}".format(*history.board.shape)
            raise ValueError(f"a figure shows at most {max_side}x{max_side} cells, not {size}")
        replay(history, field(document, "steps", list))
        set_progress(history, document)
    return history


def to_document(history: History[Any]) -> Document:
    """Return all that is needed to replay a game and to play on."""
    try:
        start = board_document(history.start)
    except SHAPE_ERRORS as error:
        raise ValueError(f"cannot save a {history.start.name} board: {error}") from error
    version = 2 if {"extra", "extra_settings"} & start.keys() else 1
    if history.fingerprints[0] is not None:
        start["fingerprint"] = history.fingerprints[0]
        version = 3
    return {
        "format": FORMAT,
        "version": version,
        **start,
        "cursor": history.cursor,
        "clock": round(history.clock.elapsed, 3),
        "clicks": history.clicks,
        "ended": history.ended,
        **({"joined": sorted(history.joined)} if history.joined else {}),
        **({"player": history.player} if history.player else {}),
        "steps": [step_as_json(history, n) for n in range(1, len(history.steps) + 1)],
    }


def step_as_json(history: History[Any], number: int) -> Any:
    """Return a game's step of this `number`, counted from 1, with any fingerprint after it."""
    step: tuple[Any, ...] = history.steps[number - 1]
    move, outcomes, time = step
    if not _is_untyped(outcomes):  # lists are read as tuples, so other outcomes carry their types
        try:
            step = move, typed_json.encode(outcomes), time
        except ValueError as error:
            raise ValueError(f"{error}: let `chance` draw a number or a name for it") from None
    fingerprint = history.fingerprints[number]
    return step if fingerprint is None else (*step, fingerprint)


def _is_untyped(value: Any) -> bool:
    """Whether a value is only tuples of numbers and strings. A namedtuple or an Enum is more."""
    if type(value) is tuple:
        return all(map(_is_untyped, value))
    return type(value) in (int, str, float, bool, NoneType) or isinstance(value, np.generic)


@contextmanager
def checking_shape() -> Iterator[None]:
    """Turn whatever a document of the wrong shape causes into a ValueError."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"the save lacks {error}") from None
    except SHAPE_ERRORS as error:
        raise ValueError(f"the save has the wrong shape: {error}") from None


def start_history(document: Document, help_used: str | None) -> History[Any]:
    """Return the game of a document before its first step."""
    for game in GAMES:
        if game.name == document["game"]:
            game.module("board")  # which defines its rules
    history = History(board_from(document), help_used)
    if document.get("fingerprint") not in (None, history.fingerprints[0]):
        raise ReplayError(0, None)
    player = whole_number("player", document.get("player", 0), 0, 1)
    history.play_against(document.get("opponent"), player)
    return history


def replay(history: History[Any], steps: list[Any]) -> None:
    """Play steps from a file, up to the first that is illegal, which raises ValueError."""
    for entry in steps:
        try:
            move, outcomes, time, fingerprint = entry if len(entry) == 4 else (*entry, None)
            if type(time) is not float or not 0 <= time <= MAX_SECONDS:
                time = real_number("its time", time, 0, MAX_SECONDS)
            read = typed_json.decode if type(outcomes) is dict else _tuples
            step = Step(_tuples(move), read(outcomes), time)
            if not play_again(history.board, step, history.cursor + 1, fingerprint):
                raise IllegalMoveError("it changes nothing")
        except ReplayError:
            raise
        except (ValueError, *SHAPE_ERRORS) as error:
            number = history.cursor + 1
            raise ValueError(f"move {number} is illegal, {brief(entry)}: {error}") from None
        history.append(step)


def set_progress(history: History[Any], document: Document) -> None:
    """Copy a document's cursor, clock and counts to a game whose steps have been replayed."""
    cursor = whole_number("cursor", document["cursor"], 0, len(history.steps))
    if cursor != history.cursor:
        history.seek(cursor)
    history.clock = Clock(real_number("clock", document["clock"], 0, MAX_SECONDS))
    history.clicks = whole_number("clicks", document["clicks"], 0, 2**53)
    history.ended = boolean("ended", document["ended"])
    history.joined = set(document.get("joined", ())) & set(range(len(history.steps)))


def _tuples(items: Any) -> tuple[Any, ...]:
    """Turn JSON's lists back into the tuples that moves and cells are made of."""
    if type(items) is not list:
        raise TypeError(f"expected a list, not {brief(items)}")
    return tuple([_tuples(each) if type(each) is list else each for each in items])
