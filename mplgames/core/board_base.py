"""The bookkeeping that every board has, and how a board is built and copied.

`Rules` inherits from `BoardBase`, and adds the hooks that an author uses.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from .copying import copied_attributes
from .rng import StableRandom
from .settings import Setting
from .validation import UnknownMoveError, UnplayableError

if TYPE_CHECKING:
    default_property = property
else:

    class default_property:
        """A property that a subclass may replace by assigning to it, as in ``self.shape = ...``."""

        def __init__(self, getter):
            self.getter = getter
            self.__doc__ = getter.__doc__

        def __get__(self, board, rules=None):
            return self if board is None else self.getter(board)


#: A method's name and its arguments, such as ``("reveal", 3, 4)``.
Move = tuple[Any, ...]
#: A callback for each move that changed the board. It gets the move and its random outcomes.
Observer = Callable[[Move, tuple[Any, ...]], None]

#: The attributes that are not game state, with their defaults. They are never copied or saved.
NOT_STATE: dict[str, Any] = {
    "_observers": (),
    "_has_used_random": False,
    "_refused_moves": (),
    "_generated_seed": None,
    "_move_outcomes": None,
    "_recorded_outcomes": None,
    "_move_rng": None,
}

_set_attribute = object.__setattr__


def is_built_in(rules: type) -> bool:
    """Return whether a class is defined in this package. A user's subclass of ours is not."""
    return rules.__module__.startswith("mplgames.")


class BoardBase:
    """The private half of `Rules`, which a game's author need not read."""

    name: ClassVar[str] = "Rules"
    #: The names of the methods that are moves.
    move_names: ClassVar[frozenset[str]] = frozenset()
    setting_table: ClassVar[tuple[Setting, ...]] = ()
    turn: int

    #: The attributes that `set_state` or the settings restore. A save stores the others by name.
    _restored: ClassVar[frozenset[str]] = frozenset()
    #: The attributes whose values may be replaced but are never mutated, so copies share them.
    _shared_by_copies: ClassVar[frozenset[str]] = frozenset()
    #: The attributes that `attributes_key` skips, as they are not state or `key` adds them itself.
    _not_in_key: ClassVar[frozenset[str]] = frozenset(
        {
            "seed",
            "known",
            "turn",
            "to_move",
            "_seeded",
            "_is_given",
            "_on_trial",
            "_constructor_arguments",
        }
    ).union(NOT_STATE)
    #: The names that a board may not assign to.
    _reserved: ClassVar[frozenset[str]]
    _is_built_in: ClassVar[bool] = True

    #: True if the user chose the seed. The next game's seed is then derived from it.
    _seeded = False
    #: True if the board was loaded or typed in, not generated from a seed.
    _is_given = False
    #: True if this is a copy on which `legal_moves` tries an action.
    _on_trial = False
    #: True if `chance` or `stable_rng` has been called since this board was built or copied.
    _has_used_random = False
    #: The arguments of a subclass's constructor, which `__new__` passes to `Rules.__init__`.
    _constructor_arguments: Any = None
    #: The seed that `new_board` generated, to use if the constructor is given none.
    _generated_seed: int | None = None
    _observers: tuple[Observer, ...] = ()
    #: In a game with a history, the moves that returned False since the last successful move.
    _refused_moves: tuple[str, ...] = ()
    #: The values that `chance` has returned in the current move, or None between moves.
    _move_outcomes: list[Any] | None = None
    #: While a move is replayed, the recorded values that `chance` must return.
    _recorded_outcomes: Iterator[Any] | None = None
    #: The generator that `stable_rng` returns during the current move.
    _move_rng: StableRandom | None = None

    def __new__(cls, *args: Any, **keywords: Any) -> Self:
        """Record the constructor's arguments, in case a subclass does not pass them on."""
        board = super().__new__(cls)
        names, defaults = _constructor_parameters(cast(type, cls))
        listed = {setting.name for setting in cls.setting_table}
        arguments = dict(zip(names, args, strict=False)) | keywords
        unlisted = {
            name: value
            for name, value in arguments.items()
            if name not in listed and not (name in defaults and repr(value) == repr(defaults[name]))
        }
        # Instance attributes are quicker to read than class attributes. On a user's board they
        # would slow down copying, which matters more in a search.
        if cls._is_built_in:
            board._set(**NOT_STATE)
        board._set(turn=0, _constructor_arguments=copied_attributes(unlisted, {}))
        return board

    @default_property
    def _set_by_init(self) -> Any:
        """Raise a helpful error for an attribute that is read before `Rules.__init__` sets it."""
        raise AttributeError(
            f"{type(self).__name__}.__init__ must call super().__init__(seed) first"
        )

    seed: int = cast(int, _set_by_init)
    known: bool = cast(bool, _set_by_init)
    settings: dict[str, Any] = cast(Any, _set_by_init)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in NOT_STATE}

    def _set(self, **attributes: Any) -> None:
        """Assign to attributes, even the read-only ones."""
        for name, value in attributes.items():
            _set_attribute(self, name, value)

    def _take_state(self, other: Self) -> dict[int, Any]:
        """Replace this board's attributes with deep copies of those of `other`.

        Returns the memo of the copy: each new object, by the id of its original.
        """
        copies = {id(other): self}  # references to `other` become references to this board
        state = other.__dict__
        if other._observers or other._has_used_random or other._move_outcomes is not None:
            state = state | NOT_STATE
        _set_dict(self, copied_attributes(state, copies, self._shared_by_copies))
        return copies

    def _make(self, move: Any, outcomes: Sequence[Any] | None = None) -> bool:
        """Call the method that a move names, and return whether the board changed.

        To replay a move, pass its recorded random `outcomes`.
        """
        name = move[0] if len(move) and isinstance(move[0], str) else ""
        if name not in self.move_names:
            is_method = callable(getattr(self, name, None))
            advice = f": put @move above `def {name}`" if is_method else ""
            raise UnknownMoveError(f"{self.name} has no move {brief(move)}{advice}")
        # A move that another move calls goes on reading the outer move's recorded outcomes.
        if outcomes is not None and self._move_outcomes is None:
            _set_attribute(self, "_recorded_outcomes", iter(outcomes))
        return getattr(self, name)(*move[1:])  # type: ignore[no-any-return]

    def _try_action(self: Any, action: Any) -> bool:
        """Play an action if it is legal, and return whether it changed the board."""
        turn: int = self.turn
        try:
            for move in self.moves_for(action):
                self._make(move)
        except (UnknownMoveError, UnplayableError):  # the fault of the rules or of the settings
            raise
        except ValueError:
            pass
        return bool(self.turn != turn)


#: Replaces all of a board's attributes at once, bypassing the `__setattr__` that `guards` adds.
_set_dict = vars(BoardBase)["__dict__"].__set__


@cache
def _constructor_parameters(rules: type) -> tuple[list[str], dict[str, Any]]:
    """Return the names of a constructor's positional parameters, and the defaults by name.

    The constructors of the base classes count too. A subclass's default overrides a parent's.
    """
    names: list[str] = []
    defaults: dict[str, Any] = {}
    for parent in rules.__mro__:
        if "__init__" not in vars(parent):
            continue
        parameters = list(inspect.signature(vars(parent)["__init__"]).parameters.values())
        for parameter in parameters[1:]:  # the first is `self`
            defaults.setdefault(parameter.name, parameter.default)
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD and parameter.name not in names:
                names.append(parameter.name)
    return names, defaults
