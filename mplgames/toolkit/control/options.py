"""A figure's options, such as its theme, which can change without starting a new game.

`Game`'s keywords, the command line, the settings panel and the options that are remembered between
runs all derive from these tables. This module does not import matplotlib, so ``--help`` is quick.
"""

from ...core.settings import Setting, Switch

#: The boolean options, which the settings panel shows.
SWITCHES = (
    Switch("labels", False, "number the rows and columns", title="Row and column numbers"),
    Switch("sound", False, "play sounds (needs the sound extra)"),
)
#: All the options.
FIGURE_OPTIONS = (
    Setting("theme", "light", "light, dark or classic"),
    *SWITCHES,
    Setting("music", None, "a sound file to loop"),
)
