"""Best times, best scores and statistics, from a person's own play without help."""

import atexit
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakSet

import numpy as np

from .history import Event, History, ReplayError, status_for
from .labels import settings_key
from .rules import ENDINGS, Rules
from .session import Session
from .storage import changes, records_db, records_queue, saves
from .storage.boards import Document
from .storage.files import Warn, home, warn_of_disk
from .storage.records_db import Update
from .storage.summary import Entry, Summary, format_score, summarise

__all__ = ["Entry", "Recorder", "Summary", "format_score", "kept_game", "records_path", "summaries"]

#: How long a game waits for a locked database. It waits again only after a write has worked.
LOCK_WAIT_SECONDS = 2.0

_T = TypeVar("_T")
_NOUNS = {"won": "a win", "lost": "a loss", "drawn": "a draw"}
_recorders: "WeakSet[Recorder]" = WeakSet()


def records_path() -> Path:
    """Return where the records are kept. The file may not exist yet."""
    return home() / "records.sqlite"


def summaries() -> list[Summary]:
    """Return the records of every game and set of settings. Each lists its `Summary.games`."""
    groups = defaultdict(list)
    with _reading() as path:
        for entry in records_db.read(path):
            groups[entry.game, entry.settings].append(entry)
    found = (summarise(game, games[-1].label, games) for (game, _), games in groups.items())
    return sorted(found, key=lambda summary: (summary.game, summary.label))


def kept_game(game_id: str) -> History[Any]:
    """Return a recorded game with all its moves, to replay or review. It sets no further record.

    Parameters
    ----------
    game_id : str
        The `Entry.id` of a game that is `Entry.kept`.

    Raises
    ------
    ValueError
        If its moves are not stored or cannot be read.
    """
    with _reading() as path:
        moves = records_db.read_moves(path, game_id)
    if moves is None:
        raise ValueError("the moves of this game are not kept")
    history = saves.from_document(_unpacked(*moves), help_used="help")
    history.id = game_id
    return history


