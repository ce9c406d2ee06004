from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

from mplgames.game2048 import Board, Network, agents, bitboards, train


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


def test_a_board_is_worth_the_sum_of_its_weights_in_eight_views():
    tuples = [[(0, 0), (0, 1), (2, 3)], [(1, 1), (3, 0), (3, 3)]]
    network, rng = Network(tuples), np.random.default_rng(0)
    network.weights[:] = rng.integers(1000, size=len(network.weights))
    tables = network.weights.reshape(2, 16, 16, 16)
    for ranks in rng.integers(16, size=(20, 4, 4)):
        views = [np.rot90(side, turns) for side in (ranks, ranks.T) for turns in range(4)]
        expected = sum(
            table[tuple(view[cell] for cell in reversed(cells))]
            for table, cells in zip(tables, tuples, strict=True)
            for view in views
        )
        assert network.total(network.features(bitboards.pack(bitboards.FACES[ranks]))) == expected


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


def test_saving_loses_nothing(network, tmp_path):
    network.save(tmp_path / "mine")
    loaded = Network.load(tmp_path / "mine")
    assert (loaded.tuples, repr(loaded)) == (network.tuples, repr(network))
    assert np.array_equal(loaded.weights, network.weights)
    assert np.array_equal(loaded.curve, network.curve)


def test_damaged_files_get_one_clear_error(tmp_path):
    path, rng = tmp_path / "network.npz", np.random.default_rng(0)
    train(2000, tuples=[[(0, 0)]], seed=1, progress=False).save(path)
    whole, weights = path.read_bytes(), Network.load(path).weights
    refused = 0
    for place in range(len(whole)):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << rng.integers(8)
        for data in (whole[:place], flipped):
            path.write_bytes(data)
            try:
                assert np.array_equal(Network.load(path).weights, weights)
            except ValueError as error:
                assert str(error).startswith(str(path))
                refused += 1
    assert refused > len(whole)


@pytest.mark.parametrize(
    "change",
    [
        {"weights": np.zeros(15)},
        {"weights": np.full(16, np.nan)},
        {"weights": np.zeros(16, object)},
        {"tuples": [[(9, 9)]]},
        {"tuples": 3},
        {"curve": np.zeros(2)},
    ],
)
def test_files_of_the_wrong_shape_are_refused(change, tmp_path):
    arrays = {"tuples": [[(0, 0)]], "weights": np.zeros(16), "curve": np.zeros((0, 2))}
    np.savez(tmp_path / "odd.npz", **arrays | change)
    with pytest.raises(ValueError, match=r"odd\.npz"):
        Network.load(tmp_path / "odd.npz")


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
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        train(**options)


def test_the_shipped_weights_are_small_enough():
    assert Path(agents.__file__).with_name("weights.npz").stat().st_size <= 10**7
