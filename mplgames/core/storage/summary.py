"""Recorded games, and summary statistics such as best times and streaks."""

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
        When the game first ended or the player first used help, in seconds since 1970.
    result : {"won", "lost", "drawn", "helped", None}
        "helped" means that the player began without help but used some before the result. None
        means an unfinished game, which is recorded only if it sets a best score.
    seconds : float or None
        The time taken to win. A loss or a first-click win has none.
    score : float or None
        The points, in games that have them.
    figures : dict
        The statistics from `Rules.record_figures`, such as 3BV/s.
    kept : bool
        True if the game's moves are still stored, so that `kept_game` can load them.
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
        The number of games that ended or used help, and the number won without help.
    streak, best_streak : int
        The current run of wins, and the longest run of wins.
    top_times, top_scores : tuple
        The five best times and the five best scores, best first.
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
        """The fraction of games won, from 0 to 1. It is 0 if no game was played."""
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
    """Return the `Summary` of some entries, which all have the same rules and settings."""
    games = tuple(sorted(entries, key=lambda entry: entry.timestamp))
    wins = [entry.result == "won" for entry in games if entry.result]
    runs = [sum(run) for _, run in groupby(wins)] or [0]  # a run of losses counts 0
    times = [entry.seconds for entry in games if entry.seconds is not None]
    scores = [entry.score for entry in games if entry.score is not None]
    return Summary(
        game,
        label,
        played=len(wins),
        won=sum(wins),
        streak=runs[-1],
        best_streak=max(runs),
        top_times=tuple(nsmallest(TOP, times)),
        top_scores=tuple(nlargest(TOP, scores)),
        games=games,
    )


def format_score(score: float) -> str:
    """Format a score with thousands separators and at most four decimals.

    Examples
    --------
    >>> format_score(1200), format_score(1 - 6 * 0.04), format_score(-3.0)
    ('1,200', '0.76', '-3')
    """
    rounded = round(score, 4) + 0  # adding 0 turns -0.0 into 0.0
    return f"{rounded:,.15g}"
