"""A figure's options, which can change with no new game.

`Game`'s keywords, the command line, the settings panel and what is remembered between runs all
follow from this file. It imports no matplotlib, so that ``--help`` is quick.
"""

from ...core.settings import Setting, Switch

#: The options that are on or off, which the settings panel shows.
SWITCHES = (
    Switch("labels", False, "number the rows and columns", title="Row and column numbers"),
    Switch("sound", False, "play sounds (needs the sound extra)"),
)
FIGURE_OPTIONS = (
    Setting("theme", "light", "light, dark or classic"),
    *SWITCHES,
    Setting("music", None, "a sound file to loop"),
)
