"""Gymnasium environments: `BoardEnv` for any game, and two that are registered on import.

``mplgames/Minesweeper-v0`` and ``mplgames/2048-v0`` play the real boards, and
``gymnasium.make_vec("mplgames/2048-v0", n)`` plays a `Batch`.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import game2048, minesweeper
from .core.agents import Agent, Player, play_answer
from .core.global_random import OwnGenerators
from .core.rng import unrelated_seed
from .core.rules import Rules, is_built_in
from .core.validation import one_of, whole_number
from .game2048.batch import Batch
from .game2048.settings import FOUR_ODDS, MAX_TILE

try:
    import gymnasium
    from gymnasium.spaces import Box, Discrete
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ImportError as error:
    raise ImportError("mplgames.envs needs gymnasium 1.1 or later: the `gym` extra") from error

Array = NDArray[Any]
Info = dict[str, Any]

#: An episode is truncated after this many steps in a row that change nothing.
MAX_IDLE_STEPS = 100
#: The reward for each status, from player 0's point of view.
_REWARDS = {"won": 1.0, "lost": -1.0}


class BoardEnv(gymnasium.Env[Array, Any]):
    """An environment of any game that has `Rules.actions`. Action ``i`` is ``board.actions[i]``.

    In a game for one that has a `Rules.score`, the reward is the change in the score. Otherwise
    the reward is 1 for a win and -1 for a loss. Minesweeper spreads that 1 over its safe cells.

    Parameters
    ----------
    board : Rules
        The game and its settings. Each episode is a new game. A board that was loaded or typed in
        starts from the same position each time.
    observe : callable, optional
        Converts `Rules.observation` to an array of numbers. Minesweeper and 2048 need none.
    opponent : callable, optional
        In a game for two, the agent that plays the other side. Without an opponent the learner
        plays both sides, and each reward is for the side that moved.
    player : {0, 1}
        The learner's side against an `opponent`.
    render_mode : {"human", "ansi", "rgb_array"}, optional
        "human" and "rgb_array" need a `Game` class that shows the board.

    Attributes
    ----------
    board : Rules
        The board of the current episode.
    """

    metadata = {"render_modes": ["human", "ansi", "rgb_array"], "render_fps": 8}  # noqa: RUF012

    def __init__(
        self,
        board: Rules,
        observe: Callable[[Any], ArrayLike] | None = None,
        opponent: Agent | None = None,
        *,
        player: int = 0,
        render_mode: str | None = None,
    ) -> None:
        if not isinstance(board, Rules):
            raise ValueError(f"BoardEnv needs a board, such as MyRules(), not {board!r:.60}")
        if not hasattr(board.actions, "__len__") or not len(board.actions):
            raise ValueError(f"BoardEnv needs {board.name} to have a list of `actions`")
        if opponent is not None and board.to_move is None:
            raise ValueError(f"{board.name} is a game for one, so it takes no opponent")
        if render_mode is not None:
            self.render_mode = one_of("render_mode", render_mode, self.metadata["render_modes"])
        self.board: Any = board.copy()
        self._template = board.copy()
        self._actions = list(board.actions)
        self._action_indices = {action: number for number, action in enumerate(self._actions)}
        self._opponent = opponent
        self._player = whole_number("player", player, 0, 1)
        self._is_minesweeper = isinstance(board, minesweeper.Board)
        self._is_scored = board.score is not None and board.to_move is None
        default_observe = attrgetter("numbers") if self._is_minesweeper else np.asarray
        self._to_array: Any = observe or default_observe
        self._generators: AbstractContextManager[None] = nullcontext()
        self._opponent_player: Player | None = None
        self._game: Any = None
        self._idle_steps = 0
        self._is_over = board.over
        self.action_space = Discrete(len(self._actions))
        if observe is None and type(board) is minesweeper.Board:
            self.observation_space = Box(-1, 8, board.shape, np.int8)
        elif observe is None and type(board) is game2048.Board and not board._is_given:
            self.observation_space = _tile_space(board.shape)
            self._to_array = None  # the observation is already the right array
        else:
            self.observation_space = _space_like(np.asarray(self._to_array(board.observation())))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start an episode. With a `seed`, the game is that of a board built with this seed."""
        super().reset(seed=seed)
        seed = _game_seed(seed, self.np_random)
        if not is_built_in(type(self.board)):  # built-in rules do not use the global generators
            self._generators = OwnGenerators(unrelated_seed(seed))
        with self._generators:
            self.board = self._template.for_seed(seed)
            self._opponent_player = None if self._opponent is None else Player(self._opponent, seed)
            self._let_opponent_play()
            if self._game is not None:
                self._game.new_game(self.board)
            self._idle_steps = 0
            self._is_over = self.board.over
            return self._observation_and_info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        """Play an action. An action that the mask rules out changes nothing and earns nothing."""
        number = np.asarray(action).tolist()  # agents answer with all kinds of scalar
        if type(number) is not int or not 0 <= number < len(self._actions):
            number = whole_number("action", number, 0, len(self._actions) - 1)
        board = self.board
        reward = 0.0
        side = board.to_move
        before = np.count_nonzero(board.clicked) if self._is_minesweeper else board.score
        self._idle_steps += 1
        with self._generators:
            if not self._is_over and board._try_action(self._actions[number]):
                self._let_opponent_play()
                reward = self._reward(side, before)
                self._idle_steps = 0
            observation, info = self._observation_and_info()
            terminated = self._is_over = board.over
        truncated = not terminated and self._idle_steps >= MAX_IDLE_STEPS
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> NDArray[np.int8]:
        """Return 1 for each action that would change the board, and 0 for the rest."""
        board = self.board
        if type(board) is minesweeper.Board:  # faster than listing hundreds of legal moves
            return (~board.clicked.ravel() & (not board.over)).astype(np.int8)
        mask = bytearray(len(self._actions))
        for action in board.legal_moves:
            mask[self._action_indices[action]] = 1
        return np.frombuffer(mask, np.int8)

    def render(self) -> Any:
        """Return the board as text or as RGB pixels, or show it in a window."""
        if self.render_mode is None:
            return None
        if self.render_mode == "ansi":
            return str(self.board)
        self._game = self._game or self._open_figure()
        canvas = self._game.fig.canvas
        if self.render_mode == "human":
            return canvas.start_event_loop(1 / self.metadata["render_fps"])
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())[..., :3].copy()

    def close(self) -> None:
        """Close the figure, if there is one."""
        if self._game is not None:
            self._game.close()
            self._game = None

    def _let_opponent_play(self) -> None:
        """Play the opponent's moves until the learner is to move or the game is over."""
        while self._opponent_player and not self.board.over and self.board.to_move != self._player:
            answer = self._opponent_player.ask(self._opponent_player.look(self.board))
            list(play_answer(self.board, answer))  # a generator, which plays as it is consumed

    def _reward(self, side: int | None, before: Any) -> float:
        """Return the reward of the `side` that has just moved.

        `before` is the score before the move or, in Minesweeper, the number of open cells.
        """
        board = self.board
        if self._is_minesweeper and board.status != "lost":
            safe_cells = board.grid.size - board.mine_count - board.settings["head_start"]
            return float((np.count_nonzero(board.clicked) - before) / safe_cells)
        if self._is_scored:
            return float(board.score - before)
        result = _REWARDS.get(board.status, 0.0)  # player 0's
        return 0.0 - result if side == 1 else result

    def _observation_and_info(self) -> tuple[Array, Info]:
        """Return the observation and the info. In the "human" render mode, also show the board."""
        board = self.board
        if self.render_mode == "human":
            self.render()
        observation = board.observation()
        space = self.observation_space
        if self._to_array is not None:
            observation = np.asarray(self._to_array(observation))
            if observation.dtype.kind == "f" and np.dtype(space.dtype).kind != "f":
                raise ValueError("observe gave whole numbers, then fractions: use dtype=float")
            if observation.shape != space.shape:
                raise ValueError(
                    f"observe must always give one shape, but now gave {observation.shape}"
                )
            observation = observation.astype(space.dtype)
        if self._is_scored:
            return observation, {"action_mask": self.action_masks(), "score": board.score}
        has_won = board.status == ("lost" if self._player else "won")
        return observation, {"action_mask": self.action_masks(), "is_success": has_won}

    def _open_figure(self) -> Any:
        """Return a `Game` that shows the board: in a window, or off screen for "rgb_array"."""
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        from .toolkit.registry import view_for

        options: Info = {"animate": False} if isinstance(self.board, game2048.Board) else {}
        if self.render_mode == "rgb_array":
            canvas = FigureCanvasAgg(Figure(figsize=(6.4, 4.8), dpi=100))
            options["ax"] = canvas.figure.add_axes((0, 0, 1, 1))
        game = view_for(self.board)(board=self.board, **options)
        if self.render_mode == "human":
            game.fig.show(warn=False)
        return game


