"""Where a game can only be a picture, it says how to play."""

import sys
from types import SimpleNamespace

import matplotlib.pyplot as plt
import pytest

from mplgames import Minesweeper

INLINE = "module://matplotlib_inline.backend_inline"


@pytest.mark.parametrize(
    ("backend", "shell", "is_guest", "advice"),
    [
        ("module://backend_interagg", None, False, 'matplotlib.use("TkAgg")'),
        (INLINE, "spyder_kernels.console.shell", False, "%matplotlib qt"),
        (INLINE, "ipykernel.zmqshell", False, "%pip install anywidget"),
        (INLINE, "ipykernel.zmqshell", True, 'matplotlib.use("module://mplgames.web")'),
    ],
)
def test_the_advice_suits_the_place(monkeypatch, capsys, backend, shell, is_guest, advice):
    figure = plt.figure()  # on Agg, which draws as these backends do
    monkeypatch.setattr(plt, "figure", lambda *args, **options: figure)
    monkeypatch.setattr("matplotlib.get_backend", lambda **options: backend)
    monkeypatch.setattr("mplgames.web.kernel.has_anywidget", lambda: is_guest)
    running = shell and type("Shell", (), {"__module__": shell, "kernel": None})()
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: running))
    Minesweeper(ax=figure.add_subplot() if is_guest else None)
    (line,) = capsys.readouterr().out.splitlines()
    assert advice in line
