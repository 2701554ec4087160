"""An adaptive von Mises-Fisher kernel density on the globe, tuned on validation data.

Usage: kernel_density.py TRAIN VALIDATION TEST, each a CSV file of latitudes and longitudes.
Each kernel is as wide as a multiple of the distance to its k-th neighbour, with a least width,
and a share of the mass is uniform. Prints the test NLL and the chosen settings as JSON.
"""

import itertools
import json
import sys

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

Array = NDArray[np.float64]

NEIGHBOURS = (1, 2, 3, 5, 8, 12, 20, 32)
MULTIPLES = (0.25, 0.35, 0.5, 0.7, 1.0, 1.4)
LEAST_WIDTHS = (1e-3, 4e-3)
UNIFORM_SHARES = (1e-4, 1e-3, 1e-2, 3e-2)


def read(path: str) -> Array:
    latitude, longitude = np.radians(np.loadtxt(path, delimiter=",")).T
    ring = np.cos(latitude)
    return np.stack(
        [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], axis=1
    )


def density(gaps: Array, widths: Array) -> Array:
    """The mean of the kernels, from gaps = 1 - cosine between queries and centres."""
    kappa = widths**-2
    peaks = kappa / (2 * np.pi * -np.expm1(-2 * kappa))
    kernels = np.exp(np.maximum(gaps * -kappa, -50).astype(np.float32))
    return np.asarray(kernels @ peaks / len(widths))


def nll(kernels: Array, uniform: float) -> float:
    return float(-np.log((1 - uniform) * kernels + uniform / (4 * np.pi)).mean())


def main() -> None:
    train, validation, test = (read(path) for path in sys.argv[1:4])
    distances = KDTree(train).query(train, max(NEIGHBOURS) + 1)[0]

    def widths(k: int, multiple: float, least: float) -> Array:
        return np.asarray(np.maximum(multiple * distances[:, k], least))

    gaps = 1 - validation @ train.T
    trials = []
    for setting in itertools.product(NEIGHBOURS, MULTIPLES, LEAST_WIDTHS):
        kernels = density(gaps, widths(*setting))
        trials += [(nll(kernels, share), setting, share) for share in UNIFORM_SHARES]
    _, setting, share = min(trials)
    result = nll(density(1 - test @ train.T, widths(*setting)), share)
    print(json.dumps({"nll": result, "setting": setting, "uniform": share}))


if __name__ == "__main__":
    main()
