"""Time one reveal that floods the largest headless board, and the process's peak memory."""

import resource
from time import perf_counter

from mplgames.minesweeper import Board


def main():
    began = perf_counter()
    board = Board(rows=4000, cols=4000, mines=10, seed=0)
    board.reveal(0, 0)
    seconds = perf_counter() - began
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000  # kilobytes on Linux
    print(f"{board.clicked.sum():,} cells opened in {seconds:.1f} s, peak {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
