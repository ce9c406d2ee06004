"""What marks and leagues say, given games that were played in this process."""

import csv
from itertools import permutations

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.stats import binomtest

from mplgames import evaluate
from mplgames.core.rules import Rules, move
from mplgames.lab.grading.choice import Assignment
from mplgames.lab.grading.intake import Download
from mplgames.lab.grading.league import League
from mplgames.lab.grading.marks import Marks
from mplgames.lab.grading.student import Student
from mplgames.lab.running.checking import Verdict
from mplgames.lab.running.game_records import COLUMNS, pack_games
from mplgames.lab.running.outcome import Outcome

PASSED, FAILED = Verdict(True, "Correct"), Verdict(False, "Not yet: <b>2</b> is not 4")


class Walk(Rules):
    """Three steps, each worth `points`."""

    shape, points = (1, 1), -1
    score = property(lambda self: self.points * self.turn)
    status = property(lambda self: "won" if self.turn == 3 else "playing")

    @move
    def step(self):
        return True


class PaidWalk(Walk):
    points = 1


class Bid(Rules):
    """Each player names a number, and the higher wins."""

    shape, score = (1, 1), 5
    to_move = property(lambda self: self.turn % 2)

    def __init__(self, *, seed=None):
        super().__init__(seed)
        self.bids = []

    @property
    def status(self):
        if len(self.bids) < 2:
            return "playing"
        return ["drawn", "won", "lost"][np.sign(int(self.bids[0]) - int(self.bids[1]))]

    @move
    def bid(self, number):
        self.bids.append(number)


def walks(board):
    return ["step"]


def gives_up(board):
    raise NotImplementedError


def bids(number):
    return lambda board, rng: ["bid", number + rng.random() / 2]


def outcome(name, results=None, file="agent.py", **fields):
    student = Student(name, Assignment(agent_name="play"), str(100 + ord(name[0])), file=file)
    if results is not None:
        columns = [results._columns[column].tolist() for column in COLUMNS]
        fields["chunk"] = np.array(list(zip(*columns, strict=True)), pack_games([]).dtype)
    return Outcome(student, **fields)


def download_of(outcomes):
    return Download([each.agent for each in outcomes], [], [], "canvas")


def marks_of(agents, board, mark=None, checks=(), opponent=None, **fields):
    played = {name: evaluate(agent, board, 2, opponent=opponent) for name, agent in agents.items()}
    outcomes = [outcome(name, results, **fields) for name, results in played.items()]
    schedule = next(iter(played.values()))._schedule
    return Marks(download_of(outcomes), outcomes, schedule, mark, checks)


def rows_in(sheet, folder):
    sheet.to_csv(folder / "marks.csv")
    with open(folder / "marks.csv", encoding="utf-8-sig", newline="") as file:
        return {row["submission"]: row for row in csv.DictReader(file)}


def pages_of(sheet, folder):
    sheet.write_feedback(folder / "pages")
    return {page.stem: page.read_text("utf-8") for page in (folder / "pages").iterdir()}


def test_giving_up_earns_no_default_mark_where_steps_cost_points():
    agents = {"ann": walks, "bo": gives_up}
    marks = marks_of(agents, Walk())
    assert [row["mark"] for row in marks.rows.values()] == [-3, None]
    assert "Review bo: no default mark" in str(marks)
    assert [row["mark"] for row in marks_of(agents, PaidWalk()).rows.values()] == [3, 0]
    own = marks_of(agents, Walk(), mark=lambda results: results.wins)
    assert [(row["mark"], row["review"]) for row in own.rows.values()] == [(2, ""), (0, "")]


def test_clean_work_has_no_note_and_an_error_is_named_everywhere(tmp_path):
    clean = marks_of({"ann": walks}, PaidWalk())
    assert (clean.rows["ann"]["review"], clean.rows["ann"]["notes"]) == ("", "")
    assert "Review" not in str(clean)
    assert '__name__ == "__main__":</code> does not run' in pages_of(clean, tmp_path)["ann"]

    error = "cell 3 raised NameError: sns"
    marks = marks_of({"ann": walks}, PaidWalk(), review=[error] * 7, file="a.ipynb")
    row, page = rows_in(marks, tmp_path)["ann"], pages_of(marks, tmp_path)["ann"]
    assert (row["mark"], row["review"]) == ("3.0", "; ".join([*[error] * 5, "and 2 more"]))
    assert f"Review ann: {error}" in str(marks)
    assert (error in page, "# grade: skip" in page, "__main__" in page) == (True, True, False)


def test_the_score_of_a_game_for_two_stays_out_of_the_csv(tmp_path):
    row = rows_in(marks_of({"ann": bids(2)}, Bid(), opponent=bids(1)), tmp_path)["ann"]
    assert (row["wins"], [column for column in row if "score" in column]) == ("2", [])


