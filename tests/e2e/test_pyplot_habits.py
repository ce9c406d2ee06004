"""Small programs in a real kernel, which must end alike on ipympl and on our canvas.

A step is a cell's code, or the name and arguments of something that the `Frontend` does.
"""

import matplotlib
import numpy as np
import pytest
from browser import decode, wait_until
from frontend import Frontend

OURS = "import matplotlib; matplotlib.use('module://mplgames.web')"
IPYMPL = "%matplotlib widget"
RESET = """import copy, gc, io, pickle, weakref, ipywidgets, matplotlib, matplotlib.pyplot as plt
from IPython.display import clear_output
from matplotlib._pylab_helpers import Gcf
from mplgames import Game2048
plt.close('all'); plt.ion(); plt.rc('figure', figsize=(2, 1.5))
log = []
def lines(): return [len(each.canvas.figure.gca().lines) for each in Gcf.get_all_fig_managers()]"""
FIG = "fig, ax = plt.subplots(num='first')\nax.plot([1, 2])\n"
OTHER_CELL = "1 + 1"
SLIDER = "slider = ipywidgets.IntSlider()\nslider.observe(lambda change: {}, 'value')\n"
INTERACT = "@ipywidgets.interact(k=(1, 9))\ndef f(k=1):\n    {}\nslider = f.widget.children[0]\n"
ON_CLICK = "fig.canvas.mpl_connect('button_press_event', lambda event: {});\n"
MOVES = [("slide", "slider", 2), ("slide", "slider", 3)]
TOPS = "[line.get_ydata().tolist() for line in plt.gca().lines]"

