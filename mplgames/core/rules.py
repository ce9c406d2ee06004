"""The base class of every game's board, and the moves that change one."""

import inspect
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, wraps
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, ClassVar, Concatenate, ParamSpec, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .answers import action_for as action_for
from .answers import is_number as is_number
from .answers import is_plan
from .copying import copied, copied_attributes, reseed
from .keys import attributes_key
from .rng import StableRandom, fresh_seed, next_seed, unrelated_seed
from .settings import Setting
from .validation import IllegalMoveError, UnknownMoveError, UnplayableError, whole_number
from .values import describe

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    default_property = property
else:

    class default_property:
        """A property that a subclass may replace by assigning to it, as in ``self.shape = ...``."""

        def __init__(self, getter):
            self.getter, self.__doc__ = getter, getter.__doc__

        def __get__(self, board, rules=None):
            return self if board is None else self.getter(board)


#: A method's name and its arguments, such as ``("reveal", 3, 4)``.
Move = tuple[Any, ...]
#: Called after each move that changed the board, with what chance decided during it.
Observer = Callable[[Move, tuple[Any, ...]], None]

#: The statuses that are a result.
ENDINGS = ("won", "lost", "drawn")
_STATUSES = ("playing", "ready", *ENDINGS)

#: The latest `Rules` class of each name. A save names its game, which is looked up only here.
REGISTRY: dict[str, type["Rules"]] = {}

#: The names of `Rules` that a board may assign to. Assigning to any other is a clash.
_ASSIGNABLE = {"shape", "status", "score", "to_move", "actions", "legal_moves", "key"}
#: The names that a subclass may not define either, since undo and saves rest on them.
_FINAL = {"turn", "seed", "known", "settings", "chance", "stable_rng"}
_FINAL |= {"play", "observe", "unobserve", "restore"}
#: What a board holds besides its state, and the values that it has between moves.
NOT_STATE: dict[str, Any] = {"_observers": (), "_has_drawn": False}
NOT_STATE |= dict.fromkeys(("_move_outcomes", "_move_script", "_move_rng"))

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
    numpy_false: object = np.False_

    @wraps(method)
    def make_move(*args: Any, **kwargs: Any) -> bool:
        self: Rules = args[0]  # left among `args`, which is quicker to pass on whole
        if self._move_outcomes is not None:  # part of a larger move, which alone is announced
            result = method(*args, **kwargs)
            return result is not False and result is not numpy_false
        if self._observers:  # give it the very arguments that it will get when played again
            if kwargs:
                (bound := signature.bind(*args, **kwargs)).apply_defaults()
                if kwargs.keys() & bound.kwargs:
                    raise TypeError(f"undo cannot keep keyword-only arguments of {method.__name__}")
                args, kwargs = bound.args, {}
            args = tuple([each.item() if isinstance(each, np.generic) else each for each in args])
        outcomes = self._move_outcomes = []
        self._move_rng = None
        try:
            result = method(*args, **kwargs)
        finally:
            self._move_outcomes = self._move_script = self._move_rng = None
        if result is False or result is numpy_false:
            return False
        self.turn += 1
        for observer in self._observers:
            observer((method.__name__, *args[1:]), tuple(outcomes))
        return True

    make_move.__dict__["is_move"] = True
    return make_move


