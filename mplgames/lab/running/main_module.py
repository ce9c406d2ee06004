"""The module that stands in for ``__main__`` while a student's file runs."""

from pathlib import Path
from types import ModuleType
from typing import Any

from .imports import user_modules


class MainModule(ModuleType):
    """Replaces ``__main__`` for a student's file, so that pickles that name ``__main__`` load.

    A notebook's variables are this module's attributes. Any other attribute is looked up in the
    student's `script`, and then in the other modules that were imported from the folder `root`.
    """

    __slots__ = ("_root", "script")  # so that they are not among a notebook's variables

    def __init__(self, root: Path) -> None:
        super().__init__("__main__")
        self._root = root
        self.script: ModuleType | None = None

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__"):
            for module in self._student_modules():
                if name in vars(module):
                    return vars(module)[name]
        raise AttributeError(f"module '__main__' has no attribute {name!r}")

    def classes(self) -> dict[str, type]:
        """Return the student's classes that a pickle could name."""
        modules = [self, *self._student_modules()]
        names = {module.__name__ for module in modules}
        return {
            name: value
            for module in reversed(modules)
            for name, value in vars(module).items()
            if isinstance(value, type) and value.__module__ in names
        }

    def _student_modules(self) -> list[ModuleType]:
        """Return the student's script, followed by every module imported from their folder."""
        neighbours = [
            module
            for module in user_modules().values()
            if Path(vars(module).get("__file__") or "").is_relative_to(self._root)
        ]
        return neighbours if self.script is None else [self.script, *neighbours]
