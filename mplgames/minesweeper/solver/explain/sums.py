"""Choosing the numbers to add up, for a proof that counts the mines."""

from ..clues import Clue, Facts

# How many choices are kept while going through the numbers.
_MOST_CHOICES = 12


def parts_of(clues: tuple[Clue, ...], facts: Facts, fewest: bool) -> list[Clue]:
    """Give each undecided cell to the first clue that has it, so that none is counted twice.

    Each part comes with the fewest mines that it can hold, or else with the most.
    """
    parts, taken = [], set[int]()
    for at, cells, mines in (clue.given(facts) for clue in clues):
        own = tuple(cell for cell in cells if cell not in taken)
        parts.append(Clue(at, own, mines - (len(cells) - len(own)) if fewest else mines))
        taken.update(own)
    return parts


def best_sum(clues: list[Clue], facts: Facts, mine: bool) -> tuple[Clue, ...]:
    """Return clues whose parts need the most mines between them, or else the most safe cells.

    Like the sweep that counts layouts, it takes the clues in turn, and merges the choices that
    have used the same cells of the clues still to come.
    """
    rests = [(clue, clue.given(facts)) for clue in clues]
    rests = [(clue, rest) for clue, rest in rests if 0 < rest.mines <= len(rest.cells)]
    last_use = {cell: turn for turn, (_, rest) in enumerate(rests) for cell in rest.cells}
    # A score is the sum, then how little the clues overlap, and then how few they are.
    best: dict[frozenset[int], tuple[tuple[int, int, int], tuple[Clue, ...]]]
    best = {frozenset(): ((0, 0, 0), ())}
    for turn, (clue, rest) in enumerate(rests):
        cells, needs = frozenset(rest.cells), rest.needs(mine)
        done = [cell for cell in cells if last_use[cell] == turn]
        choices = [(score, taken, chosen) for taken, (score, chosen) in best.items()]
        for (total, apart, few), taken, chosen in choices.copy():
            if (shared := len(cells & taken)) < needs:
                score = total + needs - shared, apart - shared, few - 1
                choices.append((score, taken | cells, (*chosen, clue)))
        choices.sort(key=lambda choice: choice[0], reverse=True)
        best = {}
        for score, taken, chosen in choices:
            if len(best) < _MOST_CHOICES:
                best.setdefault(taken.difference(done), (score, chosen))
    return best[frozenset()][1]