class Rules:
    """A board with no figure: a game's state and the moves that change it.

    A subclass sets up its state in ``__init__``, marks its moves with `move`, and defines `shape`
    and `status`. With `actions` too, any search or learning algorithm can play it.
    ``type(board)(**board.settings, seed=...)`` must build another board like it.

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
        Optional. Settings listed here are checked, and appear in the settings panel.
    score : float or None
        The points so far, in games that have points. It may be a fraction, or negative. In a game
        for two it is the board's, and evaluations credit it to neither player.
    to_move : int or None
        Whose turn it is in a game for two: 0 or 1.
    seed : int
        The seed in use. This and the next three are read-only.
    settings : dict
        What the constructor was given, apart from the seed.
    known : bool
        Whether the player could know this game beforehand, from a seed or a given board.
    turn : int
        How many moves have changed this board.
    """

    name: ClassVar[str] = "Rules"
    #: The names of the methods that are moves.
    move_names: ClassVar[frozenset[str]] = frozenset()
    setting_table: ClassVar[tuple[Setting, ...]] = ()
    #: The module of the `Game` class that shows these rules, if it should be imported on demand.
    view_module: ClassVar[str] = ""
    #: What the "score" of `evaluation_stats` counts.
    score_name: ClassVar[str] = "points"
    score: float | None = None
    to_move: int | None = None
    turn: int

    #: The attributes that `set_state` or the settings bring back. A save holds others by name.
    _restored: ClassVar[frozenset[str]] = frozenset()
    #: The attributes whose values are replaced but never changed, so that copies may share them.
    _unchanging: ClassVar[frozenset[str]] = frozenset()
    #: The attributes that `Rules.key` leaves out.
    _not_in_key: ClassVar[frozenset[str]] = frozenset(
        {"seed", "known", "turn", "to_move", "_seeded", "_is_given", "_on_trial", "_own_settings"}
    ).union(NOT_STATE)
    _reserved: ClassVar[frozenset[str]]  # the names that a board may not assign to
    _seeded = False  # whether the seed was chosen, so that the next game follows from it
    _is_given = False  # whether the start was handed in, and so follows from no seed
    _on_trial = False  # whether this is a copy on which `legal_moves` tries an action
    _has_drawn = False  # whether chance has been used since this board was made or copied
    _own_settings: Any  # passed from `__new__` to `__init__`
    _observers: tuple[Observer, ...] = ()
    _move_outcomes: list[Any] | None = None  # what chance has decided in the move under way
    _move_script: Iterator[Any] | None = None  # what it must decide, in a move played again
    _move_rng: StableRandom | None = None

    def __init__(self, seed: int | None = None, **settings: Any) -> None:
        for setting in self.setting_table:
            if setting.name in settings:
                settings[setting.name] = setting.check(settings[setting.name])
        own = self._own_settings or {}
        given_seed = own.pop("seed", None)
        seed = given_seed if seed is None else seed
        for name, value in sorted(own.items()):
            settings.setdefault(name, value)
        self._seeded = known = seed is not None
        seed = whole_number("seed", seed, 0) if known else fresh_seed()
        settings = copied_attributes(settings, {})  # so that a move cannot change them by mistake
        self._set(seed=seed, known=known, settings=settings, _own_settings=None)

    # What a game defines

    @default_property
    def shape(self) -> tuple[int, int]:
        """The number of rows and columns."""
        raise NotImplementedError(f"{type(self).__name__} must define `shape`")

    @default_property
    def status(self) -> str:
        """One of "ready", "playing", "won", "lost" and "drawn". A result is player 0's.

        Rules that do not define it, such as a simulation's, are always "playing".
        """
        return "playing"

    @default_property
    def actions(self) -> Sequence[Any]:
        """Every answer that an agent could give, in a fixed order. By default there are none."""
        return []

    @default_property
    def legal_moves(self) -> list[Any]:
        """The `actions` that would change the board now. By default, each is tried on a copy."""
        if not hasattr(self.actions, "__len__"):
            raise TypeError(f"{self.name}.actions must be a list, or a @property that returns one")
        if self._on_trial:  # `status` or a move asks too, and trying again would never end
            return list(self.actions)
        start = self.copy()
        start._on_trial = True
        legal = []
        for action in [] if start.over else self.actions:
            if (trial := start.copy())._tries(action):
                legal.append(action)
            elif trial._has_drawn:  # whether it is legal would give away the luck to come
                raise ValueError(
                    f"{brief(action)} drew on chance and was then refused. Bad luck is still a "
                    "move: return False only before drawing"
                )
        return legal

    @property
    def over(self) -> bool:
        """Whether no further move is possible."""
        if (status := self.status) not in _STATUSES:
            raise ValueError(f"status must be one of {_STATUSES}, not {brief(status)}")
        return status in ENDINGS

    @property
    def has_ending(self) -> bool:
        """Whether these rules define `status`, and so can be won or lost."""
        return "status" in vars(self) or type(self).status is not Rules.status

    # Moves and chance

    def play(self, move: Any, outcomes: Sequence[Any] | None = None) -> bool:
        """Make a move that is given as data, and return whether it changed the board.

        Parameters
        ----------
        move : tuple or object
            A move's name and its arguments, such as ``("reveal", 3, 4)``. Or one of `actions`,
            or a list of either, which is played until the game ends.
        outcomes : sequence, optional
            What `chance` decided when this move was first made. It will decide the same.
        """
        is_named = isinstance(move, (tuple, list)) and move and isinstance(move[0], str)
        if outcomes is not None or (
            type(move) is tuple and is_named and move[0] in self.move_names
        ):
            return self._make(move, outcomes)
        if self._is_plan(move):
            return sum(self.play(step) for step in move if not self.over) > 0
        if is_named and (move[0] in self.move_names or move not in self.actions):
            return self._make(move, outcomes)
        return sum(map(self._make, self.moves_for(move))) > 0

    def stable_rng(self) -> StableRandom:
        """Return the source of chance for ``__init__``, or for the move under way.

        It follows from the seed and the turn alone, so a move that is played again draws the same.
        """
        self._has_drawn = True
        if self._move_rng is None:
            stage = 0 if self._move_outcomes is None else self.turn + 1
            self._move_rng = StableRandom(self.seed, stage)
        return self._move_rng

    def chance(self, draw: Callable[..., _T], *args: Any, **keywords: Any) -> _T:
        """Return ``draw(*args, **keywords)``, a plain value, and keep it with the move under way.

        When the move is played again, `draw` is still called, for whatever else it changes, but
        the kept value is returned. That may come from a file, so check it before use.
        """
        if not callable(draw):
            raise TypeError("give chance a function to call, as in chance(random.randint, 1, 6)")
        self._has_drawn = True
        outcome: _T | None = draw(*args, **keywords)
        if outcome is None:
            raise TypeError("chance needs a result to keep: to shuffle, use random.sample")
        if self._move_script is not None and (outcome := next(self._move_script, None)) is None:
            raise IllegalMoveError("the move lacks what chance decided in it")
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
        """Return a board in the same state, which shares nothing that can change.

        Parameters
        ----------
        seed : int, optional
            Gives the copy other chance to come, from any random generator that it holds too.
            By default the same moves have the same luck on both boards.

        Raises
        ------
        ValueError
            If an attribute cannot be copied, such as an open file. The message names it.
        """
        twin = object.__new__(type(self))
        copies = twin._take_state(self)
        if seed is not None:
            twin._set(seed=whole_number("seed", seed, 0))
            reseed(copies.values(), twin.seed)
        return twin

    def key(self) -> Hashable:
        """Return a hashable value that two boards share just when their states are the same.

        It covers the settings, `to_move` and every attribute of your own, apart from caches: a
        ``functools.cached_property``, or a name with the word "cache", "cached" or "memo". The
        seed, the `turn` and the state of any random generator are no part of it.
        """
        return self.to_move, attributes_key(self, self._not_in_key)

    def restore(self, other: Self) -> None:
        """Take on the state of `other`, and keep this board's observers."""
        self._take_state(other)

    def fresh(self, seed: int | None = None, **changes: Any) -> Self:
        """Return a new game with the same settings, apart from `changes`.

        Without a `seed`, a seeded game is followed by the same game every time.
        """
        if seed is None and self.known and self._seeded:
            seed = next_seed(self.seed)
        return type(self)(**copied_attributes(self.settings, {}) | changes, seed=seed)

    def for_seed(self, seed: int) -> Self:
        """Return a game to evaluate: a new one, or this one if its start was handed in."""
        return self.copy(seed) if self._is_given else self.fresh(seed)

    def same_game_from(self, start: Self) -> Self:
        """Return a board on which to play this game again, given the board that it began as."""
        return start.copy()

    # Agents

    def observation(self) -> Any:
        """Return what an agent is shown. By default, a copy with other chance to come.

        Override it to hide part of the state, such as the order of a deck.
        """
        return Rules.copy(self, unrelated_seed(self.seed, self.turn))

    def observation_after(self, previous: Any) -> Any:
        """Return the `observation` for an agent that was last shown `previous`."""
        return self.observation()

    def moves_for(self, answer: Any) -> list[Move]:
        """Return the moves that an agent's answer stands for. By default, it is one move."""
        if is_number(answer) and is_number(answer := action_for(answer, self.actions)):
            raise UnknownMoveError(f'{self.name} needs `actions` that are moves, like ("drop", 3)')
        return [(answer,) if isinstance(answer, str) else tuple(answer)]

    def evaluation_stats(self) -> dict[str, float]:
        """Return what an evaluation notes of a game: its "score", and any "top_tile"."""
        return {"score": self.score or 0}

    # Records, saves and pictures

    @property
    def started(self) -> bool:
        """Whether play has begun, so that a clock should run."""
        return self.turn > 0

    @property
    def help_used(self) -> str | None:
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

    def record_figures(
        self, seconds: float, clicks: int, start: Self | None = None
    ) -> dict[str, float]:
        """Return figures for a game's record, by name, given its time, clicks and first board."""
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
        """Put a new board in the state that `get_state` gave, or raise ValueError."""
        if state.keys() != self.get_state().keys():
            raise ValueError(f"this is not the state of a {self.name} board")
        for key, value in state.items():
            old, new = np.asarray(getattr(self, key)), np.asarray(value)
            if new.shape != old.shape or not np.can_cast(new.dtype, old.dtype, "unsafe"):
                raise ValueError(f"{key} does not fit a {self.name} board")
            setattr(self, key, new.astype(old.dtype) if old.ndim else value)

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

    # The machinery

    def __init_subclass__(cls) -> None:
        own = dict(vars(cls))
        for name, member in own.items():
            is_move = getattr(member, "is_move", False)
            if name in _FINAL or (is_move and name in vars(Rules) and name != "key"):
                raise ValueError(_clash(cls, name))
            if inspect.isfunction(member) and name in ("shape", "status", "to_move", "over"):
                raise ValueError(f"put @property above `def {name}` in {cls.__name__}")
            if is_move:
                cls.move_names |= {name}
            elif name in cls.move_names:  # an override of a move is a move, with no decorator
                setattr(cls, name, move(member))
        if is_built_in(cls):  # a built-in board's properties are ours too
            cls._reserved |= {name for name in own if isinstance(own[name], property)}
        else:  # only a user's assignments are checked, since that takes time
            cls._reserved -= set(own)
            if cls.__setattr__ is object.__setattr__:
                cls.__setattr__ = _assign  # type: ignore[method-assign, assignment]
        cls.name = own.get("name", cls.__name__)
        REGISTRY[cls.name] = cls

    def __new__(cls, *args: Any, **keywords: Any) -> Self:
        """Note a subclass's own arguments, which count whether or not it passes them on."""
        board = super().__new__(cls)
        names, defaults = _parameters(cast(type, cls))
        listed = {setting.name for setting in cls.setting_table}
        own = {
            name: value
            for name, value in (dict(zip(names, args, strict=False)) | keywords).items()
            if name not in listed and not (name in defaults and repr(value) == repr(defaults[name]))
        }
        board._set(**NOT_STATE, turn=0, _own_settings=copied_attributes(own, {}))
        return board

    @default_property
    def _set_by_init(self) -> Any:
        raise AttributeError(
            f"{type(self).__name__}.__init__ must call super().__init__(seed) first"
        )

    seed: int = cast(int, _set_by_init)
    known: bool = cast(bool, _set_by_init)
    settings: dict[str, Any] = cast(Any, _set_by_init)

    def __copy__(self) -> Self:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in NOT_STATE}

    def _take_state(self, other: Self) -> dict[int, Any]:
        """Copy the attributes of `other`, and return each object made, by its original's id."""
        copies = {id(other): self}  # what refers to `other` will refer to this board
        state = copied_attributes(vars(other) | NOT_STATE, copies, self._unchanging)
        self.__dict__ = state | {"_observers": self._observers}
        return copies

    def _set(self, **attributes: Any) -> None:
        """Assign to attributes, even the read-only ones."""
        for name, value in attributes.items():
            object.__setattr__(self, name, value)

    def _is_plan(self, answer: Any) -> bool:
        return is_plan(answer, self)

    def _make(self, move: Any, outcomes: Sequence[Any] | None = None) -> bool:
        name = move[0] if len(move) and isinstance(move[0], str) else ""
        if name not in self.move_names:
            is_method = callable(getattr(self, name, None))
            advice = f": put @move above `def {name}`" if is_method else ""
            raise UnknownMoveError(f"{self.name} has no move {brief(move)}{advice}")
        if self._move_outcomes is None:  # a move inside another goes on with that one's script
            self._move_script = None if outcomes is None else iter(outcomes)
        return bool(getattr(self, name)(*move[1:]))

    def _tries(self, action: Any) -> bool:
        """Carry out an action, and return whether it was allowed and changed the board."""
        turn = self.turn
        try:
            for each in self.moves_for(action):
                self._make(each)
        except (UnknownMoveError, UnplayableError):  # the fault of `actions` or of the settings
            raise
        except ValueError:
            pass
        return self.turn != turn


