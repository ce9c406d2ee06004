"""Agents that live in files, each with its own neighbouring modules."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from secrets import token_hex
from types import ModuleType

from ..core.agents import Agent
from .errors import BadAgentError

#: The modules of the agent that was last opened in this process, by its `AgentFile`.
_loaded: dict["AgentFile", dict[str, ModuleType]] = {}


@dataclass(frozen=True)
class AgentFile:
    """Stands for the agent called `name` in the file at `path`, and can be sent to any process.

    Two students may both have an ``agent.py`` that imports a ``helpers.py``. So an agent's modules
    are in `sys.modules` only while it is `opened`.

    Attributes
    ----------
    path : Path
    name : str
    owns_folder : bool
        False if other people's files lie beside it. They then cannot hide a library.
    """

    path: Path
    name: str
    owns_folder: bool = True
    _run: str = field(default_factory=token_hex, repr=False)  # workers outlive edits to a file

    @contextmanager
    def opened(self) -> Iterator[Agent]:
        """Import the file if need be, and give its agent."""
        modules = _loaded.pop(self, {})
        _loaded.clear()
        folder, others = str(self.path.parent), set(sys.modules)
        sys.modules.update(modules)
        sys.path.insert(0 if self.owns_folder else len(sys.path), folder)
        try:
            module = next((each for each in modules.values() if self._is_file(each)), None)
            agent = getattr(module or self._import(), self.name, None)
            if not callable(agent):
                raise BadAgentError(f"{self.path.name} has no function or class {self.name!r}")
            yield agent
        finally:
            if folder in sys.path:
                sys.path.remove(folder)
            new = [name for name in sys.modules if name not in others]
            packages = {name for name in new if self._is_neighbour(sys.modules[name])}
            own = [name for name in new if name.partition(".")[0] in packages]
            _loaded[self] = {name: sys.modules.pop(name) for name in own}

    def _import(self) -> ModuleType:
        # Under its own name if that is free, so that a neighbour can import it back.
        name = self.path.stem
        if name in sys.modules or not (self.owns_folder and name.isidentifier()):
            name = "_submitted_agent"
        loader = SourceFileLoader(name, str(self.path))
        spec = spec_from_file_location(name, self.path, loader=loader)
        assert spec is not None
        module = sys.modules[name] = module_from_spec(spec)
        loader.exec_module(module)
        return module

    def _is_file(self, module: object) -> bool:
        return getattr(module, "__file__", None) == str(self.path)

    def _is_neighbour(self, module: object) -> bool:
        """Whether a module is a file or a package directly in the agent's folder."""
        spec = getattr(module, "__spec__", None)
        if spec is None or "." in spec.name:
            return False
        places = [spec.origin or "", *(spec.submodule_search_locations or ())]
        return any(Path(place).parent == self.path.parent for place in places)