# Each program's steps, an expression for its last state, and the value of that expression.
PROGRAMS = {
    "a slider sets the title": (
        [FIG + SLIDER.format("plt.title(change.new)"), OTHER_CELL, *MOVES],
        "ax.get_title(), plt.get_fignums()",
        ["3", [1]],
    ),
    "a slider sets the title after plt.show()": (
        [FIG + SLIDER.format("plt.title(change.new)") + "plt.show()", *MOVES],
        "ax.get_title(), plt.get_fignums()",
        ["3", [1]],
    ),
    "a slider draws on a figure that is in an Output": (
        [
            "out = ipywidgets.Output()\nwith out:\n    fig, ax = plt.subplots()\n    plt.show()",
            SLIDER.format("out.capture()(plt.title)(change.new)"),
            *MOVES,
        ],
        "ax.get_title(), plt.get_fignums()",
        ["3", [1]],
    ),
    "interact redraws the cell's figure": (
        [FIG + INTERACT.format("plt.cla(); plt.plot([0, k])"), OTHER_CELL, *MOVES],
        f"{TOPS}, plt.gca() is ax, plt.get_fignums()",
        [[[0, 3]], True, [1]],
    ),
    "interact redraws and shows the cell's figure": (
        [FIG + INTERACT.format("plt.cla(); plt.plot([0, k]); plt.show()"), OTHER_CELL, *MOVES],
        f"{TOPS}, plt.gca() is ax, plt.get_fignums()",
        [[[0, 3]], True, [1]],
    ),
    "interact redraws the cell's figure after another cell has plotted": (
        [FIG + INTERACT.format("plt.cla(); plt.plot([0, k])"), "plt.plot([7]);", *MOVES],
        "[line.get_ydata().tolist() for line in ax.lines]",
        [[0, 3]],
    ),
    "interact redraws its own figure": (
        [INTERACT.format("plt.cla(); plt.plot([0, k])"), OTHER_CELL, *MOVES],
        f"{TOPS}, plt.get_fignums()",
        [[[0, 3]], [1]],
    ),
    "a click makes its figure current": (
        [
            FIG + ON_CLICK.format("plt.title('clicked')") + SLIDER.format("plt.xlabel('moved')"),
            "plt.figure();",
            ("click", "fig"),
            *MOVES,
        ],
        "ax.get_title(), ax.get_xlabel()",
        ["clicked", "moved"],
    ),
    "a later cell finds the figure": (
        [
            FIG,
            "log = [plt.fignum_exists(1), plt.fignum_exists('first'), plt.get_figlabels()]",
            "log += [plt.figure().number, plt.figure('first') is fig]",
        ],
        "log",
        [True, True, ["first"], 2, True],
    ),
    "a later cell finds the artists, as mplcursors does": (
        [FIG, "log = lines()"],
        "log",
        [1],
    ),
    "a later cell chooses the figure": (
        [
            FIG,
            "plt.figure(1); plt.plot([1]);",
            "plt.figure('first'); plt.plot([2]);",
            "plt.figure(fig); plt.plot([3]);",
            "plt.sca(ax); plt.plot([4]);",
        ],
        "lines()",
        [5],
    ),
    "a cell that names its figure is run again": (
        [("run", "plt.figure('named'); plt.plot([1]);", "cell")] * 3,
        "lines()",
        [3],
    ),
    "a cell that is run again takes the next number": (
        [("run", "fig = plt.figure()", "numbered")] * 2,
        "fig.number",
        2,
    ),
    "a slider draws on the figure that was made last": (
        [FIG + SLIDER.format("plt.plot([1])"), "plt.figure();", *MOVES],
        "lines()",
        [1, 2],
    ),
    "close by name, number and figure": (
        [
            FIG + "second, third, fourth = plt.figure(), plt.figure(), plt.figure()",
            "plt.close('first'); plt.close(2); plt.close(third)",
        ],
        "plt.get_fignums(), [each.canvas.comm is None for each in (fig, second, third, fourth)]",
        [[4], [True, True, True, False]],
    ),
    "close all, and a game too": (
        [FIG + "game = Game2048()", "plt.sca(game.ax)", "plt.close('all')"],
        "plt.get_fignums(), fig.canvas.comm, game.fig.canvas.comm",
        [[], None, None],
    ),
    "a figure made under ioff is kept for a box": (
        [f"plt.ioff()\n{FIG}plt.ion();", "ipywidgets.HBox([fig.canvas])", OTHER_CELL],
        "plt.gcf() is fig",
        True,
    ),
    "pickle": (
        [FIG, "twin = pickle.loads(data := pickle.dumps(fig))\ntwin.gca().plot([3]);"],
        "lines(), hasattr(twin.canvas, 'comm'), b'mplgames' in data",
        [[1, 2], True, False],
    ),
    "deepcopy": (
        [FIG, "twin = copy.deepcopy(fig)\ntwin.gca().plot([3]);"],
        "lines(), twin.canvas.figure is twin",
        [[1, 2], True],
    ),
    "a copy of a closed figure": (
        [FIG, "plt.close(fig)\ntwin = copy.deepcopy(fig)\ntwin.savefig(io.BytesIO())\ntwin"],
        "len(twin.gca().lines), plt.get_fignums()",
        [1, []],
    ),
    "toolbar_visible and layout": (
        [FIG, "fig.canvas.toolbar_visible = False\nfig.canvas.layout.width = '50%'"],
        "fig.canvas.toolbar_visible, fig.canvas.layout.width",
        [False, "50%"],
    ),
    "ipympl's options are read and written back": (
        [
            FIG + "names = 'header_visible footer_visible toolbar_position resizable'.split()",
            "log = {n: getattr(fig.canvas, n) for n in [*names, 'capture_scroll']}",
            "for name in log: setattr(fig.canvas, name, log[name])",
        ],
        "[type(value).__name__ for value in log.values()], fig.canvas.pan_zoom_throttle",
        [["bool", "bool", "str", "bool", "bool"], 33],
    ),
    "a click makes a figure": (
        [FIG + ON_CLICK.format("plt.subplots()[1].plot([[1, 2]])"), ("click", "fig"), OTHER_CELL],
        "lines()",
        [1, 2],
    ),
    "a handler clears its output and draws": (
        [
            FIG + ON_CLICK.format("(clear_output(), plt.plot([1]))"),
            ("click", "fig"),
            "plt.figure();",
        ],
        "lines()",
        [2, 0],
    ),
    "a click closes its figure": (
        [FIG + ON_CLICK.format("plt.close()"), "plt.figure();", ("click", "fig")],
        "plt.get_fignums()",
        [2],
    ),
    "Ctrl+wheel zooms": (
        [FIG + "ax.set_xlim(0, 100);", ("ctrl_wheel", "fig")],
        "round(ax.viewLim.width)",
        85 if matplotlib.__version_info__ >= (3, 11) else 100,
    ),
}


def kernel_with(setup):
    @pytest.fixture(scope="module")
    def fixture(tmp_path_factory):
        frontend = Frontend(tmp_path_factory.mktemp("kernel"))
        try:
            frontend.run(setup)
            yield frontend
        finally:
            frontend.close()

    return fixture


