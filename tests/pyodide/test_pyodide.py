"""The code that needs no figure gives the same results in real Pyodide, where int has 32 bits."""

import json
import runpy
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PACKAGES = ROOT / "node_modules" / ".pyodide-packages"
CASES = runpy.run_path(str(HERE / "cases.py"), run_name="cases")["CASES"]

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def in_pyodide(tmp_path_factory):
    if not PACKAGES.exists():
        pytest.skip("Pyodide is not installed: run tests/pyodide/install")
    output = tmp_path_factory.mktemp("pyodide") / "results.json"
    subprocess.run(["node", HERE / "run.mjs", output, ROOT, HERE, PACKAGES], check=True)
    return json.loads(output.read_text())


def leaves(value):
    """Flatten JSON into a list of its keys and values, since `approx` takes nothing nested."""
    if isinstance(value, dict):
        value = [list(item) for item in value.items()]
    if isinstance(value, list):
        return [len(value)] + [leaf for item in value for leaf in leaves(item)]
    return [value]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_pyodide_gives_the_same_results(case, in_pyodide):
    outcome = in_pyodide[case.__name__]
    assert "error" not in outcome, outcome["error"]
    expected = leaves(json.loads(json.dumps(case())))
    # Floats may differ in their last digits. All else must be equal.
    expected = [pytest.approx(each) if isinstance(each, float) else each for each in expected]
    assert leaves(outcome["result"]) == expected
