"""Listing the files in a folder or a zip, without unpacking them."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from ..running.errors import BadAgentError

#: The limit on the entries of any zip, including those that are ignored.
MAX_ENTRIES = 200_000
MAX_FOLDERS_DEEP = 20
#: Virtual environments are looked for only this many folders deep, which keeps listing fast.
_DEEPEST_VENV = 30
#: Files and folders that operating systems and tools leave behind. They are ignored silently.
_IGNORED = re.compile(
    r"__MACOSX|__pycache__|site-packages|\.ipynb_checkpoints|\.git|\.DS_Store|Thumbs\.db|\._.*"
)


class Entry(NamedTuple):
    """A file or folder, on disk or in a zip. `parts` is its path; a folder's last part is empty.

    `source` is the file on disk, or the zip that has the `member`.
    """

    parts: tuple[str, ...]
    source: Path
    member: zipfile.ZipInfo | None = None
    fault: str = ""  # why the entry is not unpacked, if it is not


def list_entries(path: Path) -> list[Entry]:
    """Return the entries of a folder or a zip, without caches and the like.

    A virtual environment is listed as one entry.
    """
    if path.is_dir():
        entries = list(_walk(path, ()))
    else:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
        if len(members) > MAX_ENTRIES:
            raise BadAgentError(f"{path.name} is over the limit of {MAX_ENTRIES:,} entries")
        entries = []
        for member in members:
            parts = re.split(r"[/\\]+", re.sub(r"^(\./)+(?=.)", "", member.filename))
            entries.append(with_path(Entry((), path, member), tuple(parts)))
    venvs = {entry.parts[:-1] for entry in entries if entry.parts[-1] == "pyvenv.cfg"} - {()}
    kept = [Entry((*venv, ""), path, fault="a virtual environment") for venv in sorted(venvs)]
    for entry in entries:
        depths = range(min(len(entry.parts), _DEEPEST_VENV))
        is_in_venv = any(entry.parts[:depth] in venvs for depth in depths)
        if not is_in_venv and not any(map(_IGNORED.fullmatch, entry.parts)):
            kept.append(entry)
    return kept


def _walk(folder: Path, parts: tuple[str, ...]) -> Iterator[Entry]:
    """Yield the entries below a folder on disk, without following links. `parts` is its path."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        yield Entry((*parts, ""), folder, fault=str(error.strerror))
        return
    if parts and folder / "pyvenv.cfg" in paths:
        paths = [folder / "pyvenv.cfg"]
    for path in paths:
        here = (*parts, path.name)
        if (parts and path.is_symlink()) or not (path.is_dir() or path.is_file()):
            yield Entry(here, path, fault="a link")
        elif path.is_file() or len(parts) > MAX_FOLDERS_DEEP + 1:
            yield Entry(here, path)
        elif not _IGNORED.fullmatch(path.name):
            yield Entry((*here, ""), path)
            yield from _walk(path, here)


def with_path(entry: Entry, parts: tuple[str, ...]) -> Entry:
    """Return an entry with a new path. It gets a `fault` if the path leads out of its folder."""
    leads_outside = (
        any(part == ".." or re.match(r"[A-Za-z]:", part) for part in parts) or "" in parts[:-1]
    )
    return entry._replace(parts=parts, fault="it leads outside" if leads_outside else entry.fault)


def is_zip(name: str) -> bool:
    """Return whether a file is a zip, by its name."""
    return name.lower().endswith(".zip")


def read_texts(files: list[Entry], megabytes: int = 10) -> list[str]:
    """Return the first `megabytes` of each file as text, or "" for a damaged file."""
    texts = [""] * len(files)
    with ExitStack() as stack:
        sources = {entry.source for entry in files if entry.member}
        zips = {path: stack.enter_context(zipfile.ZipFile(path)) for path in sources}
        for number, entry in enumerate(files):
            with suppress(Exception):  # a damaged zip raises errors of many kinds
                member = zips[entry.source].open(entry.member) if entry.member else None
                with member or entry.source.open("rb") as file:
                    texts[number] = file.read(megabytes * 10**6).decode(errors="replace")
    return texts
