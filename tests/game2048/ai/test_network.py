from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from mplgames.game2048 import Network, agents, bitboards, train

RELEASED = Path(__file__).parents[2] / "released" / "90c1941"


@pytest.fixture(scope="module")
def network():
    return train(100_000, largest_tile=2048, seed=1, progress=False)


@pytest.mark.parametrize(("largest_tile", "top"), [(32768, 15), (4096, 12)])
def test_a_boards_value_is_the_sum_of_its_weights_in_eight_symmetries(largest_tile, top):
    tuples = [[(0, 0), (0, 1), (2, 3)], [(1, 1), (3, 0), (3, 3)]]
    network, rng = Network(tuples, largest_tile), np.random.default_rng(0)
    network.weights[:] = rng.integers(1000, size=len(network.weights))
    tables = network.weights.reshape(2, top + 1, top + 1, top + 1)
    for ranks in rng.integers(16, size=(20, 4, 4)):
        views = [np.rot90(side, turns) for side in (ranks, ranks.T) for turns in range(4)]
        expected = sum(
            table[tuple(min(view[cell], top) for cell in reversed(cells))]
            for table, cells in zip(tables, tuples, strict=True)
            for view in views
        )
        assert network.total(network.features(bitboards.pack(bitboards.FACES[ranks]))) == expected


def test_saving_loses_nothing(network, tmp_path):
    network.save(tmp_path / "mine")
    loaded = Network.load(tmp_path / "mine")
    assert (loaded.tuples, loaded.largest_tile) == (network.tuples, network.largest_tile)
    assert repr(loaded) == repr(network)
    assert np.array_equal(loaded.weights, network.weights)
    assert np.array_equal(loaded.curve, network.curve)


def test_saving_rounded_moves_each_weight_to_a_multiple_of_32(network, tmp_path):
    network.save(tmp_path / "whole")
    network.save(tmp_path / "rounded", rounded=True)
    loaded = Network.load(tmp_path / "rounded")
    assert np.array_equal(loaded.weights, np.rint(network.weights / 32) * 32)
    assert (tmp_path / "rounded").stat().st_size < (tmp_path / "whole").stat().st_size / 2


def test_weights_too_large_to_round_are_refused(tmp_path):
    network = Network([[(0, 0)]])
    network.weights[3] = 1e6
    with pytest.raises(ValueError, match="can be saved rounded"):
        network.save(tmp_path / "mine", rounded=True)


def test_a_network_from_an_earlier_release_gives_the_same_values():
    network = Network.load(RELEASED / "network.npz")
    with np.load(RELEASED / "network.npz") as arrays:
        assert np.array_equal(network.weights, arrays["weights"])
        assert np.array_equal(network.curve, arrays["curve"])
    boards = bitboards.pack(bitboards.FACES[np.arange(32).reshape(2, 4, 4) * 7 // 3 % 6])
    assert network.total(network.features(boards)) == pytest.approx(
        [1583.6207275390625, 1720.8038330078125]
    )


@pytest.mark.parametrize("rounded", [pytest.param(False, marks=pytest.mark.slow), True])
def test_damaged_files_get_one_clear_error(rounded, tmp_path):
    path, rng = tmp_path / "network.npz", np.random.default_rng(0)
    train(2000, tuples=[[(0, 0)]], seed=1, largest_tile=64, progress=False).save(
        path, rounded=rounded
    )
    whole, weights = path.read_bytes(), Network.load(path).weights
    refused = 0
    places = range(0, len(whole), 5 if rounded else 1)
    for place in places:
        flipped = bytearray(whole)
        flipped[place] ^= 1 << rng.integers(8)
        for data in (whole[:place], flipped):
            path.write_bytes(data)
            try:
                assert np.array_equal(Network.load(path).weights, weights)
            except ValueError as error:
                assert str(error).startswith(str(path))
                refused += 1
    assert refused > len(places)


@pytest.mark.parametrize(
    "change",
    [
        {"weights": np.zeros(15)},
        {"weights": np.full(16, np.nan)},
        {"weights": np.zeros(16, object)},
        {"tuples": [[(9, 9)]]},
        {"weights": np.full(16, 1e300)},
        {"largest_tile": 100},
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
    ("name", "dtype", "shape"),
    [
        ("tuples", "i1", (4_000_000, 5, 2)),
        ("tuples", "i1", (10**9, 0, 2)),
        ("tuples", "U10000000", (1, 1, 2)),
        ("largest_tile", "i1", (40_000_000,)),
        ("curve", "f2", (10_000_000, 2)),
        ("weights", "f2", (20_000_000,)),
        ("usual", "i1", (40_000_000,)),
        ("differs", "u1", (40_000_000,)),
        ("offsets", "i1", (40_000_000,)),
    ],
)
def test_a_huge_array_is_refused_before_it_is_read(name, dtype, shape, tmp_path):
    Network([[(0, 0)]]).save(tmp_path / "good.npz", rounded=True)
    with np.load(tmp_path / "good.npz") as good:
        np.savez(tmp_path / "huge.npz", **{key: good[key] for key in good if key != name})
    with (
        ZipFile(tmp_path / "huge.npz", "a", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(f"{name}.npy", "w") as file,
    ):
        header = {"descr": dtype, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        file.write(bytes(1000))
    with pytest.raises(ValueError, match=f"{name} (has the shape|cannot be of type)"):
        Network.load(tmp_path / "huge.npz")


def test_the_shipped_weights_are_small_enough():
    assert Path(agents.__file__).with_name("weights.npz").stat().st_size <= 15 * 10**6
