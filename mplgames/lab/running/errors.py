"""What went wrong in a student's code, in words that are safe to show."""

import os
import re
import sysconfig
import traceback
from pathlib import Path

_LIBRARIES = (sysconfig.get_path("stdlib"), f"{Path(__file__).parents[2]}{os.sep}", "<frozen")
_LONGEST_TRACEBACK = 4000


class BadAgentError(ValueError):
    """What was given as an agent is missing, or could not even be asked for a move."""


class ForfeitError(Exception):
    """The agent loses this game, for the reason given. `details` may hold a traceback."""

    def __init__(self, reason: str, details: str = "") -> None:
        super().__init__(reason)
        self.details = details


def is_library(filename: str) -> bool:
    """Return whether a file belongs to Python, to an installed package or to mplgames."""
    return filename.startswith(_LIBRARIES) or "-packages" in filename


def one_line(text: str, longest: int = 200) -> str:
    """Return text as one short line, with nothing that a terminal would act on."""
    words = " ".join(text[: 10 * longest].split())[:longest]
    return "".join(letter if letter.isprintable() else "?" for letter in words)


def summarise(error: BaseException) -> str:
    """Return an error's kind and message in one line."""
    try:
        message = str(error)
    except Exception:
        message = "(its __str__ is broken)"
    return one_line(f"{type(error).__name__}: {message}").removesuffix(":")


def describe(error: BaseException) -> str:
    """Return an error in one line, with the last place in the student's code that it passed."""
    places = [
        f" (in {frame.f_code.co_name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not is_library(frame.f_code.co_filename)
    ]
    return summarise(error) + "".join(places[-1:])


def lines_in(error: BaseException, filename: str) -> list[int]:
    """Return the numbers of the lines of one file that an error passed, outermost first."""
    frames = traceback.walk_tb(error.__traceback__)
    return [line for frame, line in frames if frame.f_code.co_filename == filename]


def last_own_file(error: BaseException) -> str:
    """Return the last file that an error passed and that is no library's, or an empty string."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    return next((file for file in reversed(files) if not is_library(file)), "")


def outermost_line(stack: str) -> str:
    """Return the first place in the student's code, given a call stack from `faulthandler`."""
    # It writes the main thread last, the innermost call first, and only ASCII.
    for escaped, line in reversed(re.findall(r'File "(.*)", line (\d+)', stack)):
        if not is_library(escaped) and escaped != "<string>":
            name = os.path.basename(escaped).encode().decode("unicode_escape", "replace")
            return f"line {line} of {name}"
    return ""


def own_traceback(error: BaseException) -> str:
    """Return the end of an error's traceback, with only the student's own code in it."""
    report = traceback.TracebackException.from_exception(error, limit=-50)
    report.stack[:] = [frame for frame in report.stack if not is_library(frame.filename)]
    return "".join(line[:1000] for line in report.format(chain=False))[-_LONGEST_TRACEBACK:]


def without_libraries(output: str) -> str:
    """Return what a process printed, less the lines of a crash report that concern libraries."""
    lines = [
        line
        for line in output.splitlines()
        if not is_library(line.removeprefix('  File "'))
        and not line.startswith(("Extension modules:", '  File "<string>"', "  Binary file"))
    ]
    return "\n".join(lines)
