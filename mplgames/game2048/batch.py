"""Thousands of 4x4 games of 2048, stepped at once."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.rng import bits, fresh_seed
from ..core.rules import read_only
from ..core.validation import IllegalMoveError, real_number, whole_number
from . import bitboards
from .bitboards import FACES, Boards, Points
from .board import FOUR_ODDS, Tiles

Mask = NDArray[np.bool_]

MAX_GAMES = 2**22
# A lookup table for random actions. Each row is for one bit mask of legal actions, and repeats
# those actions to fill 12 slots. As 12 is divisible by 1, 2, 3 and 4, they are equally likely.
_SLOT_COUNT = 12
_RANDOM_ACTIONS = np.array(
    [
        np.resize([action for action in range(4) if (legal_bits >> action) & 1], _SLOT_COUNT)
        for legal_bits in range(16)
    ],
    np.intp,
)


class Batch:
    """Many 4x4 games that all move in one call.

    An action is an index into `DIRECTIONS`: 0 is up, 1 right, 2 down and 3 left.

    Parameters
    ----------
    games : int
        How many boards there are, up to 4,194,304.
    seed : int, optional
        The same seed and actions always give the same games.
    four_odds : float
        The probability that a new tile is a 4.

    Attributes
    ----------
    TILE_LIMIT : int
        32768, the largest tile that a packed board can hold. The move that makes one ends
        that game, and is marked in `truncated`.
    moved, truncated : numpy.ndarray of bool, shape (n,)
        Masks of the games that the last step changed, and of those that reached the tile limit.
    final_scores : numpy.ndarray of int, shape (n,)
        The score of the last game that ended on each board, or 0 if none has ended yet.

    Examples
    --------
    >>> batch = Batch(4096, seed=1)
    >>> points, done = batch.step(batch.random_actions())
    """

    TILE_LIMIT = int(FACES[-1])

    def __init__(
        self, games: int, *, seed: int | None = None, four_odds: float = FOUR_ODDS
    ) -> None:
        games = whole_number("games", games, 1, MAX_GAMES)
        self.seed = fresh_seed() if seed is None else whole_number("seed", seed, 0)
        self.four_odds = real_number("four_odds", four_odds, 0, 1)
        self._spawn_bits = bits(self.seed)
        self._action_bits = bits(self.seed, stream=1)
        self._index = np.arange(games)
        self._scores = np.zeros(games, np.int64)
        self.final_scores = np.zeros(games, np.int64)
        self.moved = np.zeros(games, bool)
        self.truncated = np.zeros(games, bool)
        self._spare_boards = np.zeros(0, np.uint64)
        self._set_boards(self._new_boards(games))

    @classmethod
    def from_tiles(cls, tiles: ArrayLike, **options: Any) -> Self:
        """Return a batch that starts from face values of shape ``(n, 4, 4)``, all below 32768."""
        boards = _checked_boards(tiles)
        batch = cls(len(boards), **options)
        batch._set_boards(boards)
        return batch

    def __len__(self) -> int:
        return len(self._index)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} games>"

    @property
    def tiles(self) -> Tiles:
        """Face values with shape ``(n, 4, 4)``, 0 where empty."""
        return read_only(self.observation())

    @property
    def legal(self) -> Mask:
        """Which actions would change each board, with shape ``(n, 4)``."""
        return read_only(self._legal.copy().T)

    @property
    def scores(self) -> NDArray[np.int64]:
        """The score so far of each game."""
        return self._scores.copy()

    @property
    def afterstates(self) -> tuple[Boards, Points]:
        """The packed board after each action, before the new tile, and the points: ``(4, n)``."""
        return self._after.copy(), self._points.copy()

    def observation(self) -> Tiles:
        """Return a copy of the `tiles` that the caller may change."""
        return bitboards.unpack(self._boards)

    def random_actions(self) -> NDArray[np.intp]:
        """Return an action for each board, chosen uniformly from its legal ones."""
        up, right, down, left = self._legal.view(np.uint8)
        legal_bits = up + 2 * right + 4 * down + 8 * left
        # Scale 32 random bits to a slot from 0 to 11.
        slot = ((self._action_bits.random_raw(len(self)) >> 32) * _SLOT_COUNT) >> 32
        indices = _SLOT_COUNT * legal_bits + slot.view(np.int64)
        actions: NDArray[np.intp] = _RANDOM_ACTIONS.take(indices)
        return actions

    def step(self, actions: ArrayLike, *, restart: bool = True) -> tuple[NDArray[np.int64], Mask]:
        """Make one move on every board. An illegal action leaves its board as it was.

        Parameters
        ----------
        actions : array_like of int, shape (n,)
        restart : bool
            Whether finished boards start a new game at once. If not, they stay as they ended,
            with no legal action, until `restart` is called.

        Returns
        -------
        points : numpy.ndarray of int, shape (n,)
        done : numpy.ndarray of bool, shape (n,)
            The games that are over.
        """
        # `chosen` holds flat indices into the arrays of shape (4, n).
        chosen = self._checked_actions(actions) * len(self) + self._index
        moved = self._legal.take(chosen)
        self.moved = moved
        points = (self._points.take(chosen) * moved).astype(np.int64)
        self._scores += points
        self._set_boards(np.where(moved, self._add_tile(self._after.take(chosen)), self._boards))
        self.truncated = bitboards.holds(self._boards, self.TILE_LIMIT)
        self._legal &= ~self.truncated
        done: Mask = ~np.logical_or.reduce(self._legal)
        self.final_scores = np.where(done, self._scores, self.final_scores)
        if restart:
            self.restart(done)
        return points, done

    def restart(self, which: ArrayLike, tiles: ArrayLike | None = None) -> None:
        """Start some of the games again, with a score of 0.

        Parameters
        ----------
        which : array_like of bool, shape (n,)
        tiles : array_like of int, optional
            The 4x4 face values to start from, for each game that restarts. By default, new games.
        """
        mask = np.asarray(which)
        if mask.shape != (len(self),) or mask.dtype != bool:
            raise ValueError(f"restart needs {len(self)} booleans, one for each board")
        games = np.flatnonzero(mask)
        if len(games):
            boards = self._new_boards(len(games)) if tiles is None else _checked_boards(tiles)
            if len(boards) != len(games):
                raise ValueError(f"restart needs tiles for {len(games)} games, not {len(boards)}")
            self._boards[games] = boards
            after, points = bitboards.slides(boards)
            self._after[:, games] = after
            self._points[:, games] = points
            self._legal[:, games] = after != boards
            self._scores[games] = 0

    def _checked_actions(self, actions: ArrayLike) -> NDArray[np.intp]:
        """Return one action from 0 to 3 for each board as an array, or raise IllegalMoveError."""
        given = np.asarray(actions)
        if given.shape != (len(self),):
            raise IllegalMoveError(f"expected {len(self)} actions, not shape {given.shape}")
        if given.dtype.kind not in "iu" or given.min() < 0 or given.max() > 3:
            raise IllegalMoveError("an action is a whole number: 0 up, 1 right, 2 down or 3 left")
        return given.astype(np.intp, copy=False)

    def _set_boards(self, boards: Boards) -> None:
        """Store new boards, and precompute the result and the legality of all four slides."""
        self._boards = boards
        self._after, self._points = bitboards.slides(boards)
        self._legal: Mask = self._after != boards

    def _add_tile(self, boards: Boards) -> Boards:
        """Return the boards, each with a random new tile in an empty cell."""
        return bitboards.add_tile(boards, self._spawn_bits.random_raw(len(boards)), self.four_odds)

    def _new_boards(self, count: int) -> Boards:
        """Return `count` starting boards, each with two random tiles.

        They are made in bulk and kept, because making a few costs as much as making many.
        """
        if count > len(self._spare_boards):
            self._spare_boards = self._add_tile(self._add_tile(np.zeros(len(self), np.uint64)))
        boards = self._spare_boards[:count]
        self._spare_boards = self._spare_boards[count:]
        return boards


def _checked_boards(tiles: ArrayLike) -> Boards:
    """Pack face values of shape ``(n, 4, 4)`` into 64-bit boards, or raise ValueError."""
    faces = np.asarray(tiles)
    if faces.shape[1:] != (4, 4):
        raise ValueError(f"tiles must have shape (n, 4, 4), not {faces.shape}")
    wrong = faces[~np.isin(faces, FACES[:-1])]
    if wrong.size:
        tile = wrong.tolist()[0]
        raise ValueError(f"a Batch takes 0 and powers of two from 2 to 16384, not {tile!r}")
    return bitboards.pack(faces)
