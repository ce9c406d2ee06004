"""matplotlib's private names are used in one file of the package."""

import ast
import re
from pathlib import Path

import matplotlib

import mplgames

PACKAGE = Path(mplgames.__file__).parent
THE_ONE_FILE = PACKAGE / "web" / "matplotlib_private.py"
#: The modules of matplotlib whose objects the package handles.
MODULES = ["animation", "artist", "axes/_base", "axis", "backend_bases", "cbook", "figure"]
MODULES += ["backends/backend_agg", "backends/backend_webagg_core", "patches", "transforms"]
MODULES += ["pyplot", "_pylab_helpers"]
#: Names that matplotlib shares with named tuples, `sys` and the boards.
SHARED_NAMES = {"_replace", "_asdict", "_fields", "_current_frames", "_set"}
PRIVATE_NAME = re.compile(r"_[a-z]\w*[a-z0-9]")  # which leaves out dunders and IPython's hooks


def matplotlibs_private_names():
    root = Path(matplotlib.__file__).parent
    source = "".join((root / f"{module}.py").read_text("utf-8") for module in MODULES)
    return set(re.findall(r"(?:\.|def )(_\w+)", source)) - SHARED_NAMES


def is_self(node):
    return isinstance(node, ast.Name) and node.id == "self"


def foreign_private_names(source):
    """Return the private names that some code uses on other objects, and does not define."""
    used = set()
    defined = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute() if is_self(node.value):
                defined.add(node.attr)
            case ast.FunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                defined.add(name)
            case ast.Attribute(attr=name) | ast.Constant(value=str(name)):
                used.add(name)
    return {name for name in used - defined if PRIVATE_NAME.fullmatch(name)}


def test_the_check_finds_the_names_in_the_one_file():
    found = foreign_private_names(THE_ONE_FILE.read_text("utf-8")) & matplotlibs_private_names()
    assert {"_number", "_button", "_shared_axes", "_nav_stack", "_png_is_old", "_on_timer"} <= found


def test_no_other_file_uses_a_private_name_of_matplotlib():
    private_names = matplotlibs_private_names()
    offenders = {}
    for path in set(PACKAGE.rglob("*.py")) - {THE_ONE_FILE}:
        source = path.read_text("utf-8")
        found = set(re.findall(r"(?:from|import) matplotlib[\w.]*(?:\.| import .*\b)_\w+", source))
        if not path.is_relative_to(PACKAGE / "core"):  # which may not import matplotlib
            found |= foreign_private_names(source) & private_names
        if found:
            offenders[str(path.relative_to(PACKAGE))] = found
    assert offenders == {}


def test_no_other_file_overrides_a_private_method_of_matplotlib():
    from mplgames.toolkit import movies
    from mplgames.toolkit.figure import artist
    from mplgames.web import canvas, page, toolbar

    for module in (artist, canvas, movies, page, toolbar):
        for cls in vars(module).values():
            if isinstance(cls, type) and cls.__module__ == module.__name__:
                bases = [base for base in cls.__mro__ if base.__module__.startswith("matplotlib")]
                inherited = {name for base in bases for name in vars(base)}
                overridden = set(filter(PRIVATE_NAME.fullmatch, vars(cls))) & inherited
                assert overridden <= {"_abc_impl"}, cls