def minesweeper_env(render_mode: str | None = None, **settings: Any) -> BoardEnv:
    """Return ``mplgames/Minesweeper-v0``, given the settings of a Minesweeper board."""
    return BoardEnv(minesweeper.Board(**_without_seed(settings)), render_mode=render_mode)


def game2048_env(render_mode: str | None = None, **settings: Any) -> BoardEnv:
    """Return ``mplgames/2048-v0``, given the settings of a 2048 board."""
    return BoardEnv(game2048.Board(**_without_seed(settings)), render_mode=render_mode)


class Game2048VectorEnv(VectorEnv[Array, Array, Array]):
    """Many 4x4 games on one `Batch`, with the spaces and rewards of ``mplgames/2048-v0``.

    A finished game restarts on the next step, which ignores its action. A game that makes a
    32768, the largest tile that a `Batch` holds, is truncated. So is a game in which
    `MAX_IDLE_STEPS` actions in a row change nothing.

    Parameters
    ----------
    num_envs : int
    four_odds : float
        The probability that a new tile is a 4.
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
        self.single_action_space = Discrete(len(game2048.DIRECTIONS))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.reset()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start every game afresh, from one seed."""
        if options:
            raise ValueError(f"reset takes no options, but was given {', '.join(options)}")
        super().reset(seed=None if seed is None else whole_number("seed", seed, 0))
        seed = _game_seed(seed, self.np_random)
        self.batch = Batch(self.num_envs, seed=seed, four_odds=self.batch.four_odds)
        self._done = np.zeros(self.num_envs, bool)
        self._idle_steps = np.zeros(self.num_envs, np.int8)
        return self.batch.observation(), self._info()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        """Make one move in each game."""
        points, done = self.batch.step(actions, restart=False)
        self.batch.restart(self._done)
        self._idle_steps = (self._idle_steps + 1) * ~(self.batch.moved | self._done)
        stalled = self._idle_steps >= MAX_IDLE_STEPS
        self._done = (done | stalled) & ~self._done
        truncated = self._done & (self.batch.truncated | stalled)
        terminated = self._done & ~truncated
        return self.batch.observation(), points.astype(float), terminated, truncated, self._info()

    def _info(self) -> Info:
        """Return the info of all the games: their action masks and scores."""
        info = {"action_mask": self.batch.legal.astype(np.int8, "C"), "score": self.batch.scores}
        # Gymnasium pairs each entry with a mask of the games that have it.
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}


