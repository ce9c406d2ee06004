"""Best times, best scores and statistics, from the games that a person played without help."""

import atexit
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np

from .history import Event, History, ReplayError, status_for
from .labels import settings_key
from .rules import ENDINGS, Rules
from .session import Session
from .storage import changes, records_db, records_queue, saves
from .storage.boards import Document
from .storage.files import Warn, home
from .storage.record_store import RecordStore
from .storage.records_db import Update
from .storage.summary import Entry, Summary, format_score, summarise

__all__ = ["Entry", "Recorder", "Summary", "format_score", "kept_game", "records_path", "summaries"]

_RESULT_NOUNS = {"won": "a win", "lost": "a loss", "drawn": "a draw"}
_recorders: "WeakSet[Recorder]" = WeakSet()


def records_path() -> Path:
    """Return the path of the records database. The file may not exist yet."""
    return home() / "records.sqlite"


def summaries() -> list[Summary]:
    """Return one `Summary` of the records for each game and set of settings."""
    groups = defaultdict(list)
    with _reading_database() as path:
        for entry in records_db.read(path):
            groups[entry.game, entry.settings].append(entry)
    found = [summarise(game, entries[-1].label, entries) for (game, _), entries in groups.items()]
    return sorted(found, key=lambda summary: (summary.game, summary.label))


def kept_game(game_id: str) -> History[Any]:
    """Return a recorded game with all its moves, to replay or review. It sets no further record.

    Parameters
    ----------
    game_id : str
        The `Entry.id` of a game whose `Entry.kept` is True.

    Raises
    ------
    ValueError
        If the game's moves are not stored or cannot be read.
    """
    with _reading_database() as path:
        moves = records_db.read_moves(path, game_id)
    if moves is None:
        raise ValueError("the moves of this game are not kept")
    history = saves.from_document(_unpack_moves(*moves), help_used="help")
    history.id = game_id
    return history


def _unpack_moves(save: bytes, later_moves: list[bytes]) -> Document:
    """Decompress and parse a record's save, and append the moves that were stored after it."""
    try:
        data = zlib.decompressobj().decompress(save, saves.MAX_MEGABYTES * 10**6)
    except zlib.error:
        raise ValueError("the moves of this game are damaged") from None
    document = saves.parse(data)
    with saves.checking_shape():
        for line in later_moves:
            changes.apply_line(document, line)
    return document


@contextmanager
def _reading_database() -> Iterator[Path]:
    """Yield the path of the database, and turn any failure to read it into a ValueError."""
    path = records_path()
    try:
        with suppress(OSError):  # a database that cannot be written may still be readable
            records_queue.flush(path, timeout=0)
        yield path
    except records_db.DamagedError as error:
        raise ValueError(f"{path} is damaged ({error}): the next game will set it aside") from None
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror or error}") from None


