"""Gymnasium environments. Importing this registers them.

``mplgames/Minesweeper-v0`` and ``mplgames/2048-v0`` play the real boards, and
``gymnasium.make_vec("mplgames/2048-v0", n)`` plays a `Batch`.
"""

from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import game2048, minesweeper
from .core.rules import Rules
from .core.validation import one_of, whole_number
from .game2048.batch import Batch
from .game2048.sliding import DIRECTIONS, FOUR_ODDS, MAX_TILE

try:
    import gymnasium
    from gymnasium.spaces import Box, Discrete
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ImportError as error:
    raise ImportError("mplgames.envs needs gymnasium 1.1 or later: the `gym` extra") from error

Array = NDArray[Any]
Info = dict[str, Any]
_B = TypeVar("_B", bound=Rules)

_FRAME_INCHES, _FRAME_DPI = (6.4, 4.8), 100


class BoardEnv(gymnasium.Env[Array, Any], Generic[_B]):
    """What the two environments share: seeding, the order of a step, and rendering.

    Attributes
    ----------
    board : Board
        The game under way.
    """

    metadata = {"render_modes": ["human", "ansi", "rgb_array"], "render_fps": 8}  # noqa: RUF012

    def __init__(self, rules: type[_B], render_mode: str | None, settings: Info) -> None:
        if "seed" in settings:
            raise ValueError("give the seed to reset(), not to the environment")
        if render_mode is not None:
            self.render_mode = one_of("render_mode", render_mode, self.metadata["render_modes"])
        self.board = rules(**settings)
        self._actions = len(self.action_masks())
        self.action_space = Discrete(self._actions)
        self._game: Any = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start a game. With a seed, it is the game of the board that has this seed."""
        super().reset(seed=seed)
        self.board = self.board.fresh(_game_seed(seed, self.np_random))
        if self._game is not None:
            self._game.new_game(self.board)
        if self.render_mode == "human":
            self.render()
        return self._observe(), self._info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        """Make a move. One that the mask rules out changes nothing and earns nothing."""
        number = np.asarray(action).tolist()  # agents answer with all kinds of scalar
        if type(number) is not int or not 0 <= number < self._actions:
            number = whole_number("action", number, 0, self._actions - 1)
        reward = self._play(number)
        if self.render_mode == "human":
            self.render()
        return self._observe(), reward, self.board.over, False, self._info()

    def render(self) -> Any:
        """Return the board as text or as RGB pixels, or show it in a window."""
        if self.render_mode == "ansi":
            return str(self.board)
        if self.render_mode == "rgb_array":
            return self._pixels()
        if self.render_mode == "human":
            self._show()
        return None

    def action_masks(self) -> NDArray[np.int8]:
        """Return 1 for each action that would change the board, and 0 for the rest."""
        raise NotImplementedError

    def close(self) -> None:
        """Close the figure, if there is one."""
        if self._game is not None:
            self._game.close()
            self._game = None

    def _pixels(self) -> NDArray[np.uint8]:
        if self._game is None:
            from matplotlib.backends.backend_agg import FigureCanvasAgg
            from matplotlib.figure import Figure

            figure = FigureCanvasAgg(Figure(_FRAME_INCHES, _FRAME_DPI)).figure
            self._game = self._view(ax=figure.add_axes((0, 0, 1, 1)))
        canvas = self._game.fig.canvas
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())[..., :3].copy()

    def _show(self) -> None:
        if self._game is None:
            self._game = self._view()
            self._game.fig.show(warn=False)
        self._game.fig.canvas.start_event_loop(1 / self.metadata["render_fps"])

    def _play(self, action: int) -> float:
        """Make the move, and return its reward."""
        raise NotImplementedError

    def _observe(self) -> Array:
        raise NotImplementedError

    def _info(self) -> Info:
        raise NotImplementedError

    def _view(self, **options: Any) -> Any:
        """Return the game's figure, showing `board`."""
        raise NotImplementedError


class MinesweeperEnv(BoardEnv[minesweeper.Board]):
    """Minesweeper, where action ``row * cols + col`` opens that cell.

    The observation is `Position.numbers`. The reward is the share of the safe cells that a move
    opens, so that a win adds up to 1, or -1 for a mine.

    Parameters
    ----------
    render_mode : {"human", "ansi", "rgb_array"}, optional
    **settings
        Those of `mplgames.minesweeper.Board`, such as ``level="expert"``.
    """

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__(minesweeper.Board, render_mode, settings)
        self.observation_space = Box(-1, 8, self.board.shape, np.int8)

    def action_masks(self) -> NDArray[np.int8]:
        """Return 1 for each covered cell, and only zeros once the game is over."""
        return (~self.board.clicked.ravel() & (not self.board.over)).astype(np.int8)

    def _play(self, action: int) -> float:
        board = self.board
        before = np.count_nonzero(board.clicked)
        if not board.reveal(*divmod(action, board.grid.cols)):
            return 0.0
        if board.status == "lost":
            return -1.0
        safe_cells = board.grid.size - board.mine_count - board.settings["head_start"]
        return float((np.count_nonzero(board.clicked) - before) / safe_cells)

    def _observe(self) -> Array:
        return self.board.position.numbers.copy()

    def _info(self) -> Info:
        return {"action_mask": self.action_masks(), "is_success": self.board.status == "won"}

    def _view(self, **options: Any) -> Any:
        return minesweeper.Minesweeper(board=self.board, **options)


