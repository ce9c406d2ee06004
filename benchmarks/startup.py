"""Time process start to first frame in a window, beside a baseline, and then the first click.

    python benchmarks/startup.py BASELINE.py --backend TkAgg

BASELINE.py is Jake VanderPlas's Matplotlib Minesweeper of 2012. This needs a display.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

# Both programs end in plt.show(), so that is where the stopwatch is hooked in.
WATCH = """
import os, runpy, sys, time
import matplotlib.pyplot as plt
from matplotlib.backend_bases import MouseEvent

def show(*args, usual=plt.show, **options):
    canvas, timers = plt.gcf().canvas, []

    def later(milliseconds, callback):
        timers.append(canvas.new_timer(milliseconds, [(callback, (), {})]))
        timers[-1].single_shot = True
        timers[-1].start()

    def on_screen():
        print(time.time(), flush=True)
        later(1000, lambda due=time.time() + 1: click(due))

    def click(due):
        due = min(due, time.time())  # Qt's timers can fire early
        for name in ("button_press_event", "button_release_event"):
            canvas.callbacks.process(name, MouseEvent(name, canvas, 300, 300, 1))
        print(time.time() - due, flush=True)
        os._exit(0)

    canvas.mpl_connect("draw_event", lambda event: timers or later(1, on_screen))
    usual(*args, **options)

plt.show = show
"""
OURS = "sys.argv[1:] = ['--level=expert', '--seed=1']; runpy.run_module('mplgames.minesweeper', run_name='__main__')"  # noqa: E501
THEIRS = "game = runpy.run_path(sys.argv[1])['MineSweeper'].expert(); plt.show()"


def run(program, baseline, env):
    began = time.time()
    output = subprocess.check_output([sys.executable, "-c", WATCH + program, baseline], env=env)
    frame, click = map(float, output.split())
    return frame - began, click


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("baseline")
    parser.add_argument("--backend", default="TkAgg")
    parser.add_argument("--runs", type=int, default=7)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"MPLBACKEND": args.backend, "MPLGAMES_HOME": home}
        runs = [
            [*run(OURS, args.baseline, env), *run(THEIRS, args.baseline, env)]
            for _ in range(args.runs)
        ]
    ours, click, theirs, their_click = map(statistics.median, zip(*runs, strict=True))
    print(f"first frame: baseline {theirs:.2f} s, mplgames {ours:.2f} s, {theirs / ours:.2f}x")
    print(
        f"a click 1 s later: baseline {their_click * 1000:.0f} ms, mplgames {click * 1000:.0f} ms"
    )


if __name__ == "__main__":
    main()
