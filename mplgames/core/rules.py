"""The base class of every game's board, and the moves that change one."""

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from reprlib import repr as brief
from typing import Any, ClassVar, Concatenate, ParamSpec, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from .rng import fresh_seed, next_seed
from .validation import IllegalMoveError, whole_number

#: A method's name and its arguments, such as ``("reveal", 3, 4)``.
Move = tuple[Any, ...]
#: Called after each move that changed the board, with what chance decided during it.
Observer = Callable[[Move, tuple[Any, ...]], None]

#: Every `Rules` class by name. Saves name their game, and are only ever looked up here.
REGISTRY: dict[str, type["Rules"]] = {}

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
    def play(self: _R, /, *args: _P.args, **kwargs: _P.kwargs) -> bool:
        if self._outcomes is not None:  # part of a larger move, which alone is announced
            return method(self, *args, **kwargs) is not False
        outcomes = self._outcomes = []
        try:
            if method(self, *args, **kwargs) is False:
                return False
        finally:
            self._outcomes = self._script = None
        self.turn += 1
        if self._observers:
            given = signature.bind(self, *args, **kwargs).args[1:] if kwargs else args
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
    seed : int
        The seed in use.
    known : bool
        Whether the player could know this game beforehand, from a seed or a given board.
    turn : int
        How many moves have changed this board.
    score : int or None
        The points so far, in games that have points.
    """

    name: ClassVar[str]
    move_names: ClassVar[frozenset[str]] = frozenset()
    score: int | None = None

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

    def __init__(self, seed: int | None = None, **settings: Any) -> None:
        self.seed = fresh_seed() if seed is None else whole_number("seed", seed, 0)
        self.known = seed is not None
        self.settings = settings
        self.turn = 0

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        raise NotImplementedError(f"{type(self).__name__} must define `shape`")

    @property
    def status(self) -> str:
        """One of "ready", "playing", "won" and "lost"."""
        raise NotImplementedError(f"{type(self).__name__} must define `status`")

    @property
    def over(self) -> bool:
        """Whether no further move is possible."""
        return self.status in ("won", "lost")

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
        return ", ".join(f"{key} {value}" for key, value in self.settings.items())

    def play(self, move: Sequence[Any], outcomes: Sequence[Any] | None = None) -> bool:
        """Make a move that is given as data, and return whether it changed the board.

        Parameters
        ----------
        move : tuple
            A move's name and its arguments, such as ``("reveal", 3, 4)``.
        outcomes : sequence, optional
            What `chance` decided when this move was first made. It will decide the same.
        """
        if not move or not isinstance(move[0], str) or move[0] not in self.move_names:
            raise IllegalMoveError(f"{self.name} has no move {brief(move)}")
        self._script = None if outcomes is None else iter(outcomes)
        return bool(getattr(self, move[0])(*move[1:]))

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
        return {key: value for key, value in vars(self).items() if key != "_observers"}

    def copy(self) -> Self:
        """Return an independent board in the same state, which nothing observes."""
        twin = object.__new__(type(self))
        twin.restore(self)
        return twin

    def restore(self, other: Self) -> None:
        """Take on the state of `other`, and keep this board's observers."""
        state = {key: _own(value) for key, value in other.__getstate__().items()}
        self.__dict__ = state | {"_observers": self._observers}

    def fresh(self, seed: int | None = None, **changes: Any) -> Self:
        """Return a new game with the same settings, apart from `changes`.

        Without a `seed`, a seeded game is followed by the same game every time.
        """
        if seed is None and self.known:
            seed = next_seed(self.seed)
        return type(self)(**self.settings | changes, seed=seed)

    def get_state(self) -> dict[str, Any]:
        """Return the state as JSON values. By default: public arrays, numbers and strings."""
        return {
            key: np.asarray(value).tolist()
            for key, value in vars(self).items()
            if isinstance(value, np.ndarray | np.generic | int | float | str)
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

    def moves_for(self, answer: Any) -> list[Move]:
        """Turn what an agent returned into moves. By default it returns one move."""
        return [tuple(answer)]


def _own(value: Any) -> Any:
    """Copy a value, unless it cannot change and so is safe to share."""
    if isinstance(value, np.ndarray):
        return value.copy() if value.flags.writeable else value
    return value if isinstance(value, int | float | str | tuple) else copy.deepcopy(value)
