"""The course's notebooks run, agree with the examples, and can be rebuilt."""

import ast
import json
import re
import runpy
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest
from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.colors import to_hex

import mplgames
from mplgames import game2048

ROOT = Path(__file__).parents[2]
COURSE = ROOT / "notebooks"
LESSONS = sorted(COURSE.glob("*.ipynb"))
SOLUTIONS = sorted(COURSE.glob("solutions/*.ipynb"))
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def name(path):
    return str(path.relative_to(COURSE))


def code_cells(path):
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


def code(path):
    return "".join(line for cell in code_cells(path) for line in [*cell["source"], "\n"])


def run(path):
    """Run a notebook in this process, which saves starting a kernel, and return its variables."""
    names = {"__name__": "__main__"}
    for cell in code_cells(path):
        source = "".join(cell["source"])
        on_agg = re.sub(r"matplotlib\.use\(.*|%matplotlib widget", "pass", source)
        run_cell(on_agg, name(path), names)
    return names


def run_cell(source, filename, names):
    """Run a cell, and render its last expression as HTML where a notebook would."""
    module = ast.parse(source)
    has_result = module.body and isinstance(module.body[-1], ast.Expr)
    last = module.body.pop() if has_result else None
    exec(compile(module, filename, "exec"), names)
    if last:
        result = eval(compile(ast.Expression(last.value), filename, "eval"), names)
        if hasattr(type(result), "_repr_html_"):
            result._repr_html_()


def quick_only(paths, quick_name):
    """Return the paths as pytest parameters, all marked slow but one."""
    return [
        pytest.param(path, marks=() if name(path) == quick_name else pytest.mark.slow)
        for path in paths
    ]


def outputs(path):
    return [output for cell in code_cells(path) for output in cell["outputs"]]


@pytest.fixture
def short_runs(monkeypatch):
    """Play 12 games and train briefly, however much a notebook asks for."""
    for function in (mplgames.evaluate, mplgames.compare):

        def shorter(*args, games, function=function, **options):
            return function(*args, games=min(games, 12), **options)

        monkeypatch.setattr(mplgames, function.__name__, shorter)
    train = game2048.train
    monkeypatch.setattr(game2048, "train", lambda moves, **options: train(100_000, **options))


