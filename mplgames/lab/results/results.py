"""How an agent did, game by game and overall."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite, nan
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...core.history import History, Step
from ...core.rules import ENDINGS, Move, read_only
from ...core.storage.summary import format_score
from ...core.tables import Table, Tabular
from ..running.game_in_play import GameInPlay
from ..running.game_records import (
    COLUMNS,
    Chunk,
    GameResult,
    ending_digest_of,
    moves_from_log,
    pack_games,
)
from ..running.schedule import Schedule
from ..running.seeding import PlayerGenerators
from .intervals import Interval, mean, mean_interval, rate_interval
from .output import format_mean, titled_axes

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

#: How many of the largest tiles, and of the commonest reasons for forfeits, a table shows.
TILES_SHOWN = 6
REASONS_SHOWN = 3
#: To detect random events in the rules, this many games are replayed with this many other seeds.
_GAMES_TRIED = 20
_SEEDS_TRIED = 10
#: These colours can be distinguished with any kind of colour vision.
_COLOURS = {"won": "#0072b2", "drawn": "#009e73", "lost": "#e69f00", "forfeited": "#777777"}
_BINS = 40


@dataclass(frozen=True, slots=True)
class Forfeit:
    """A game that the agent forfeited: its index in the results, and the reason."""

    game: int
    reason: str
    _results: "Results" = field(repr=False, compare=False)

    @property
    def position(self) -> Any:
        """What the agent was shown when it failed, ready to pass to it again."""
        return self._results.history(self.game).board.observation()


class Results(Tabular):
    """What `evaluate` returns. It prints as a table, and ``results[i]`` is a `GameResult`.

    Attributes
    ----------
    name : str
        The agent's name.
    board : Rules
        A board with the settings that were played.
    label : str
        Those settings in a few words.
    wins, draws, losses : int
        How many games ended each way. A forfeit is a loss, unless the game was won by then.
    win_rate, mean_score : float
        The share of games won, from 0 to 1, and the mean of `scores`.
    score_name : str
        What `scores` counts.
    numbers, seeds, won, drawn, scores, top_tiles, moves, seconds : numpy.ndarray
        For each game: its number, its board's seed, whether it was won or drawn, its score,
        its largest tile, the agent's answers, and the time that they took.
    reasons, opponent_reasons : list of str
        For each game, why the agent or its opponent forfeited it, or an empty string.
    details : str
        The traceback of the first forfeit, if it has one.
    ended_below_start : bool
        Whether any game ended with a lower score than it began with. Giving up early may then pay.
    interrupted : bool
        Whether Ctrl+C left fewer games than were asked for.
    """

    def __init__(self, name: str, schedule: Schedule, chunks: list[Chunk]) -> None:
        self.name = name
        self.board = schedule.template
        self.label = schedule.label
        self._schedule = schedule
        rows = np.concatenate([pack_games([]), *chunks])
        order = np.argsort(rows["number"])
        columns = self._columns = {key: read_only(rows[key][order]) for key in COLUMNS}
        if all(score.is_integer() and abs(score) < 2**63 for score in rows["score"].tolist()):
            columns["score"] = read_only(columns["score"].astype(np.int64))
        self.numbers = columns["number"]
        self.seeds = columns["seed"]
        self.won = columns["won"]
        self.drawn = columns["drawn"]
        self.scores = columns["score"]
        self.top_tiles = columns["top_tile"]
        self.moves = columns["moves"]
        self.seconds = columns["seconds"]
        self.reasons: list[str] = columns["forfeit"].tolist()
        self.opponent_reasons: list[str] = columns["opponent_forfeit"].tolist()
        self.wins = int(self.won.sum())
        self.draws = int(self.drawn.sum())
        self.losses = len(self) - self.wins - self.draws
        self.win_rate = mean(self.won)
        self.mean_score = mean(self.scores)
        self.score_name = self.board.score_name
        self.details: str = next(filter(None, columns["details"]), "")
        self.ended_below_start = bool((rows["score"] < rows["start_score"]).any())
        self.interrupted = len(self) < schedule.games

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, game: int) -> GameResult:
        return GameResult(*(self._columns[name].item(game) for name in GameResult._fields))

    def __iter__(self) -> Iterator[GameResult]:
        return (self[game] for game in range(len(self)))

    @cached_property
    def originals(self) -> NDArray[np.intp]:
        """For each game, the index of the first identical game. Usually that is its own index.

        If the rules have random events, games with different seeds are never identical.
        """
        first = np.unique(self._columns["moves_digest"], return_index=True)[1]
        keys = [self._columns["moves_digest"], self._columns["ending_digest"]]
        if len(first) < len(self) and any(map(self._depends_on_seed, first[:_GAMES_TRIED])):
            keys.append(self.seeds)
        _, first, kind = np.unique(keys, axis=1, return_index=True, return_inverse=True)
        return first[kind.ravel()]

    def _depends_on_seed(self, game: int) -> bool:
        """Return whether a game's moves give another ending with any of a few other seeds."""
        with PlayerGenerators() as generators:
            for seed in range(self._schedule.seed + 1, self._schedule.seed + 1 + _SEEDS_TRIED):
                other = replace(self._schedule, seed=seed)
                again = GameInPlay(other, int(self.numbers[game]), generators)
                again.board = again.board.copy(seed=other.game_seed(0))
                try:
                    same = all(map(again.play, self._moves_of(game)))
                except (ValueError, TypeError, LookupError):  # a move that is illegal there
                    same = False
                if (
                    not same
                    or ending_digest_of(again.board) != self._columns["ending_digest"][game]
                ):
                    return True
        return False

    def _moves_of(self, game: int) -> list[Move]:
        return moves_from_log(self._columns["log"][game], self._columns["line"][game])

    @property
    def distinct_games(self) -> int:
        """The number of games that repeat no earlier game. The intervals count only these."""
        return len(np.unique(self.originals))

    @property
    def win_rate_interval(self) -> Interval:
        """The 95% confidence interval of `win_rate`."""
        distinct = self.distinct_games
        return rate_interval(self.wins * distinct / max(len(self), 1), distinct)

    @property
    def score_interval(self) -> Interval:
        """The 95% confidence interval of `mean_score`."""
        return mean_interval(self.scores, self.distinct_games)

    @property
    def tile_rates(self) -> dict[int, float]:
        """The `reach_rate` of each tile that was some game's largest. It may be empty."""
        return {tile: self.reach_rate(tile) for tile in np.unique(self.top_tiles).tolist() if tile}

    def reach_rate(self, tile: int) -> float:
        """Return the share of games that made this tile or a larger one."""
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
        """Return a row for each game, with the fields of `GameResult` as columns. Needs pandas."""
        import pandas

        return pandas.DataFrame(self._columns)[list(GameResult._fields)].rename_axis("game")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a histogram of the scores, coloured by how games ended, and return its Axes."""
        from matplotlib import colormaps

        if not len(self):
            raise ValueError("no game finished, so there is nothing to plot")
        outcome = f"won {self.win_rate:.1%}"
        if self._schedule.is_for_points:
            outcome = f"mean {format_mean(self.mean_score)}"
        ax = titled_axes(ax, f"{self.name} on {self.label}: {outcome} in {len(self):,} games", 3.6)
        tiles = list(self.tile_rates)
        if tiles:
            kinds = self.top_tiles
            shades = colormaps["viridis"](np.linspace(0, 0.9, len(tiles)))
            colours: dict[Any, Any] = dict(zip(tiles, shades, strict=True))
        else:
            endings = [self.won, self.drawn, self._columns["forfeit"] != ""]
            kinds = np.select(endings, ["won", "drawn", "forfeited"], "lost")
            colours = {kind: colour for kind, colour in _COLOURS.items() if kind in kinds}
        values = self.scores if self.has_scores else self.moves
        name = self.score_name if self.has_scores else "moves"
        edges = np.histogram_bin_edges(values, _BINS).tolist()
        if values.dtype.kind == "i":  # bins a whole number wide, counted down from the top score
            width = np.ptp(values) // _BINS + 1
            edges = np.arange(values.max() + 0.5, values.min() - width, -width)[::-1].tolist()
        groups = [values[kinds == kind] for kind in colours]
        labels = list(map(str, colours))
        ax.hist(groups, edges, stacked=True, color=list(colours.values()), label=labels)
        ax.legend(title="largest tile" if tiles else None)
        ax.set(xlabel=name, ylabel="games")
        ax.locator_params(axis="y", integer=True)
        return ax

    def history(self, game: int) -> History[Any]:
        """Return one game as it was played, with no figure. Its `board` is the final one."""
        if not isinstance(game, int | np.integer) or not -len(self) <= game < len(self):
            raise ValueError(f"there is no game {game!r:.40}: choose from 0 to {len(self) - 1}")
        moves = self._moves_of(game)

        def record_step(move: tuple[Any, ...], outcomes: tuple[Any, ...]) -> None:
            history.append(Step(move, outcomes, time=0.0))

        with PlayerGenerators() as generators:
            again = GameInPlay(self._schedule, int(self.numbers[game]), generators)
            board = again.board
            history = History(board, help_used="an agent")
            if self._schedule.has_user_rules:
                history.keep_every_board()  # a replayed move might draw other random numbers
            board.observe(record_step)
            same = all(map(again.play, moves))
            board.unobserve(record_step)
        if not same or float(board.evaluation_stats()["score"]) != self.scores[game]:
            raise ValueError(f"{board.name} cannot be replayed: its seed does not decide its games")
        history.clicks = len(moves)
        history.ended = board.status in ENDINGS
        return history

    def replay(self, game: int, **options: Any) -> Any:
        """Show one game in a figure with a slider, and return it. `options` go to the figure."""
        from ...loading import show

        return show(self.history(game), **options).replay()

    def summary(self) -> dict[str, str]:
        """Return the main statistics as text, by their headings."""
        low, high = self.win_rate_interval
        cells = {"win rate": f"{self.win_rate:.1%}", "95% interval": f"{low:.1%} to {high:.1%}"}
        if self.board.to_move is not None:
            counts = {"wins": self.wins, "draws": self.draws, "losses": self.losses}
            cells |= {heading: f"{count:,}" for heading, count in counts.items()}
        if self.has_scores:
            score = format_mean(self.mean_score)
            half_width = self.score_interval.high - self.mean_score
            if isfinite(half_width):
                score += f" +/- {format_mean(half_width, self.mean_score)}"
            cells[f"mean {self.score_name}"] = score
            cells[f"most {self.score_name}"] = format_score(max(self.scores.tolist(), default=0))
        for tile in list(self.tile_rates)[-TILES_SHOWN:]:
            cells[f"reached {tile}"] = f"{self.reach_rate(tile):.1%}"
        cells["time per move"] = f"{self.time_per_move * 1000:,.3f} ms"
        cells["forfeits"] = f"{sum(map(bool, self.reasons)):,}"
        return {"games": f"{len(self):,}"} | (cells if len(self) else dict.fromkeys(cells, "-"))

    def notes(self) -> list[str]:
        """Return a line for each of the commonest reasons for a forfeit, and for each caveat."""
        notes = _forfeit_notes(self.name, self.reasons)
        notes += _forfeit_notes(f"the opponent of {self.name}", self.opponent_reasons)
        count = self.distinct_games
        if count < len(self):
            repeats = f"{len(self) - count:,} of its {len(self):,} games repeated another"
            notes.append(f"{self.name}: {repeats}, so the intervals rest on {count:,}")
        if self.interrupted:
            notes.append(f"{self.name} was interrupted after {len(self):,} games")
        return notes

    @property
    def has_scores(self) -> bool:
        """Whether `scores` measure the agent. In a game for two they belong to the board."""
        has_points = self.board.score is not None or bool(self.scores.any())
        return has_points and self.board.to_move is None

    def _table(self) -> Table:
        return Table([(self.label, self.name), *self.summary().items()], self.notes())


def _forfeit_notes(name: str, reasons: list[str]) -> list[str]:
    """Return a line for each of the commonest reasons for forfeits, and one for the rest."""
    counts = Counter(filter(None, reasons))
    commonest = counts.most_common(REASONS_SHOWN)
    notes = [
        f"{name} forfeited {count:,}, first game {reasons.index(reason)}: {reason}"
        for reason, count in commonest
    ]
    unexplained = counts.total() - sum(count for _, count in commonest)
    if unexplained:
        total = f"{counts.total():,} in all"
        notes.append(f"{name} forfeited {unexplained:,} more for other reasons, {total}")
    return notes
