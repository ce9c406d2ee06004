"""The rule that picks which of a student's files is marked."""

import ast
import filecmp
import os
import re
import symtable
import warnings
from pathlib import Path

from ..running.cells import is_ipynb, notebook_cells, read_source
from ..running.errors import BadAgentError
from ..running.loading import gives

USUAL_FILES = ("agent.py", "main.py")
#: What a browser, Canvas or Notepad adds to a name: "agent (2).py", "agent-1.py", "agent.py.txt".
_ADDED = re.compile(r"( ?\(\d+\)|-\d+)+(?=\.\w+(\.txt)?$)|(?<=\.py)\.txt$", re.IGNORECASE)


def plain_name(name: str) -> str:
    """Return a file's name as the student wrote it."""
    return _ADDED.sub("", name)


def is_code(name: str) -> bool:
    """Return whether a file is a script or a notebook."""
    return plain_name(name).lower().endswith((".py", ".ipynb")) and not name.startswith(".")


def check_versions(files: list[Path]) -> None:
    """Raise BadAgentError if the code names a file of which two versions were handed in."""
    first: dict[Path, Path] = {}
    versions = []
    for path in files:
        other = first.setdefault(plain := path.with_name(plain_name(path.name)), path)
        if other != path and not filecmp.cmp(other, path, shallow=False):
            versions.append((plain, other, path))
    if not versions:
        return
    code = "\n".join(each.read_text("utf-8", "replace") for each in files if is_code(each.name))
    for plain, other, path in versions:
        name = re.escape(plain.name.removesuffix(".py"))
        use = rf"\b(import|from) .*\b{name}\b" if plain.suffix == ".py" else rf"\b{name}\b"
        if re.search(use, code):
            raise BadAgentError(f"both {other.name} and {path.name} could be meant: keep one")


def choose_file(
    files: list[Path], file_name: str, wanted: tuple[str, ...]
) -> tuple[Path, list[Path]]:
    """Return the file to mark, and the others that define a `wanted` name. No code is run.

    It is the only file, or ``agent.py`` at the top, or ``main.py`` at the top if that has such a
    name, or else the only file that defines one. A deeper file of the same name is an old copy.
    """
    if not files:
        raise BadAgentError("it has no .py file or notebook")
    if len(files) == 1:
        return files[0], []
    top = Path(os.path.commonpath([path.parent for path in files]))
    names = {path: plain_name(path.name).lower() for path in files}
    own = {plain.removesuffix(".py") for plain in names.values()}
    sources = {path: _sources_of(wanted, path, own) for path in files}
    defining = [path for path in files if "" in sources[path]]
    modules = {"", *(names[path].removesuffix(".py") for path in defining)}

    def at_top(plain: str) -> list[Path]:
        return [path for path in files if names[path] == plain and path.parent == top]

    if file_name:
        found = [path for path in files if names[path] == plain_name(file_name).lower()]
    else:
        mains = [path for path in at_top("main.py") if sources[path] & {*wanted, *modules}]
        found = at_top("agent.py") or mains or defining
    found = [
        path
        for path in found
        if not any(
            names[each] == names[path] and each.parent in path.parent.parents for each in found
        )
    ]
    if not found:
        functions = " or ".join(map(repr, wanted))
        problem = f"it has no {file_name}" if file_name else f"no file defines {functions}"
        raise BadAgentError(problem)
    if found[1:]:
        first, second = (path.relative_to(top).as_posix() for path in found[:2])
        raise BadAgentError(f"both {first} and {second} could be meant: keep one, as agent.py")
    return found[0], [path for path in defining if path != found[0] and "" in sources[found[0]]]


def _is_main_block(statement: ast.stmt) -> bool:
    """Return whether this is the part of a script that does not run on import."""
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def _sources_of(wanted: tuple[str, ...], path: Path, own: set[str]) -> set[str]:
    """Return how a file may get the `wanted` names.

    That is "" if it defines one, the name if it imports it from one of the student's `own` modules,
    and the last name of each module from which it imports everything.
    """
    try:
        texts = [cell.source for cell in notebook_cells(path)] if is_ipynb(path) else None
    except (ValueError, LookupError, TypeError):  # a damaged one is reported when it is run
        texts = None
    sources = set()
    for text in texts or [read_source(path)]:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text)
                if texts is None:
                    tree.body = [each for each in tree.body if not _is_main_block(each)]
                symbols = symtable.symtable(ast.unparse(tree), path.name, "exec").get_symbols()
        except (SyntaxError, ValueError, RecursionError, MemoryError):  # a mistake, or a magic
            sources |= {""} if gives(text, wanted) else set()
            continue
        passed_on = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom):
                module = (node.module or "").rpartition(".")[2].lower()
                imported = {alias.name for alias in node.names}
                sources |= {module} if "*" in imported else set()
                passed_on |= imported if module in own else set()
        for symbol in symbols:
            name = symbol.get_name()
            if name in wanted and (symbol.is_assigned() or symbol.is_imported()):
                sources.add(name if name in passed_on else "")
    return sources
