"""A game's history as versioned JSON. Loading replays every move, which validates it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from reprlib import repr as brief
from types import NoneType
from typing import Any

import numpy as np

from ...games import GAMES
from .. import typed_json
from ..history import History, ReplayError, Step, Stopwatch, replay_step
from ..typed_json import to_line
from ..validation import IllegalMoveError, boolean, real_number, whole_number
from .boards import MAX_COUNT, Document, board_document, board_from_document, field
from .files import FilePath, decode, prefix_errors_with_path, read_bytes, write_atomically

FORMAT = "mplgames save"
#: Version 2 adds the "extra" fields, and 3 the fingerprints of user-defined rules. A save is
#: written in the oldest version that can hold it.
VERSION = 3
MAX_MEGABYTES = 50
MAX_SECONDS = 1e10

#: The exceptions that a game's code raises when it receives values of the wrong type or shape.
SHAPE_ERRORS = (TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


class NewerFormatError(ValueError):
    """The file was written by a later release of mplgames, and may be perfectly valid."""


def write_save(history: History[Any], path: FilePath) -> None:
    """Check that a game can be replayed, then write it to a file atomically."""
    history.check_replay()
    write_atomically(path, to_bytes(history))


def to_bytes(history: History[Any]) -> bytes:
    """Return the contents of a game's save file, or raise a ValueError that names the obstacle."""
    data = to_line(to_document(history))
    if len(data) > MAX_MEGABYTES * 10**6:
        raise ValueError(f"the game is too long to save: the limit is {MAX_MEGABYTES} MB")
    return data


def read_save(path: FilePath, max_side: int | None = None) -> History[Any]:
    """Load a game from a save file, or raise a ValueError that says what is wrong with the file.

    A board with more than `max_side` rows or columns is refused before any move is played.
    """
    with prefix_errors_with_path(path):
        return from_bytes(read_bytes(path, MAX_MEGABYTES), max_side)


def from_bytes(data: bytes, max_side: int | None = None) -> History[Any]:
    """Load a game from the contents of a save file. See `read_save`."""
    # A save counts as help, since anyone can read the mines or the seed in it.
    return from_document(parse(data), "a saved game", max_side)


def parse(data: bytes) -> Document:
    """Parse a save's JSON. Raise ValueError unless this release can read its format and version."""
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
    """Build a game from a parsed save by replaying its moves, and mark it with `help_used`."""
    with checking_shape():
        history = start_history(document, help_used)
        if max_side and max(history.board.shape) > max_side:
            size = "x".join(map(str, history.board.shape))
            raise ValueError(f"a figure shows at most {max_side}x{max_side} cells, not {size}")
        replay(history, field(document, "steps", list))
        set_progress(history, document)
    return history


def to_document(history: History[Any]) -> Document:
    """Return a game as JSON values, with everything needed to replay it and to continue it."""
    try:
        start = board_document(history.start)
    except SHAPE_ERRORS as error:
        raise ValueError(f"cannot save a {history.start.name} board: {error}") from error
    version = 2 if {"extra", "extra_settings"} & start.keys() else 1
    if history.fingerprints[0] is not None:
        start["fingerprint"] = history.fingerprints[0]
        version = 3
    document = {
        "format": FORMAT,
        "version": version,
        **start,
        "cursor": history.cursor,
        "clock": round(history.clock.elapsed, 3),
        "clicks": history.clicks,
        "ended": history.ended,
    }
    if history.joined:
        document["joined"] = sorted(history.joined)
    if history.player:
        document["player"] = history.player
    numbers = range(1, len(history.steps) + 1)
    document["steps"] = [step_as_json(history, number) for number in numbers]
    return document


def step_as_json(history: History[Any], number: int) -> Any:
    """Return step `number`, counted from 1, as JSON values, followed by any fingerprint."""
    step: tuple[Any, ...] = history.steps[number - 1]
    move, outcomes, time = step
    # JSON lists are loaded as tuples, so outcomes of any other type are saved with type tags.
    if not _is_plain_value(outcomes):
        try:
            step = move, typed_json.encode(outcomes), time
        except ValueError as error:
            raise ValueError(f"{error}: let `chance` draw a number or a name for it") from None
    fingerprint = history.fingerprints[number]
    return step if fingerprint is None else (*step, fingerprint)


def _is_plain_value(value: Any) -> bool:
    """Return True for a number, string or None, or tuples of these. Subclasses do not count."""
    if type(value) is tuple:
        return all(map(_is_plain_value, value))
    return type(value) in (int, str, float, bool, NoneType) or isinstance(value, np.generic)


@contextmanager
def checking_shape() -> Iterator[None]:
    """Turn the exceptions that a malformed save causes inside the block into a ValueError."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"the save lacks {error}") from None
    except SHAPE_ERRORS as error:
        raise ValueError(f"the save has the wrong shape: {error}") from None


def start_history(document: Document, help_used: str | None) -> History[Any]:
    """Return a history with a save's starting board, opponent and side, but none of its steps."""
    for game in GAMES:
        if game.name == document["game"]:
            game.module("board")  # importing the module registers the game's rules
    history = History(board_from_document(document), help_used)
    if document.get("fingerprint") not in (None, history.fingerprints[0]):
        raise ReplayError(0, None)
    player = whole_number("player", document.get("player", 0), 0, 1)
    history.play_against(document.get("opponent"), player)
    return history


def replay(history: History[Any], steps: list[Any]) -> None:
    """Play a save's steps and append them to `history`. Raise ValueError at an illegal step."""
    for entry in steps:
        try:
            if len(entry) == 4:
                move, outcomes, time, fingerprint = entry
            else:
                move, outcomes, time = entry
                fingerprint = None
            if type(time) is not float or not 0 <= time <= MAX_SECONDS:
                time = real_number("its time", time, 0, MAX_SECONDS)
            decode_outcomes = typed_json.decode if type(outcomes) is dict else _lists_to_tuples
            step = Step(_lists_to_tuples(move), decode_outcomes(outcomes), time)
            if not replay_step(history.board, step, history.cursor + 1, fingerprint):
                raise IllegalMoveError("it changes nothing")
        except ReplayError:
            raise
        except (ValueError, *SHAPE_ERRORS) as error:
            number = history.cursor + 1
            raise ValueError(f"move {number} is illegal, {brief(entry)}: {error}") from None
        history.append(step)


def set_progress(history: History[Any], document: Document) -> None:
    """Restore a save's cursor, clock, clicks and joined moves, after its steps were replayed."""
    cursor = whole_number("cursor", document["cursor"], 0, len(history.steps))
    if cursor != history.cursor:
        history.seek(cursor)
    history.clock = Stopwatch(real_number("clock", document["clock"], 0, MAX_SECONDS))
    history.clicks = whole_number("clicks", document["clicks"], 0, MAX_COUNT)
    history.ended = boolean("ended", document["ended"])
    history.joined = set(document.get("joined", ())) & set(range(len(history.steps)))


def _lists_to_tuples(items: Any) -> tuple[Any, ...]:
    """Convert nested JSON lists back to tuples, which moves and cells are made of."""
    if type(items) is not list:
        raise TypeError(f"expected a list, not {brief(items)}")
    return tuple([_lists_to_tuples(item) if type(item) is list else item for item in items])