@pytest.mark.usefixtures("short_runs")
@pytest.mark.parametrize("path", quick_only(LESSONS + SOLUTIONS, "2-events.ipynb"), ids=name)
def test_it_runs(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run(path)
    assert "Traceback" not in capsys.readouterr().err


@pytest.mark.parametrize("path", LESSONS, ids=name)
def test_a_lesson_is_stored_with_small_pictures_and_no_errors(path):
    assert all(cell["execution_count"] for cell in code_cells(path))
    assert any("image/png" in output.get("data", ()) for output in outputs(path))
    assert path.stat().st_size < 200_000
    for output in outputs(path):
        assert output["output_type"] != "error"
        assert output.get("name") != "stderr"
        assert set(output.get("data", ())) <= {"image/png", "text/html", "text/plain"}


@pytest.mark.parametrize("path", LESSONS, ids=name)
def test_a_lesson_has_solutions_and_a_row_in_the_manual(path):
    assert (COURSE / "solutions" / path.name).exists()
    assert f"notebooks/{path.name}" in (ROOT / "docs" / "course.md").read_text("utf-8")


@pytest.mark.parametrize("game", ["minesweeper", "2048"])
def test_a_lesson_builds_its_example_line_for_line(game):
    example = (ROOT / "examples" / f"plain_{game}.py").read_text("utf-8")
    lesson = code(*COURSE.glob(f"*-plain-{game}.ipynb"))
    functions = [node for node in ast.parse(example).body if isinstance(node, ast.FunctionDef)]
    assert functions
    assert [f.name for f in functions if ast.get_source_segment(example, f) not in lesson] == []


@pytest.mark.parametrize(
    "double_click",
    [["press", "release", "double", "release"], ["press", "release", "press", "release", "double"]],
    ids=["window", "browser"],
)
def test_the_solutions_on_events_take_a_double_click(double_click):
    names = run(COURSE / "solutions" / "2-events.ipynb")
    for ax in (names["sides_ax"], names["button_ax"]):
        canvas = ax.figure.canvas
        for step in double_click:
            kind = "button_release_event" if step == "release" else "button_press_event"
            xy = ax.transData.transform((0, 0))
            event = MouseEvent(kind, canvas, *xy, button=1, dblclick=step == "double")
            canvas.callbacks.process(kind, event)
    assert names["sides_ax"].get_title() == "7 sides"
    assert names["button_ax"].get_title() == "2 clicks"
    assert to_hex(names["square"].get_facecolor()) == to_hex("C0")


@pytest.mark.slow
def test_the_expert_game_that_lesson_8_suggests_takes_a_click():
    [lesson] = COURSE.glob("8-*.ipynb")
    [suggestion] = re.findall(r"`(play\([^`]*99\))`", lesson.read_text("utf-8"))
    names = run(lesson)
    old_ax = names["ax"]
    old_patches = list(old_ax.patches)
    game = eval(suggestion, names)
    ax = names["plt"].gca()
    ax.figure.canvas.draw()
    for kind in ("button_press_event", "button_release_event"):
        event = MouseEvent(kind, ax.figure.canvas, *ax.transData.transform((20, 10)), button=1)
        ax.figure.canvas.callbacks.process(kind, event)
    assert game.clicked.shape == (16, 30)
    assert game.clicked[10, 20]
    assert game.mines.sum() == 99
    assert list(old_ax.patches) == old_patches


@pytest.mark.parametrize(
    "path",
    [
        *(pytest.param(path, marks=pytest.mark.slow) for path in COURSE.glob("*-plain-*.ipynb")),
        *ROOT.glob("examples/plain_*"),
    ],
)
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_the_plain_games_ignore_matplotlibs_keys(path):
    names = run(path) if path.suffix == ".ipynb" else runpy.run_path(path, run_name="__main__")
    ax = names["ax"]
    canvas = names["fig"].canvas
    for key in "lkq":
        event = KeyEvent("key_press_event", canvas, key, *ax.transData.transform((1, 1)))
        canvas.callbacks.process(event.name, event)
    assert (ax.get_xscale(), ax.get_yscale()) == ("linear", "linear")
    assert names["plt"].fignum_exists(canvas.manager.num)


@pytest.mark.parametrize("path", LESSONS + SOLUTIONS, ids=name)
def test_it_has_one_top_heading_and_only_the_lesson_on_events_has_a_magic(path):
    magics = re.findall(r"(?m)^ *(%.*)", code(path))
    assert magics == (["%matplotlib widget"] if path.name == "2-events.ipynb" else [])
    cells = json.loads(path.read_text("utf-8"))["cells"]
    prose = [line for cell in cells if cell["cell_type"] == "markdown" for line in cell["source"]]
    levels = [line.split()[0] for line in prose if line.startswith("#")]
    assert levels == ["#"] + ["##"] * (len(levels) - 1)


@pytest.mark.parametrize("path", sorted(COURSE.glob("**/2-events.ipynb")), ids=name)
@pytest.mark.parametrize("place", ["Colab", "no ipympl"])
def test_the_lesson_on_events_does_without_ipympl(path, place, monkeypatch):
    chosen = []
    monkeypatch.setattr("matplotlib.use", chosen.append)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: place == "Colab")
    if place == "Colab":
        monkeypatch.setitem(sys.modules, "google.colab", ModuleType("google.colab"))
    setup = "".join(code_cells(path)[0]["source"])
    exec(setup.replace("%matplotlib widget", "raise ImportError"), {})
    assert chosen == ["module://mplgames.web"]


@pytest.mark.slow
def test_rebuilding_in_a_kernel_stores_pictures_and_keeps_the_code(tmp_path):
    pytest.importorskip("nbclient")
    lesson = COURSE / "2-events.ipynb"
    copy = Path(shutil.copy(lesson, tmp_path))
    runpy.run_path(COURSE / "rebuild.py")["rebuild"](copy)
    assert [cell["source"] for cell in code_cells(copy)] == [
        cell["source"] for cell in code_cells(lesson)
    ]
    assert sum("image/png" in output.get("data", ()) for output in outputs(copy)) == 6
