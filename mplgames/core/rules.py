"""`Rules`, the base class of every game's board: the hooks that an author defines or calls.

The machinery behind the hooks is in the modules `moves`, `trials`, `guards` and `board_base`.
"""

from collections.abc import Callable, Hashable, Sequence
from pkgutil import resolve_name
from reprlib import repr as brief
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .answers import action_for, is_number, is_plan
from .board_base import (
    NOT_STATE,
    BoardBase,
    Move,
    Observer,
    default_property,
    is_built_in,
)
from .copying import copied, copied_attributes, reseed
from .global_random import move_seed, seeded
from .guards import guard_names, reserved_names
from .keys import attributes_key
from .labels import describe
from .moves import history_of, move, register_moves
from .rng import StableRandom, fresh_seed, next_seed, unrelated_seed
from .trials import legal_by_trial
from .validation import IllegalMoveError, RulesError, UnknownMoveError, whole_number

__all__ = [
    "ENDINGS",
    "NOT_STATE",
    "REGISTRY",
    "Move",
    "Rules",
    "default_property",
    "is_built_in",
    "move",
    "new_board",
    "read_only",
]

#: The statuses of a game that has been decided.
ENDINGS = ("won", "lost", "drawn")
_STATUSES = ("playing", "ready", *ENDINGS)

#: The most recently defined `Rules` class of each name. Loading a save looks its game up only here.
REGISTRY: dict[str, type["Rules"]] = {}

_R = TypeVar("_R", bound="Rules")
_T = TypeVar("_T")
_S = TypeVar("_S", bound=np.generic)


