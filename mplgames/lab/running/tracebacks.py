"""Describing an error in a user's code briefly, without the frames of libraries."""

import os
import re
import traceback
from pathlib import Path

from .imports import is_library
from .safe_text import one_line

_MAX_FRAMES = 50
#: In characters.
_LONGEST_LINE = 1000
_LONGEST_TRACEBACK = 4000


def summarise(error: BaseException) -> str:
    """Return an exception's type and message in one line."""
    try:
        message = str(error)
    except Exception:
        message = "(its __str__ is broken)"
    return one_line(f"{type(error).__name__}: {message}").removesuffix(":")


def describe(error: BaseException) -> str:
    """Return `summarise(error)`, followed by the innermost function and line of user code."""
    places = [
        f" (in {frame.f_code.co_name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not is_library(frame.f_code.co_filename)
    ]
    return summarise(error) + "".join(places[-1:])


def traceback_lines(error: BaseException, filename: str) -> list[int]:
    """Return the line numbers in an error's traceback that are in one file, outermost first."""
    frames = traceback.walk_tb(error.__traceback__)
    return [line for frame, line in frames if frame.f_code.co_filename == filename]


def last_user_file(error: BaseException) -> str:
    """Return the innermost file in an error's traceback that is not a library's, or ""."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    return next((file for file in reversed(files) if not is_library(file)), "")


def passes_through(error: BaseException, folder: Path) -> bool:
    """Return whether an error's traceback has a frame from any file below `folder`."""
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code.co_filename.startswith(f"{folder}{os.sep}") for frame, _ in frames)


def outermost_user_line(stack: str) -> str:
    """Return "line N of FILE" for the outermost user code in a `faulthandler` dump, or ""."""
    # faulthandler writes the main thread last, the innermost call first, and only ASCII.
    for escaped, line in reversed(re.findall(r'File "(.*)", line (\d+)', stack)):
        if not is_library(escaped) and escaped != "<string>":
            name = os.path.basename(escaped).encode().decode("unicode_escape", "replace")
            return f"line {line} of {name}"
    return ""


def user_traceback(error: BaseException) -> str:
    """Return the end of an error's formatted traceback, without the frames of libraries."""
    report = traceback.TracebackException.from_exception(error, limit=-_MAX_FRAMES)
    report.stack[:] = [frame for frame in report.stack if not is_library(frame.filename)]
    return "".join(line[:_LONGEST_LINE] for line in report.format(chain=False))[
        -_LONGEST_TRACEBACK:
    ]


def without_library_frames(output: str) -> str:
    """Return a process's output without those lines of a crash report that name libraries."""
    lines = [
        line
        for line in output.splitlines()
        if not is_library(line.removeprefix('  File "'))
        and not line.startswith(("Extension modules:", '  File "<string>"', "  Binary file"))
    ]
    return "\n".join(lines)
