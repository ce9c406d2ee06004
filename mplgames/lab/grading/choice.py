"""The rule that picks which of a student's files are marked. No code is run."""

import ast
import filecmp
import os
import re
import symtable
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..running.errors import BadAgentError
from ..running.loading import seems_to_define
from ..running.notebook_cells import is_ipynb, is_notebook, notebook_cells, read_source
from .copies import is_copy

USUAL_FILES = ("agent.py", "main.py")
#: What a browser, Canvas or Notepad adds to a name: "agent (2).py", "agent-1.py", "agent.py.txt".
_ADDED_TO_NAME = re.compile(r"( ?\(\d+\)|-\d+)+(?=\.\w+(\.txt)?$)|(?<=\.py)\.txt$", re.IGNORECASE)


class Assignment(NamedTuple):
    """What the students were asked to write.

    `file_name` is empty unless the teacher named a file. `agent_name` is empty if there are only
    checks. `check_names` are the functions that have a check.
    """

    file_name: str = ""
    agent_name: str = ""
    check_names: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """The names of all the functions and classes, with the agent's first."""
        return (self.agent_name, *self.check_names) if self.agent_name else self.check_names


def plain_name(name: str) -> str:
    """Return a file's name as the student wrote it, without an added " (2)", "-1" or ".txt"."""
    return _ADDED_TO_NAME.sub("", name)


def is_code(name: str) -> bool:
    """Return whether a file is a script or a notebook."""
    return plain_name(name).lower().endswith((".py", ".ipynb")) and not name.startswith(".")


def check_versions(files: list[Path]) -> None:
    """Raise BadAgentError if the code names a file of which two versions were handed in."""
    first_version: dict[Path, Path] = {}
    conflicts = []
    for path in files:
        plain = path.with_name(plain_name(path.name))
        other = first_version.setdefault(plain, path)
        if other != path and not filecmp.cmp(other, path, shallow=False):
            conflicts.append((plain, other, path))
    if not conflicts:
        return
    code = "\n".join(path.read_text("utf-8", "replace") for path in files if is_code(path.name))
    for plain, other, path in conflicts:
        name = re.escape(plain.name.removesuffix(".py"))
        use = rf"\b(import|from) .*\b{name}\b" if plain.suffix == ".py" else rf"\b{name}\b"
        if re.search(use, code):
            raise BadAgentError(f"both {other.name} and {path.name} could be meant: keep one")


class FileChooser:
    """Finds the file in which to look for each function, among one student's code files."""

    def __init__(self, files: list[Path], assignment: Assignment) -> None:
        if not files:
            raise BadAgentError("it has no .py file or notebook")
        self._files = files
        self._assignment = assignment
        self._top = Path(os.path.commonpath([path.parent for path in files]))
        self._symbols: dict[Path, _Symbols] = {}
        if len(files) > 1:
            own_modules = set(map(_module_name, files))
            for path in files:
                self._symbols[path] = _read_symbols(path, assignment.names, own_modules)

    def choose(self) -> dict[str, Path]:
        """Return the file for each name in the assignment, or raise BadAgentError.

        A name that no file defines gets the first of the other names' files.
        """
        names = self._assignment.names
        if len(self._files) == 1:
            return dict.fromkeys(names, self._files[0])
        chosen: dict[str, Path] = {}
        for name in names:
            if name == self._assignment.agent_name:
                candidates = self._candidates_for_agent(name)
            else:
                candidates = self._candidates_for_check(name, chosen)
            if candidates:
                chosen[name] = self._only_one(candidates)
        if not chosen:
            usual = self._teachers_choice() or self._at_top("agent.py")
            if not usual:
                raise BadAgentError(f"no file defines {' or '.join(map(repr, names))}")
            return dict.fromkeys(names, self._only_one(usual))
        first = next(iter(chosen.values()))
        return {name: chosen.get(name, first) for name in names}

    def rivals(self, name: str, chosen: Path) -> list[Path]:
        """Return the other files that define `name`, if the `chosen` file defines it too.

        A copy of the chosen file is no rival, and nor is a module that the chosen file imports.
        """
        defining = self._defining(name)
        if chosen not in defining:
            return []
        rivals = []
        for path in defining:
            is_helper = _module_name(path) in self._symbols[chosen].modules
            if path != chosen and not is_helper and not is_copy(chosen, path):
                rivals.append(path)
        return rivals

    def _candidates_for_agent(self, name: str) -> list[Path]:
        """Return the teacher's choice, agent.py, a main.py with the agent, or any file with it."""
        mains = [path for path in self._at_top("main.py") if self._provides(path, name)]
        return self._teachers_choice() or self._at_top("agent.py") or mains or self._defining(name)

    def _candidates_for_check(self, name: str, chosen: dict[str, Path]) -> list[Path]:
        """Return the agent's file or a usual file that has the function, or any file with it."""
        agent_file = chosen.get(self._assignment.agent_name)
        preferred = [[agent_file] if agent_file else self._teachers_choice()]
        preferred += map(self._at_top, USUAL_FILES)
        for files in preferred:
            providing = [path for path in files if self._provides(path, name)]
            if providing:
                return providing
        return self._defining(name)

    def _teachers_choice(self) -> list[Path]:
        """Return the files with the name that the teacher gave, if the teacher gave one."""
        file_name = self._assignment.file_name
        found = [path for path in self._files if _key(path.name) == _key(file_name)]
        if file_name and not found:
            raise BadAgentError(f"it has no {file_name}")
        return found

    def _at_top(self, file_name: str) -> list[Path]:
        """Return the files of this name in the student's top folder."""
        at_top = [path for path in self._files if path.parent == self._top]
        return [path for path in at_top if _key(path.name) == file_name]

    def _defining(self, name: str) -> list[Path]:
        """Return the files that define `name`."""
        return [path for path, symbols in self._symbols.items() if name in symbols.defined]

    def _provides(self, path: Path, name: str) -> bool:
        """Return whether a file defines `name`, or imports it from another of the files."""
        symbols = self._symbols[path]
        if name in symbols.defined or name in symbols.imported:
            return True
        return not symbols.star_imports.isdisjoint(map(_module_name, self._defining(name)))

    def _only_one(self, candidates: list[Path]) -> Path:
        """Return the one candidate that is no copy of another, or raise BadAgentError."""
        originals = [
            path
            for path in candidates
            if not any(is_old_copy(path, other) or _is_export(path, other) for other in candidates)
        ]
        if len(originals) > 1:
            first, second = (path.relative_to(self._top).as_posix() for path in originals[:2])
            raise BadAgentError(f"both {first} and {second} could be meant: keep one")
        return originals[0]


