"""Recorded games, and the statistics that they add up to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from heapq import nlargest, nsmallest
from itertools import groupby
from typing import NamedTuple

#: How many of the best times and scores a summary lists.
TOP = 5


class Entry(NamedTuple):
    """One recorded game, as it stood at its last moment without help.

    Attributes
    ----------
    id, game, settings, label : str
        The game's `History.id`, the name of its rules, and its settings as JSON and in words.
    timestamp : float
        When it first ended or had help, in seconds since 1970.
    result : {"won", "lost", "drawn", "helped", None}
        "helped" is a game that was begun without help and had some before its result. None is an
        unfinished game, which is recorded only if it sets a best score.
    seconds : float or None
        The time taken to win. A loss or a first-click win has none.
    score : float or None
        The points, in games that have them.
    figures : dict
        What `Rules.record_figures` gave, such as 3BV/s.
    kept : bool
        Whether its moves are still stored, for `kept_game`.
    """

    id: str
    game: str
    settings: str
    label: str
    timestamp: float
    result: str | None = None
    seconds: float | None = None
    score: float | None = None
    figures: Mapping[str, float] = {}
    kept: bool = False

    @property
    def date(self) -> datetime:
        """The `timestamp` in local time."""
        return datetime.fromtimestamp(self.timestamp)


@dataclass(frozen=True)
class Summary:
    """The records of one game with one set of settings.

    Attributes
    ----------
    game, label : str
        The name of the rules, and the settings in words.
    played, won : int
        Games that ended or had help on the way, and those that were won without any.
    streak, best_streak : int
        Wins in a row: up to the latest game, and ever.
    top_times, top_scores : tuple
        The best few, best first.
    games : tuple of Entry
        Every recorded game, oldest first.
    """

    game: str
    label: str
    played: int
    won: int
    streak: int
    best_streak: int
    top_times: tuple[float, ...]
    top_scores: tuple[float, ...]
    games: tuple[Entry, ...] = field(repr=False)

    @property
    def win_rate(self) -> float:
        """The share of games won, from 0 to 1. It is 0 if none was played."""
        return self.won / self.played if self.played else 0.0

    @property
    def best_time(self) -> float | None:
        """The seconds that the fastest win took."""
        return min(self.top_times, default=None)

    @property
    def best_score(self) -> float | None:
        """The highest score reached."""
        return max(self.top_scores, default=None)


def summarise(game: str, label: str, entries: Iterable[Entry]) -> Summary:
    """Add up the games of one set of settings."""
    games = tuple(sorted(entries, key=lambda entry: entry.timestamp))
    wins = [entry.result == "won" for entry in games if entry.result]
    runs = [sum(run) for _, run in groupby(wins)] or [0]  # a run of losses counts 0
    return Summary(
        game,
        label,
        played=len(wins),
        won=sum(wins),
        streak=runs[-1],
        best_streak=max(runs),
        top_times=tuple(nsmallest(TOP, (e.seconds for e in games if e.seconds is not None))),
        top_scores=tuple(nlargest(TOP, (e.score for e in games if e.score is not None))),
        games=games,
    )


def format_score(score: float) -> str:
    """Return a score as people read it, with at most four decimals.

    Examples
    --------
    >>> format_score(1200), format_score(1 - 6 * 0.04), format_score(-3.0)
    ('1,200', '0.76', '-3')
    """
    return f"{round(score, 4) + 0:,.15g}"
