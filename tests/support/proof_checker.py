"""Checks each step of a proof from the step's data alone, sharing no code with the solver."""

import re
from itertools import product

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

BEGINS_A_CASE = ("suppose", "first case", "second case", "way")
CONCLUDES_CASES = ("so", "either way", "every way")


def around(position, number):
    """The covered neighbours of a number."""
    return [cell for cell in position.grid.neighbours(*number) if position.numbers[cell] < 0]


def fits(position, numbers, facts, with_total=False, bounds=()):
    """Whether any layout fits some numbers and facts, and the mine count if `with_total`.

    Each of `bounds` is one more constraint: (cells, fewest mines, most mines).
    """
    sums = [(around(position, at), position.numbers[at], position.numbers[at]) for at in numbers]
    sums += bounds
    if with_total:
        everywhere = list(map(tuple, np.argwhere(position.covered).tolist()))
        sums.append((everywhere, position.mine_count, position.mine_count))
    if not sums:
        return True
    free = sorted({cell for cells, _, _ in sums for cell in cells} - set(facts))
    rows = np.array([[cell in cells for cell in free] for cells, _, _ in sums], int)
    placed = np.array([sum(facts.get(cell, 0) for cell in cells) for cells, _, _ in sums])
    low, high = (np.array([each[side] for each in sums]) - placed for side in (1, 2))
    if len(free) <= 12:
        totals = (np.arange(2 ** len(free))[:, None] >> np.arange(len(free)) & 1) @ rows.T
        return bool(((low <= totals) & (totals <= high)).all(axis=1).any())
    constraint = LinearConstraint(rows, low, high)
    result = milp(np.zeros(len(free)), constraints=constraint, integrality=1, bounds=Bounds(0, 1))
    assert result.status in (0, 2), result.message
    return result.status == 0


def follows_from_mine_count(position, step, facts, groups):
    """Whether a step's result follows from the mine count and the bounds on `groups` alone."""
    low = step.rule == "count at least"
    bounds = [(cells, n if low else 0, len(cells) if low else n) for cells, n in groups.items()]
    opposites = [{cell: not mine} for cell, mine in step.found.items()] or [{}]
    return not any(fits(position, (), facts | other, True, bounds) for other in opposites[:3])


def every_way(position, step, facts, groups):
    """Every way to satisfy a step's numbers, as the mines in each group, found by brute force."""
    others = position.covered.sum() - len(facts) - sum(map(len, groups))
    ways = {()}
    for group in groups:
        longer = ((*way, mines) for way, mines in product(ways, range(len(group) + 1)))
        ways = {
            way for way in longer if can_be_completed(position, step.numbers, facts, groups, way)
        }
    left = position.mine_count - sum(facts.values())
    return {way for way in ways if "count" not in step.rule or 0 <= left - sum(way) <= others}


def can_be_completed(position, numbers, facts, groups, way):
    """Whether each number can still be satisfied, if the first groups have the mines in `way`."""
    for at in numbers:
        near = set(around(position, at))
        touched = [place for place, group in enumerate(groups) if near.issuperset(group)]
        assert all(near.isdisjoint(g) for place, g in enumerate(groups) if place not in touched)
        has = sum(facts.get(cell, 0) for cell in near)
        has += sum(way[place] for place in touched if place < len(way))
        room = sum(len(groups[place]) for place in touched if place >= len(way))
        if not has <= position.numbers[at] <= has + room:
            return False
    return True


def check_ways(position, intro, ways, conclusion, known):
    """Assert that the listed ways are all the ways, and that each one gives the conclusion."""
    owners = {}
    for at in intro.numbers:
        for cell in set(around(position, at)) - set(known):
            owners.setdefault(cell, []).append(at)
    groups = sorted({tuple(sorted(c for c in owners if owners[c] == o)) for o in owners.values()})
    listed = [
        tuple(way.groups.get(group) or sum(way.found[cell] for cell in group) for group in groups)
        for way in ways
    ]
    assert sorted(listed) == sorted(every_way(position, intro, known, groups))
    assert f"only {len(ways)} way" in intro.words
    ((cell, mine),) = conclusion.found.items()
    for way in listed:
        bounds = [(group, mines, mines) for group, mines in zip(groups, way, strict=True)]
        assert not fits(position, (), known | {cell: not mine}, "count" in intro.rule, bounds)


