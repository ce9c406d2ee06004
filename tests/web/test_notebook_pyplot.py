"""The current figure in a cell, with a stand-in for IPython. tests/e2e has real kernels."""

from collections import defaultdict
from contextlib import contextmanager
from types import SimpleNamespace

import matplotlib.pyplot as plt
import pytest
from matplotlib._pylab_helpers import Gcf

from mplgames.web import kernel, notebook_pyplot


@pytest.fixture
def cell(monkeypatch):
    """Return a context manager that runs its block as a cell."""
    hooks = defaultdict(list)
    events = SimpleNamespace(register=lambda name, hook: hooks[name].append(hook))
    monkeypatch.setattr(kernel, "shell", lambda: SimpleNamespace(events=events))

    def trigger(name):
        for hook in hooks[name]:
            hook()

    @contextmanager
    def run():
        trigger("pre_execute")
        trigger("pre_run_cell")
        try:
            yield
        finally:
            trigger("post_execute")

    notebook_pyplot.register_cell_hooks()
    trigger("post_execute")
    return run


def test_a_cell_passes_over_a_figure_that_is_set_aside(cell):
    before = dict(vars(Gcf))
    plt.figure()
    figure = plt.figure("aside")
    notebook_pyplot.set_aside(figure)
    with cell():
        assert (plt.fignum_exists("aside"), plt.gcf().number) == (True, 3)
        plt.close()
    assert (plt.gcf(), dict(vars(Gcf))) == (figure, before)

    with cell():
        plt.figure("aside")
        assert plt.gcf() is figure
    notebook_pyplot.put_back(figure)
    with cell():
        assert plt.gcf() is figure