def _without_seed(settings: Info) -> Info:
    """Return `settings`, or raise ValueError if they include a seed."""
    if "seed" in settings:
        raise ValueError("give the seed to reset(), not to the environment")
    return settings


def _space_like(observation: Array) -> Box:
    """Return the space of all arrays that have the shape and the dtype of `observation`."""
    if observation.dtype.kind not in "biuf":
        raise ValueError("give BoardEnv an `observe` that turns the board into an array of numbers")
    if observation.dtype == bool:
        return Box(0, 1, observation.shape, np.int8)
    limits = (
        np.finfo(observation.dtype)
        if observation.dtype.kind == "f"
        else np.iinfo(observation.dtype)
    )
    highest = min(int(limits.max), 2**62)  # `sample` overflows nearer the limits
    return Box(max(int(limits.min), -highest), highest, observation.shape, observation.dtype.type)


def _game_seed(given: int | None, rng: np.random.Generator) -> int:
    """Return the seed that was given to `reset`, or else draw a 53-bit seed from `rng`."""
    return rng.bit_generator.random_raw() >> 11 if given is None else given


def _tile_space(shape: tuple[int, int]) -> Box:
    """Return the observation space of 2048. On n cells, a tile is at most 2 ** (n + 1)."""
    return Box(0, min(2 ** (shape[0] * shape[1] + 1), MAX_TILE), shape, np.int64)


# `gymnasium.make` reads the render modes from an entry point, and adds "rgb_array_list" to them.
minesweeper_env.metadata = BoardEnv.metadata  # type: ignore[attr-defined]
game2048_env.metadata = BoardEnv.metadata  # type: ignore[attr-defined]
gymnasium.register("mplgames/Minesweeper-v0", "mplgames.envs:minesweeper_env")
gymnasium.register(
    "mplgames/2048-v0",
    "mplgames.envs:game2048_env",
    vector_entry_point="mplgames.envs:Game2048VectorEnv",
)
