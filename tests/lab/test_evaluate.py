import contextlib
import os
import pickle
import random
import signal
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from scipy import stats

from mplgames import compare, evaluate, game2048, minesweeper
from mplgames.core import agents as core_agents
from mplgames.core.rules import Rules, move
from mplgames.game2048.agents import greedy
from mplgames.lab.results.intervals import mean_interval, rate_interval
from mplgames.minesweeper import agents

MINES, TILES = minesweeper.Board(), game2048.Board(3, target=64)
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def outcomes(results):
    return [game._replace(seconds=0) for game in results]


class UnprintableError(Exception):
    def __str__(self):
        raise RuntimeError

    __repr__ = __str__


def throw(error):
    raise error


def by_global_chance():
    """Return a closure, which reaches workers the way a notebook's function does."""

    def agent(position):
        cells = np.argwhere(position.covered)
        return cells[(random.randrange(999) + np.random.randint(999)) % len(cells)]  # noqa: NPY002

    return agent


def test_results_agree_with_playing_the_same_seeds_by_hand():
    results = evaluate(greedy, TILES, 30, seed=3)
    boards, moves = [TILES.fresh(int(seed)) for seed in results.seeds], 0
    for board in boards:
        while not board.over:
            moves += board.move(greedy(board.tiles))
    assert results.scores.tolist() == [board.score for board in boards]
    assert 0 < results.win_rate == np.mean([board.status == "won" for board in boards]) < 1
    assert results.tile_rates[64] == results.win_rate
    assert results.time_per_move == pytest.approx(results.seconds.sum() / moves)


def test_seeds_extend_and_do_not_overlap():
    short, long, other = (
        evaluate(agents.random, MINES, games, seed=seed) for games, seed in [(5, 0), (9, 0), (9, 1)]
    )
    assert outcomes(short) == outcomes(long)[:5]
    assert len({*long.seeds, *other.seeds}) == 18