def test_each_check_has_a_column_and_an_explanation(tmp_path):
    outcomes = [
        outcome("ann", checks={"count": PASSED, "mark": PASSED, "merge": FAILED}),
        outcome("bo", load_error="cannot import: SyntaxError", load_details="def f(:"),
    ]
    marks = Marks(download_of(outcomes), outcomes, None, None, ["count", "mark", "merge"])
    rows, pages = rows_in(marks, tmp_path), pages_of(marks, tmp_path)
    columns = ["mark", "count", "mark (check)", "merge", "first_reason"]
    assert [rows["ann"][column] for column in columns] == ["66.67", "True", "True", "False", ""]
    assert [rows["bo"][column] for column in columns] == [*[""] * 4, "cannot import: SyntaxError"]
    assert "merge: failed</h2>\n<p>Not yet: &lt;b&gt;2" in pages["ann"]
    assert "def f(:" in pages["bo"]
    assert list(marks) == ["ann", "bo"]
    assert marks["ann"]["merge"] == (False, FAILED.explanation, "")
    assert str(marks).splitlines()[1].split()[:5] == ["ann", "66.67", "passed", "passed", "failed"]
    assert [bar.get_width() for bar in marks.plot(Figure().add_subplot()).patches] == [1, 1, 0]


def test_checks_beside_games():
    checks = {"wins": PASSED, "merge": FAILED}
    results = evaluate(walks, Walk(), 2)
    outcomes = [outcome("ann", results, checks=checks)]
    row = Marks(download_of(outcomes), outcomes, results._schedule, None, list(checks)).rows["ann"]
    assert (row["mark"], row["wins"], row["wins (check)"]) == (50, 2, True)


def league_of(agents, mark=None, interrupted=False):
    outcomes = {name: outcome(name) for name in agents}
    outcomes["eve"] = outcome("eve", load_error="cannot import: SyntaxError")
    results = {
        (name, other): evaluate(agents[name], Bid(), 4, opponent=agents[other], name=name)
        for name, other in permutations(agents, 2)
    }
    return League(download_of(outcomes.values()), outcomes, results, mark, interrupted)


@pytest.fixture(scope="module")
def league():
    return league_of({"di": gives_up, "bo": bids(1), "$cy_$": bids(1), "ann": bids(2)})


def test_standings(league):
    assert [standing[:7] for standing in league.standings] == [
        (1, "ann", 12, 12, 0, 0, 1),
        (2, "bo", 12, 4, 4, 4, 0.5),
        (2, "$cy_$", 12, 4, 4, 4, 0.5),
        (4, "di", 12, 0, 0, 12, 0),
    ]
    assert league.marks == {"ann": 100, "bo": 50, "$cy_$": 50, "di": 0, "eve": None}
    bo = league.standings[1]
    assert (bo.low, bo.high) == pytest.approx(binomtest(6, 12).proportion_ci(method="wilson"))
    assert "di forfeited 12, first game 0 against bo: raised NotImplementedError" in str(league)
    assert "eve has no mark: cannot import" in str(league)


def test_repeated_games_do_not_narrow_a_leagues_intervals():
    league = league_of({"ann": lambda board: ["bid", 2], "bo": lambda board: ["bid", 1]})
    two_games = binomtest(2, 2).proportion_ci(method="wilson")
    assert league.standings[0].low == pytest.approx(two_games.low)


def test_a_pairs_games(league):
    assert (league["ann", "bo"].wins, league["bo", "ann"].wins) == (4, 0)
    for key in ["ann", ("ann", "ann"), ("ann", "eve")]:
        with pytest.raises(KeyError, match="two different names out of 'ann', 'bo'"):
            league[key]


def test_the_plot_shows_who_beat_whom(league):
    ax = league.plot(Figure().add_subplot())
    ax.figure.draw_without_rendering()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["ann", "bo", "$cy_$", "di"]
    expected = [[-1, 1, 1, 1], [0, -1, 0.5, 1], [0, 0.5, -1, 1], [0, 0, 0, -1]]
    assert ax.images[0].get_array().filled(-1).tolist() == expected


def test_a_leagues_files(league, tmp_path):
    rows, pages = rows_in(league, tmp_path), pages_of(league, tmp_path)
    assert [(row["rank"], row["mark"]) for row in rows.values()][2:] == [
        ("2", "50.0"),
        ("4", "0.0"),
        ("", ""),
    ]
    assert "4 of 4" in pages["di"] and "raise NotImplementedError" in pages["di"]
    assert "$cy_$" not in pages["di"]
    (tmp_path / "export.csv").write_text("Student,ID,Section,A (1)\nAnn,197,A,\n")
    with pytest.warns(UserWarning, match="no row for"):
        league.fill_gradebook(tmp_path / "export.csv", tmp_path / "upload.csv", "A")
    assert (tmp_path / "upload.csv").read_text().endswith("Ann,197,A,100.00\n")


def test_a_leagues_own_marks_and_none_after_ctrl_c():
    agents = {"ann": bids(2), "bo": bids(1)}
    assert league_of(agents, lambda standing: standing.rank).marks["bo"] == 2
    assert set(league_of(agents, interrupted=True).marks.values()) == {None}
