from pathlib import Path

import pytest

from mplgames.core.progress import progress_bar

CELL = """
import time
from mplgames.core.progress import progress_bar

with progress_bar(2) as bar:
    time.sleep(0.2)
    bar.update()
"""


@pytest.mark.parametrize("show", [True, False])
def test_a_bar_in_a_terminal_counts_unless_it_is_hidden(show, capsys):
    with progress_bar(2, show=show) as bar:
        bar.update(2)
    assert ("2/2" in capsys.readouterr().err) == show


@pytest.mark.slow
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