class Rules(BoardBase):
    """A board with no figure: a game's state and the moves that change it.

    A subclass sets up its state in ``__init__``, marks its moves with `move`, and defines `shape`
    and `status`. With `actions` too, any search or learning algorithm can play it.
    ``type(board)(**board.settings, seed=...)`` must build another board like it.

    Parameters
    ----------
    seed : int, optional
        The seed of all the game's random events. By default, an unpredictable seed.
    **settings
        The constructor's other arguments, as plain values.

    Attributes
    ----------
    name : str
        The name of the game in saves and records. By default, the name of the class.
    setting_table : tuple of Setting
        Optional. Settings listed here are checked, and appear in the settings panel.
    score : float or None
        The points so far, in games that have points. It may be a fraction, or negative. In a game
        for two, the score belongs to the board, and evaluations credit it to neither player.
    to_move : int or None
        Whose turn it is in a game for two: 0 or 1.
    seed : int
        The seed in use. `seed`, `settings`, `known` and `turn` are read-only.
    settings : dict
        The constructor's arguments, apart from the seed.
    known : bool
        True if the player could know this game beforehand, because the seed was chosen or the
        starting position was loaded or typed in.
    turn : int
        How many moves have changed this board.
    """

    #: The module of the `Game` class that shows these rules, if it should be imported on demand.
    view_module: ClassVar[str] = ""
    #: The unit of the "score" that `evaluation_stats` returns.
    score_name: ClassVar[str] = "points"
    score: float | None = None
    to_move: int | None = None

    def __init__(self, seed: int | None = None, **settings: Any) -> None:
        for setting in self.setting_table:
            if setting.name in settings:
                settings[setting.name] = setting.check(settings[setting.name])
        # A subclass's arguments count even if the subclass does not pass them on.
        subclass_arguments = self._constructor_arguments or {}
        subclass_seed = subclass_arguments.pop("seed", None)
        if seed is None:
            seed = subclass_seed
        for name, value in sorted(subclass_arguments.items()):
            settings.setdefault(name, value)
        known = seed is not None
        self._seeded = known
        if known:
            seed = whole_number("seed", seed, 0)
        elif self._generated_seed is not None:
            seed = self._generated_seed
        else:
            seed = fresh_seed()
        settings = copied_attributes(settings, {})  # so that a move cannot change them by mistake
        self._set(seed=seed, known=known, settings=settings, _constructor_arguments=None)

    # What a game defines

    @default_property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        raise NotImplementedError(f"{type(self).__name__} must define `shape`")

    @default_property
    def status(self) -> str:
        """One of "ready", "playing", "won", "lost" and "drawn", from player 0's point of view.

        Rules that do not define `status`, such as a simulation's, are always "playing".
        """
        return "playing"

    @default_property
    def actions(self) -> Sequence[Any]:
        """Every answer that an agent could give, in a fixed order. By default there are none."""
        return []

    @default_property
    def legal_moves(self) -> list[Any]:
        """The `actions` that would change the board now. By default, each is tried on a copy."""
        return legal_by_trial(self)

    @property
    def over(self) -> bool:
        """Whether no further move is possible."""
        status = self.status
        if status not in _STATUSES:
            raise RulesError(f"status must be one of {_STATUSES}, not {brief(status)}")
        return status in ENDINGS

    @property
    def has_ending(self) -> bool:
        """Whether these rules define `status`, and so can be won or lost."""
        return "status" in vars(self) or type(self).status is not Rules.status

    # Moves and randomness

    def play(self, move: Any, outcomes: Sequence[Any] | None = None) -> bool:
        """Make a move that is given as data, and return whether it changed the board.

        Parameters
        ----------
        move : tuple or object
            A move's name and its arguments, such as ``("reveal", 3, 4)``, or one of `actions`.
            A list of moves or actions is played in order until the game ends.
        outcomes : sequence, optional
            To replay a move: the values that `chance` returned when the move was first made.
            `chance` returns the same values again.
        """
        if outcomes is not None:
            return self._make(move, outcomes)
        # The usual case comes first, because a search spends its time here.
        if type(move) is tuple and move and type(move[0]) is str and move[0] in self.move_names:
            return getattr(self, move[0])(*move[1:])  # type: ignore[no-any-return]
        is_named = isinstance(move, (tuple, list)) and move and isinstance(move[0], str)
        if self._is_plan(move):
            return sum(self.play(step) for step in move if not self.over) > 0
        if is_named and (move[0] in self.move_names or move not in self.actions):
            return self._make(move)
        return sum(map(self._make, self.moves_for(move))) > 0

    def stable_rng(self) -> StableRandom:
        """Return the random number generator for ``__init__``, or for the current move.

        Its numbers depend only on the seed and the turn, so a replayed move gets the same numbers.
        """
        self._has_used_random = True
        if self._move_rng is None:
            stage = 0 if self._move_outcomes is None else self.turn + 1
            self._move_rng = StableRandom(self.seed, stage)
        return self._move_rng

    def chance(self, draw: Callable[..., _T], *args: Any, **keywords: Any) -> _T:
        """Return ``draw(*args, **keywords)``, and record that value with the current move.

        The value must be plain data. When the move is replayed, `draw` is still called for its side
        effects, but the recorded value is returned. The recorded value may come from a file, so
        validate it before use.
        """
        if not callable(draw):
            raise TypeError("give chance a function to call, as in chance(random.randint, 1, 6)")
        self._has_used_random = True
        outcome: _T | None = draw(*args, **keywords)
        if outcome is None:
            raise TypeError("chance needs a result to keep: to shuffle, use random.sample")
        if self._recorded_outcomes is not None:
            outcome = next(self._recorded_outcomes, None)
            if outcome is None:
                raise IllegalMoveError("the move lacks what chance() returned when it was made")
        if self._move_outcomes is not None:
            self._move_outcomes.append(outcome)
        return cast(_T, copied(outcome, {}))

    def observe(self, observer: Observer) -> None:
        """Call ``observer(move, outcomes)`` after every move that changes the board."""
        self._observers += (observer,)

    def unobserve(self, observer: Observer) -> None:
        """Stop calling `observer`."""
        self._observers = tuple(other for other in self._observers if other != observer)

    # Copies and new games

    def copy(self, seed: int | None = None) -> Self:
        """Return a board in the same state, which shares no mutable object with this one.

        Parameters
        ----------
        seed : int, optional
            Reseeds the copy and any random generator that it holds, so that its future random
            events differ. By default, the same moves give the same random results on both boards.

        Raises
        ------
        ValueError
            If an attribute cannot be copied, such as an open file. The message names it.
        """
        clone = object.__new__(type(self))
        copies = clone._take_state(self)
        if seed is not None:
            clone._set(seed=whole_number("seed", seed, 0))
            reseed(copies.values(), clone.seed)
        return clone

    def key(self) -> Hashable:
        """Return a hashable value that is equal for two boards if and only if their states are.

        The key covers the settings, `to_move` and every attribute of your own, apart from caches.
        A cache is a ``functools.cached_property``, or has the word "cache", "cached" or "memo" in
        its name. The key leaves out the seed, the `turn` and the state of any random generator.
        """
        return self.to_move, attributes_key(self, self._not_in_key)

    def restore(self, other: Self) -> None:
        """Replace this board's state with a copy of `other`'s, and keep this board's observers."""
        observers = self._observers
        self._take_state(other)
        self._observers = observers

    def fresh(self, seed: int | None = None, **changes: Any) -> Self:
        """Return a new game with the same settings, apart from `changes`.

        If no `seed` is given and this board's seed was chosen, the new seed is derived from this
        board's seed. So a seeded series of games repeats.
        """
        if seed is None and self.known and self._seeded:
            seed = next_seed(self.seed)
        settings = copied_attributes(self.settings, {}) | changes
        if history_of(self) is not None:
            return new_board(type(self), **settings, seed=seed)
        return type(self)(**settings, seed=seed)

    def for_seed(self, seed: int) -> Self:
        """Return the game that an evaluation plays for `seed`.

        That is a new game, or a reseeded copy if this board was loaded or typed in.
        """
        return self.copy(seed) if self._is_given else self.fresh(seed)

    def same_game_from(self, start: Self) -> Self:
        """Return a board on which to retry this game, given the game's starting board."""
        return start.copy()

    # Agents

    def observation(self) -> Any:
        """Return what an agent sees. By default, a copy of the board with another seed.

        Override it to hide part of the state, such as the order of a deck.
        """
        return Rules.copy(self, unrelated_seed(self.seed, self.turn))

    def observation_after(self, previous: Any) -> Any:
        """Return the `observation` for an agent whose last observation was `previous`."""
        return self.observation()

    def moves_for(self, answer: Any) -> list[Move]:
        """Convert an agent's answer to a list of moves. By default, an answer is one move."""
        if type(answer) is tuple:
            return [answer]
        answer = action_for(answer, self.actions)
        if is_number(answer):
            raise UnknownMoveError(f'{self.name} needs `actions` that are moves, like ("drop", 3)')
        return [(answer,) if isinstance(answer, str) else tuple(answer)]

    def evaluation_stats(self) -> dict[str, float]:
        """Return the statistics that an evaluation keeps of a game: "score", and any "top_tile"."""
        return {"score": self.score or 0}

    # Records, saves and pictures

    @property
    def started(self) -> bool:
        """Whether play has begun, so that a clock should run."""
        return self.turn > 0

    @property
    def help_used(self) -> str | None:
        """The advantage that this board gives from the start, which rules out a record, or None."""
        return "a known board" if self.known or self.turn else None

    @property
    def label(self) -> str:
        """The settings in a few words, for tables of records."""
        table = {setting.name: setting for setting in self.setting_table}
        words = [
            setting.describe(self.settings[name])
            for name, setting in table.items()
            if setting.describe and self.settings[name] != setting.default
        ]
        unlisted = {name: value for name, value in self.settings.items() if name not in table}
        words += [f"{name} {describe(value)}" for name, value in unlisted.items()]
        return ", ".join(words)

    def record_figures(
        self, seconds: float, clicks: int, start: Self | None = None
    ) -> dict[str, float]:
        """Return named statistics for a game's record, given its time, clicks and first board."""
        return {}

    def get_state(self) -> dict[str, Any]:
        """Return the state as JSON values. By default: public arrays, numbers and strings.

        A save holds every attribute that is plain data. Override this and `set_state` to keep
        objects of your own too.
        """
        return {
            key: np.asarray(value).tolist()
            for key, value in vars(self).items()
            if isinstance(value, np.ndarray | np.generic | int | float | str)
            and np.asarray(value).dtype.kind in "biufU"
            and not key.startswith("_")
            and key not in ("seed", "known", "turn")
        }

    def set_state(self, state: dict[str, Any]) -> None:
        """Put a new board in a state that `get_state` returned, or raise ValueError."""
        if state.keys() != self.get_state().keys():
            raise ValueError(f"this is not the state of a {self.name} board")
        for key, value in state.items():
            old = np.asarray(getattr(self, key))
            new = np.asarray(value)
            if new.shape != old.shape or not np.can_cast(new.dtype, old.dtype, "unsafe"):
                raise ValueError(f"{key} does not fit a {self.name} board")
            setattr(self, key, new.astype(old.dtype) if old.ndim else value)

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the board as a still picture with no bars, and return its Axes.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure.
        **options
            ``theme`` and ``labels``; ``annotate``, with ``cmap``, ``vmin``, ``vmax`` and ``fmt``,
            as for `Game.annotate`; and ``highlight``, the cells to outline: a list, a boolean
            array, or a dict of cells to colours.
        """
        # This module must not import matplotlib, so the drawing function is looked up by name.
        return resolve_name("mplgames.toolkit.stills:still_of")(self, **options).show(ax)

    def _repr_png_(self) -> bytes | None:
        """Return the picture that Jupyter shows for the board, or None if there is none."""
        picture: bytes | None = resolve_name("mplgames.toolkit.stills:notebook_picture")(self)
        return picture

    def _is_plan(self, answer: Any) -> bool:
        """Return whether an agent's answer is a list of moves or actions, not a single one."""
        return is_plan(answer, self)

    def __copy__(self) -> Self:
        return self.copy()

    def __init_subclass__(cls) -> None:
        """Check a new subclass's names, find its moves and add it to `REGISTRY`."""
        guard_names(cls, Rules)
        register_moves(cls)
        cls._is_built_in = is_built_in(cls)
        cls.name = vars(cls).get("name", cls.__name__)
        REGISTRY[cls.name] = cls


Rules._reserved = reserved_names(Rules)


def new_board(rules: type[_R], /, *args: Any, **settings: Any) -> _R:
    """Build ``rules(*args, **settings)`` for a game with a history.

    While a user's ``__init__`` runs, `random` and `numpy.random` are seeded from the board's seed.
    So a seed repeats a shuffle, and loading a save can rebuild objects that were shuffled.
    """
    if is_built_in(rules):
        return rules(*args, **settings)
    board = rules.__new__(rules, *args, **settings)
    given_seed = board._constructor_arguments.get("seed")
    seed = fresh_seed() if given_seed is None else whole_number("seed", given_seed, 0)
    board._set(_generated_seed=seed)
    with seeded(move_seed(seed, 0)):
        rules.__init__(board, *args, **settings)
    return board


def read_only(array: NDArray[_S]) -> NDArray[_S]:
    """Return a read-only view of `array`."""
    view = array.view()
    view.setflags(write=False)
    return view
