"""The rule that picks which of a student's files is marked."""

import filecmp
import os
import re
import warnings
from contextlib import suppress
from pathlib import Path

from ..running.errors import BadAgentError
from ..running.statements import code_cells, read_statements

USUAL_FILES = ("agent.py", "main.py")
#: What a browser, Canvas or Notepad adds to a name: "agent (2).py", "agent-1.py", "agent.py.txt".
_ADDED = re.compile(r"( ?\(\d+\)|-\d+)+(?=\.\w+(\.txt)?$)|(?<=\.py)\.txt$", re.IGNORECASE)


def plain_name(name: str) -> str:
    """Return a file's name as the student wrote it."""
    return _ADDED.sub("", name)


def is_code(name: str) -> bool:
    """Return whether a file is a script or a notebook."""
    return plain_name(name).lower().endswith((".py", ".ipynb")) and not name.startswith(".")


def gives(text: str, name: str) -> bool:
    """Return whether some code, which need not be valid, seems to define or import `name`."""
    return bool(re.search(rf"\b(def|class|import|as) +{name}\b|\b{name} *=", text))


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


def write_cell_files(notebook: Path) -> list[Path]:
    """Write beside a notebook the files that its ``%%writefile`` cells make, if it lacks them."""
    texts: dict[Path, str] = {}
    with suppress(ValueError, LookupError, TypeError):  # a damaged one is reported when it is run
        for _, cell in code_cells(notebook):
            if magic := re.match(r"\s*%%writefile +(-a +)?(\w[\w.-]*) *\r?\n", cell):
                path = notebook.with_name(magic[2])
                texts[path] = (texts.get(path, "") if magic[1] else "") + cell[magic.end() :] + "\n"
    missing = [path for path in texts if not path.exists()]
    for path in missing:
        path.write_text(texts[path], "utf-8")
    return missing


def choose_file(files: list[Path], file_name: str, name: str) -> tuple[Path, list[Path]]:
    """Return the file to mark, and the others that define `name`. No code is run.

    It is the only file, or ``agent.py`` at the top, or ``main.py`` at the top if that has `name`,
    or else the only file that defines `name`. A deeper file of the same name is an old copy.
    """
    if not files:
        raise BadAgentError("it has no .py file or notebook")
    if len(files) == 1:
        return files[0], []
    top = Path(os.path.commonpath([path.parent for path in files]))
    names = {path: plain_name(path.name).lower() for path in files}
    own = {plain.removesuffix(".py") for plain in names.values()}
    sources = {path: _sources_of(name, path, own) for path in files}
    defining = [path for path in files if "" in sources[path]]
    modules = {"", *(names[path].removesuffix(".py") for path in defining)}

    def at_top(plain: str) -> list[Path]:
        return [path for path in files if names[path] == plain and path.parent == top]

    if file_name:
        found = [path for path in files if names[path] == plain_name(file_name).lower()]
    else:
        mains = [path for path in at_top("main.py") if sources[path] & {name, *modules}]
        found = at_top("agent.py") or mains or defining
    found = [
        path
        for path in found
        if not any(
            names[each] == names[path] and each.parent in path.parent.parents for each in found
        )
    ]
    if not found:
        raise BadAgentError(f"it has no {file_name}" if file_name else f"no file defines {name!r}")
    if found[1:]:
        first, second = (path.relative_to(top).as_posix() for path in found[:2])
        raise BadAgentError(f"both {first} and {second} could be meant: keep one, as agent.py")
    return found[0], [path for path in defining if path != found[0] and "" in sources[found[0]]]


def _sources_of(name: str, path: Path, own: set[str]) -> set[str]:
    """Return how a file may get `name`.

    That is "" if it defines it, `name` if it imports it from one of the student's `own` modules,
    and the last name of each module from which it imports everything.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = read_statements(path)[0]
    except Exception:  # found all the same, so that its error is reported
        return {""} if gives(path.read_text("utf-8", "replace"), name) else set()
    sources = set()
    for statement in statements:
        for module, imported in statement.imports():
            if imported == "*":
                sources.add(module.rpartition(".")[2].lower())
        if name in statement.sets:
            is_passed_on = any(
                imported == name and module.rpartition(".")[2].lower() in own
                for module, imported in statement.imports()
            )
            sources.add(name if is_passed_on else "")
    return sources