class Game2048Env(BoardEnv[game2048.Board]):
    """2048, where the actions are 0 up, 1 right, 2 down and 3 left.

    The observation is the tiles' face values, and the reward is the points scored. A game goes
    on past its target, until no move is left.

    Parameters
    ----------
    render_mode : {"human", "ansi", "rgb_array"}, optional
    **settings
        Those of `mplgames.game2048.Board`, such as ``size=5``.
    """

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__(game2048.Board, render_mode, settings)
        self.observation_space = _tile_space(self.board.shape)

    def action_masks(self) -> NDArray[np.int8]:
        """Return 1 for each direction that would change the board."""
        legal = self.board.legal_moves
        return np.array([way in legal for way in DIRECTIONS], np.int8)

    def _play(self, action: int) -> float:
        before = self.board.score
        self.board.move(DIRECTIONS[action])
        return float(self.board.score - before)

    def _observe(self) -> Array:
        return self.board.observation()

    def _info(self) -> Info:
        return {"action_mask": self.action_masks(), "score": self.board.score}

    def _view(self, **options: Any) -> Any:
        return game2048.Game2048(board=self.board, animate=False, **options)


class Game2048VectorEnv(VectorEnv[Array, Array, Array]):
    """Many 4x4 games on one `Batch`, with the spaces and rewards of `Game2048Env`.

    A finished game restarts on the next step, which ignores its action. A game that makes a
    32768, the most that a `Batch` holds, is truncated.

    Parameters
    ----------
    num_envs : int
    four_odds : float
        The chance that a new tile is a 4.
    **others
        Any other size or render mode is refused: those need ``vectorization_mode="sync"``.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(self, num_envs: int = 1, four_odds: float = FOUR_ODDS, **others: Any) -> None:
        for name, value in others.items():
            if (name, value) not in (("size", 4), ("size", (4, 4)), ("render_mode", None)):
                raise ValueError(f'{name}={value!r} needs make_vec(..., vectorization_mode="sync")')
        self.batch = Batch(num_envs, four_odds=four_odds)
        self.num_envs = len(self.batch)
        self.single_observation_space = _tile_space((4, 4))
        self.single_action_space = Discrete(len(DIRECTIONS))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._done = np.zeros(self.num_envs, bool)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start every game afresh, from one seed."""
        if options:
            raise ValueError(f"reset takes no options, but was given {', '.join(options)}")
        super().reset(seed=None if seed is None else whole_number("seed", seed, 0))
        seed = _game_seed(seed, self.np_random)
        self.batch = Batch(self.num_envs, seed=seed, four_odds=self.batch.four_odds)
        self._done = np.zeros(self.num_envs, bool)
        return self.batch.observation(), self._info()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        """Make one move in each game."""
        points, done = self.batch.step(actions, restart=False)
        self.batch.restart(self._done)
        self._done = done & ~self._done
        truncated = self._done & self.batch.truncated
        terminated = self._done & ~truncated
        return self.batch.observation(), points.astype(float), terminated, truncated, self._info()

    def _info(self) -> Info:
        info = {"action_mask": self.batch.legal.astype(np.int8, "C"), "score": self.batch.scores}
        # Gymnasium pairs each entry with a mask of the games that have it.
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}


def _game_seed(given: int | None, rng: np.random.Generator) -> int:
    """Return the seed given to `reset`, or else the next that follows from the last one given."""
    return rng.bit_generator.random_raw() >> 11 if given is None else given


def _tile_space(shape: tuple[int, int]) -> Box:
    """Return the space of face values. A board of n cells can reach at most 2 ** (n + 1)."""
    return Box(0, min(2 ** (shape[0] * shape[1] + 1), MAX_TILE), shape, np.int64)


gymnasium.register("mplgames/Minesweeper-v0", "mplgames.envs:MinesweeperEnv")
gymnasium.register(
    "mplgames/2048-v0",
    "mplgames.envs:Game2048Env",
    vector_entry_point="mplgames.envs:Game2048VectorEnv",
)
