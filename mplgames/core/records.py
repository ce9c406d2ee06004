"""Best times, best scores and statistics, from a person's own unaided play."""

import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .history import Event, History
from .rules import Rules
from .session import Session
from .storage import records_db, saves
from .storage.files import Warn, home, warn_of_disk
from .storage.records_cache import RecordCache
from .storage.summary import Entry, Summary, summarise
from .values import settings_key

__all__ = ["Entry", "Recorder", "Summary", "kept_game", "records_path", "summaries"]

_RESULTS = {Event.WIN: "won", Event.LOSS: "lost", Event.DRAW: "drawn"}
_NOUNS = {"won": "a win", "lost": "a loss", "drawn": "a draw"}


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
    return saves.from_bytes(data)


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

    Parameters
    ----------
    session : Session
        The recorder adds itself to its listeners.
    warn : callable
        Told, on the caller's thread, if records cannot be kept or a damaged file was set aside.
    listen : bool
        If False, it does not join the listeners, and so keeps nothing.
    opponent : str, optional
        The name of the agent that is played against. Each has records of its own.
    """

    def __init__(
        self, session: Session[Any], warn: Warn, listen: bool = True, opponent: str | None = None
    ) -> None:
        self._opponent = opponent
        self._session, self._warn = session, warn
        self._history = session.history
        self._cache = RecordCache(records_path())
        self._others: Summary | None = None
        self._has_unkept_moves = False
        if listen:
            session.listeners.append(self._hear)

    @property
    def best_score(self) -> int | None:
        """The best score with the current settings, this game's included. Cheap to read."""
        entry = self._own_entry()
        scores = (self._other_games().best_score, entry.score if entry else None)
        return max((score for score in scores if score is not None), default=None)

    @property
    def new_record(self) -> str | None:
        """What this game has done better than all others: "score", "time" or None.

        It is None unless the board or the clock shows the very figure that was kept.
        """
        history = self._history
        # With no move there is no need to read the file yet.
        if not history.steps or not (entry := self._own_entry()) or self._cache.is_failing:
            return None
        others, board = self._other_games(), history.board
        if entry.score == board.score and (entry.score or 0) > (others.best_score or 0):
            return "score"
        if board.status == "won" and entry.seconds == history.clock.elapsed:
            is_best = others.best_time is None or history.clock.elapsed < others.best_time
            return "time" if is_best else None
        return None

    @property
    def outcome(self) -> str:
        """One short sentence that says what was kept of this game, or why nothing was."""
        aid, entry = self._history.aid, self._own_entry()
        if entry and self._cache.is_failing:
            return "Not kept: the records cannot be saved."
        if record := self.new_record:
            return f"New best {record}!"
        if aid and entry and entry.score:
            return f"Kept: {entry.score:,} points, from before the help."
        if not entry or entry.result not in _NOUNS:
            return f"Not a record: it used {aid}." if aid else "It counts once it is finished."
        if aid:
            taking = f" in {entry.seconds:.2f} s" if entry.seconds else ""
            return f"Kept: the first result, {_NOUNS[entry.result]}{taking}."
        if entry.score:
            return f"Kept: your best is {self.best_score:,} points."
        if entry.seconds:
            return f"Kept: your best is {self.summary().best_time:.2f} s."
        return f"Kept as {_NOUNS[entry.result]}."

    def summary(self) -> Summary:
        """Return the records with the current settings, this game's included."""
        others, entry = self._other_games(), self._own_entry()
        return summarise(others.game, others.label, (*others.games, entry)) if entry else others

    def _own_entry(self) -> Entry | None:
        self._other_games()  # a resumed game's entry is in the file
        return self._cache.entries.get(self._history.id)

    def _other_games(self) -> Summary:
        if self._others is None:
            board, own_id = self._history.board, self._history.id
            settings, label = self._kind_of(board)
            games = self._cache.games(board.name, settings)
            self._others = summarise(board.name, label, (g for g in games if g.id != own_id))
            self._pass_on_trouble()
        return self._others

    def _hear(self, event: Event) -> None:
        history = self._history
        if event is Event.MOVE:
            self._has_unkept_moves = True
            if history.aid is None:
                self._note_score()
        elif event is Event.AID:
            if history.under_way:
                # The live board may be a move ahead, if that move is the help.
                self._note_result("helped", history.board_at(history.cursor))
                self._cache.save_soon()
        elif event in _RESULTS:
            if history.aid is None:
                self._note_result(_RESULTS[event], history.board)
            if not history.board.over:  # or else END follows
                self._save()
        elif event in (Event.END, Event.SWITCH, Event.CLOSE):
            self._keep_later_moves()
            self._history = self._session.history
            self._save()
        self._pass_on_trouble()

    def _save(self) -> None:
        self._cache.save()
        self._others = None
        # A result is judged against other windows' games too, and a stored game may have an entry.
        if self._history.steps:
            self._cache.expire()

    def _note_score(self) -> None:
        if not (score := self._history.board.score):
            return
        entry = self._own_entry()
        to_beat = entry.score if entry else self._other_games().best_score
        if score > (to_beat or 0):
            self._cache.note(self._entry(self._history.board))
            self._cache.save_soon()

    def _note_result(self, result: str, board: Rules) -> None:
        """Note the game as it stands on `board`, with this result unless it already has one."""
        history, entry = self._history, self._entry(board)
        if entry.result is None:
            # The clock starts after the first click, so a first-click win has no time.
            is_timed = result == "won" and history.clock.elapsed > 0
            seconds = history.clock.elapsed if is_timed else None
            entry = entry._replace(timestamp=time.time(), result=result, seconds=seconds)
        figures = board.record_figures(history.clock.elapsed, history.clicks)
        plain = {str(name): np.asarray(value).item() for name, value in figures.items()}
        # A helped game goes on, so its moves can wait until it ends or is left.
        self._has_unkept_moves = entry.result == "helped"
        self._cache.note(entry._replace(figures=plain), None if self._has_unkept_moves else history)

    def _keep_later_moves(self) -> None:
        """Keep the moves since a game was counted, unless they would belie its result."""
        has_unkept_moves, self._has_unkept_moves = self._has_unkept_moves, False
        if not has_unkept_moves or not (entry := self._own_entry()) or not entry.result:
            return
        if self._history.aid is None:
            self._note_result(entry.result, self._history.board)
        elif entry.result == "helped":
            self._cache.note(entry._replace(), self._history)

    def _entry(self, board: Rules) -> Entry:
        """Return the current game's entry, with its score up to date."""
        entry = self._own_entry() or Entry(
            self._history.id, board.name, *self._kind_of(board), time.time()
        )
        if board.score is None:
            return entry
        return entry._replace(score=int(max(board.score, entry.score or board.score)))

    def _kind_of(self, board: Rules) -> tuple[str, str]:
        """Return what games must share to be compared, as a key and in words."""
        if self._opponent is None:
            return settings_key(board.settings), board.label
        label = ", ".join(filter(None, [board.label, f"against {self._opponent}"]))
        return settings_key(board.settings | {"opponent": self._opponent}), label

    def _pass_on_trouble(self) -> None:
        while self._cache.trouble:
            trouble = self._cache.trouble.pop(0)
            if isinstance(trouble, OSError):
                warn_of_disk(self._session, self._warn, trouble)
            else:
                self._warn(f"The records were damaged, and have been set aside as {trouble}")
