"""One student's files, and how they are unpacked into a private folder."""

import os
import shutil
import zipfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from ..running.cells import is_ipynb
from ..running.errors import BadAgentError, summarise
from ..running.loading import CodeFile
from .choice import check_versions, choose_file, is_code, plain_name
from .entries import MOST_FOLDERS_DEEP, HandedFile, is_zip, list_entries

#: The limits on what one student hands in, once it is unpacked.
MOST_MEGABYTES, MOST_FILES, MOST_ZIPS_DEEP = 500, 5000, 3
_DOCUMENTS = (".pdf", ".docx", ".md", ".html", ".zip", "")


@dataclass
class Student:
    """One student, and what they handed in. `unpack` fills in `file` and `passed_over`.

    `agent` is the name of the file to mark, if the teacher gave one, and the functions' names.
    """

    name: str
    agent: tuple[str, tuple[str, ...]]
    id: str = ""
    late: bool | None = None
    entries: list[HandedFile] = field(default_factory=list)
    shared: list[HandedFile] = field(default_factory=list)
    file: str = ""
    passed_over: list[str] = field(default_factory=list)
    prefix: str = ""  # how the names of the student's entries begin, which Moodle needs back

    def unpack(self, folder: Path) -> CodeFile:
        """Copy the student's and the shared files into a new folder, and return the one to run."""
        try:
            files = self._copy(self.entries, folder, [], 0)
            visible = (
                each for each in files if "/." not in each.relative_to(folder.parent).as_posix()
            )
            code = [path for path in visible if is_code(path.name)]
            path, others = choose_file(code, *self.agent)
            self.file = path.relative_to(folder).as_posix()
            self.passed_over += [each.relative_to(folder).as_posix() for each in others]
            work = [each.parent for each in files if each.suffix.lower() not in _DOCUMENTS]
            top = Path(os.path.commonpath(work))
            if is_ipynb(path):  # which Jupyter runs in its own folder
                top = path.parent
            check_versions(files)
            for each in files:  # so that `import logic` finds "logic (2).py"
                if not (plain := each.with_name(plain_name(each.name))).exists():
                    shutil.copyfile(each, plain)
            wanted = [each for each in self.shared if not top.joinpath(*each.parts).exists()]
            self._copy(wanted, top, [], MOST_ZIPS_DEEP + 1)
        except BadAgentError:
            raise
        except Exception as error:  # a damaged zip raises errors of many kinds
            problem = summarise(error).replace(f"{folder}{os.sep}", "")
            raise BadAgentError(f"its files cannot be read: {problem}") from None
        return CodeFile(path, folder, top)

    def _copy(
        self, entries: list[HandedFile], folder: Path, sizes: list[int], depth: int
    ) -> list[Path]:
        """Return the files that were written. `sizes` gains theirs, and `depth` counts zips."""
        self.passed_over += [f"{'/'.join(e.parts)} ({e.fault})" for e in entries if e.fault]
        entries = [entry for entry in entries if entry.parts[-1] and not entry.fault]
        sizes += [e.member.file_size if e.member else e.source.stat().st_size for e in entries]
        if len(sizes) > MOST_FILES or sum(sizes) > MOST_MEGABYTES * 10**6:
            raise BadAgentError(
                f"it is over the limit of {MOST_FILES:,} files or {MOST_MEGABYTES} MB"
            )
        if any(len(entry.parts) > MOST_FOLDERS_DEEP + 1 for entry in entries):
            raise BadAgentError(f"it is over the limit of {MOST_FOLDERS_DEEP} folders deep")
        files = [folder.joinpath(*entry.parts) for entry in entries]
        with ExitStack() as stack:
            sources = {entry.source for entry in entries if entry.member}
            zips = {path: stack.enter_context(zipfile.ZipFile(path)) for path in sources}
            for entry, path in zip(entries, files, strict=True):
                if path.exists() and is_code(path.name):
                    raise BadAgentError(f"it has two files called {path.name}")
                path.parent.mkdir(parents=True, exist_ok=True)
                source = zips[entry.source].open(entry.member) if entry.member else None
                with source or entry.source.open("rb") as file, path.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
        for path in [each for each in files if is_zip(each.name) and depth <= MOST_ZIPS_DEEP]:
            inner = list_entries(path)
            if any(is_code(each.parts[-1]) or is_zip(each.parts[-1]) for each in inner):
                if depth == MOST_ZIPS_DEEP:
                    raise BadAgentError(f"it is over the limit of {MOST_ZIPS_DEEP} zips deep")
                place = path.with_name(path.stem.replace(".", "_"))
                if {each.parts[0] for each in inner} == {place.name} and not place.exists():
                    place = place.parent  # it holds one folder, of its own name
                files += self._copy(inner, place, sizes, depth + 1)
        return files