Rules._reserved = frozenset({name for name in vars(Rules) if name[0] != "_"} - _ASSIGNABLE | _FINAL)


def is_built_in(rules: type[Rules]) -> bool:
    """Return whether some rules are this package's own, and not a user's or a subclass of ours."""
    return rules.__module__.startswith("mplgames.")


def read_only(array: NDArray[_S]) -> NDArray[_S]:
    """Return a view of `array` that refuses writes."""
    view = array.view()
    view.setflags(write=False)
    return view


@cache
def _parameters(rules: type) -> tuple[list[str], dict[str, Any]]:
    """Return the names that a constructor's positional arguments have, and its defaults."""
    specs = [inspect.signature(vars(c)["__init__"]) for c in rules.__mro__ if "__init__" in vars(c)]
    every = [parameter for spec in specs for parameter in list(spec.parameters.values())[1:]]
    names = [each.name for each in every if each.kind is each.POSITIONAL_OR_KEYWORD]
    return list(dict.fromkeys(names)), {each.name: each.default for each in reversed(every)}


def _assign(board: Rules, name: str, value: Any) -> None:
    is_count = name == "turn" and board._move_outcomes is None and value == board.turn + 1
    if name in board._reserved and not is_count:  # `move` counts the turn, once the move is made
        raise AttributeError(_clash(type(board), name))
    if name == "to_move" and value not in (0, 1, None):
        raise ValueError(f"to_move must be 0 or 1, not {brief(value)}")
    object.__setattr__(board, name, value)


def _clash(rules: type, name: str) -> str:
    hint = " (it counts the moves; `to_move` says whose turn it is)" if name == "turn" else ""
    return f"`{name}` clashes with a name that Rules uses{hint}: rename it in {rules.__name__}"
