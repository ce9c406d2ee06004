"""Results as a table, with a column for each agent, in plain text or HTML."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from math import isfinite
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .results import Results

#: How many of the largest tiles, and of the commonest reasons for forfeits, are shown.
TILES, REASONS = 6, 3


class Table(NamedTuple):
    """Rows of text, the first of them the headings, and notes to go below."""

    rows: list[list[str]]
    notes: list[str]

    def as_text(self) -> str:
        """Return the table with its columns lined up."""
        first, *widths = (max(map(len, column)) for column in zip(*self.rows, strict=True))
        lines = [
            "   ".join([title.ljust(first), *map(str.rjust, cells, widths)])
            for title, *cells in self.rows
        ]
        return "\n".join(lines + self.notes)

    def as_html(self) -> str:
        """Return the table for a notebook."""
        rows = [
            "".join(
                f"<th>{escape(cell)}</th>" if 0 in (r, c) else f"<td>{escape(cell)}</td>"
                for c, cell in enumerate(row)
            )
            for r, row in enumerate(self.rows)
        ]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        notes = "".join(f"<div>{escape(note)}</div>" for note in self.notes)
        # The classes keep MathJax away from any dollar signs in names and messages.
        return f'<div class="tex2jax_ignore mathjax_ignore"><table>{body}</table>{notes}</div>'


def tabulate(columns: Sequence["Results"], notes: Sequence[str] = ()) -> Table:
    """Return the table of some agents' results on one kind of board."""
    tiles = sorted({tile for results in columns for tile in results.tile_rates})
    # Each agent's largest tile is shown, or a weak agent's column would be all zeros.
    shown = {*tiles[-TILES:], *(max(r.tile_rates) for r in columns if r.tile_rates)}
    cells = [_cells(results, sorted(shown)) for results in columns]
    rows = [[columns[0].board.label, *(results.name for results in columns)]]
    rows += [[title, *(column[title] for column in cells)] for title in cells[0]]
    return Table(rows, [*notes, *(note for results in columns for note in _notes(results))])


def _cells(results: "Results", tiles: list[int]) -> dict[str, str]:
    low, high = results.win_rate_interval
    reach = results.score_interval.high - results.mean_score
    cells = {
        "win rate": f"{results.win_rate:.1%}",
        "95% interval": f"{low:.1%} to {high:.1%}",
        f"mean {results.score_name}": f"{results.mean_score:,.1f}"
        + f" +/- {reach:,.1f}" * isfinite(reach),
        f"most {results.score_name}": f"{results.scores.max(initial=0):,}",
        **{f"reached {tile}": f"{results.reach_rate(tile):.1%}" for tile in tiles},
        "time per move": f"{results.time_per_move * 1000:,.3f} ms",
        "forfeits": f"{sum(map(bool, results.reasons)):,}",
    }
    if not len(results):
        cells = dict.fromkeys(cells, "-")
    return {"games": f"{len(results):,}"} | cells


def _notes(results: "Results") -> list[str]:
    notes = [
        f"{results.name} forfeited {count:,}, first game {results.reasons.index(reason)}: {reason}"
        for reason, count in Counter(filter(None, results.reasons)).most_common(REASONS)
    ]
    if results.interrupted:
        notes.append(f"{results.name} was interrupted after {len(results):,} games")
    return notes
