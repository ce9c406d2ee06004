"""Running a student's file: a script is imported, and a notebook runs from top to bottom."""

import linecache
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from .errors import BadAgentError
from .main_module import MainModule
from .notebook_cells import exported_cells, is_ipynb, is_notebook, notebook_cells, read_source
from .safe_text import one_line
from .seeding import seeding_torch_on_import
from .tracebacks import summarise, traceback_lines

#: The package name of a submission's folder, which is needed for ``from .logic import ...``.
_PACKAGE = "_submission"
#: Colab's export turns the whole of a cell that begins with ``%%time`` into comments.
_LOST_CELL = re.compile(r"^# Commented out IPython magic.*\n# %%(time|prun)\b", re.MULTILINE)


class CodeFile(NamedTuple):
    """The `path` of a script or a notebook, in or below the student's folder `root`.

    `top` is the working folder in which the file runs.
    """

    path: Path
    root: Path
    top: Path

    def import_folders(self) -> list[str]:
        """Return the folders to import from: `top`, then each from `root` down to the file's."""
        above = [
            folder for folder in reversed(self.path.parents) if folder.is_relative_to(self.root)
        ]
        return [str(folder) for folder in dict.fromkeys([self.top, *above])]

    def isolate_process(self, libraries: Iterable[str]) -> None:
        """Set the working folder, and limit imports to the student's folders and `libraries`."""
        os.chdir(self.top)
        sys.argv = [str(self.path)]
        sys.path[:] = [*self.import_folders(), *libraries]
        # A student's file may have the name of a module that is already imported.
        for folder in self.import_folders():
            for neighbour in Path(folder).glob("*.py"):
                if neighbour != self.path:
                    sys.modules.pop(neighbour.stem, None)


@dataclass
class Program:
    """The variables that a student's file defined, and the lines for the teacher's review."""

    path: Path
    variables: dict[str, Any] = field(default_factory=dict)
    review: list[str] = field(default_factory=list)

    def get(self, name: str) -> Any:
        """Return the function or class of this name, or raise BadAgentError."""
        if name not in self.variables:
            cause = f" ({'; '.join(self.review)})" if self.review else ""
            raise BadAgentError(f"{self.path.name} has no function or class {name!r}{cause}")
        return self.variables[name]


def require_ipython() -> None:
    """Raise BadAgentError unless notebooks can be run."""
    if not has_ipython():
        command = "python -m pip install ipython"
        raise BadAgentError(f"running a notebook needs IPython. Install it with: {command}")


def has_ipython() -> bool:
    """Return whether IPython is installed."""
    return find_spec("IPython") is not None


def run_file(
    file: CodeFile, names: Iterable[str], on_cell: Callable[[str], object] = lambda place: None
) -> Program:
    """Run a file that should define `names`. This replaces ``sys.modules["__main__"]``.

    An error in a script is raised, unless one of the `names` exists by then. `on_cell` is called
    with the place of each notebook cell before that cell runs.
    """
    package = sys.modules[_PACKAGE] = ModuleType(_PACKAGE)
    package.__path__ = [str(file.root)]
    main = sys.modules["__main__"] = MainModule(file.root)
    program = Program(file.path)
    names = set(names)
    with seeding_torch_on_import():
        if not is_notebook(file.path):
            _import_script(file, names, program, main)
            return program
        submitted_scripts = set(file.path.parent.glob("*.py"))
        _run_notebook(file, program, main, on_cell)
        # A notebook may hold the agent only in a %%writefile cell.
        for path in sorted(set(file.path.parent.glob("*.py")) - submitted_scripts):
            is_missing = not names & program.variables.keys()
            if is_missing and any(seems_to_define(read_source(path), name) for name in names):
                on_cell("")
                _import_script(file._replace(path=path), names, program, main)
    return program


def seems_to_define(text: str, name: str) -> bool:
    """Return whether some code, which need not be valid, seems to define or import `name`."""
    return bool(re.search(rf"\b(def|class|import|as) +{name}\b|\b{name} *=", text))


def _import_script(file: CodeFile, names: set[str], program: Program, main: MainModule) -> None:
    """Import a script into `program`. An error is raised unless one of `names` exists by then."""
    stem = re.split(r"\W", file.path.name)[0]
    # The module gets the file's name if that is free, so that the other files can import it.
    is_free = stem.isidentifier() and stem not in {*sys.modules, *sys.stdlib_module_names}
    module = ModuleType(stem if is_free else "_submitted_agent")
    _place_in_package(module, file)
    sys.modules[module.__name__] = main.script = module
    program.variables = vars(module)
    source = read_source(file.path)
    linecache.checkcache(str(file.path))
    code = compile(source, file.path, "exec", dont_inherit=True)
    try:
        with _figures_off_screen() if "matplotlib" in source else nullcontext():
            exec(code, program.variables)
    except (Exception, SystemExit) as error:
        if not names & program.variables.keys():
            raise
        line = traceback_lines(error, str(file.path))[0]
        program.review.append(f"{file.path.name} stopped at line {line}: {summarise(error)}")


def _run_notebook(
    file: CodeFile, program: Program, main: MainModule, on_cell: Callable[[str], object]
) -> None:
    """Run a notebook's cells in IPython. Record its variables and failures in `program`."""
    require_ipython()
    from .shell import notebook_shell

    os.chdir(file.path.parent if is_ipynb(file.path) else file.top)
    sys.path.insert(0, "")  # as in Jupyter, so that imports follow %cd
    program.variables = vars(main)
    with _figures_off_screen(), notebook_shell(main) as shell:
        if is_ipynb(file.path):
            cells = notebook_cells(file.path)
        else:
            cells = exported_cells(file.path, shell.transform_cell)
            _place_in_package(main, file)
        for cell in cells:
            if cell.is_skipped:
                continue
            place = one_line(f"{cell.place} of {file.path.name}")
            on_cell(place)
            errors = shell.run(cell.source, f"{file.path}, {cell.place}")
            if any(isinstance(error, KeyboardInterrupt) for error in errors):
                raise KeyboardInterrupt
            if shell.skipped_commands:
                commands = one_line("; ".join(shell.skipped_commands), 120)
                program.review.append(f"{place} has a shell command that was not run: {commands}")
            if errors:
                program.review.append(f"{place} failed: {summarise(errors[0])}")
            elif _LOST_CELL.search(cell.source):
                program.review.append(f"{place} did not run: Colab exported it as comments")


def _place_in_package(module: ModuleType, file: CodeFile) -> None:
    """Set a module's ``__package__`` and ``__file__``, so that relative imports work."""
    module.__package__ = ".".join([_PACKAGE, *file.path.parent.relative_to(file.root).parts])
    module.__file__ = str(file.path)


@contextmanager
def _figures_off_screen() -> Iterator[None]:
    """Inside the context, draw with Agg and ignore `matplotlib.use`, so that no window opens."""
    import matplotlib

    use = matplotlib.use
    use("agg")
    matplotlib.use = lambda backend, *, force=True: None
    try:
        yield
    finally:
        matplotlib.use = use