class Recorder:
    """Writes the records of a session's games, and compares the current game with them.

    A record holds a game's score, statistics and moves, as of the last moment before any help.
    The first result is final, and the stored moves never become fewer. Each opponent and each
    side has separate records.

    Parameters
    ----------
    session : Session
        The recorder adds itself to the session's observers.
    warn : callable
        Called with a message if records cannot be saved, or if a damaged file was set aside.
    listen : bool
        If False, the recorder does not observe the session, so it only reads records.
    """

    def __init__(self, session: Session[Any], warn: Warn, listen: bool = True) -> None:
        self._session = session
        self._store = RecordStore(records_path(), session, warn)
        self._start_tracking(session.history)
        if listen:
            session.observers.append(self._observe)
            session.disqualify_stored = self._store.disqualify
            _recorders.add(self)

    @property
    def best_score(self) -> float | None:
        """The best score with the current settings, including the current game's. It is cached."""
        others, entry = self._read()
        scores = [others.best_score, entry.score if entry else None]
        return max((score for score in scores if score is not None), default=None)

    @property
    def new_record(self) -> str | None:
        """Which record the current game has just set: "score", "time" or None.

        This is None unless the board or the clock still shows the recorded value. A game that has
        a score is judged only by its score.
        """
        history = self._history
        board = history.board
        # With no move there is no record, so the database need not be read yet.
        if not history.steps or self._store.unwritten:
            return None
        others, entry = self._read()
        if entry is None:
            return None
        has_won = self._result_on(board) == "won"
        if board.score is not None:
            counts = has_won or self._has_scored(board)
            is_best = others.best_score is None or board.score > others.best_score
            return "score" if entry.score == board.score and counts and is_best else None
        if has_won and entry.seconds == history.clock.elapsed:
            is_best = others.best_time is None or history.clock.elapsed < others.best_time
            return "time" if is_best else None
        return None

    @property
    def outcome(self) -> str:
        """A short sentence that says what was recorded of the current game, or why nothing was."""
        return self.outcome_of(self._history)

    def outcome_of(self, history: History[Any]) -> str:
        """Return the `outcome` of any game with the current settings, such as a `kept_game`."""
        summary = self.summary()
        help_used = history.help_used
        entry = next((game for game in summary.games if game.id == history.id), None)
        if entry is None:
            if help_used:
                return f"Not a record: it used {help_used}."
            return "It counts once it is finished."
        if entry.id in self._store.unwritten:
            if self._store.is_queued:
                return "Kept, though the records were busy."
            return "Not kept: the records cannot be saved."
        new_record = self.new_record if history is self._history else None
        if new_record:
            return f"New best {new_record}!"
        if entry.result == "helped" and entry.score is None:
            return f"Counts as played, not won: it used {help_used}."
        if entry.score is not None and (help_used or not entry.result):
            when = ", from before the help" if entry.result == "helped" else ""
            return f"Kept: {format_score(entry.score)} points{when}."
        if help_used:
            duration = f" in {entry.seconds:.2f} s" if entry.seconds else ""
            return f"Kept: the first result, {_RESULT_NOUNS[str(entry.result)]}{duration}."
        if summary.best_score is not None:
            return f"Kept: your best is {format_score(summary.best_score)} points."
        if entry.seconds:
            return f"Kept: your best is {summary.best_time:.2f} s."
        return f"Kept as {_RESULT_NOUNS[str(entry.result)]}."

    def summary(self) -> Summary:
        """Return the records with the current settings, including the current game's record."""
        others, entry = self._read()
        if entry is None:
            return others
        return summarise(others.game, others.label, (*others.games, entry))

    # Deciding when to record

    def _start_tracking(self, history: History[Any]) -> None:
        """Make `history` the current game, and reset the state that is kept for each game."""
        self._history = history
        self._cache: tuple[Summary, Entry | None] | None = None  # what `_read` returns
        # True if the game may have moves that its record lacks, as after a killed process.
        self._has_new_moves = history.has_begun and history.help_used is None
        self._first_cursor = history.cursor
        # How many moves the record held when tracking began. None until that is needed.
        self._moves_found: int | None = None
        # How many moves this recorder has stored. None until its first write for this game.
        self._moves_written: int | None = None

    def _observe(self, event: Event) -> None:
        """Update the records in response to one of the session's events."""
        history = self._history
        if event in (Event.MOVE, Event.SEEK):
            self._has_new_moves = history.help_used is None
            was_failing = bool(self._store.unwritten)
            if self._has_new_moves and event is Event.MOVE:
                self._record_move(history.board)
            if was_failing:
                self._write()
                if not self._store.unwritten:
                    self._cache = None  # reading may have failed too
        elif event is Event.HELP and history.has_begun:
            self._record_before_help()
        elif event in (Event.SWITCH, Event.CLOSE):
            self._record_later_moves(history.board)
            self._write()
            self._start_tracking(self._session.history)

    def _record_before_help(self) -> None:
        """Record the game as it stood just before the player's first help."""
        history = self._history
        board = history.board
        # If the help is a move by code or by an agent, the live board has already had that move.
        if board.turn != history.start.turn + history.cursor:
            try:
                board = history.board_at(history.cursor)
            except ReplayError:  # the record stays as it was last written
                return
        if history.under_way and not self._recorded_result():
            self._record(board, "helped")
        else:
            self._record_later_moves(board)

    def _record_move(self, board: Rules) -> None:
        """After a move, record the game if it has its first result, is over or has a best score."""
        result = self._result_on(board)
        if result and not self._recorded_result():
            self._record(board, result)
        elif board.over:
            self._record_later_moves(board)
        elif board.score is not None:
            others, entry = self._read()
            is_best = others.best_score is None or board.score > others.best_score
            has_changed = entry is not None and entry.score != board.score
            if has_changed or (entry is None and is_best and self._has_scored(board)):
                self._record_score(board)

    def _record_later_moves(self, board: Rules) -> None:
        """Update the game's record, if it has one and the game has had moves since."""
        if not self._has_new_moves:
            return
        entry = self._recorded_entry()
        if entry:
            self._record(board, entry.result)

    # Writing

    def _record_score(self, board: Rules) -> None:
        """Store a new score. For speed, append the new moves instead of rewriting the game."""
        if self._is_behind_record(board):
            return
        others, old_entry = self._read()
        entry = self._updated_entry(board)
        moves_written = self._moves_written
        if moves_written is None:
            self._add_whole_game(entry)
            self._cache = None  # only the database can say whether the moves were kept
        else:
            self._add_later_moves(entry, moves_written)
            self._cache = others, entry
        self._write(sync=old_entry is None)

    def _record(self, board: Rules, result: str | None) -> None:
        """Store the game as it stands on `board`, with its result, statistics and moves."""
        old_entry = self._recorded_entry()
        is_behind = self._is_behind_record(board)
        entry = old_entry if old_entry and is_behind else self._updated_entry(board)
        if entry.result is None and result is not None:
            # The clock starts after the first click, so a first-click win has no time.
            seconds = self._history.clock.elapsed
            time_to_win = seconds if result == "won" and seconds else None
            entry = entry._replace(timestamp=time.time(), result=result, seconds=time_to_win)
        if is_behind:
            self._store.add(Update(entry))
        elif result == "helped" and not self._has_scored(board):
            self._add_whole_game(entry._replace(score=None))
        else:
            self._add_whole_game(entry)
        self._has_new_moves = False
        self._write()
        self._cache = None  # read again, to compare the result with games from other windows too

    def _add_whole_game(self, entry: Entry) -> None:
        """Add `entry` to the next write, with a save of all the game's moves."""
        try:
            save = zlib.compress(saves.to_bytes(self._history.copy()))
        except ValueError:  # a game that cannot be saved still has its record
            self._store.add(Update(entry))
        else:
            self._store.add(Update(entry._replace(kept=False), save))
        self._moves_written = self._history.cursor

    def _add_later_moves(self, entry: Entry, moves_written: int) -> None:
        """Add `entry` to the next write, with the moves that follow the first `moves_written`."""
        history = self._history
        lines = []
        with suppress(ValueError):  # the replay ends before a move that cannot be saved
            for number in range(moves_written + 1, history.cursor + 1):
                lines.append((number, changes.move_line(history, number)))
        self._store.add(Update(entry, later_moves=tuple(lines)))
        self._moves_written = history.cursor

    def _write(self, sync: bool = True) -> None:
        """Write the pending updates. Disqualify the current game if the database has frozen it."""
        skipped = self._store.write(sync)
        if self._history.id in skipped:  # its record was retried or reviewed somewhere else
            self._history.disqualify(skipped[self._history.id])
            self._has_new_moves = False
            self._cache = None

    def _updated_entry(self, board: Rules) -> Entry:
        """Return the current game's entry, with the score and the statistics of `board`."""
        history = self._history
        entry = self._recorded_entry()
        if entry is None:
            settings, label = self._settings_and_label(board)
            entry = Entry(history.id, board.name, settings, label, time.time())
        figures = board.record_figures(history.clock.elapsed, history.clicks, history.start)
        # `item` turns numpy's numbers into Python's, which SQLite and JSON need.
        figures = {str(name): np.asarray(value).item() for name, value in figures.items()}
        return entry._replace(score=np.asarray(board.score).item(), figures=figures)

    # Reading

    def _read(self) -> tuple[Summary, Entry | None]:
        """Return a summary of the other games with these settings, and the current game's entry."""
        if self._cache is None:
            board = self._history.board
            settings, label = self._settings_and_label(board)
            entries = self._store.read(board.name, settings)
            current = entries.pop(self._history.id, None)
            self._cache = summarise(board.name, label, entries.values()), current
        return self._cache

    def _recorded_entry(self) -> Entry | None:
        """Return the current game's entry in the records, or None if it has none yet."""
        _, entry = self._read()
        return entry

    def _recorded_result(self) -> str | None:
        """Return the result that the records hold for the current game, or None."""
        entry = self._recorded_entry()
        return entry.result if entry else None

    def _is_behind_record(self, board: Rules) -> bool:
        """Return True if the game has fewer moves or points than its own stored record.

        That happens when a game is resumed from a journal that lost its last moves.
        """
        entry = self._recorded_entry()
        if entry is None or self._moves_written is not None:
            return False
        if self._moves_found is None:
            self._moves_found = self._count_stored_moves()
        if self._first_cursor >= self._moves_found:
            return False
        has_fewer_moves = self._history.cursor < self._moves_found
        return has_fewer_moves or (board.score or 0) < (entry.score or 0)

    def _count_stored_moves(self) -> int:
        """Return how many moves the current game's record holds, or 0 if they cannot be read."""
        moves = self._store.read_moves(self._history.id)
        if moves:
            with suppress(ValueError), saves.checking_shape():
                return len(_unpack_moves(*moves)["steps"])
        return 0

    def _has_scored(self, board: Rules) -> bool:
        """Return True if the score on `board` is higher than at the start of the game."""
        return board.score is not None and board.score > (self._history.start.score or 0)

    def _result_on(self, board: Rules) -> str | None:
        """Return "won", "lost" or "drawn" from the person's side, or None if there is no result."""
        status = status_for(board, self._session.player)
        return status if status in ENDINGS else None

    def _settings_and_label(self, board: Rules) -> tuple[str, str]:
        """Return the key and the label of the board's settings, with the opponent and the side.

        Records are compared only between games that have the same key.
        """
        settings = dict(board.settings)
        label_parts = [board.label]
        if self._session.opponent is not None:
            settings["opponent"] = self._session.opponent
            label_parts.append(f"against {self._session.opponent}")
        if self._session.player == 1:
            settings["player"] = 1
            label_parts.append("moving second")
        return settings_key(settings), ", ".join(part for part in label_parts if part)


@atexit.register
def _record_open_games() -> None:
    """At exit, store the latest moves of the games that were never closed, as in a notebook."""
    for recorder in list(_recorders):
        recorder._observe(Event.CLOSE)
