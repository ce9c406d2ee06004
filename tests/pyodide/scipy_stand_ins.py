"""The four scipy calls that the package makes, for a Pyodide that has no scipy."""

import math
import sys
from types import ModuleType

import numpy as np


def convolve2d(array, kernel, mode="full", boundary="fill"):
    assert mode == "same" and kernel.shape == (3, 3)
    padded = np.pad(array, 1, "wrap" if boundary == "wrap" else "constant")
    rows, cols = array.shape
    total = np.zeros_like(array)
    for (row, col), weight in np.ndenumerate(kernel[::-1, ::-1]):
        total += weight * padded[row : row + rows, col : col + cols]
    return total


def coo_array(entries, shape):
    _, (starts, ends) = entries
    return shape[0], list(zip(starts.tolist(), ends.tolist(), strict=True))


def connected_components(graph, directed):
    size, links = graph
    parents = list(range(size))

    def root(node):
        while parents[node] != node:
            node = parents[node]
        return node

    for start, end in links:
        low, high = sorted([root(start), root(end)])
        parents[high] = low
    roots, labels = np.unique([root(node) for node in range(size)], return_inverse=True)
    return len(roots), labels.astype(np.int32)


def stdtrit(freedom, probability):
    """Invert Student's distribution by integrating its density."""
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2))
    t = np.linspace(0, 13, 200_001)
    density = scale / math.sqrt(freedom * math.pi) * (1 + t**2 / freedom) ** (-(freedom + 1) / 2)
    areas = np.cumsum((density[1:] + density[:-1]) / 2 * np.diff(t))
    return np.interp(probability - 0.5, areas, t[1:])


def install():
    modules = {
        "scipy": [],
        "scipy.signal": [convolve2d],
        "scipy.sparse": [coo_array],
        "scipy.sparse.csgraph": [connected_components],
        "scipy.special": [stdtrit],
    }
    for name, functions in modules.items():
        module = sys.modules[name] = ModuleType(name)
        for function in functions:
            setattr(module, function.__name__, function)
