"""File helpers: the data folder, reads with a size limit, and atomic writes."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakSet

FilePath = str | os.PathLike[str]
#: A callback that shows the player a one-line warning.
Warn = Callable[[str], None]

_warned: WeakSet[object] = WeakSet()


def home() -> Path:
    """Return the data folder, for records and unfinished games. It may not exist yet."""
    chosen = os.environ.get("MPLGAMES_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("mplgames", appauthor=False)


def read_bytes(path: FilePath, megabytes: int) -> bytes:
    """Return a file's contents, or raise ValueError if the file is larger than `megabytes`."""
    limit = megabytes * 10**6
    with Path(path).expanduser().open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"the file is too large: the limit is {megabytes} MB")
    return data


def decode(data: bytes) -> str:
    """Decode UTF-8 bytes, with or without a byte order mark, or raise ValueError."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("this is not UTF-8 text: if it is text, save it as UTF-8") from None


@contextmanager
def prefix_errors_with_path(path: FilePath) -> Iterator[None]:
    """Prefix `path` to the message of any ValueError that is raised inside the block."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None


def write_atomically(path: FilePath, data: bytes, *, sync: bool = True) -> None:
    """Write a file so that a crash or a full disk leaves either the old contents or the new.

    If `sync` is True, wait for the disk, so that the guarantee covers a power cut too.
    """
    target = Path(path).expanduser().resolve()
    temporary = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("xb") as file:
            file.write(data)
            file.flush()
            if sync:
                os.fsync(file.fileno())
        with suppress(OSError):  # there is no old file, or the file system lacks permissions
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:  # name the file that was asked for, not the temporary one
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if temporary.exists():
            temporary.unlink()


def warn_not_saved(session: object, warn: Warn, error: Exception) -> None:
    """Warn that the data folder cannot be used, at most once for each session."""
    if session not in _warned:
        _warned.add(session)
        reason = getattr(error, "strerror", None) or error
        warn(f"Progress is not being saved: {reason} ({home()})")