@pytest.mark.slow
@pytest.mark.parametrize("agent", [agents.simple, by_global_chance()])
def test_results_do_not_depend_on_n_jobs(agent):
    one, two = (evaluate(agent, MINES, 60, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert outcomes(one) == outcomes(two)
    assert not one.forfeits


@pytest.mark.slow
def test_a_students_rules_reach_the_workers():
    class Generous(game2048.Board):
        def move(self, direction):
            self.score += 1000
            return super().move(direction)

    results = evaluate(greedy, Generous(2), 4, n_jobs=2)
    assert (results.scores // 1000).tolist() == results.moves.tolist()


def test_the_callers_global_generators_are_left_as_they_were():
    before = pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002
    evaluate(by_global_chance(), MINES, 3)
    assert pickle.dumps((random.getstate(), np.random.get_state())) == before  # noqa: NPY002


@pytest.mark.slow
def test_a_dask_cluster_on_loopback_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    here = os.getpid()

    def agent(position, rng):
        assert os.getpid() != here
        return agents.simple(position, rng=rng)

    with cluster, distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
        results = evaluate(agent, MINES, 40, move_timeout=30)
        assert all(address.startswith("tcp://127.0.0.1:") for address in client.nthreads())
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > 0
    assert outcomes(results) == outcomes(evaluate(agents.simple, MINES, 40))


def test_an_agent_cannot_alter_the_board_through_its_argument():
    def vandal(tiles):
        direction = greedy(tiles)
        tiles[:] = 1024
        return direction

    def forger(position):
        answer = agents.safest(position)
        position.numbers.base[:], position.flags.base[:] = 0, True
        assert not any(isinstance(value, Rules) for value in vars(position).values())
        return answer

    assert outcomes(evaluate(vandal, TILES, 5)) == outcomes(evaluate(greedy, TILES, 5))
    assert outcomes(evaluate(forger, MINES, 5)) == outcomes(evaluate(agents.safest, MINES, 5))


def test_an_agent_sees_the_rule_for_the_first_click():
    boards = MINES.fresh(first_click="safe"), MINES
    starts = [evaluate(agents.best, board, 1).history(0).board.start for board in boards]
    assert starts[0] == (0, 0) != starts[1]


@pytest.mark.parametrize(
    ("misdeed", "reason"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError: division by zero (in <lambda>, line"),
        (sys.exit, "raised SystemExit"),
        (lambda: throw(UnprintableError()), "raised UnprintableError: (its __str__ is broken)"),
        (lambda: throw(GeneratorExit("\x1b[2J")), "raised GeneratorExit: ?[2J"),
        (UnprintableError, "illegal move <UnprintableE"),
        (lambda: None, "illegal move None"),
        (lambda: (-1, 0), "illegal move (-1, 0): cell is off"),
        (lambda: (1.5, 2), "illegal move"),
        (lambda: "up", "illegal move 'up'"),
        (lambda: (0, 0), "no progress"),
        (lambda: np.empty((0, 2), int), "no progress"),
    ],
)
def test_a_forfeit_has_its_reason_and_position_and_the_rest_go_on(misdeed, reason):
    shown = []

    def agent(position):
        if position.numbers[1, 1] == 2:
            shown.append(position)
            return misdeed()
        return agents.safest(position) if position.numbers[0, 0] == 0 else (0, 0)

    results = evaluate(agent, MINES, 20)
    assert 0 < len(shown) < len(results) == 20
    assert [forfeit.position for forfeit in results.forfeits] == shown
    for forfeit in results.forfeits:
        assert forfeit.reason.startswith(reason)
        assert not results.won[forfeit.game]
    assert reason in str(results)


@pytest.mark.slow
def test_an_agent_that_crashes_its_worker_forfeits_only_that_game():
    def failing_with(fail):
        def agent(position):
            return fail() if position.numbers[1, 1] == 2 else agents.safest(position)

        return agent

    crashing = evaluate(failing_with(lambda: os._exit(3)), MINES, 30, n_jobs=2)
    raising = evaluate(failing_with(lambda: 1 / 0), MINES, 30)
    assert crashing.scores.tolist() == raising.scores.tolist()
    assert 0 < len(crashing.forfeits) == len(raising.forfeits) < 30
    for crash, error in zip(crashing.forfeits, raising.forfeits, strict=True):
        assert (crash.game, crash.position) == (error.game, error.position)
        assert crash.reason == "crashed: its process exited with status 3"


def test_a_direction_that_moves_nothing_forfeits():
    results = evaluate(lambda tiles: "left", TILES, 3)
    assert results.reasons == ["no progress: 'left' changes nothing"] * 3


def test_any_rules_can_be_evaluated_and_an_endless_game_is_cut_off():
    class Counter(Rules):
        shape, total = (1, 1), 0
        status = property(lambda self: "won" if self.total == 3 else "playing")

        @move
        def add(self, amount=1):
            self.total += amount

    results = evaluate(lambda board: ("add", 2) if board.total else ("add",), Counter(), 2)
    assert [step.move for step in results.history(1).steps] == [("add",), ("add", 2)]
    assert results.win_rate == 1
    endless = evaluate(lambda board: ("add", 2), Counter(), 1, max_moves=50)
    assert "max_moves=50" in endless[0].forfeit


def test_impossible_settings_are_not_blamed_on_the_agent():
    with pytest.raises(ValueError, match="guess"):
        evaluate(lambda position: (0, 0), minesweeper.Board(rows=2, cols=2, mines=1, no_guess=True))


@posix
@pytest.mark.parametrize("n_jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_timeout_interrupts_endless_loops(n_jobs):
    def spinning(tiles):
        while True:
            pass

    def stubborn(tiles):
        while True:
            try:  # noqa: SIM105
                time.sleep(100)
            except:  # noqa: E722
                pass

    before = signal.getsignal(signal.SIGALRM), sys.gettrace()
    for agent in (spinning, stubborn):
        results = evaluate(agent, TILES, 3, move_timeout=0.03, n_jobs=n_jobs)
        assert results.reasons == ["timeout: no answer within 0.03 s"] * 3
    assert (signal.getsignal(signal.SIGALRM), sys.gettrace()) == before
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def spinning(tiles):
    while True:
        pass


def swallowing(tiles):
    while True:
        try:  # noqa: SIM105
            spinning(tiles)
        except:  # noqa: E722
            pass


def slow(tiles):
    time.sleep(0.06)
    return greedy(tiles)


@pytest.mark.parametrize("agent", [spinning, swallowing, slow])
def test_the_timeout_needs_no_alarm(agent, monkeypatch):
    with ThreadPoolExecutor() as pool:
        in_thread = pool.submit(evaluate, agent, TILES, 2, move_timeout=0.02).result()
    monkeypatch.delattr(signal, "setitimer", raising=False)
    tracer = sys.gettrace()
    on_windows = evaluate(agent, TILES, 2, move_timeout=0.02)
    assert in_thread.reasons == on_windows.reasons == ["timeout: no answer within 0.02 s"] * 2
    assert sys.gettrace() is tracer


def test_a_slow_import_is_not_a_timeout(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("import time; time.sleep(0.7)")
    monkeypatch.syspath_prepend(tmp_path)

    def agent(tiles):
        import slow_to_import  # noqa: F401

        return greedy(tiles)

    assert evaluate(agent, TILES, 1, move_timeout=0.3).forfeits == []


@pytest.mark.parametrize("finished", [0, 17])
def test_ctrl_c_keeps_every_finished_game(finished):
    whole, calls = evaluate(greedy, TILES, 40), []

    def agent(tiles):
        calls.append(tiles)
        if len(calls) == whole.moves[:finished].sum() + 2:
            raise KeyboardInterrupt
        return greedy(tiles)

    comparison = compare([greedy, agent, game2048.agents.random], TILES, 40)
    assert list(comparison) == ["greedy", "agent"]
    assert outcomes(comparison["agent"]) == outcomes(whole)[:finished]
    assert f"agent was interrupted after {finished} games" in str(comparison)


@pytest.mark.slow
def test_ctrl_c_with_workers(monkeypatch):
    def update(bar, games):
        if games > 1:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("tqdm.tqdm.update", update)
    old = signal.signal(signal.SIGINT, signal.default_int_handler)
    with contextlib.ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGINT, old)
        results = evaluate(greedy, TILES, 10**9, n_jobs=2)
    assert results.interrupted
    assert results.history(-1).board.score == results.scores[-1] > 0


def test_the_history_is_the_game_that_was_played_whatever_the_agents_chance():
    answers = []

    def agent(tiles):
        legal = game2048.Board.from_tiles(tiles).legal_moves
        answers.append(random.SystemRandom().choice(legal))
        return answers[-1]

    results = evaluate(agent, TILES, 30)
    histories = [results.history(game) for game in range(30)]
    assert [step.move[1] for history in histories for step in history.steps] == answers
    assert [history.board.score for history in histories] == results.scores.tolist()
    with pytest.raises(ValueError, match="no game 30"):
        results.history(30)


def test_memory_grows_by_little_for_each_game():
    results = evaluate(game2048.agents.random, TILES, 400)
    data = pickle.dumps(results)
    tracemalloc.start()
    twin = pickle.loads(data)
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert size / len(twin) < 200


def test_intervals_agree_with_scipy():
    for wins, games in [(0, 10), (3, 10), (10, 10), (4012, 10_000)]:
        expected = stats.binomtest(wins, games).proportion_ci(method="wilson")
        assert rate_interval(wins, games) == pytest.approx(tuple(expected))
    values = [3, 1, 4, 1, 5, 9]
    assert mean_interval(values) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_compare_pairs_the_games():
    comparison = compare([agents.simple, agents.safest, agents.simple], MINES, 40, seed=2)
    assert list(comparison) == ["simple", "safest", "simple (3)"]
    assert outcomes(comparison["simple"]) == outcomes(comparison["simple (3)"])
    wins = [comparison[name].won.astype(int) for name in ("safest", "simple")]
    expected = np.mean(wins[0] - wins[1]), *stats.ttest_rel(*wins).confidence_interval()
    assert comparison.difference("safest", "simple") == pytest.approx(expected)
    assert f"safest leads simple by {expected[0]:.1%}" in str(comparison)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"agent": "best"}, "is a function"),
        ({"agent": lambda: 0}, "takes one argument"),
        ({"board": minesweeper.Board}, "must be a Board"),
        ({"board": []}, "must be a Board"),
        ({"board": [MINES, TILES]}, "two games"),
        ({"board": [MINES], "games": 2}, "drop games"),
        ({"board": minesweeper.Board.from_text("!1")}, "already over"),
        ({"opponent": agents.random}, "game for one"),
        ({"games": 0}, "games must be"),
        ({"games": 2.5}, "games must be"),
        ({"seed": -1}, "seed must be"),
        ({"n_jobs": 0}, "n_jobs cannot be 0"),
        ({"move_timeout": 0}, "move_timeout must be"),
    ],
)
def test_bad_input(change, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(**{"agent": agents.random, "board": MINES} | change)


@pytest.mark.parametrize("bad", [[], agents.random, [agents.random, 7]])
def test_bad_lists_of_agents(bad):
    with pytest.raises(ValueError, match="function"):
        compare(bad, MINES)


def test_a_game_that_is_won_stays_won_when_max_moves_stops_it():
    results = evaluate(game2048.agents.random, game2048.Board(8, target=32), 6, max_moves=30)
    assert 0 < results.win_rate == results.reach_rate(32) < 1
    assert [bool(reason) for reason in results.reasons] == (~results.won).tolist()


def test_a_subclasss_own_keyword_and_large_counts_are_played():
    class Inflated(minesweeper.Board):
        def __init__(self, *args, factor=1, **settings):
            self.factor = factor
            super().__init__(*args, **settings)

        def count_neighbours(self, mines):
            return super().count_neighbours(mines) * self.factor

    seen = set()

    def agent(position, rng):
        seen.update(position.numbers.ravel().tolist())
        return agents.random(position, rng=rng)

    assert evaluate(agent, Inflated(factor=9), 5).forfeits == []
    assert {-1, 0, 9} <= seen <= {-1, *range(0, 73, 9)}


def test_a_given_board_is_played_from():
    board = game2048.Board.from_tiles([[1024, 1024], [2, 4]])
    results = evaluate(greedy, board, 4)
    assert results.win_rate == 1
    assert results.history(2).start.tiles.tolist() == board.tiles.tolist()
    assert board.turn == 0


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_list_gives_exactly_those_games(n_jobs):
    boards = [minesweeper.Board.from_text(text) for text in ("..*", "*..", "...*") * 3]
    comparison = compare([lambda position: (0, 0), agents.best], iter(boards), n_jobs=n_jobs)
    results = comparison["<lambda>"]
    assert results.won.tolist() == [True, False, True] * 3
    assert results.history(8).board.mines.tolist() == [[False, False, False, True]]
    assert (len(comparison["best"]), results.label) == (9, "mixed boards")
    assert not any(board.clicked.any() for board in boards)


def test_importing_is_not_counted_as_thinking(tmp_path, monkeypatch):
    (tmp_path / "imported_late.py").write_text("import time; time.sleep(0.01)")
    monkeypatch.syspath_prepend(tmp_path)

    def agent(position):
        import imported_late  # noqa: F401

    first, second = evaluate(agent, MINES, 2).seconds
    assert first == 0 < second


def test_one_game_played_again_on_a_given_board_is_one_piece_of_evidence():
    results = evaluate(agents.safest, minesweeper.Board.from_text("..*"), 50)
    assert (results.wins, results.distinct_games) == (50, 1)
    assert results.win_rate_interval == rate_interval(1, 1)
    assert results.score_interval == (-np.inf, np.inf)


class Coin(Rules):
    shape, score, actions = (1, 1), 0, (("call",),)
    status = property(lambda self: "lost" if self.turn else "playing")

    @move
    def call(self):
        self.score = self.stable_rng().choice([-1.5, 0.76])


def test_the_same_moves_are_new_evidence_where_chance_decides():
    assert evaluate(core_agents.random, Coin(), 30).distinct_games == 30
    assert evaluate(core_agents.random, [Coin(seed=1), Coin(seed=2)] * 9).distinct_games == 2


@pytest.mark.parametrize(("slip", "distinct"), [(0, 1), (0.05, 100)])
def test_games_that_coincide_by_chance_are_separate_trials(slip, distinct):
    class Corridor(Rules):
        shape, place = (1, 3), 0
        status = property(lambda self: "won" if self.place == 3 else "playing")

        @move
        def step(self):
            self.place += self.stable_rng().random() >= slip

    assert evaluate(lambda board: ("step",), Corridor(), 100).distinct_games == distinct


def test_scores_may_be_fractions_and_negative():
    results = evaluate(core_agents.random, Coin(), 30)
    assert {game.score for game in results} == {-1.5, 0.76}
    assert results.summary()["most points"] == "0.76"
    assert results.summary()["mean points"].startswith(f"{results.scores.mean():.3f} +/- ")
    assert sum(bar.get_height() for bar in results.plot().patches) == 30
    assert results.history(3).board.score == results.scores[3]


def test_an_agent_is_given_the_legal_moves_if_it_asks():
    assert evaluate(core_agents.random, TILES, 3).forfeits == []
