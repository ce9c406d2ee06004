"""Loading an agent from a script or a notebook, without running its demos."""

import ast
import os
import re
import sys
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from .chance import seed_torch
from .errors import BadAgentError, summarise
from .statements import DEMO_NAMES, Statement, needed, read_statements
from .timeout import OutOfTime, TimeLimit

#: How long a statement may run if the agent can do without it.
SPARE_SECONDS = 5.0
#: The package that a submission's folder is, for ``from .logic import ...``.
_PACKAGE = "_submission"


class _Shell:
    """Stands in for IPython's, and does nothing."""

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments: None


class AgentFile(NamedTuple):
    """The agent called `name` in the file at `path`.

    The file lies in or below `root`, the student's own folder, and runs in the folder `top`.
    """

    path: Path
    name: str
    root: Path
    top: Path

    def folders(self) -> list[str]:
        """Return where its imports are looked for, from its own folder's top down to the file."""
        above = [each for each in reversed(self.path.parents) if each.is_relative_to(self.root)]
        return [str(folder) for folder in dict.fromkeys([self.top, *above])]

    def load(self, notes: list[str]) -> Any:
        """Run the file and return the agent. `notes` gains the statements that did not run."""
        sys.modules[_PACKAGE] = package = ModuleType(_PACKAGE)
        package.__path__ = [str(self.root)]
        stem = re.split(r"\W", self.path.name)[0]
        # Under its own name if that is free, so that a neighbour can import it back.
        is_free = stem.isidentifier() and not {stem} & {*sys.modules, *sys.stdlib_module_names}
        module = ModuleType(stem if is_free else "_submitted_agent")
        module.__package__ = ".".join([_PACKAGE, *self.path.parent.relative_to(self.root).parts])
        module.__file__ = str(self.path)
        sys.modules[module.__name__] = module
        self._run(module, self.path, [self.name], notes)
        if self.name not in vars(module):
            cause = f" ({notes[0]})" if notes else ""
            raise BadAgentError(f"{self.path.name} has no function or class {self.name!r}{cause}")
        return vars(module)[self.name]

    def load_alone(self, libraries: Iterable[str], notes: list[str]) -> Any:
        """Give this process over to the file, so that it sees only its own folder, and `load`."""
        words = {
            path: set(re.findall(r"\w+", path.read_text("utf-8", "replace")))
            for path in {self.path, *self.root.rglob("*.py")}
            if path.is_file()
        }
        run_whole = SourceFileLoader.exec_module

        def run_without_demos(loader: Any, module: ModuleType) -> None:
            """Import a neighbour as the file itself, keeping every name that another file has."""
            if (path := Path(os.path.abspath(loader.path))) not in words:
                return run_whole(loader, module)
            others = (words[other] for other in words if other != path)
            return self._run(module, path, {self.name}.union(*others), notes)

        SourceFileLoader.exec_module = run_without_demos  # type: ignore[assignment, method-assign]
        os.chdir(self.top)
        sys.argv, sys.path[:] = [str(self.path)], [*self.folders(), *libraries]
        for path in words.keys() - {self.path}:  # it may have a name that we happen to have loaded
            if str(path.parent) in self.folders():
                sys.modules.pop(path.stem, None)
        return self.load(notes)

    def _run(self, module: ModuleType, path: Path, names: Iterable[str], notes: list[str]) -> None:
        """Run a file's statements, apart from the demos that `names` do not depend on."""
        statements, is_notebook = read_statements(path)
        own = {each.stem for folder in self.folders() for each in Path(folder).iterdir()}
        still_needed, demos = needed(statements, names, self.name, own | {""}), set(DEMO_NAMES)
        skipped: list[Statement] = []

        def get_ipython() -> _Shell:
            skipped.append(statement)
            return _Shell()

        if is_notebook:
            vars(module).update(display=print, get_ipython=get_ipython)
        for statement in statements:
            is_needed = statement in still_needed
            still_needed.discard(statement)
            if statement.imports_for_demo() or (statement.reads & demos and not is_needed):
                demos |= statement.sets
                if not is_needed:
                    if not isinstance(statement.node, ast.Import | ast.ImportFrom):
                        skipped.append(statement)
                    continue
            else:
                demos -= statement.sets
            # As in Python, an error stops a script, unless the agent is complete by then.
            is_spare = not is_needed and (is_notebook or not still_needed)
            had_torch = "torch" in sys.modules
            try:
                if isinstance(statement.code, SyntaxError):
                    raise statement.code
                with TimeLimit(SPARE_SECONDS if is_spare else None) as limit:
                    limit.call(exec, statement.code, vars(module))
            except (Exception, SystemExit, OutOfTime) as error:
                if not is_spare:
                    raise
                what = "a timeout" if isinstance(error, OutOfTime) else summarise(error)
                notes.append(f"passed over {what} in {_places([statement], path)}")
                demos |= statement.sets
            if not had_torch:
                seed_torch(0)
        if skipped:  # which may have changed the agent in a way that no code shows, as by a file
            notes.append(f"skipped demos in {_places(skipped, path)}")


def _places(statements: list[Statement], path: Path) -> str:
    numbers = dict.fromkeys(str(each.place) for each in statements)
    unit = "cell" if path.suffix.lower() == ".ipynb" else "line"
    return f"{unit}{'s' if len(numbers) > 1 else ''} {', '.join(numbers)} of {path.name}"
