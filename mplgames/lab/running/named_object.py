"""Loading the object that a command-line argument names, such as ``agent.py:play``."""

import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext, redirect_stdout
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import BadAgentError
from .imports import importing_from
from .loading import CodeFile, run_file
from .notebook_cells import is_notebook
from .seeding import PlayerGenerators
from .tracebacks import describe


class NamedObject:
    """Loads ``file.py:name``, ``module:name`` or a bare name in `built_in`, as `value`.

    A file is run as `grade` would run it, and `review` has a line for each error that it met. Two
    files may each have a ``helpers.py``, so the modules that this file imports are in `sys.modules`
    only inside `in_use`. Random numbers that are drawn on import are seeded.
    """

    def __init__(self, text: str, built_in: ModuleType) -> None:
        source, _, name = text.rpartition(":")
        path = Path(source).expanduser().absolute()
        is_file = path.suffix.lower() in (".py", ".ipynb")
        self._folders = [str(path.parent if is_file else Path.cwd()), str(Path.cwd())]
        self._modules: dict[str, ModuleType] = {}
        self._working_folder: str | None = None
        self.review: list[str] = []
        try:
            with self.in_use(), chdir(Path.cwd()), PlayerGenerators() as generators:
                generators.start_stream(0, self)
                if is_file:
                    self.value: Any = self._from_file(path, name)
                else:
                    self.value = _from_module(import_module(source) if source else built_in, name)
        except BadAgentError:
            raise
        except (Exception, SystemExit) as error:  # whatever the file raises
            raise ValueError(f"cannot import {source}: {describe(error)}") from None

    @contextmanager
    def in_use(self, *, in_its_folder: bool = False) -> Iterator[None]:
        """Inside the context, this object's modules and the files beside it can be imported.

        With `in_its_folder`, also change to the working folder that its code ended in.
        """
        folder = self._working_folder if in_its_folder else None
        with (
            importing_from(self._folders, self._modules),
            chdir(folder) if folder else nullcontext(),
        ):
            yield

    def _from_file(self, path: Path, name: str) -> Any:
        """Run a script or a notebook, and return its variable `name`."""
        main = sys.modules["__main__"]
        try:
            # A notebook shows its results as it goes, and they are not the command's.
            with redirect_stdout(sys.stderr) if is_notebook(path) else nullcontext():
                program = run_file(CodeFile(path, path.parent, Path.cwd()), [name])
            self._modules["__main__"] = sys.modules["__main__"]
        finally:
            sys.modules["__main__"] = main
        self.review, self._working_folder = program.review, os.getcwd()
        self._folders.append(self._working_folder)
        return program.get(name)


def _from_module(module: ModuleType, name: str) -> Any:
    """Return a module's attribute `name`, or raise BadAgentError."""
    if not hasattr(module, name):
        problem = f"{module.__name__} has no function {name!r}"
        raise BadAgentError(f"{problem}: give module:function or file.py:function")
    return getattr(module, name)
