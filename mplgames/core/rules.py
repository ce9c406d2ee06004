"""The base class of every game's board, and the moves that change one."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, wraps
from reprlib import repr as brief
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Concatenate, ParamSpec, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .rng import StableRandom, fresh_seed, next_seed
from .settings import Setting
from .validation import IllegalMoveError, whole_number
from .values import describe

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: A method's name and its arguments, such as ``("reveal", 3, 4)``.
Move = tuple[Any, ...]
#: Called after each move that changed the board, with what chance decided during it.
Observer = Callable[[Move, tuple[Any, ...]], None]

#: The statuses that are a result.
ENDINGS = ("won", "lost", "drawn")

#: Every `Rules` class by name. Saves name their game, and are only ever looked up here.
REGISTRY: dict[str, type["Rules"]] = {}

_NOT_STATE = ("_observers", "_rng", "_own_settings")
_R = TypeVar("_R", bound="Rules")
_P = ParamSpec("_P")
_T = TypeVar("_T")
_S = TypeVar("_S", bound=np.generic)


def move(method: Callable[Concatenate[_R, _P], bool | None]) -> Callable[Concatenate[_R, _P], bool]:
    """Mark a method of a `Rules` class as a move, which views, history and saves then follow.

    The method takes plain values (numbers and strings). It returns False if it changed nothing,
    and raises ValueError for bad arguments before it changes anything.
    """
    signature = inspect.signature(method)

    @wraps(method)
    def play(*args: Any, **kwargs: Any) -> bool:
        self: Rules = args[0]  # left among `args`, which is quicker to pass on whole
        if self._outcomes is not None:  # part of a larger move, which alone is announced
            return method(*args, **kwargs) is not False
        outcomes = self._outcomes = []
        self._rng = None
        try:
            if method(*args, **kwargs) is False:
                return False
        finally:
            self._outcomes = self._script = self._rng = None
        self.turn += 1
        if self._observers:
            given = (signature.bind(*args, **kwargs).args if kwargs else args)[1:]
            plain = (value.item() if isinstance(value, np.generic) else value for value in given)
            made = (method.__name__, *plain)
            for observer in self._observers:
                observer(made, tuple(outcomes))
        return True

    play.__dict__["is_move"] = True
    return play


def read_only(array: NDArray[_S]) -> NDArray[_S]:
    """Return a view of `array` that refuses writes."""
    view = array.view()
    view.setflags(write=False)
    return view


class _SetByInit:
    """Stands in for an attribute of a board until `Rules.__init__` sets it."""

    def __get__(self, board: object, rules: type) -> Any:
        raise AttributeError(f"{rules.__name__}.__init__ must call super().__init__(seed) first")


class Rules:
    """A headless board: a game's state and the moves that change it.

    A subclass sets up its state in ``__init__``, marks its moves with `move`, and defines `shape`
    and `status`. ``type(board)(**board.settings, seed=...)`` must build another like it.

    Parameters
    ----------
    seed : int, optional
        Decides everything left to chance. By default, one that nobody knows.
    **settings
        The constructor's other arguments, as plain values.

    Attributes
    ----------
    name : str
        What saves and records call these rules. By default, the name of the class.
    setting_table : tuple of Setting
        Optional. It has the settings checked, and gives them options and a panel.
    seed : int
        The seed in use.
    settings : dict
        What the constructor was given, apart from the seed.
    known : bool
        Whether the player could know this game beforehand, from a seed or a given board.
    turn : int
        How many moves have changed this board.
    score : int or None
        The points so far, in games that have points.
    to_move : int or None
        Whose turn it is in a game for two: 0 or 1.
    """

    name: ClassVar[str]
    move_names: ClassVar[frozenset[str]] = frozenset()
    setting_table: ClassVar[tuple[Setting, ...]] = ()
    #: The module of the `Game` class that shows these rules, if it should be imported on demand.
    view_module: ClassVar[str] = ""
    #: What the "score" of `evaluation_stats` counts.
    score_name: ClassVar[str] = "points"
    #: Every answer that an agent could give, in a fixed order.
    actions: Sequence[Any] = ()
    score: float | None = None
    to_move: int | None = None
    turn = 0
    seed: Any = _SetByInit()
    known: Any = _SetByInit()
    settings: Any = _SetByInit()

    #: The attributes that follow from the settings and `get_state`. A save holds others by name.
    _restored: ClassVar[frozenset[str]] = frozenset()
    _seeded = False  # whether the seed was chosen, so that the next game follows from it
    _is_given = False  # whether the start was handed in, and so follows from no seed
    _own_settings: Mapping[str, Any] = MappingProxyType({})
    _rng: StableRandom | None = None
    _observers: tuple[Observer, ...] = ()
    _outcomes: list[Any] | None = None  # what chance has decided in the move under way
    _script: Iterator[Any] | None = None  # what it must decide, in a move that is played again

    def __init_subclass__(cls) -> None:
        # An override of a move is a move too, so students need no decorator.
        for name, member in list(vars(cls).items()):
            if getattr(member, "is_move", False):
                cls.move_names |= {name}
            elif name in cls.move_names:
                setattr(cls, name, move(member))
        cls.name = vars(cls).get("name", cls.__name__)
        REGISTRY[cls.name] = cls

    def __new__(cls, *args: Any, **keywords: Any) -> Self:
        """Note a subclass's own arguments, which are settings whether or not it passes them on."""
        board = super().__new__(cls)
        # Every move reads these, and finds them sooner on the board than on its class.
        board._observers, board._outcomes, board._script, board._rng = (), None, None, None
        names, defaults = _parameters(cast(type, cls))
        known = {"seed", *(setting.name for setting in cls.setting_table)}
        board._own_settings = {
            name: _own(value, {})
            for name, value in (dict(zip(names, args, strict=False)) | keywords).items()
            if name not in known and not (name in defaults and repr(value) == repr(defaults[name]))
        }
        return board

    def __init__(self, seed: int | None = None, **settings: Any) -> None:
        self.seed = fresh_seed() if seed is None else whole_number("seed", seed, 0)
        self.known = self._seeded = seed is not None
        for setting in self.setting_table:
            if setting.name in settings:
                settings[setting.name] = setting.check(settings[setting.name])
        for name, value in sorted(self._own_settings.items()):
            settings.setdefault(name, value)
        self.settings = settings
        self.turn = 0

    # Not `property`, so that a subclass may define these two as plain attributes.
    @cached_property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        raise NotImplementedError(f"{type(self).__name__} must define `shape`")

    @cached_property
    def status(self) -> str:
        """One of "ready", "playing", "won", "lost" and "drawn". A result is player 0's."""
        raise NotImplementedError(f"{type(self).__name__} must define `status`")

    @property
    def legal_moves(self) -> list[Any]:
        """The `actions` that would change the board now. By default, each is tried on a copy."""
        return [] if self.over else [each for each in self.actions if self.copy().play(each)]

    @property
    def over(self) -> bool:
        """Whether no further move is possible."""
        return self.status in ENDINGS

    @property
    def started(self) -> bool:
        """Whether play has begun, so that a clock should run."""
        return self.turn > 0

    @property
    def aid(self) -> str | None:
        """The advantage that this board gives from the start, which bars records."""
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
        own = {name: value for name, value in self.settings.items() if name not in table}
        words += [f"{name} {describe(value)}" for name, value in own.items()]
        return ", ".join(words)

    def play(self, move: Any, outcomes: Sequence[Any] | None = None) -> bool:
        """Make a move that is given as data, and return whether it changed the board.

        Parameters
        ----------
        move : tuple
            A move's name and its arguments, such as ``("reveal", 3, 4)``.
        outcomes : sequence, optional
            What `chance` decided when this move was first made. It will decide the same.
        """
        if not move or not isinstance(move[0], str) or move[0] not in self.move_names:
            if outcomes is None and move in self.actions and self.moves_for(move) != [move]:
                return sum(self.play(each) for each in self.moves_for(move)) > 0
            is_method = move and callable(getattr(self, str(move[0]), None))
            advice = f": put @move above `def {move[0]}`" if is_method else ""
            raise IllegalMoveError(f"{self.name} has no move {brief(move)}{advice}")
        self._script = None if outcomes is None else iter(outcomes)
        return bool(getattr(self, move[0])(*move[1:]))

    def stable_rng(self) -> StableRandom:
        """Return the source of chance for ``__init__``, or for the move under way.

        It follows from the seed and the turn alone, so a move that is played again draws the same.
        """
        if self._rng is None:
            self._rng = StableRandom(self.seed, 0 if self._outcomes is None else self.turn + 1)
        return self._rng

    def chance(self, draw: Callable[..., _T], *args: Any) -> _T:
        """Return ``draw(*args)``, a plain value, and keep it with the move under way.

        When the move is played again the kept value is returned instead. It may then come from a
        file, so check it before use.
        """
        if self._script is None:
            outcome: _T | None = draw(*args)
        else:
            outcome = next(self._script, None)
        if outcome is None:
            raise IllegalMoveError("the move lacks what chance decided in it")
        if self._outcomes is not None:
            self._outcomes.append(outcome)
        return outcome

    def observe(self, observer: Observer) -> None:
        """Call ``observer(move, outcomes)`` after every move that changes the board."""
        self._observers += (observer,)

    def unobserve(self, observer: Observer) -> None:
        """Stop calling `observer`."""
        self._observers = tuple(other for other in self._observers if other != observer)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in _NOT_STATE}

    def copy(self, seed: int | None = None) -> Self:
        """Return an independent board in the same state. A `seed` gives it other chance to come."""
        twin = object.__new__(type(self))
        twin.restore(self)
        if seed is not None:
            twin.seed = whole_number("seed", seed, 0)
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def restore(self, other: Self) -> None:
        """Take on the state of `other`, and keep this board's observers."""
        # What refers to `other` will refer to this board. Settings never change, so are shared.
        memo = {id(other): self, id(other.settings): other.settings}
        state = {key: _own(value, memo) for key, value in other.__getstate__().items()}
        self.__dict__ = state | {"_observers": self._observers}

    def fresh(self, seed: int | None = None, **changes: Any) -> Self:
        """Return a new game with the same settings, apart from `changes`.

        Without a `seed`, a seeded game is followed by the same game every time.
        """
        if seed is None and self.known and self._seeded:
            seed = next_seed(self.seed)
        return type(self)(**copied_settings(self) | changes, seed=seed)

    def for_seed(self, seed: int) -> Self:
        """Return a game to evaluate: a new one, or this one if its start was handed in."""
        if not self._is_given:
            return self.fresh(seed)
        board = self.copy()
        board.seed = seed
        return board

    def same_game_from(self, start: Self) -> Self:
        """Return a board on which to play this game again, given the board that it began as."""
        return start.copy()

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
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
        from ..toolkit.stills import still_of

        return still_of(self, **options).show(ax)

    def _repr_png_(self) -> bytes | None:
        from ..toolkit.stills import notebook_picture

        return notebook_picture(self)

    def get_state(self) -> dict[str, Any]:
        """Return the state as JSON values. By default: public arrays, numbers and strings.

        A save also holds the attributes that this leaves out, if they are of the usual types.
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
        """Put a new board in the state that `get_state` gave, or raise ValueError."""
        if state.keys() != self.get_state().keys():
            raise ValueError(f"this is not the state of a {self.name} board")
        for key, value in state.items():
            old, new = np.asarray(getattr(self, key)), np.asarray(value)
            if new.shape != old.shape or not np.can_cast(new.dtype, old.dtype, "unsafe"):
                raise ValueError(f"{key} does not fit a {self.name} board")
            setattr(self, key, new.astype(old.dtype) if old.ndim else value)

    def observation(self) -> Any:
        """Return what an agent is shown. By default a copy of the board, which hides nothing."""
        return self.copy()

    def observation_after(self, previous: Any) -> Any:
        """Return the `observation` for an agent that was last shown `previous`."""
        return self.observation()

    def evaluation_stats(self) -> dict[str, float]:
        """Return what an evaluation notes of a game: its "score", and any "top_tile"."""
        return {"score": self.score or 0}

    def record_figures(self, seconds: float, clicks: int) -> dict[str, float]:
        """Return figures to list with this game's record, by name, given its time and clicks."""
        return {}

    def moves_for(self, answer: Any) -> list[Move]:
        """Turn what an agent returned into moves. By default it returns one move."""
        return [tuple(action_for(answer, self.actions))]