def _unpacked(save: bytes, later_moves: list[bytes]) -> Document:
    """Return a record's save, with the moves that were added to it."""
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
def _reading() -> Iterator[Path]:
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
    """Keeps the records of a session's games.

    A record is a game as it stood at its last moment without help: its score, its figures and its
    moves. The first result stands, and the stored moves never become fewer. Each opponent and each
    side has records of its own.

    Parameters
    ----------
    session : Session
        The recorder adds itself to its observers.
    warn : callable
        Told if records cannot be kept, or a damaged file was set aside.
    listen : bool
        If False, it does not join the observers, and so keeps nothing.
    """

    def __init__(self, session: Session[Any], warn: Warn, listen: bool = True) -> None:
        self._session, self._warn = session, warn
        self._path = records_path()
        self._unwritten: dict[str, Update] = {}  # what the disk has refused so far, by game
        self._is_queued = False  # True if `records_queue` holds all of `_unwritten`
        self._lock_wait = LOCK_WAIT_SECONDS
        self._follow(session.history)
        if listen:
            session.observers.append(self._observe)
            session.disqualify_stored = self._disqualify_stored
            _recorders.add(self)

    @property
    def best_score(self) -> float | None:
        """The best score with the current settings, this game's included. Cheap to read."""
        others, entry = self._read()
        scores = others.best_score, entry.score if entry else None
        return max((score for score in scores if score is not None), default=None)

    @property
    def new_record(self) -> str | None:
        """What this game has done better than all others: "score", "time" or None.

        It is None unless the board or the clock shows the very figure that was kept. A game that
        has a score is judged by that alone.
        """
        history, board = self._history, self._history.board
        if not history.steps or self._unwritten:  # with no move, the file need not be read yet
            return None
        others, entry = self._read()
        if entry and board.score is not None:
            is_worthy = self._result_on(board) == "won" or self._has_scored(board)
            is_best = others.best_score is None or board.score > others.best_score
            return "score" if entry.score == board.score and is_worthy and is_best else None
        if entry and self._result_on(board) == "won" and entry.seconds == history.clock.elapsed:
            is_best = others.best_time is None or history.clock.elapsed < others.best_time
            return "time" if is_best else None
        return None

    @property
    def outcome(self) -> str:
        """One short sentence that says what was kept of this game, or why nothing was."""
        return self.outcome_of(self._history)

    def outcome_of(self, history: History[Any]) -> str:
        """Return the `outcome` of any game with the current settings, such as a `kept_game`."""
        summary, help_used = self.summary(), history.help_used
        entry = next((each for each in summary.games if each.id == history.id), None)
        if entry is None:
            if help_used:
                return f"Not a record: it used {help_used}."
            return "It counts once it is finished."
        if entry.id in self._unwritten:
            if self._is_queued:
                return "Kept, though the records were busy."
            return "Not kept: the records cannot be saved."
        if history is self._history and (record := self.new_record):
            return f"New best {record}!"
        if entry.result == "helped" and entry.score is None:
            return f"Counts as played, not won: it used {help_used}."
        if entry.score is not None and (help_used or not entry.result):
            when = ", from before the help" if entry.result == "helped" else ""
            return f"Kept: {format_score(entry.score)} points{when}."
        if help_used:
            taking = f" in {entry.seconds:.2f} s" if entry.seconds else ""
            return f"Kept: the first result, {_NOUNS[str(entry.result)]}{taking}."
        if summary.best_score is not None:
            return f"Kept: your best is {format_score(summary.best_score)} points."
        if entry.seconds:
            return f"Kept: your best is {summary.best_time:.2f} s."
        return f"Kept as {_NOUNS[str(entry.result)]}."

    def summary(self) -> Summary:
        """Return the records with the current settings, this game's included."""
        others, entry = self._read()
        return summarise(others.game, others.label, (*others.games, entry)) if entry else others

    def _follow(self, history: History[Any]) -> None:
        """Turn to another game."""
        self._history = history
        # The games with the present settings, once read: the other ones, and this one's entry.
        self._games: tuple[Summary, Entry | None] | None = None
        # Whether the game may be ahead of its record. A process that was killed leaves it so.
        self._has_new_moves = history.has_begun and history.help_used is None
        self._first_cursor = history.cursor
        self._moves_found: int | None = None  # how many the record had before, once read
        self._moves_written: int | None = None  # how many it has, once this recorder has written

    def _observe(self, event: Event) -> None:
        history = self._history
        if event in (Event.MOVE, Event.SEEK):
            self._has_new_moves = history.help_used is None
            was_failing = bool(self._unwritten)
            if self._has_new_moves and event is Event.MOVE:
                self._record_move(history.board)
            if was_failing:
                self._write()
                if not self._unwritten:  # reading may have failed too
                    self._games = None
        elif event is Event.HELP and history.has_begun:
            self._record_before_help()
        elif event in (Event.SWITCH, Event.CLOSE):
            self._record_later_moves(history.board)
            self._write()
            self._follow(self._session.history)

    def _record_before_help(self) -> None:
        history = self._history
        board = history.board
        if board.turn != history.start.turn + history.cursor:  # the help is a move, already made
            try:
                board = history.board_at(history.cursor)
            except ReplayError:  # the record stays as it was last written
                return
        if history.under_way and not self._result():
            self._record(board, "helped")
        else:
            self._record_later_moves(board)

    def _record_move(self, board: Rules) -> None:
        """Record a game's first result and its end, and a best score as it changes."""
        result = self._result_on(board)
        if result and not self._result():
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
        """Bring a record up to date, if play went on after its result or its best score."""
        if self._has_new_moves and (entry := self._read()[1]):
            self._record(board, entry.result)

    def _record_score(self, board: Rules) -> None:
        """Store a new score. Only the latest moves are added, so that play is not held up."""
        if self._is_behind_record(board):
            return
        others, before = self._read()
        entry = self._entry_on(board)
        written = self._moves_written
        if written is None:
            self._queue_whole_game(entry)
        else:
            self._queue_later_moves(entry, written)
        self._write(sync=before is None)
        # After the first write, the file says whether the moves are kept.
        self._games = None if written is None or self._history.help_used else (others, entry)

    def _record(self, board: Rules, result: str | None) -> None:
        """Store the game as it stands on `board`, with its figures and its moves."""
        before = self._read()[1]
        is_behind = self._is_behind_record(board)
        entry = before if before and is_behind else self._entry_on(board)
        if entry.result is None and result is not None:
            # The clock starts after the first click, so a first-click win has no time.
            seconds = self._history.clock.elapsed
            time_to_win = seconds if result == "won" and seconds else None
            entry = entry._replace(timestamp=time.time(), result=result, seconds=time_to_win)
        if is_behind:
            self._queue(entry)
        elif result == "helped" and not self._has_scored(board):
            self._queue_whole_game(entry._replace(score=None))
        else:
            self._queue_whole_game(entry)
        self._has_new_moves = False
        self._write()
        self._games = None  # a result is judged against other windows' games too

    def _queue_whole_game(self, entry: Entry) -> None:
        try:
            save = zlib.compress(saves.to_bytes(self._history.copy()))
        except ValueError:  # a game that cannot be saved still has its record
            self._queue(entry)
        else:
            self._unwritten[entry.id] = Update(entry._replace(kept=False), save)
        self._moves_written = self._history.cursor

    def _queue_later_moves(self, entry: Entry, written: int) -> None:
        history = self._history
        lines = []
        with suppress(ValueError):  # the replay ends before a move that cannot be saved
            for number in range(written + 1, history.cursor + 1):
                lines.append((number, changes.move_line(history, number)))
        self._queue(entry, tuple(lines))
        self._moves_written = history.cursor

    def _queue(self, entry: Entry, later_moves: tuple[tuple[int, bytes], ...] = ()) -> None:
        waiting = self._unwritten.get(entry.id, Update(entry))
        self._unwritten[entry.id] = Update(entry, waiting.save, waiting.later_moves + later_moves)

    def _is_behind_record(self, board: Rules) -> bool:
        """Return whether the game's journal lost moves, and play has yet to make up for them."""
        entry = self._read()[1]
        if entry is None or self._moves_written is not None:
            return False
        if self._moves_found is None:
            self._moves_found = self._count_stored_moves()
        if self._first_cursor >= self._moves_found:
            return False
        return self._history.cursor < self._moves_found or (board.score or 0) < (entry.score or 0)

    def _count_stored_moves(self) -> int:
        moves = self._try_file(partial(records_db.read_moves, self._path, self._history.id))
        with suppress(ValueError), saves.checking_shape():
            return len(_unpacked(*moves)["steps"]) if moves else 0
        return 0

    def _has_scored(self, board: Rules) -> bool:
        """Return whether a board has gained points. A game in which moves cost points has not."""
        return board.score is not None and board.score > (self._history.start.score or 0)

    def _result(self) -> str | None:
        entry = self._read()[1]
        return entry.result if entry else None

    def _result_on(self, board: Rules) -> str | None:
        """Return the person's result on a board, if it has one."""
        status = status_for(board, self._session.player)
        return status if status in ENDINGS else None

    def _entry_on(self, board: Rules) -> Entry:
        """Return the current game's entry, with the score and the figures of `board`."""
        history = self._history
        entry = self._read()[1] or Entry(history.id, board.name, *self._kind_of(board), time.time())
        figures = board.record_figures(history.clock.elapsed, history.clicks, history.start)
        plain = {str(name): np.asarray(value).item() for name, value in figures.items()}
        return entry._replace(score=np.asarray(board.score).item(), figures=plain)

    def _kind_of(self, board: Rules) -> tuple[str, str]:
        """Return what games must share to be compared, as a key and in words."""
        settings, words = dict(board.settings), [board.label]
        if self._session.opponent is not None:
            settings["opponent"] = self._session.opponent
            words.append(f"against {self._session.opponent}")
        if self._session.player == 1:
            settings["player"] = 1
            words.append("moving second")
        return settings_key(settings), ", ".join(filter(None, words))

    def _read(self) -> tuple[Summary, Entry | None]:
        """Return the other games with the present settings, and this game's entry."""
        if self._games is None:
            board = self._history.board
            settings, label = self._kind_of(board)
            kind = board.name, settings
            stored = self._try_file(partial(records_db.read, self._path, kind)) or []
            entries = [update.entry for update in self._unwritten.values()]
            waiting = [entry for entry in entries if (entry.game, entry.settings) == kind]
            games = {entry.id: entry for entry in stored + waiting}
            own = games.pop(self._history.id, None)
            self._games = summarise(board.name, label, games.values()), own
        return self._games

    def _write(self, sync: bool = True) -> None:
        """Write the unwritten updates. If that fails, keep them for the next try and do not raise.

        While the database is locked they also go to `records_queue`, to outlast this process.
        """
        if not self._unwritten:
            return
        updates = list(self._unwritten.values())
        self._is_queued = False
        try:
            try:
                skipped = self._use_file(partial(records_db.write, self._path, updates, sync))
            except records_db.LockedError:
                records_queue.put(self._path, updates, timeout=records_db.TIMEOUT)
                self._is_queued = True
            else:
                self._unwritten.clear()
                self._lock_wait = LOCK_WAIT_SECONDS
                if self._history.id in skipped:  # its record was retried or reviewed elsewhere
                    self._history.disqualify(skipped[self._history.id])
                    self._has_new_moves = False
        except (OSError, records_db.DamagedError) as error:
            warn_of_disk(self._session, self._warn, error)

    def _disqualify_stored(self, game_id: str, words: str) -> None:
        """Freeze the record of a game other than the current one."""
        self._try_file(partial(records_db.disqualify, self._path, game_id, words))

    def _try_file(self, action: Callable[..., _T]) -> _T | None:
        """Return ``action(timeout=...)``. If the database cannot be used, warn and return None."""
        was_locked = self._lock_wait == 0
        try:
            return self._use_file(action)
        except records_db.LockedError:
            if not was_locked:
                self._warn("Another program has the records locked. New results are still kept.")
        except (OSError, records_db.DamagedError) as error:
            warn_of_disk(self._session, self._warn, error)
        return None

    def _use_file(self, action: Callable[..., _T]) -> _T:
        """Return ``action(timeout=...)``. If the database is damaged, set it aside and retry."""

        def flush_and_run() -> _T:
            records_queue.flush(self._path, self._lock_wait)
            return action(timeout=self._lock_wait)

        try:
            result = flush_and_run()
        except records_db.LockedError:
            self._lock_wait = 0
            raise
        except records_db.DamagedError:
            new_path = records_db.set_aside(self._path)
            if new_path:
                self._warn(f"The records were damaged, and have been set aside as {new_path}")
            result = flush_and_run()
        return result


@atexit.register
def _record_open_games() -> None:
    """Store the latest moves of games that nobody closed, as in a notebook."""
    for recorder in list(_recorders):
        recorder._observe(Event.CLOSE)
