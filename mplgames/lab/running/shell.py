"""Running a notebook's cells in a real IPython shell. Only this module imports IPython."""

import atexit
import builtins
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import IPython
from IPython.core.compilerop import CachingCompiler
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magics.packaging import PackagingMagics
from IPython.core.magics.script import ScriptMagics
from IPython.utils.text import SList
from traitlets.config import Config

# IPython has no type annotations in the oldest version that is supported.
_InteractiveShell: Any = InteractiveShell
_CachingCompiler: Any = CachingCompiler
_TransformerManager: Any = TransformerManager
_COMMAND_MAGICS: list[Any] = [PackagingMagics, ScriptMagics]

#: Commands that cannot change a mark when they are skipped. A missing package raises its own error.
_INSTALLS = re.compile(r"(\S+ -m |sudo |uv )?(pip3?|conda|mamba|apt|apt-get)( .*)?")
_ONLY_PRINTS = re.compile(
    r"(ls|dir|pwd|cat|head|tail|grep|echo|which|nvidia-smi|python3? (-V|--version))( [^>]*)?"
)
_MAKES_DOCUMENT = re.compile(
    r"jupyter[ -]nbconvert(?!.*--execute).* --to[ =](\w*pdf|html|latex)\b.*"
)
_COMMAND_SEPARATOR = re.compile(r"&&|[;|\n`]|\$\(")


class _Compiler(_CachingCompiler):  # type: ignore[misc]
    """Gives a cell's code the name that tracebacks should show."""

    cell_name = "<cell>"

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return self.cell_name


class NotebookShell(_InteractiveShell):  # type: ignore[misc]
    """A shell that runs no commands, opens no windows, and collects errors for `run` to return.

    `skipped_commands` lists those shell commands of the last cell that could have mattered.
    """

    def run(self, source: str, name: str) -> list[BaseException]:
        """Run one cell. Return its errors, even those that ``%run`` or ``%%capture`` only show."""
        self._errors: list[BaseException] = []
        self.skipped_commands: list[str] = []
        self.compile.cell_name = name
        self.run_cell(source, store_history=True)
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot:
            pyplot.close("all")  # as Jupyter does after each cell
        return self._errors

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **keywords: Any) -> None:
        """Collect the error that IPython would show."""
        error = exc_tuple[1] if exc_tuple else sys.exception()
        if error is not None:
            self._errors.append(error)

    def showsyntaxerror(self, *args: Any, **keywords: Any) -> None:
        """Collect the error that IPython would show."""
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def system(self, cmd: str) -> None:
        """Do nothing for ``!command``, or for an alias such as ``%rm``."""
        if _could_matter(cmd, is_output_used=False):
            self.skipped_commands.append(cmd)
        self.user_ns["_exit_code"] = 0

    system_piped = system_raw = system

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        """Return no output for ``lines = !command``."""
        if _could_matter(cmd, is_output_used=True):
            self.skipped_commands.append(cmd)
        return SList() if split else ""

    def skip_magic(self, name: str, line: str, cell: str | None = None) -> None:
        """Do nothing for a line magic that installs packages, or a cell magic such as ``%%sh``."""
        if cell is None:
            return
        if name not in ("bash", "sh") or _could_matter(cell, is_output_used="--out" in line):
            self.skipped_commands.append(f"%%{name} {line} {cell}")

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        """Keep figures off screen, whatever ``%matplotlib`` asks for."""
        return None, "agg"

    def enable_gui(self, gui: str | None = None) -> None:
        """Start no event loop for ``%gui``."""

    def ask_exit(self) -> None:
        """End the cell that calls ``exit()``."""
        raise SystemExit

    def init_virtualenv(self) -> None:
        """Leave the import path as it is."""


@contextmanager
def notebook_shell(module: ModuleType) -> Iterator[NotebookShell]:
    """Yield a new shell whose variables are those of `module`. It ignores the user's profile."""
    config = Config()
    config.HistoryManager.enabled = False  # only the database: `In`, `Out` and `_` still work
    config.DisplayFormatter.active_types = ["text/plain"]
    if IPython.version_info < (8,):  # which finds `%load_ext autoreload` on the import path
        sys.path.append(str(Path(IPython.__file__).with_name("extensions")))
    known_builtins = set(vars(builtins))
    with TemporaryDirectory(prefix="mplgames-", ignore_cleanup_errors=True) as folder:
        shell = NotebookShell.instance(
            user_module=module, config=config, ipython_dir=folder, compiler_class=_Compiler
        )
        atexit.unregister(shell.atexit_operations)
        for magics_class in _COMMAND_MAGICS:
            magics = magics_class(shell)
            shell.register_magics(magics)  # or IPython would load the real ones later
            for kind, names in magics.magics.items():
                for name in names:
                    shell.register_magic_function(partial(shell.skip_magic, name), kind, name)
        # An agent may call `display` after the shell has gone.
        module.__dict__.setdefault("display", vars(builtins)["display"])
        try:
            yield shell
        finally:
            NotebookShell.clear_instance()
            for name in set(vars(builtins)) - known_builtins:
                delattr(builtins, name)


def to_python(source: str) -> str:
    """Translate a cell's magics and shell commands into Python, as an export does. Nothing runs."""
    return str(_TransformerManager().transform_cell(source))


def _could_matter(script: str, is_output_used: bool) -> bool:
    """Return whether shell commands do more than install packages or show something to a reader."""
    for part in _COMMAND_SEPARATOR.split(script):
        command = " ".join(part.split())
        if not command or command.startswith("#") or _INSTALLS.fullmatch(command):
            continue
        is_only_for_reading = _ONLY_PRINTS.fullmatch(command) or _MAKES_DOCUMENT.fullmatch(command)
        if is_output_used or not is_only_for_reading:
            return True
    return False
