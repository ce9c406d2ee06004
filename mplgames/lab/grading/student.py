"""One student's files, and how they are unpacked into a private folder."""

import os
import shutil
import zipfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from ..running.errors import BadAgentError
from ..running.loading import CodeFile
from ..running.notebook_cells import is_ipynb
from ..running.tracebacks import summarise
from .choice import Assignment, FileChooser, check_versions, is_code, is_old_copy, plain_name
from .entries import MAX_FOLDERS_DEEP, Entry, is_zip, list_entries

#: The limits on what one student hands in, once it is unpacked.
MAX_MEGABYTES = 500
MAX_FILES = 5000
MAX_ZIPS_DEEP = 3
#: Files with these suffixes do not count when the student's top folder is worked out.
_DOCUMENTS = (".pdf", ".docx", ".md", ".html", ".zip", "")


@dataclass
class Student:
    """One student, and the files that they handed in.

    `unpack` sets `file`, the names of the files that are marked. It also adds to `passed_over`,
    which lists what was left out, and to `review`, which has a line for each doubtful choice.
    """

    name: str
    assignment: Assignment
    id: str = ""
    late: bool | None = None
    entries: list[Entry] = field(default_factory=list)
    shared: list[Entry] = field(default_factory=list)
    file: str = ""
    passed_over: list[str] = field(default_factory=list)
    review: list[str] = field(default_factory=list)
    member_ids: list[str] = field(default_factory=list)  # of a team in Gradescope
    prefix: str = ""  # how the names of the student's entries begin, which Moodle needs back

    def unpack(self, folder: Path) -> dict[str, CodeFile]:
        """Copy the student's and the shared files into a new folder.

        Return the file to run for each name in the assignment, or raise BadAgentError.
        """
        try:
            files = self._copy(self.entries, folder, sizes=[], depth=0)
            chosen = self._choose_files(files, folder)
            check_versions(files)
            for path in files:  # so that `import logic` finds "logic (2).py"
                plain = path.with_name(plain_name(path.name))
                if not plain.exists():
                    shutil.copyfile(path, plain)
            work = [path.parent for path in files if path.suffix.lower() not in _DOCUMENTS]
            top = Path(os.path.commonpath(work))
            code_files = {}
            for name, path in chosen.items():
                working_folder = path.parent if is_ipynb(path) else top  # as in Jupyter
                self._copy_shared(working_folder)
                code_files[name] = CodeFile(path, folder, working_folder)
        except BadAgentError:
            raise
        except Exception as error:  # a damaged zip raises errors of many kinds
            problem = summarise(error).replace(f"{folder}{os.sep}", "")
            raise BadAgentError(f"its files cannot be read: {problem}") from None
        return code_files

    def _choose_files(self, files: list[Path], folder: Path) -> dict[str, Path]:
        """Return the file for each name in the assignment, and record what was passed over."""
        relative = {path: path.relative_to(folder).as_posix() for path in files}
        visible = [path for path in files if "/." not in f"/{relative[path]}"]
        chooser = FileChooser([path for path in visible if is_code(path.name)], self.assignment)
        chosen = chooser.choose()
        self.file = ", ".join(relative[path] for path in dict.fromkeys(chosen.values()))
        for name, path in chosen.items():
            for rival in chooser.rivals(name, path):
                # If the teacher named a file, only another file of that name is a doubt.
                if not self.assignment.file_name or is_old_copy(rival, path):
                    doubt = (
                        f"{relative[path]} was marked, but {relative[rival]} also defines {name}"
                    )
                    self.review.append(doubt)
                elif relative[rival] not in self.passed_over:
                    self.passed_over.append(relative[rival])
        return chosen

    def _copy_shared(self, folder: Path) -> None:
        """Copy the teacher's files into a folder, without replacing any or unpacking a zip."""
        missing = [entry for entry in self.shared if not folder.joinpath(*entry.parts).exists()]
        self._copy(missing, folder, sizes=[], depth=MAX_ZIPS_DEEP + 1)

    def _copy(self, entries: list[Entry], folder: Path, sizes: list[int], depth: int) -> list[Path]:
        """Copy entries into a folder, unpack the zips that hold code, and return all the files.

        `sizes` collects the size of every file so far. `depth` is the number of enclosing zips.
        """
        for entry in entries:
            if entry.fault:
                self.passed_over.append(f"{'/'.join(entry.parts)} ({entry.fault})")
        entries = [entry for entry in entries if entry.parts[-1] and not entry.fault]
        for entry in entries:
            sizes.append(entry.member.file_size if entry.member else entry.source.stat().st_size)
        if len(sizes) > MAX_FILES or sum(sizes) > MAX_MEGABYTES * 10**6:
            raise BadAgentError(
                f"it is over the limit of {MAX_FILES:,} files or {MAX_MEGABYTES} MB"
            )
        if any(len(entry.parts) > MAX_FOLDERS_DEEP + 1 for entry in entries):
            raise BadAgentError(f"it is over the limit of {MAX_FOLDERS_DEEP} folders deep")
        files = _write_files(entries, folder)
        if depth > MAX_ZIPS_DEEP:  # the teacher's shared zips stay packed
            return files
        zips = [path for path in files if is_zip(path.name)]
        for path in zips:
            inner = list_entries(path)
            if not any(is_code(entry.parts[-1]) or is_zip(entry.parts[-1]) for entry in inner):
                continue
            if depth == MAX_ZIPS_DEEP:
                raise BadAgentError(f"it is over the limit of {MAX_ZIPS_DEEP} zips deep")
            target = path.with_name(path.stem.replace(".", "_"))
            if {entry.parts[0] for entry in inner} == {target.name} and not target.exists():
                target = target.parent  # the zip holds one folder, with the zip's own name
            files += self._copy(inner, target, sizes, depth + 1)
        return files


def _write_files(entries: list[Entry], folder: Path) -> list[Path]:
    """Write each entry's contents to its path below `folder`, and return those paths."""
    files = [folder.joinpath(*entry.parts) for entry in entries]
    with ExitStack() as stack:
        sources = {entry.source for entry in entries if entry.member}
        zips = {path: stack.enter_context(zipfile.ZipFile(path)) for path in sources}
        for entry, path in zip(entries, files, strict=True):
            if path.exists() and is_code(path.name):
                raise BadAgentError(f"it has two files called {path.name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            member = zips[entry.source].open(entry.member) if entry.member else None
            with member or entry.source.open("rb") as file, path.open("wb") as copy:
                shutil.copyfileobj(file, copy)
    return files
