"""The code in the docs and the docstrings' examples all run."""

import doctest
import pkgutil
import re
from importlib import import_module
from importlib.util import find_spec

import pytest
from browser import ROOT

import mplgames
from mplgames import Game2048, Minesweeper
from mplgames.toolkit.input.bindings import table

FOLDERS = ["docs", "docs/tutorials", "docs/reference"]
PAGES = [ROOT / "README.md", *(p for each in FOLDERS for p in sorted((ROOT / each).glob("*.md")))]
SLOW_PAGES = {"2048-ai.md", "evaluation.md", "grading.md", "play.md", "rules.md", "teach.md"}


def name(path):
    return str(path.relative_to(ROOT))


def python_blocks(page):
    """Return each block of code, with the text block after it that shows what it prints."""
    return re.findall(
        r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", page.read_text("utf-8"), re.M | re.S
    )


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.slow] if page.name in SLOW_PAGES else [])
        for page in filter(python_blocks, PAGES)
    ],
    ids=name,
)
def test_code_in_the_docs_prints_what_they_show(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block, shown in python_blocks(page):
        exec(compile(block, name(page), "exec"), names)
        printed, flags = capsys.readouterr().out, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert not shown or doctest.OutputChecker().check_output(shown, printed, flags), printed


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_source_has_what_the_readme_says_it_does():
    stops = re.findall(r"^\d\. \[.*?\]\((.*?)\)(.*)", PAGES[0].read_text("utf-8"), re.M)
    names = {name: path for path, words in stops for name in re.findall("`(.*?)`", words)}
    assert {"RegularPolygon", "convolve2d", "key_press_event", "clicked"} <= names.keys()
    assert [n for n, path in names.items() if n not in (ROOT / path).read_text("utf-8")] == []


def test_the_gallery_shows_every_example():
    gallery = (ROOT / "docs" / "gallery.md").read_text("utf-8")
    examples = sorted(path.stem for path in (ROOT / "examples").glob("*.py"))
    assert sorted(re.findall(r"\(pictures/(\w+)\.png\)", gallery)) == examples


@pytest.mark.parametrize("kind", [Minesweeper, Game2048])
def test_the_controls_page_lists_every_binding(kind):
    page = (ROOT / "docs" / "controls.md").read_text("utf-8")
    rows = [f"| {keys} | {label} |" for keys, label in table(kind.bindings, width=99)]
    assert [row for row in rows if row not in page] == []


def test_examples_in_docstrings():
    names = [each.name for each in pkgutil.walk_packages(mplgames.__path__, "mplgames.")]
    names = [each for each in names if each != "mplgames.envs" or find_spec("gymnasium")]
    results = [doctest.testmod(import_module(each)) for each in names]
    assert sum(result.failed for result in results) == 0 < sum(each.attempted for each in results)