def is_number(answer: Any) -> bool:
    """Return whether an answer is one number. A model's may be an array or a tensor of one."""
    return hasattr(answer, "__index__") and np.ndim(answer) == 0


def action_for(answer: Any, actions: Sequence[Any]) -> Any:
    """Return the action that a number stands for, unless the actions are numbers themselves."""
    if not is_number(answer) or callable(actions) or not len(actions) or is_number(actions[0]):
        return answer
    number = np.asarray(answer).item()
    return actions[whole_number("an action's number", number, 0, len(actions) - 1)]


@cache
def _parameters(rules: type) -> tuple[list[str], dict[str, Any]]:
    """Return the names that a constructor's positional arguments have, and its defaults."""
    specs = [inspect.signature(vars(c)["__init__"]) for c in rules.__mro__ if "__init__" in vars(c)]
    every = [parameter for spec in specs for parameter in list(spec.parameters.values())[1:]]
    names = [each.name for each in every if each.kind is each.POSITIONAL_OR_KEYWORD]
    return list(dict.fromkeys(names)), {each.name: each.default for each in reversed(every)}


def copied_settings(board: Rules) -> dict[str, Any]:
    """Return a board's settings for another's constructor, which may change what it is given."""
    return {name: _own(value, {}) for name, value in board.settings.items()}


def _own(value: Any, memo: dict[int, Any]) -> Any:
    """Copy a value, unless it cannot change and so is safe to share. `memo` is `deepcopy`'s."""
    if isinstance(value, np.ndarray) and not value.flags.writeable:
        return value
    if isinstance(value, int | float | str | tuple | None):
        with suppress(TypeError):  # a tuple that holds a list or an array has no hash
            hash(value)
            return value
    try:
        return copy.deepcopy(value, memo)
    except TypeError:  # a module, a lock or an open file, of which there can be only one
        memo.pop(id(value), None)
        return value
