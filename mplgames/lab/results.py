"""How an agent did, game by game and overall."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import nan
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import minesweeper
from ..core.history import History, Step
from ..core.rules import Rules, read_only
from .intervals import Interval, mean, mean_interval, rate_interval
from .referee import ROW, Round, score_of
from .tables import tabulate

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

#: The seconds between moves in a replay. An agent's own pace is too quick to watch.
REPLAY_PACE = 0.25


class Game(NamedTuple):
    """One game of an evaluation. `top_tile` is 0 outside 2048, and `forfeit` empty if none."""

    seed: int
    won: bool
    score: int
    top_tile: int
    moves: int
    seconds: float
    forfeit: str


@dataclass(frozen=True, slots=True)
class Forfeit:
    """A game that the agent gave away: its place in the results, and why."""

    game: int
    reason: str
    _results: "Results" = field(repr=False, compare=False)

    @property
    def position(self) -> Any:
        """What the agent was shown when it failed, ready to pass to it again."""
        return self._results.history(self.game).board.observation()


class Results:
    """What `evaluate` returns. It prints as a table, and ``results[i]`` is a `Game`.

    Attributes
    ----------
    name : str
        The agent's name.
    board : Rules
        A board with the settings that were played.
    seeds, won, scores, top_tiles, moves, seconds : numpy.ndarray
        For each game: its board's seed, whether it was won, its points (in Minesweeper, the safe
        cells opened), its largest 2048 tile, the agent's answers, and the time that they took.
    reasons : list of str
        For each game, why it was forfeited, or an empty string.
    interrupted : bool
        Whether Ctrl+C left fewer games than were asked for.
    """

    def __init__(self, name: str, board: Rules, rounds: list[Round], asked: int) -> None:
        self.name, self.board = name, board
        self._rounds = sorted(rounds, key=lambda played: played.first)
        self._starts = np.cumsum([0, *(len(played.rows) for played in self._rounds)])
        rows = [np.empty(0, ROW), *(played.rows for played in self._rounds)]
        self._rows = read_only(np.concatenate(rows))
        self.seeds: NDArray[np.int64] = self._rows["seed"]
        self.won: NDArray[np.bool_] = self._rows["won"]
        self.scores: NDArray[np.int64] = self._rows["score"]
        self.top_tiles: NDArray[np.int64] = self._rows["top_tile"]
        self.moves: NDArray[np.int64] = self._rows["moves"]
        self.seconds: NDArray[np.float64] = self._rows["seconds"]
        self.reasons = [reason for played in self._rounds for reason in played.reasons]
        self.interrupted = len(self) < asked

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, game: int) -> Game:
        return Game._make((*self._rows[operator.index(game)].item(), self.reasons[game]))

    def __iter__(self) -> Iterator[Game]:
        return (self[game] for game in range(len(self)))

    def __repr__(self) -> str:
        return tabulate([self]).as_text()

    def _repr_html_(self) -> str:
        return tabulate([self]).as_html()

    @property
    def win_rate(self) -> float:
        """The share of games won, from 0 to 1. A forfeit counts as a loss."""
        return mean(self.won)

    @property
    def win_rate_interval(self) -> Interval:
        """The 95% confidence interval of `win_rate`."""
        return rate_interval(int(self.won.sum()), len(self))

    @property
    def score_name(self) -> str:
        """What `scores` counts."""
        return "cells opened" if isinstance(self.board, minesweeper.Board) else "points"

    @property
    def mean_score(self) -> float:
        """The mean of `scores`."""
        return mean(self.scores)

    @property
    def score_interval(self) -> Interval:
        """The 95% confidence interval of `mean_score`."""
        return mean_interval(self.scores)

    @property
    def tile_rates(self) -> dict[int, float]:
        """The `reach_rate` of each tile that was some game's largest. Empty outside 2048."""
        return {tile: self.reach_rate(tile) for tile in np.unique(self.top_tiles).tolist() if tile}

    def reach_rate(self, tile: int) -> float:
        """Return the share of 2048 games that made this tile or a larger one."""
        return mean(self.top_tiles >= tile)

    @property
    def time_per_move(self) -> float:
        """The agent's mean seconds for an answer."""
        return float(self.seconds.sum() / self.moves.sum()) if self.moves.any() else nan

    @property
    def forfeits(self) -> list[Forfeit]:
        """The games that were forfeited, each with its reason and position."""
        return [Forfeit(game, reason, self) for game, reason in enumerate(self.reasons) if reason]

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a row for each game, with the fields of `Game` as columns. Needs pandas."""
        import pandas

        return pandas.DataFrame(self._rows).assign(forfeit=self.reasons).rename_axis("game")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a histogram of the scores, coloured by how games ended, and return its Axes."""
        from .plots import plot_results

        return plot_results(self, ax)

    def history(self, game: int) -> History[Any]:
        """Return one game as it was played, with no figure. Its `board` is the final one."""
        if not isinstance(game, int | np.integer) or not -len(self) <= game < len(self):
            raise ValueError(f"there is no game {game!r:.40}: choose from 0 to {len(self) - 1}")
        game %= len(self)
        which = int(np.searchsorted(self._starts, game, side="right")) - 1
        moves = self._rounds[which].moves(game - int(self._starts[which]))
        history = History(board := self.board.fresh(int(self.seeds[game])))

        def note(move: tuple[Any, ...], outcomes: tuple[Any, ...]) -> None:
            history.append(Step(move, outcomes, history.cursor * REPLAY_PACE))

        board.observe(note)
        same = all(board.play(move) for move in moves) and score_of(board) == self.scores[game]
        board.unobserve(note)
        if not same:
            raise ValueError(f"{board.name} cannot be replayed: its seed does not decide its games")
        history.aid, history.clicks = "an agent", len(moves)
        history.ended = board.status in ("won", "lost")
        return history

    def replay(self, game: int, **options: Any) -> Any:
        """Show one game in a figure with a slider, and return it. `options` go to the figure."""
        from ..loading import show

        return show(self.history(game), **options).replay()
