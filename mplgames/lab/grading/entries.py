"""Listing the files in a folder or a zip, without unpacking them."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from ..running.errors import BadAgentError

#: The limit on the entries of any zip, those that are passed over included.
MOST_ENTRIES = 200_000
MOST_FOLDERS_DEEP = 20
#: What systems and tools leave behind, which is dropped without a word.
_LITTER = re.compile(
    r"__MACOSX|__pycache__|site-packages|\.ipynb_checkpoints|\.git|\.DS_Store|Thumbs\.db|\._.*"
)


class HandedFile(NamedTuple):
    """A file, on disk or in a zip, and the parts of its path. A folder's last part is empty."""

    parts: tuple[str, ...]
    source: Path
    member: zipfile.ZipInfo | None = None
    fault: str = ""  # why it is passed over


def list_entries(path: Path) -> list[HandedFile]:
    """Return what a folder or a zip holds, less litter. A virtual environment is one entry."""
    if path.is_dir():
        entries = list(_walk(path, ()))
    else:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
        if len(members) > MOST_ENTRIES:
            raise BadAgentError(f"{path.name} is over the limit of {MOST_ENTRIES:,} entries")
        entries = []
        for member in members:
            parts = re.split(r"[/\\]+", re.sub(r"^(\./)+(?=.)", "", member.filename))
            entries.append(moved(HandedFile((), path, member), tuple(parts)))
    venvs = {entry.parts[:-1] for entry in entries if entry.parts[-1] == "pyvenv.cfg"} - {()}
    return [
        HandedFile((*venv, ""), path, fault="a virtual environment") for venv in sorted(venvs)
    ] + [
        entry
        for entry in entries
        if not any(map(_LITTER.fullmatch, entry.parts))
        and not any(entry.parts[:length] in venvs for length in range(min(len(entry.parts), 30)))
    ]


def _walk(folder: Path, parts: tuple[str, ...]) -> Iterator[HandedFile]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        yield HandedFile((*parts, ""), folder, fault=str(error.strerror))
        return
    if parts and folder / "pyvenv.cfg" in paths:
        paths = [folder / "pyvenv.cfg"]
    for path in paths:
        here = (*parts, path.name)
        if (parts and path.is_symlink()) or not (path.is_dir() or path.is_file()):
            yield HandedFile(here, path, fault="a link")
        elif path.is_file() or len(parts) > MOST_FOLDERS_DEEP + 1:
            yield HandedFile(here, path)
        elif not _LITTER.fullmatch(path.name):
            yield HandedFile((*here, ""), path)
            yield from _walk(path, here)


def moved(entry: HandedFile, parts: tuple[str, ...]) -> HandedFile:
    """Return an entry under another path, which must not lead out of the student's folder."""
    leaves = any(part == ".." or re.match(r"[A-Za-z]:", part) for part in parts) or "" in parts[:-1]
    return entry._replace(parts=parts, fault="it leads outside" if leaves else entry.fault)


def is_zip(name: str) -> bool:
    """Return whether a file is a zip, by its name."""
    return name.lower().endswith(".zip")


def read_texts(files: list[HandedFile], megabytes: int = 10) -> list[str]:
    """Return the start of each file's text. A damaged one is empty, and fails on unpacking."""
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
