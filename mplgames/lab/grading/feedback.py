"""A page for one student: the marks, and the first thing that went wrong."""

import base64
import io
from contextlib import suppress
from html import escape
from pprint import pformat

from matplotlib.figure import Figure

from ...core.rules import Rules
from ...core.tables import Table
from ..results.results import Results

_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }}
table {{ border-collapse: collapse; margin-bottom: 1em }}
th, td {{ padding: 0.15em 1.5em 0.15em 0; border-bottom: 1px solid #ddd; text-align: right }}
th {{ font-weight: normal }}
tr:first-child th {{ font-weight: bold }}
pre {{ background: #f4f4f4; padding: 1em; overflow-x: auto; font-size: 14px }}
img {{ max-width: 100% }}
</style>
<h1>{name}</h1>
{body}
</html>
"""


def feedback_page(results: Results, heading: list[tuple[str, str]], details: str) -> str:
    """Return a page that needs no other file. It gives away neither the seed nor the mines."""
    rows = [(results.label, ""), *heading, *results.summary().items()]
    parts = [Table(rows, results.notes()).as_html()]
    if forfeits := results.forfeits:
        first = forfeits[0]
        parts += ["<h2>What first went wrong</h2>", f"<p>{escape(first.reason)}</p>"]
        if details:
            parts.append(f"<pre>{escape(details)}</pre>")
        if not first.reason.startswith("cannot import"):
            with suppress(ValueError):  # rules that cannot be replayed
                picture = _picture(results.history(first.game).board)
                parts += [f"<p>It was game {first.game}, in this position:</p>", picture]
    else:
        parts.append("<p>Your agent played every game to its end.</p>")
    return _PAGE.format(name=escape(results.name), body="\n".join(parts))


def _picture(board: Rules) -> str:
    figure = Figure(figsize=(6, 4))
    try:
        board.plot(ax=figure.add_axes((0, 0, 1, 1)))
    except ValueError:  # rules that no figure shows, or a board too large for one
        text = pformat(board.get_state()) if str(board) == object.__repr__(board) else str(board)
        return f"<pre>{escape(text[:10_000])}</pre>"
    figure.savefig(image := io.BytesIO(), format="png", bbox_inches="tight")
    data = base64.b64encode(image.getvalue()).decode()
    return f'<img alt="The board" src="data:image/png;base64,{data}">'
