from pathlib import Path

import pytest

CELL = """
import time
from mplgames.core.progress import progress_bar

with progress_bar(2) as bar:
    time.sleep(0.2)
    bar.update()
"""


def test_a_bar_in_a_notebook_moves_in_place_and_leaves_nothing_behind():
    nbclient, nbformat = map(pytest.importorskip, ["nbclient", "nbformat"])
    pytest.importorskip("ipywidgets")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
    shown = []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, *args):
            shown.append(str(message["content"].get("data")))
            return super().process_message(message, *args)

    Client(notebook, resources={"metadata": {"path": Path(__file__).parents[2]}}).execute()
    assert any("1/2" in text for text in shown)
    assert [output.data for output in notebook.cells[0].outputs] == [{"text/plain": ""}]
