"""A script that reads a replay from standard input with ms_toollib, and prints it as JSON.

Its one argument names the reader's class. It imports nothing of mplgames, to start quickly.
"""

import json
import sys

#: ms_toollib's `useful_level` of a mouse event that changed a flag. Higher ones opened cells.
FLAG = 1
MAX_MEMORY = 2 * 10**9


def main(reader: str) -> None:
    """Print the mines, the totals, and each click that changed the board."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # an abort must leave no file behind
        if resource.getrlimit(resource.RLIMIT_AS)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    import ms_toollib

    video = getattr(ms_toollib, reader)(raw_data=sys.stdin.buffer.read())
    video.parse()
    if not video.row or not video.column:  # what an unknown version gives
        sys.exit(1)
    video.analyse()
    actions = []
    for event in video.events:
        if event.useful_level and event.event.is_mouse():
            mouse = event.event.unwrap_mouse()
            row, col = mouse.y // video.pix_size, mouse.x // video.pix_size
            if row < video.row and col < video.column:
                actions.append((event.time, event.useful_level == FLAG, row, col))
    video.current_time = video.video_end_time + 1  # the totals are those at this time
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
