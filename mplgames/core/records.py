"""Best times, best scores and statistics, from a person's own play without help."""

import atexit
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakSet

import numpy as np

from .history import Event, History
from .rules import ENDINGS, Rules
from .session import Session
from .storage import records_db, saves
from .storage.files import Warn, home, warn_of_disk
from .storage.summary import Entry, Summary, format_score, summarise
from .values import settings_key

__all__ = ["Entry", "Recorder", "Summary", "format_score", "kept_game", "records_path", "summaries"]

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
        packed = records_db.read_save(path, game_id)
    if packed is None:
        raise ValueError("the moves of this game are not kept")
    try:
        data = zlib.decompressobj().decompress(packed, saves.MAX_MEGABYTES * 10**6)
    except zlib.error:
        raise ValueError("the moves of this game are damaged") from None
    history = saves.from_bytes(data)
    history.id, history.help_used = game_id, "help"
    return history


@contextmanager
def _reading() -> Iterator[Path]:
    path = records_path()
    try:
        yield path
    except records_db.DamagedError as error:
        raise ValueError(f"{path} is damaged ({error}): the next game will set it aside") from None
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror or error}") from None


class Recorder:
    """Keeps the records of a session's games. Make it before any other listener.

    A record is a game as it stood at its last moment without help: its score, its figures and its
    moves. The first result stands.

    Parameters
    ----------
    session : Session
        The recorder adds itself to its listeners.
    warn : callable
        Told if records cannot be kept, or a damaged file was set aside.
    listen : bool
        If False, it does not join the listeners, and so keeps nothing.
    opponent : str, optional
        The name of the agent that is played against. Each has records of its own.
    """

    def __init__(
        self, session: Session[Any], warn: Warn, listen: bool = True, opponent: str | None = None
    ) -> None:
        self._session, self._warn, self._opponent = session, warn, opponent
        self._path = records_path()
        self._history = session.history
        # The games with the present settings, once read: the other ones, and this one's entry.
        self._games: tuple[Summary, Entry | None] | None = None
        self._unwritten: dict[str, tuple[Entry, bytes]] = {}  # what the disk has refused so far
        self._has_new_moves = False  # whether there was play without help since it was stored
        if listen:
            self._check_opponent()
            session.listeners.append(self._hear)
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
            is_worthy = board.status == "won" or self._has_scored(board)
            is_best = others.best_score is None or board.score > others.best_score
            return "score" if entry.score == board.score and is_worthy and is_best else None
        if entry and board.status == "won" and entry.seconds == history.clock.elapsed:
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

    def _hear(self, event: Event) -> None:
        history = self._history
        if event is Event.MOVE:
            self._has_new_moves = history.help_used is None
            if self._has_new_moves:
                self._record_move(history.board)
        elif event is Event.HELP and history.cursor:
            # The live board may be a move ahead, if that move is the help.
            if history.under_way and not self._result():
                self._record(history.board_at(history.cursor), "helped")
            elif self._has_new_moves:
                self._record_later_moves(history.board_at(history.cursor))
        elif event in (Event.SWITCH, Event.CLOSE):
            self._record_later_moves(history.board)
            self._write()
            self._history, self._games = self._session.history, None
            self._check_opponent()

    def _check_opponent(self) -> None:
        """Let a game count only against the opponent that it began with."""
        history = self._history
        if not history.steps:
            history.opponent = self._opponent
        elif history.opponent != self._opponent:
            history.help_used = history.help_used or "another opponent"

    def _record_move(self, board: Rules) -> None:
        """Record a game's first result and its end, and a best score as it changes."""
        if board.status in ENDINGS and not self._result():
            self._record(board, board.status)
        elif board.over:
            self._record_later_moves(board)
        elif board.score is not None:
            others, entry = self._read()
            is_best = others.best_score is None or board.score > others.best_score
            has_changed = entry is not None and entry.score != board.score
            if has_changed or (entry is None and is_best and self._has_scored(board)):
                # Packing all the moves, or waiting for the disk, would hold up every move.
                new = self._entry(board)._replace(figures={}, kept=False)
                was_failing, self._games = bool(self._unwritten), (others, new)
                self._unwritten[new.id] = new, b""
                if not was_failing:
                    self._write(sync=entry is None or entry.kept)

    def _record_later_moves(self, board: Rules) -> None:
        """Bring a record up to date, if play went on after its result or its best score."""
        if self._has_new_moves and (entry := self._read()[1]):
            self._record(board, entry.result)

    def _record(self, board: Rules, result: str | None) -> None:
        """Store the game as it stands on `board`, with its figures and its moves."""
        history, entry = self._history.copy(), self._entry(board)
        seconds = history.clock.elapsed
        if entry.result is None:
            # The clock starts after the first click, so a first-click win has no time.
            time_to_win = seconds if result == "won" and seconds else None
            entry = entry._replace(timestamp=time.time(), result=result, seconds=time_to_win)
        if result == "helped" and not self._has_scored(board):
            entry = entry._replace(score=None)
        figures = board.record_figures(seconds, history.clicks, history.start)
        plain = {str(name): np.asarray(value).item() for name, value in figures.items()}
        moves = b""
        with suppress(ValueError):  # a game that cannot be saved still has its record
            moves = zlib.compress(saves.to_bytes(history))
        self._unwritten[entry.id] = entry._replace(figures=plain), moves
        self._has_new_moves = False
        self._write()
        self._games = None  # a result is judged against other windows' games too

    def _has_scored(self, board: Rules) -> bool:
        """Return whether a board has gained points. A game in which moves cost points has not."""
        return board.score is not None and board.score > (self._history.start.score or 0)

    def _result(self) -> str | None:
        entry = self._read()[1]
        return entry.result if entry else None

    def _entry(self, board: Rules) -> Entry:
        """Return the current game's entry, with its score up to date."""
        new = Entry(self._history.id, board.name, *self._kind_of(board), time.time())
        return (self._read()[1] or new)._replace(score=np.asarray(board.score).item())

    def _kind_of(self, board: Rules) -> tuple[str, str]:
        """Return what games must share to be compared, as a key and in words."""
        if self._opponent is None:
            return settings_key(board.settings), board.label
        label = ", ".join(filter(None, [board.label, f"against {self._opponent}"]))
        return settings_key(board.settings | {"opponent": self._opponent}), label

    def _read(self) -> tuple[Summary, Entry | None]:
        """Return the other games with the present settings, and this game's entry."""
        if self._games is None:
            board = self._history.board
            settings, label = self._kind_of(board)
            kind = board.name, settings
            stored = self._use_file(lambda: records_db.read(self._path, kind)) or []
            waiting = [e for e, _ in self._unwritten.values() if (e.game, e.settings) == kind]
            games = {entry.id: entry for entry in stored + waiting}
            own = games.pop(self._history.id, None)
            self._games = summarise(board.name, label, games.values()), own
        return self._games

    def _write(self, sync: bool = True) -> None:
        """Write what is waiting. What fails goes on waiting, and play goes on."""

        def write() -> None:
            records_db.write(self._path, list(self._unwritten.values()), sync)
            self._unwritten.clear()

        if self._unwritten:
            self._use_file(write)

    def _use_file(self, action: Callable[[], _T]) -> _T | None:
        """Do something with the file, which is first set aside if it proves damaged."""
        try:
            try:
                return action()
            except records_db.DamagedError:
                if new_path := records_db.set_aside(self._path):
                    self._warn(f"The records were damaged, and have been set aside as {new_path}")
                return action()
        except (OSError, records_db.DamagedError) as error:
            warn_of_disk(self._session, self._warn, error)
            return None


@atexit.register
def _record_open_games() -> None:
    """Store the latest moves of games that nobody closed, as in a notebook."""
    for recorder in list(_recorders):
        recorder._hear(Event.CLOSE)
