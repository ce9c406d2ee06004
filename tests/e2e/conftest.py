import shutil
import subprocess
from importlib.util import find_spec

import pytest
from browser import Lab, Notebook, Page, chromium


@pytest.fixture(scope="module")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1900x1300x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    if not (find_spec("playwright") and shutil.which("chromium")):
        pytest.skip("needs playwright and chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def lab(tmp_path_factory, browser):
    # Not imported: ipympl would make itself this process's backend.
    if not all(map(find_spec, ("jupyterlab", "ipympl", "anywidget"))):
        pytest.skip("needs the notebook extra")
    with Lab(tmp_path_factory.mktemp("lab"), browser) as lab:
        yield lab


@pytest.fixture
def notebook(lab):
    """Open a notebook of these cells, and run the first."""
    opened = []

    def start(*cells, **options):
        opened.append(Notebook(lab, cells, **options))
        opened[-1].run(0, quiet=0)
        return opened[-1]

    yield start
    for each in opened:
        each.close()


@pytest.fixture
def page(browser, tmp_path):
    """Run Python with these arguments and no display, and open the address that it prints."""
    opened = []

    def start(*arguments, **device):
        opened.append(Page(browser, tmp_path, *arguments, **device))
        return opened[-1]

    yield start
    for errors in [each.close() for each in opened]:
        assert "Traceback" not in errors
