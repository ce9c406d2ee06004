"""A figure's options, stated once.

`Game`'s keywords, the command line, the settings panel and what is remembered between runs all
follow from this file. It imports no matplotlib, so that ``--help`` is quick.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

from ...core.settings import Setting, Switch
from ...core.storage.files import FilePath

if TYPE_CHECKING:
    from ..draw.theme import Theme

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


class FigureOptions(NamedTuple):
    """How a game looks and sounds. They can change with no new game."""

    theme: "Theme"
    labels: bool
    sound: bool
    music: FilePath | None

    @classmethod
    def take_from(cls, keywords: dict[str, Any]) -> "FigureOptions":
        """Remove the options from a game's keywords, and return them checked."""
        from ..draw.theme import Theme

        given = {o.name: o.check(keywords.pop(o.name, o.default)) for o in FIGURE_OPTIONS}
        given["theme"] = Theme.named(given["theme"])
        given["sound"] |= given["music"] is not None
        return cls(**given)

    def switches(self) -> dict[str, bool]:
        """Return the state of each of the `SWITCHES`."""
        return {switch.name: getattr(self, switch.name) for switch in SWITCHES}