def is_old_copy(path: Path, original: Path) -> bool:
    """Return whether `path` has the same name as `original`, and lies in a folder below it."""
    return _key(path.name) == _key(original.name) and original.parent in path.parent.parents


def _is_export(path: Path, notebook: Path) -> bool:
    """Return whether `path` is a script that was exported from `notebook`, which lies beside it."""
    return is_ipynb(notebook) and path == notebook.with_suffix(".py") and is_notebook(path)


def _key(file_name: str) -> str:
    """Return the form in which file names are compared."""
    return plain_name(file_name).lower()


def _module_name(path: Path) -> str:
    return _key(path.name).removesuffix(".py")


@dataclass
class _Symbols:
    """Which of the assignment's names one file has.

    `imported` are those from the student's own modules; an import from a library counts as
    `defined`. `star_imports` has the last part of each module in ``from module import *``.
    `modules` has every word of the import statements that could name a module.
    """

    defined: set[str] = field(default_factory=set)
    imported: set[str] = field(default_factory=set)
    star_imports: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)


def _read_symbols(path: Path, names: tuple[str, ...], own_modules: set[str]) -> _Symbols:
    """Parse a script or a notebook, to find which of `names` it defines or imports."""
    try:
        cells = [cell.source for cell in notebook_cells(path)] if is_ipynb(path) else None
    except (ValueError, LookupError, TypeError):  # a damaged notebook is reported when it is run
        cells = None
    found = _Symbols()
    for text in cells or [read_source(path)]:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text)
                if cells is None:
                    tree.body = [node for node in tree.body if not _is_main_block(node)]
                symbols = symtable.symtable(ast.unparse(tree), path.name, "exec").get_symbols()
        except (SyntaxError, ValueError, RecursionError, MemoryError):  # a mistake, or a magic
            found.defined.update(name for name in names if seems_to_define(text, name))
            continue
        from_own_modules = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                found.modules.update(alias.name.rpartition(".")[2].lower() for alias in node.names)
            if isinstance(node, ast.ImportFrom):
                module = (node.module or "").rpartition(".")[2].lower()
                found.modules.add(module)
                imported = {alias.name for alias in node.names}
                if "*" in imported:
                    found.star_imports.add(module)
                if module in own_modules:
                    from_own_modules |= imported
        for symbol in symbols:
            name = symbol.get_name()
            if name not in names or not (symbol.is_assigned() or symbol.is_imported()):
                continue
            if name in from_own_modules:
                found.imported.add(name)
            else:
                found.defined.add(name)
    return found


def _is_main_block(statement: ast.stmt) -> bool:
    """Return whether this is the part of a script that does not run on import."""
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"
