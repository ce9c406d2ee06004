import matplotlib.pyplot as plt
import numpy as np
import pytest

from mplgames.game2048 import Batch, Board, Network, agents, bitboards, train


@pytest.fixture(scope="module")
def network():
    return train(600_000, seed=1, progress=False)


def mean_score(agent):
    boards = [Board(seed=seed) for seed in range(5)]
    for board in boards:
        while not board.over:
            board.move(agent(board.tiles))
    return np.mean([board.score for board in boards])


def test_training_learns_to_play_the_real_game(network):
    moves, scores = network.curve.T
    assert moves[-1] == pytest.approx(600_000, abs=512)
    assert scores[-1] > 4 * scores[0]
    assert mean_score(agents.from_network(network)) > 3 * mean_score(agents.from_network(Network()))


def test_a_seed_reproduces_the_weights():
    first, again, other = (train(20_000, seed=seed, progress=False).weights for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_seed_keeps_its_network_between_releases():
    assert train(100_000, seed=1, progress=False).curve[-1].tolist() == [98304.0, 2248.0]


def test_training_goes_on_from_a_network_with_smaller_tuples(network):
    tuples = [
        [*cells, (3, 3) if index % 2 else (2, 0)] for index, cells in enumerate(network.tuples)
    ]
    before = network.weights.copy()
    grown = train(1, start=network, tuples=tuples, largest_tile=1024, seed=1, progress=False)
    # One step of learning has changed only the weights of tiles up to 8.
    boards = bitboards.pack(2 ** np.random.default_rng(0).integers(4, 11, (50, 4, 4)))
    assert np.array_equal(
        grown.total(grown.features(boards)), network.total(network.features(boards))
    )
    assert np.array_equal(network.weights, before)


def test_games_stop_when_they_pass_the_largest_tile(network):
    scores = train(60_000, start=network, largest_tile=64, seed=1, progress=False).curve[:, 1]
    assert 500 < scores.min() < scores.max() < 1500  # making a 128 scores about 700


@pytest.mark.slow
def test_a_focus_on_late_play_practises_fuller_boards(network, monkeypatch):
    sums, step = [], Batch.step

    def watched_step(batch, *args, **options):
        sums.append(batch.tiles.sum())
        return step(batch, *args, **options)

    def mean_sum(focus):
        train(200_000, start=network, largest_tile=64, focus=focus, seed=1, progress=False)
        return np.mean(sums[-200:])

    monkeypatch.setattr(Batch, "step", watched_step)
    assert 1.2 * mean_sum("all") < min(mean_sum("late"), mean_sum("end"))


def test_a_tile_that_is_new_to_a_network_starts_out_like_a_smaller_one():
    start = Network([[(0, 0), (0, 1), (0, 2)]], largest_tile=64)
    start.weights[:] = np.arange(len(start.weights))
    grown = train(1, start=start, largest_tile=256, seed=1, progress=False)
    assert grown.tables[0, 7, 6, 4] == start.tables[0, 6, 5, 4]  # 128, 64, 16 is like 64, 32, 16
    assert grown.tables[0, 8, 8, 5] == start.tables[0, 6, 6, 5]
    assert grown.tables[0, 6, 5, 3] == start.tables[0, 6, 5, 3]


@pytest.mark.slow
def test_pruning_keeps_the_weights_that_play_needs(network, tmp_path):
    whole, pruned = (
        train(200_000, start=network, keep=keep, seed=2, progress=False) for keep in (None, 15_000)
    )
    # In each set of weights that differ in one cell, those not kept have one value.
    steps = np.diff(np.sort(pruned.tables, axis=1), axis=1)
    assert 10_000 < np.count_nonzero(steps) <= 15_000
    assert mean_score(agents.from_network(pruned)) > mean_score(agents.from_network(whole)) / 2


def test_an_interrupt_keeps_what_was_learnt(capsys):
    def interrupt(network):
        raise KeyboardInterrupt

    network = train(10**7, seed=1, callback=interrupt)
    assert len(network.curve) == 1
    assert network.weights.any()
    assert "interrupted" in capsys.readouterr().err


def test_the_curve_plots(network):
    ax = network.plot()
    assert np.array_equal(ax.lines[0].get_ydata(), network.curve[:, 1])
    assert network.plot(ax, label="again") is ax
    plt.close(ax.figure)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"moves": 0}, "moves"),
        ({"tuples": "huge"}, "small, large"),
        ({"tuples": []}, "tuples"),
        ({"tuples": [[0, 1, 2]]}, "row, col"),
        ({"tuples": [[(0, 0)], [(0, 0), (0, 1)]]}, "equally long"),
        ({"tuples": [[divmod(cell, 4) for cell in range(7)]]}, "1 to 6"),
        ({"tuples": [[(0, 0), (0, 0)]]}, "twice"),
        ({"tuples": [[(0, 4)]]}, "off the 4x4"),
        ({"largest_tile": 3000}, "power of two"),
        ({"largest_tile": 65536}, "largest_tile"),
        ({"start": "mine.npz"}, "start must come from"),
        ({"start": Network("small"), "tuples": "large"}, "part of the new tuple"),
        ({"focus": "start"}, "all, late, end"),
        ({"keep": 0}, "keep"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        train(**options)
