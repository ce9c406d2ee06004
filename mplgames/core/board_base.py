"""What every board keeps for itself, and how it is built and copied. `Rules` adds the hooks."""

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
            self.getter, self.__doc__ = getter, getter.__doc__

        def __get__(self, board, rules=None):
            return self if board is None else self.getter(board)


#: A method's name and its arguments, such as ``("reveal", 3, 4)``.
Move = tuple[Any, ...]
#: Called after each move that changed the board, with what chance decided during it.
Observer = Callable[[Move, tuple[Any, ...]], None]

#: What a board holds besides its state. No copy and no save has these.
NOT_STATE: dict[str, Any] = {
    "_observers": (),
    "_has_drawn": False,
    "_refusals": (),
    "_unchosen_seed": None,
    "_move_outcomes": None,
    "_move_script": None,
    "_move_rng": None,
}

_set_attribute = object.__setattr__


def is_built_in(rules: type) -> bool:
    """Return whether some rules are this package's own, and not a user's or a subclass of ours."""
    return rules.__module__.startswith("mplgames.")


class BoardBase:
    """The private half of `Rules`, which a game's author need not read."""

    name: ClassVar[str] = "Rules"
    #: The names of the methods that are moves.
    move_names: ClassVar[frozenset[str]] = frozenset()
    setting_table: ClassVar[tuple[Setting, ...]] = ()
    turn: int

    #: The attributes that `set_state` or the settings bring back. A save holds others by name.
    _restored: ClassVar[frozenset[str]] = frozenset()
    #: The attributes whose values are replaced but never changed, so that copies may share them.
    _unchanging: ClassVar[frozenset[str]] = frozenset()
    #: The attributes that `Rules.key` leaves out, or reads for itself.
    _not_in_key: ClassVar[frozenset[str]] = frozenset(
        {"seed", "known", "turn", "to_move", "_seeded", "_is_given", "_on_trial", "_own_settings"}
    ).union(NOT_STATE)
    #: The names that a board may not assign to.
    _reserved: ClassVar[frozenset[str]]
    _is_built_in: ClassVar[bool] = True

    _seeded = False  # whether the seed was chosen, so that the next game follows from it
    _is_given = False  # whether the start was handed in, and so follows from no seed
    _on_trial = False  # whether this is a copy on which `legal_moves` tries an action
    _has_drawn = False  # whether chance has been used since this board was made or copied
    _own_settings: Any = None  # passed from `__new__` to `__init__`
    _unchosen_seed: int | None = None  # what `new_board` drew, for a board that is given no seed
    _observers: tuple[Observer, ...] = ()
    _refusals: tuple[str, ...] = ()  # the moves that a history saw refused since the last one made
    _move_outcomes: list[Any] | None = None  # what chance has decided in the move under way
    _move_script: Iterator[Any] | None = None  # what it must decide, in a move played again
    _move_rng: StableRandom | None = None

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
        if cls._is_built_in:  # quicker to read there, where a user's board would be slower to copy
            board._set(**NOT_STATE)
        board._set(turn=0, _own_settings=copied_attributes(own, {}))
        return board

    @default_property
    def _set_by_init(self) -> Any:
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
        """Copy the attributes of `other`, and return each object made, by its original's id."""
        copies = {id(other): self}  # what refers to `other` will refer to this board
        state = other.__dict__
        if other._observers or other._has_drawn or other._move_outcomes is not None:
            state = state | NOT_STATE
        _set_dict(self, copied_attributes(state, copies, self._unchanging))
        return copies

    def _make(self, move: Any, outcomes: Sequence[Any] | None = None) -> bool:
        """Call the method that a move names."""
        name = move[0] if len(move) and isinstance(move[0], str) else ""
        if name not in self.move_names:
            is_method = callable(getattr(self, name, None))
            advice = f": put @move above `def {name}`" if is_method else ""
            raise UnknownMoveError(f"{self.name} has no move {brief(move)}{advice}")
        # A move inside another goes on with that one's script.
        if outcomes is not None and self._move_outcomes is None:
            _set_attribute(self, "_move_script", iter(outcomes))
        return getattr(self, name)(*move[1:])  # type: ignore[no-any-return]

    def _tries(self: Any, action: Any) -> bool:
        """Carry out an action, and return whether it was allowed and changed the board."""
        turn: int = self.turn
        try:
            for each in self.moves_for(action):
                self._make(each)
        except (UnknownMoveError, UnplayableError):  # the fault of the rules or of the settings
            raise
        except ValueError:
            pass
        return bool(self.turn != turn)


#: Replaces all of a board's attributes at once, past the check on a user's assignments.
_set_dict = vars(BoardBase)["__dict__"].__set__


@cache
def _parameters(rules: type) -> tuple[list[str], dict[str, Any]]:
    """Return the names that a constructor's positional arguments have, and its defaults."""
    specs = [inspect.signature(vars(c)["__init__"]) for c in rules.__mro__ if "__init__" in vars(c)]
    every = [parameter for spec in specs for parameter in list(spec.parameters.values())[1:]]
    names = [each.name for each in every if each.kind is each.POSITIONAL_OR_KEYWORD]
    return list(dict.fromkeys(names)), {each.name: each.default for each in reversed(every)}
