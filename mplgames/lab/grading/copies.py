"""Recognising two of a student's files that hold the same code."""

import ast
import warnings
from pathlib import Path

from ..running.loading import has_ipython
from ..running.notebook_cells import is_ipynb, is_notebook, notebook_cells, read_source


def is_copy(path: Path, other: Path) -> bool:
    """Return whether `other` has the code of `path`, or is a notebook that writes that file.

    Comments and layout do not count. A file that cannot be parsed is a copy of nothing.
    """
    try:
        code = _statements(_cells(path))
        return code == _statements(_cells(other)) or code == _statements(_written(other, path.name))
    except (SyntaxError, ValueError, LookupError, TypeError, RecursionError, MemoryError):
        return False


def _cells(path: Path) -> list[str]:
    """Return the cells of a notebook, or the whole of a script, as plain Python."""
    cells = (
        [cell.source for cell in notebook_cells(path)] if is_ipynb(path) else [read_source(path)]
    )
    if is_notebook(path) and has_ipython():
        from ..running.shell import to_python

        return list(map(to_python, cells))
    return cells


def _written(notebook: Path, file_name: str) -> list[str]:
    """Return the texts that make up a file which a notebook writes with ``%%writefile``."""
    texts: list[str] = []
    for cell in notebook_cells(notebook) if is_ipynb(notebook) else []:
        first_line, _, text = cell.source.lstrip().partition("\n")
        words = first_line.split()
        if words[:1] == ["%%writefile"] and words[-1] == file_name:
            is_appended = "-a" in words or "--append" in words
            texts = [*texts, text] if is_appended else [text]
    return texts


def _statements(sources: list[str]) -> list[str]:
    """Return each top-level statement in a standard form, without Colab's strings of Markdown."""
    with warnings.catch_warnings(action="ignore"):
        nodes = [node for source in sources for node in ast.parse(source).body]
    return [
        ast.dump(node)
        for node in nodes
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    ]
