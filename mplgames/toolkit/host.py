"""A game's place in a figure: its Axes, its event connections, its timer and its end."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING, Any, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import backends, notebook
from .alarm import Alarm
from .bindings import plain
from .keys import KeyRouter
from .pacing import Pacer
from .stage import Stage
from .widgets import Message

if TYPE_CHECKING:
    from .game import Game


class Host:
    """Connects a game to a figure, and repaints once after each thing that happens.

    Attributes
    ----------
    fig : matplotlib.figure.Figure
    ax : matplotlib.axes.Axes
    own : bool
        Whether the figure was made for this game.
    stage : Stage
    pacer : Pacer
    closed : bool
    """

    def __init__(self, game: "Game[Any]", ax: Axes | None) -> None:
        if ax is not None and not (isinstance(ax, Axes) and ax.name == "rectilinear"):
            raise ValueError(f"ax must be one ordinary matplotlib Axes, not {ax!r:.60}")
        self.game, self.own, self.closed = game, ax is None, False
        self.ax = self._new_axes() if ax is None else ax
        self.fig = cast(Figure, self.ax.get_figure(root=True))
        # Under JupyterLab, events may arrive on another thread than the one that runs cells.
        self._lock = threading.RLock()
        self._depth = 0
        self.in_event = False
        self._keys_arrive = False
        self.pacer = Pacer(self.fig)
        self._alarm = Alarm(self.fig, self._ring)
        self._preloaded = self._ticking = False
        self._actions = {key: each for each in game.bindings[::-1] for key in each.keys.split()}

    def open(self) -> None:
        """Take over the Axes, from any game that had it, and start listening."""
        Stage.clear(self.ax)
        canvas, pointer = cast(Any, self.fig.canvas), self.game.pointer
        self._router = KeyRouter.of(self.fig)
        self._router.join(self, self.own)
        self._keys_arrive = self.own and not backends.in_browser(canvas)
        self.stage = Stage(self.ax, self.game.screen, self._vacate)
        handlers: dict[str, Callable[[Any], bool]] = {
            "button_press_event": self._press,
            "button_release_event": self._release,
            "motion_notify_event": pointer.move,
            "scroll_event": pointer.scroll,
            "figure_leave_event": self._leave,
        }
        # matplotlib holds a bound method weakly but a closure strongly. Either way the figure
        # alone keeps the game alive, and the two are freed together.
        self._connections = [
            *(canvas.mpl_connect(name, self._guarded(each)) for name, each in handlers.items()),
            canvas.mpl_connect("draw_event", self._figure_drawn),
            canvas.mpl_connect("close_event", self._disconnect),
        ]
        self._stop_watching = backends.on_close(canvas, self._vacate)
        notebook.prepare(self.fig, self.own)

    def close(self) -> None:
        """Close the game's own figure, or leave an Axes that it was given."""
        if self.own:
            import matplotlib.pyplot as plt

            plt.close(self.fig)
            self._disconnect()
        else:
            self._vacate()

    @property
    def has_keys(self) -> bool:
        """Whether key presses are known to reach this game."""
        return self._keys_arrive and self._router.focus is self

    @contextmanager
    def updating(self, repaint: bool = True) -> Iterator[None]:
        """Repaint once, at the end of the outermost such block, even after an error."""
        with self._lock:
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
                if self._depth == 0 and repaint:
                    self._repaint()

    def fit_figure(self) -> None:
        """Give the game's own figure the size that suits its board."""
        if self.own:
            self.fig.set_size_inches(self._inches(backends.is_widget(self.fig.canvas)))

    def key(self, key: str) -> bool:
        """Act on a key press, and return whether the key is bound."""
        binding = self._actions.get(plain(key))

        def act(_: None) -> bool:
            self._keys_arrive = True
            if binding:
                self.game.commands.perform(binding.action, *binding.args)
            return True

        self._guarded(act)(None)
        return binding is not None

    def focus_changed(self) -> None:
        """Show that the keys have gone elsewhere."""
        with self.updating():
            self.game.commands.cursor = None

    def _inches(self, in_notebook: bool) -> tuple[float, float]:
        width, height = self.game.screen.natural_size(in_notebook)
        return width / 100, height / 100

    def _new_axes(self) -> Axes:
        import matplotlib.pyplot as plt

        size = self._inches(notebook.is_widget_backend())
        with backends.no_toolbar():
            fig = plt.figure(None, size, 100, layout="none", frameon=True)
        fig.set_facecolor(self.game.theme.background)
        if fig.canvas.manager is not None:
            fig.canvas.manager.set_window_title(self.game.title)
        return fig.add_axes((0, 0, 1, 1))

    def _guarded(self, handler: Callable[[Any], bool]) -> Callable[[Any], None]:
        """Wrap an event handler, which returns whether there may be something to repaint."""

        def handle(event: Any) -> None:
            if not self.stage.attached:
                self._disconnect()
                return
            changed = True
            with self.updating(repaint=False):
                outer, self.in_event = self.in_event, True
                try:
                    changed = handler(event)
                except Exception as error:
                    self.game.screen.say(
                        Message(f"{type(error).__name__}: {error}"[:300], "danger")
                    )
                    raise
                finally:
                    self.in_event = outer
                    if changed and self._depth == 1:
                        self._repaint()

        return handle

    def _press(self, event: Any) -> bool:
        self._keys_arrive |= event.inaxes is self.ax
        changed = self.game.pointer.press(event)
        if changed:
            self.pacer.hold_preview(bool(self.game.pointer.pressed or self.game.pointer.touch))
        return changed

    def _release(self, event: Any) -> bool:
        changed = self.game.pointer.release(event)
        if changed:
            self.pacer.hold_preview(False)
        return changed

    def _leave(self, event: Any) -> bool:
        # A browser does not say when a click elsewhere takes the keys away, so assume it may.
        doubt = self._keys_arrive and backends.in_browser(self.fig.canvas)
        self._keys_arrive &= not doubt
        return self.game.pointer.reset() or doubt

    def _repaint(self) -> None:
        if self.closed or not self.stage.attached:
            self.stage.stale = True
            return
        screen, began = self.game.screen, perf_counter()
        if not self.pacer.too_soon():
            if animation := screen.animation:
                animation.advance()
            driver = self.game.replayer or self.game.pilot
            if self.stage.update_screen(whole_frame=bool(animation or (driver and driver.running))):
                self.pacer.note_sent(by_clock=self._ticking)
            self.pacer.note_frame(began, animating=screen.animation is not None)
        self._set_alarm()

    def _set_alarm(self) -> None:
        game = self.game
        if self.closed or not (self.stage.seen and backends.has_timers(self.fig.canvas)):
            return
        clock, driver = game.session.history.clock, game.replayer or game.pilot
        self._alarm.set(
            min(
                self.pacer.wake_in(),
                inf if self._preloaded else 0.03,
                1 - clock.elapsed % 1 if clock.running and game.timed else inf,
                driver.wake_in() if driver else inf,
            )
        )

    def _ring(self) -> None:
        canvas = self.fig.canvas
        try:
            self._guarded(self._tick)(None)
        except Exception as error:  # report it as matplotlib does for any other callback
            cast(Any, canvas.callbacks).exception_handler(error)
        finally:
            self._ticking = False

    def _tick(self, _: None) -> bool:
        game, canvas = self.game, self.fig.canvas
        if not self._preloaded:
            self._preloaded = True
            backends.preload(canvas, game.slow_imports)
        self.pacer.tick()
        driver = game.replayer or game.pilot
        self._ticking = not (game.screen.animation or (driver and driver.running))
        if driver:
            driver.tick()
        return True

    def _figure_drawn(self, event: Any) -> None:
        canvas = self.fig.canvas
        if backends.draws_for_screen(canvas) and backends.takes_input(canvas):
            self.pacer.note_full_draw()
            if self.own or self.game.screen.camera.zoomable:
                backends.capture_wheel(canvas, self.game.screen.camera.zoomable)
            self._set_alarm()

    def _disconnect(self, event: Any = None) -> None:
        if not self.closed:
            self.closed = True
            self._alarm.cancel()
            self._stop_watching()
            for connection in self._connections:
                self.fig.canvas.mpl_disconnect(connection)
            self._router.leave(self)
            self.game.shut_down()

    def _vacate(self) -> None:
        self._disconnect()
        if self.stage.axes is not None:
            self.stage.remove()
