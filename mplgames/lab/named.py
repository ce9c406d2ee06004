"""Finding what a command line names: ``file.py:name``, ``module:name`` or a built-in agent."""

import sys
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from .running.chance import GlobalChance
from .running.errors import BadAgentError, describe
from .running.parcel import importing_from
from .running.scripts import AgentFile


class Named:
    """What `text` names, as `value`. A bare name is looked for in the module `built_in`.

    Two files may each have a ``helpers.py``, so the modules that this one imports are loaded only
    inside `in_use`. Chance that is drawn on import is seeded.
    """

    def __init__(self, text: str, built_in: ModuleType) -> None:
        source, _, name = text.rpartition(":")
        path = Path(source).expanduser().absolute()
        is_file = path.suffix.lower() in (".py", ".ipynb")
        self._folders = [str(path.parent if is_file else Path.cwd()), str(Path.cwd())]
        self._modules: dict[str, ModuleType] = {}
        notes: list[str] = []
        try:
            with self.in_use(), GlobalChance() as chance:
                chance.begin(0, self)
                if is_file:
                    self.value: Any = AgentFile(path, name, path.parent, path.parent).load(notes)
                elif hasattr(module := import_module(source) if source else built_in, name):
                    self.value = getattr(module, name)
                else:
                    problem = f"{module.__name__} has no function {name!r}"
                    raise BadAgentError(f"{problem}: give module:function or file.py:function")
        except BadAgentError:
            raise
        except (Exception, SystemExit) as error:  # whatever the file raises
            raise ValueError(f"cannot import {source}: {describe(error)}") from None
        for note in notes:
            print(f"Passed over {note}", file=sys.stderr)

    def in_use(self) -> AbstractContextManager[None]:
        """Return a context in which its modules, and its neighbours, can be imported."""
        return importing_from(self._folders, self._modules)