def check_words(position, step):
    """Assert that the words and the picture refer to the same cells, and that sums are right."""
    words = re.sub(r"^(This flag is wrong|Right|Wrong)\. ", "", step.words)
    assert words.count(".") == 1 and words[0].isupper() and not re.search(r"\(\d", words)
    letters = set(re.findall(r"\b[A-Z]\b", re.sub(r"^A (?=\d)", "", words)))
    if "those groups" in words:
        letters |= {step.labels[cell] for group in step.groups for cell in group}
    assert letters == set(step.labels.values()) and set(step.labels) <= set(step.outlines)
    numbers = [cell for cell in step.outlines if not position.covered[cell]]
    for cell in set(step.outlines) - set(numbers) - set(step.labels):
        assert (step.known | step.supposed)[cell] and re.search(r"its mines?|touches", words)
    named = set()
    for side, digit in re.findall(r"[Tt]he (outlined|left|right|upper|lower) (\d)\b", words):
        twins = sorted(cell for cell in numbers if position.numbers[cell] == int(digit))
        assert len(twins) == (1 if side == "outlined" else 2)
        assert side == "outlined" or (side in ("left", "right")) == (twins[0][0] == twins[1][0])
        named.add(twins[side in ("right", "lower")])
        assert f"{digit} at {twins[side in ('right', 'lower')]}" in step.in_print
    pattern = re.match(r"A ([\d-]+) pattern", words)
    if pattern:
        digits = "-".join(str(position.numbers[cell]) for cell in sorted(numbers))
        assert pattern[1] in (digits, digits[::-1])
    else:
        assert named == set(numbers) or "outlined numbers" in words
    for sum_, result in re.findall(r"(\d+(?: [-+] \d+)+) = (\d+)", words):
        assert sum(map(int, sum_.replace(" ", "").replace("-", "+-").split("+"))) == int(result)


def check_proof(position, hint):
    """Assert that each step of a hint follows from the numbers it names and the earlier steps."""
    known = {}  # the cells that are proved
    supposed = {}  # the current assumption, and what has followed from it
    assumption = {}
    cases = []  # the first case, while the second is being followed
    groups = {}  # from an "at least" or "at most" step, for the step that uses the mine count
    contradicted = False
    assert hint.reason.count("opposite edges meet") <= 1
    rules = [step.rule for step in hint.steps]
    assert rules.count("first case") == rules.count("second case") == rules.count("either way")
    for place, step in enumerate(hint.steps):
        check_words(position, step)
        rule = step.rule
        facts = known | supposed
        assert not contradicted or rule == "so"
        assert all(position.covered[cell] and cell not in known for cell in step.found)
        assert not any(position.covered[at] for at in step.numbers)
        if rule in BEGINS_A_CASE:
            assert rule in ("second case", "way") or not supposed
            assert rule != "second case" or supposed
            cases = [*cases, supposed] if rule == "second case" else []
            supposed = {}
            assumption = dict(step.found)
        elif rule == "so":
            assert contradicted and step.found == {
                cell: not mine for cell, mine in assumption.items()
            }
        elif rule == "either way":
            ((cell, mine),) = assumption.items()
            (first,) = cases
            assert next(iter(first.items())) == (cell, not mine)
            assert step.found.items() <= first.items() & supposed.items()
        elif rule == "every way":
            start = max(n for n in range(place) if hint.steps[n].rule.startswith("ways"))
            check_ways(position, hint.steps[start], hint.steps[start + 1 : place], step, known)
        elif rule in ("at least", "at most"):
            assert f"{sum(step.groups.values())}" in step.words
            groups = step.groups
            assert sum(map(len, groups)) == len(set().union(*groups))
            for cells, mines in groups.items():
                beyond = (cells, 0, mines - 1) if rule == "at least" else (cells, mines + 1, 99)
                assert any(not fits(position, [at], facts, False, [beyond]) for at in step.numbers)
        elif rule.startswith("count"):
            assert step.groups == groups and follows_from_mine_count(position, step, facts, groups)
            assert (
                re.search(f"has (only )?{position.mine_count} mine", step.words)
                and hint.uses_mine_count
            )
            contradicted = not step.found
            groups = {}
        elif rule == "pair" and step.groups:
            ((cells, mines),) = step.groups.items()
            assert not fits(position, step.numbers[:1], facts, False, [(cells, 0, mines - 1)])
        elif not rule.startswith("ways"):
            assert rule in (
                "full",
                "all mines",
                "pair",
                "fills",
                "settled",
                "trial",
                "trial and count",
            )
            assert len(step.numbers) == {"full": 1, "pair": 2, "fills": 2}.get(
                rule, len(step.numbers)
            )
            for cell, mine in step.found.items():
                numbers = step.numbers
                if rule == "all mines":  # each cell follows from one number
                    numbers = [at for at in numbers if cell in around(position, at)][:1]
                assert not fits(position, numbers, facts | {cell: not mine}, "count" in rule)
            contradicted = not step.found
            if (
                rule in ("all mines", "pair") and not contradicted
            ):  # no mine that it finds is left out
                shared = around(position, step.numbers[1]) if rule == "pair" else ()
                assert {*around(position, step.numbers[0])} <= {*facts, *step.found, *shared}
            assert step.numbers or "count" in rule
            assert not contradicted or not fits(position, step.numbers, facts)
        assert (contradicted and rule != "so") == step.words.startswith("But")
        if rule in CONCLUDES_CASES:
            supposed = {}
            contradicted = False
        if supposed or rule in BEGINS_A_CASE:
            supposed.update(step.found)
        else:
            known.update(step.found)
        assert (step.known, step.supposed) == (known, supposed)
    assert not supposed and hint.steps[-1].found[hint.cell] == (hint.kind == "mine")
    assert set(hint.evidence) == {at for step in hint.steps for at in step.numbers}
