"""The ways in which the solver can fail to answer."""


class ContradictionError(ValueError):
    """No layout of mines fits the position. The message says where it goes wrong."""


class TooTangledError(ValueError):
    """Counting the position's layouts would take more than the work limit."""


class NoBoardFoundError(ValueError):
    """No board that needs no guess was found within the work limit."""
