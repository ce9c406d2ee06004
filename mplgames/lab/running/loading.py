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

from .cells import exported_cells, is_ipynb, is_notebook, notebook_cells, read_source
from .chance import seeding_torch_on_import
from .errors import BadAgentError, lines_in, one_line, summarise
from .pickling import MainModule

#: The package that a submission's folder is, for ``from .logic import ...``.
_PACKAGE = "_submission"
#: Colab's export turns the whole of a cell that begins with ``%%time`` into comments.
_LOST_CELL = re.compile(r"^# Commented out IPython magic.*\n# %%(time|prun)\b", re.MULTILINE)


class CodeFile(NamedTuple):
    """A script or a notebook. It lies in or below `root`, the student's own folder.

    `top` is the folder that it runs in.
    """

    path: Path
    root: Path
    top: Path

    def folders(self) -> list[str]:
        """Return where its imports are looked for, from its own folder's top down to the file."""
        above = [each for each in reversed(self.path.parents) if each.is_relative_to(self.root)]
        return [str(folder) for folder in dict.fromkeys([self.top, *above])]

    def take_over_process(self, libraries: Iterable[str]) -> None:
        """Arrange this process so that it sees only the student's folder and the libraries."""
        os.chdir(self.top)
        sys.argv = [str(self.path)]
        sys.path[:] = [*self.folders(), *libraries]
        for folder in self.folders():  # a neighbour may be named like a module that we have loaded
            for neighbour in Path(folder).glob("*.py"):
                if neighbour != self.path:
                    sys.modules.pop(neighbour.stem, None)


@dataclass
class Program:
    """What a file defined, and a line in `review` for each error that it met."""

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

    An error in a script is raised, unless one of the `names` exists by then. `on_cell` is told
    the place of each cell of a notebook before it runs.
    """
    package = sys.modules[_PACKAGE] = ModuleType(_PACKAGE)
    package.__path__ = [str(file.root)]
    main = sys.modules["__main__"] = MainModule(file.root)
    program, names = Program(file.path), set(names)
    with seeding_torch_on_import():
        if not is_notebook(file.path):
            _import_script(file, names, program, main)
            return program
        handed_in = set(file.path.parent.glob("*.py"))
        _run_notebook(file, program, main, on_cell)
        # A notebook may hold the agent only in a %%writefile cell.
        for path in sorted(set(file.path.parent.glob("*.py")) - handed_in):
            is_missing = not names & program.variables.keys()
            if is_missing and any(seems_to_define(read_source(path), name) for name in names):
                on_cell("")
                _import_script(file._replace(path=path), names, program, main)
    return program


def seems_to_define(text: str, name: str) -> bool:
    """Return whether some code, which need not be valid, seems to define or import `name`."""
    return bool(re.search(rf"\b(def|class|import|as) +{name}\b|\b{name} *=", text))


def _import_script(file: CodeFile, names: set[str], program: Program, main: MainModule) -> None:
    stem = re.split(r"\W", file.path.name)[0]
    # Under its own name if that is free, so that a neighbour can import it back.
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
        line = lines_in(error, str(file.path))[0]
        program.review.append(f"{file.path.name} stopped at line {line}: {summarise(error)}")


def _run_notebook(
    file: CodeFile, program: Program, main: MainModule, on_cell: Callable[[str], object]
) -> None:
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
    module.__package__ = ".".join([_PACKAGE, *file.path.parent.relative_to(file.root).parts])
    module.__file__ = str(file.path)


@contextmanager
def _figures_off_screen() -> Iterator[None]:
    """Meanwhile draw with Agg, whatever backend the code asks for, so that no window waits."""
    import matplotlib

    use = matplotlib.use
    use("agg")
    matplotlib.use = lambda backend, *, force=True: None
    try:
        yield
    finally:
        matplotlib.use = use