ipympl_kernel = kernel_with(IPYMPL)
our_kernel = kernel_with(f"%matplotlib inline\n{OURS}")


@pytest.fixture
def ipympl(ipympl_kernel):
    ipympl_kernel.run(f"{IPYMPL}\n{RESET}")
    return ipympl_kernel


@pytest.fixture
def ours(our_kernel):
    our_kernel.run(RESET)
    our_kernel.outputs.clear()
    our_kernel.sent.clear()
    return our_kernel


def play(frontend, steps):
    for step in steps:
        if isinstance(step, str):
            frontend.run(step)
        else:
            getattr(frontend, step[0])(*step[1:])


def pictures(outputs):
    return [each["image/png"] for each in outputs if "image/png" in each]


def text(outputs):
    return "".join(each["text/plain"] for each in outputs if "image/png" not in each)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_ends_as_it_does_on_ipympl(ipympl, ours, name):
    steps, state, expected = PROGRAMS[name]
    play(ipympl, steps)
    play(ours, steps)
    assert {"ipympl": ipympl.ask(state), "ours": ours.ask(state)} == {
        "ipympl": expected,
        "ours": expected,
    }


# Where ours differs: a cell starts with no current figure.


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([FIG, "plt.plot([1]); plt.plot([2]);"], [1, 2]),
        ([f"with plt.ioff():\n    {FIG}", "plt.plot([1]); plt.plot([2]);"], [1, 2]),
        ([FIG, "plt.plot([1]); plt.close(); plt.plot([1]); plt.plot([2]);"], [1, 2]),
        ([FIG, "plt.close()"], [1]),
        ([FIG, "get_ipython().run_cell('pass'); plt.plot([1]);"], [1, 1]),
        (["plt.plot([1]); plt.show(); plt.plot([1]); plt.pause(0.01); plt.plot([2]);"], [1, 2]),
        (["game = Game2048(); plt.sca(game.ax)", "plt.plot([1]);"], [1]),
    ],
)
def test_a_cell_starts_with_no_current_figure(ours, cells, expected):
    play(ours, cells)
    assert ours.ask("lines()") == expected


def test_pyplot_is_untouched_between_cells(ours):
    play(ours, [FIG, "plt.plot([1]); plt.show()"])
    methods = "[getattr(Gcf, name) for name in dir(Gcf) if not name.startswith('__')]"
    modules = ours.ask(f"[each.__module__ for each in {methods} if callable(each)]")
    assert set(modules) == {"matplotlib._pylab_helpers"}


@pytest.mark.parametrize("between", ["\n", None], ids=["one cell", "two cells"])
def test_switching_from_ipympl_leaves_its_figures_alone(ipympl, between):
    ipympl.run(FIG + "game = Game2048(ax=plt.figure().gca())")
    cells = [OURS, "plt.plot([1]); plt.plot([2]); plt.show()"]
    for cell in [between.join(cells)] if between else cells:
        outputs = ipympl.run(cell)
    assert (ipympl.ask("lines()"), len(outputs)) == ([1, 0, 2], 1)


def test_a_figure_of_another_backend_can_be_set_aside(ipympl):
    aside = "from mplgames.web import notebook_pyplot\nnotebook_pyplot.set_aside(fig)"
    play(ipympl, ["plt.figure();", FIG + aside, "plt.plot([1]);", "plt.plot([2]);"])
    assert ipympl.ask("lines()") == [0, 1, 2]


# What is shown, and what is freed.

NEW_FIGURE = "log.append(weakref.ref(plt.figure())); plt.gca().set_axis_off();"
ALIVE = "[gc.collect(), sum(bool(each()) for each in log), len(plt.get_fignums())][1:]"


@pytest.mark.parametrize(
    "steps",
    [
        [("run", NEW_FIGURE, "cell")] * 50,
        [("run", f"with plt.ioff():\n    {NEW_FIGURE}", "cell")] * 25,
        [f"for _ in range(25):\n    clear_output(wait=True); {NEW_FIGURE} plt.show()"],
        [INTERACT.format(NEW_FIGURE), *MOVES * 12],
        [INTERACT.format("log.append(weakref.ref(plt.gcf())); plt.show()"), *MOVES * 12],
    ],
    ids=["cell", "ioff", "loop", "interact", "interact and show"],
)
def test_figures_that_were_replaced_are_freed(ours, steps):
    ours.run("import mplgames.web.frames; mplgames.web.frames.ACK_TIMEOUT = 0.1")  # no browser
    play(ours, steps)
    wait_until(lambda: ours.ask(ALIVE) == [1, 1])  # a timer may hold a figure for a moment
    assert "figures have been opened" not in "".join(ours.sent)


