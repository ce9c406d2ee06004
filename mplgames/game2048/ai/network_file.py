"""The ``.npz`` file of a network. Every array's size is checked before the array is read.

A file holds `tuples`, `curve` and, unless it is 32768, `largest_tile`. The weights are either
the one array `weights`, or rounded to multiples of `STEP` and kept in three arrays:

- `usual`: for each set of siblings, the median of their weights.
- `differs`: one bit for each weight, set if it is not the usual one.
- `offsets`: for each set bit, how far the weight is from the usual one.

Siblings are the weights of a table that differ only in the tile on the tuple's last cell.
"""

import math
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

MAX_MEGABYTES = 540  # a little over the weights of the largest network
#: What a rounded weight is a multiple of.
STEP = 32
#: The kinds of numpy type that an array may have.
INTEGERS, FLOATS = "iu", "f"


def read_array(archive: ZipFile, name: str, kinds: str, *limits: int) -> np.ndarray:
    """Return an array of one of these `kinds`, whose sides are no longer than `limits`."""
    entry = archive.getinfo(f"{name}.npy")
    # Other compressions, and other versions of the header, unpack without a limit.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError(f"{name} is not compressed as numpy does it")
    with archive.open(entry) as file:
        if npy.read_magic(file) != (1, 0):
            raise ValueError(f"{name} is not a plain array")
        shape, _, dtype = npy.read_array_header_1_0(file)
        if dtype.kind not in kinds:
            raise ValueError(f"{name} cannot be of type {dtype.name}")
        if len(shape) != len(limits) or not all(
            0 <= side <= limit for side, limit in zip(shape, limits, strict=True)
        ):
            raise ValueError(f"{name} has the shape {shape}, and the limit is {limits}")
        if math.prod(shape) * dtype.itemsize > MAX_MEGABYTES * 10**6:
            raise ValueError(f"{name} unpacks to more than {MAX_MEGABYTES} MB")
        file.seek(0)
        array: np.ndarray = npy.read_array(file, allow_pickle=False)
        if file.read(1):  # reading to the end also checks the checksum
            raise ValueError(f"{name} is longer than its shape")
        return array


def rounded_arrays(siblings: NDArray[np.float32]) -> dict[str, np.ndarray]:
    """Return the arrays that stand for weights of shape ``(tables, siblings, sets)``."""
    steps = np.rint(siblings / STEP)
    if not np.abs(steps).max() < 2**14:  # so that their differences fit 16 bits too
        raise ValueError(f"only weights below {2**14 * STEP:,} can be saved rounded")
    whole = steps.astype(np.int16)
    usual = np.sort(whole, axis=1)[:, whole.shape[1] // 2]
    offsets = (whole - usual[:, None]).ravel()
    differs = offsets != 0
    return {"usual": usual.ravel(), "differs": np.packbits(differs), "offsets": offsets[differs]}


def read_weights(archive: ZipFile, siblings: NDArray[np.float32]) -> None:
    """Fill an array of shape ``(tables, siblings, sets)`` with the weights in a file."""
    weights = siblings.reshape(-1)
    if "weights.npy" in archive.namelist():
        with np.errstate(over="ignore"):  # what does not fit becomes infinite, and is refused
            weights[:] = _read_exactly(archive, "weights", FLOATS, weights.size)
        if not np.isfinite(weights).all():
            raise ValueError("its weights must be finite")
        return
    sets, mask_bytes = siblings[:, 0].size, math.ceil(weights.size / 8)
    usual = _read_exactly(archive, "usual", INTEGERS, sets)
    siblings[:] = usual.reshape(len(siblings), 1, -1).astype(np.float32) * STEP
    mask = _read_exactly(archive, "differs", INTEGERS, mask_bytes)
    places = np.flatnonzero(np.unpackbits(mask.astype(np.uint8), count=weights.size).view(bool))
    offsets = _read_exactly(archive, "offsets", INTEGERS, len(places))
    np.add.at(weights, places, offsets.astype(np.float32) * STEP)


def _read_exactly(archive: ZipFile, name: str, kinds: str, length: int) -> np.ndarray:
    if len(array := read_array(archive, name, kinds, length)) != length:
        raise ValueError("its arrays do not fit its tuples")
    return array
