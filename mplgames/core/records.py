"""Best times, best scores and statistics, from a person's own unaided play."""

import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from .session import Session
from .storage import records_db
from .storage.files import Warn, home, warn_of_disk
from .storage.records_cache import Ledger
from .storage.saves import settings_key
from .storage.summary import Entry, Summary, summarise

__all__ = ["Entry", "Recorder", "Summary", "records_path", "summaries"]


def records_path() -> Path:
    """Return where the records are kept. The file may not exist yet."""
    return home() / "records.sqlite"


def summaries() -> list[Summary]:
    """Return the records of every game and set of settings. Each lists its `Summary.games`."""
    path = records_path()
    groups = defaultdict(list)
    try:
        for entry in records_db.read(path):
            groups[entry.game, entry.settings].append(entry)
    except records_db.DamagedError as error:
        raise ValueError(f"{path} is damaged ({error}): the next game will set it aside") from None
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror or error}") from None
    found = (summarise(game, games[-1].label, games) for (game, _), games in groups.items())
    return sorted(found, key=lambda summary: (summary.game, summary.label))


class Recorder:
    """Keeps the records of a session's games. Make it before any other listener.

    Parameters
    ----------
    session : Session
        The recorder adds itself to its listeners.
    warn : callable
        Told, on the caller's thread, if records cannot be kept or a damaged file was set aside.
    """

    def __init__(self, session: Session[Any], warn: Warn) -> None:
        self._session, self._warn = session, warn
        self._ledger = Ledger(records_path())
        self._others: Summary | None = None
        session.listeners.append(self._hear)

    @property
    def best_score(self) -> int | None:
        """The best score with the current settings, this game's included. Cheap to read."""
        scores = (self._other_games().best_score, self._this_game("score"))
        return max((score for score in scores if score is not None), default=None)

    @property
    def new_record(self) -> str | None:
        """What the current game has done better than all others: "score", "time" or None."""
        if not self._session.history.steps:
            return None  # no need to read the file yet
        others, seconds = self._other_games(), self._this_game("seconds")
        if (self._this_game("score") or 0) > (others.best_score or 0):
            return "score"
        if seconds is not None and (others.best_time is None or seconds < others.best_time):
            return "time"
        return None

    def summary(self) -> Summary:
        """Return the records with the current settings, this game's included."""
        others = self._other_games()
        entry = self._ledger.entries.get(self._session.history.id)
        return summarise(others.game, others.label, (*others.games, entry)) if entry else others

    def _this_game(self, field: str) -> Any:
        return getattr(self._ledger.entries.get(self._session.history.id), field, None)

    def _other_games(self) -> Summary:
        if self._others is None:
            board, own_id = self._session.board, self._session.history.id
            games = self._ledger.games(board.name, settings_key(board))
            self._others = summarise(board.name, board.label, (g for g in games if g.id != own_id))
            self._pass_on_trouble()
        return self._others

    def _hear(self, event: str) -> None:
        if self._session.history.aid is None:
            if event == "move":
                self._note_score()
            elif event in ("win", "loss"):
                self._note_result(won=event == "win")
        if event == "switch":
            self._others = None
        elif event in ("win", "loss", "end", "close"):
            self._ledger.save()
        self._pass_on_trouble()

    def _note_score(self) -> None:
        if not (score := self._session.board.score):
            return
        best_of_others, recorded = self._other_games().best_score, self._this_game("score")
        if score > (recorded if recorded is not None else best_of_others or 0):
            self._ledger.note(self._entry())
            self._ledger.save_soon()

    def _note_result(self, won: bool) -> None:
        self._others = None  # another window may have finished games since
        self._other_games()
        if (entry := self._entry()).result is None:
            # The clock starts after the first click, so a first-click win has no time.
            seconds = self._session.history.clock.elapsed if won else 0
            result = "won" if won else "lost"
            self._ledger.note(
                entry._replace(timestamp=time.time(), result=result, seconds=seconds or None)
            )

    def _entry(self) -> Entry:
        """Return the current game's entry, with its score up to date."""
        board, own_id = self._session.board, self._session.history.id
        entry = self._ledger.entries.get(own_id)
        entry = entry or Entry(own_id, board.name, settings_key(board), board.label, time.time())
        if board.score is None:
            return entry
        return entry._replace(score=int(max(board.score, entry.score or board.score)))

    def _pass_on_trouble(self) -> None:
        while self._ledger.trouble:
            trouble = self._ledger.trouble.pop(0)
            if isinstance(trouble, OSError):
                warn_of_disk(self._session, self._warn, trouble)
            else:
                self._warn(f"The records were damaged, and have been set aside as {trouble}")
