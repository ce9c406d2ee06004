import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from outside_samples import SHARED

from mplgames.core.rules import REGISTRY, Rules

TESTS = Path(__file__).parent

os.environ["MPLBACKEND"] = "agg"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test's records and unfinished games out of the real data folder."""
    monkeypatch.setenv("MPLGAMES_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")


@pytest.fixture(autouse=True)
def own_rules_by_name(request):
    """A save names its rules, and test files reuse names. Give each file its own classes."""
    for value in list(vars(request.module).values()):
        if isinstance(value, type) and issubclass(value, Rules) and value is not Rules:
            REGISTRY[value.name] = value


@pytest.fixture
def timers(monkeypatch):
    """Give Agg canvases timers, and a clock, that the test advances by hand."""
    from playing import FakeTimers

    return FakeTimers(monkeypatch)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="run the slow tests too")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(TESTS / "e2e"):
            item.add_marker("slow")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("slow"):
        pytest.skip("slow: install the test-all extra, and add --slow")
    for marker in item.iter_markers("outside_samples"):
        if not (SHARED / marker.args[0]).is_dir():
            pytest.skip(f"needs other people's files in ../shared/{marker.args[0]}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if not (item.get_closest_marker("may_skip") or item.get_closest_marker("outside_samples")):
        refuse_skip(report, item.config)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    refuse_skip(report, collector.config)
    return report


def refuse_skip(report, config):
    """CI installs everything for its full run, so a skip there means that something is untested."""
    if report.skipped and os.environ.get("CI") and config.getoption("slow"):
        report.outcome = "failed"
        report.longrepr = f"skipped under CI: {report.longrepr}"