def test_a_figure_stays_while_another_cell_shows_it(ours):
    play(ours, [("run", FIG, "cell"), "fig", ("run", "plt.plot([1]);", "cell")])
    assert ours.ask("plt.get_figlabels()") == ["first", ""]


def test_a_figure_whose_output_went_comes_back_when_it_is_displayed(ours):
    play(ours, [FIG, ("tell", "fig", {"notebook": {"gone": True}}), "plt.figure();"])
    assert ours.ask("plt.get_figlabels()") == [""]
    assert len(pictures(ours.run("display(fig); plt.plot([1]);"))) == 2
    assert ours.ask("plt.get_figlabels(), fig.number, len(ax.lines)") == [["", "first", ""], 2, 1]


@pytest.mark.parametrize("ending", [";", "; plt.show()"])
def test_a_named_figure_is_shown_each_time_that_its_cell_runs(ours, ending):
    for _ in range(3):
        assert len(pictures(ours.run(f"plt.figure(1); plt.plot([1]){ending}", "cell"))) == 1


def test_interact_shows_a_named_figure_each_time_that_its_cell_runs(ours):
    cell = INTERACT.format("plt.figure('named'); plt.clf(); plt.plot([0, k]); plt.show()")
    for _ in range(4):
        assert len(pictures(ours.run(cell, "cell"))) == 1


def test_a_figure_made_after_ioff_waits_to_be_displayed(ours):
    ours.run("plt.ioff();")
    assert not ours.run(FIG + "None")
    assert len(pictures(ours.run("fig"))) == 1


def test_show_repeats_only_the_current_figure(ours):
    play(ours, [FIG, "plt.figure();"])
    assert not ours.run("plt.show()")
    assert len(ours.run("plt.figure(1); plt.show()")) == 1


def test_interact_shows_its_figure_again_after_each_clear(ours):
    play(ours, [INTERACT.format("print(k); plt.cla(); plt.plot([0, k])"), "plt.figure();", *MOVES])
    assert (text(ours.outputs[None]), len(pictures(ours.outputs[None]))) == ("3\n", 1)
    assert ours.ask("[len(plt.figure(number).axes) for number in (1, 2)]") == [1, 0]


def test_interact_leaves_the_figure_of_a_later_cell_alone(ours):
    cell = FIG + INTERACT.format("plt.cla(); plt.plot([0, k])")
    play(ours, [cell, "[later] = plt.plot([7])", *MOVES])
    assert ours.ask("later in plt.figure(2).gca().lines")


def test_a_figure_that_a_click_makes_is_shown_under_the_cell(ours):
    outputs = ours.run(FIG + ON_CLICK.format("(plt.figure(), plt.show(), plt.figure())"))
    ours.click("fig")
    assert (len(pictures(outputs)), ours.outputs[None]) == (3, [])


def test_what_a_close_handler_prints_is_shown(ours):
    closing = FIG + "fig.canvas.mpl_connect('close_event', lambda event: print('bye'))\n"
    outputs = ours.run(closing + ON_CLICK.format("plt.close()"))
    ours.click("fig")
    assert text(outputs) == "bye"
    ours.run(closing)
    assert text(ours.run("plt.close('first')")) == "bye\n"


def test_each_slide_keeps_its_own_picture(ours):
    cells = ["game = Game2048(seed=1)", "game.move('left'); game", "game.move('down'); game"]
    slides, first_seen = [], []
    for cell in cells:
        slides.append(ours.run(cell))
        first_seen += pictures(slides[-1])
    ours.run("game.move('right');")
    ours.tell("game.fig", {"notebook": {"covers": True}})
    last_seen = [picture for slide in slides for picture in pictures(slide)]
    assert last_seen[:2] == first_seen[:2]
    assert not np.array_equal(decode(last_seen[2]), decode(first_seen[2]))
    assert not any("widget" in mime for slide in slides for mime in slide[0])
