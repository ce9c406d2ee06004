"""A script that reads a replay from standard input with ms_toollib, and prints it as JSON.

The script's one argument is the name of the ms_toollib class that reads the replay's format. The
script imports nothing from mplgames, so that it starts quickly.
"""

import json
import sys

#: ms_toollib's `useful_level` for a mouse event that changed a flag. Higher levels opened cells.
FLAG_LEVEL = 1
#: The most memory that the script may use, in bytes.
MAX_MEMORY = 2 * 10**9


def main(reader_class: str) -> None:
    """Print a replay as JSON: its mines, its totals, and each click that changed the board."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash must leave no core dump
        _, hard_limit = resource.getrlimit(resource.RLIMIT_AS)
        if hard_limit == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    import ms_toollib

    video = getattr(ms_toollib, reader_class)(raw_data=sys.stdin.buffer.read())
    video.parse()
    if not video.row or not video.column:  # the result for an unknown version of the format
        sys.exit(1)
    video.analyse()
    actions = []
    for event in video.events:
        if event.useful_level and event.event.is_mouse():
            mouse = event.event.unwrap_mouse()
            row, col = mouse.y // video.pix_size, mouse.x // video.pix_size
            if row < video.row and col < video.column:
                actions.append((event.time, event.useful_level == FLAG_LEVEL, row, col))
    video.current_time = video.video_end_time + 1  # ms_toollib gives the totals at this time
    game = {
        "mines": [[number < 0 for number in row] for row in video.board],
        "actions": actions,
        "won": video.is_completed,
        "seconds": video.rtime_ms / 1000,
        "clicks": video.cl,
    }
    print(json.dumps(game))


if __name__ == "__main__":
    main(sys.argv[1])
