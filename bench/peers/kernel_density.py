"""Adaptive kernel densities on the globe, tuned on validation data.

Usage: kernel_density.py TRAIN VALIDATION TEST, each a CSV file of latitudes and longitudes.
Each kernel is as wide as a multiple of the distance to its k-th neighbour, with a least width,
and a share of the mass is uniform. Kernels are von Mises-Fisher's, or else Student's in the chord,
as in the smoothed seismicity of earthquake forecasts. The tuned estimate is made again from the
training and validation rows together. Prints both test NLLs and their settings as JSON.
"""

import functools
import json
import math
import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

Array = NDArray[np.float64]
Squares = NDArray[np.float32]


class Setting(NamedTuple):
    neighbour: float
    multiple: float
    # In short gaps. Twins would drive a width with no bound to zero.
    least_width: float
    freedom: float


NEIGHBOURS = (1, 2, 3, 5, 8, 12, 20, 32)
MULTIPLES = (0.12, 0.18, 0.25, 0.35, 0.5, 0.7, 1.0, 1.4)
LEAST_WIDTHS = (0.5, 1, 2, 4, 8)
FREEDOMS = (1, 2, 3, 4, 8)
UNIFORM_SHARES = (1e-6, 1e-4, 1e-3, 1e-2, 3e-2)
# So many queries at a time stay in the processor's cache.
QUERIES = 16


def read(path: str) -> Array:
    latitude, longitude = np.radians(np.loadtxt(path, delimiter=",")).T
    ring = np.cos(latitude)
    return np.stack(
        [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], axis=1
    )


class Estimate:
    """Kernels on some centres, as some queries see them."""

    def __init__(self, centres: Array, queries: Array) -> None:
        self.distances = KDTree(centres).query(centres, max(NEIGHBOURS) + 1)[0]
        distinct = np.unique(centres, axis=0)
        self.gap = np.quantile(KDTree(distinct).query(distinct, 2)[0][:, 1], 0.1)
        self.squares = [
            cdist(queries[i : i + QUERIES], centres, "sqeuclidean").astype(np.float32)
            for i in range(0, len(queries), QUERIES)
        ]

    def density(self, s: Setting) -> Array:
        """A cap of chord c has the area pi c^2, so both kernels integrate in closed form."""
        reach = s.multiple * self.distances[:, int(s.neighbour)]
        variances = np.maximum(reach, s.least_width * self.gap) ** 2
        if math.isinf(s.freedom):
            masses = -np.expm1(-2 / variances)
        else:
            masses = 1 - (1 + 4 / (s.freedom * variances)) ** (-s.freedom / 2)
        peaks = (1 / (2 * np.pi * variances * masses * len(masses))).astype(np.float32)
        precisions = (1 / variances).astype(np.float32)
        parts = [shape(part * precisions, s.freedom) @ peaks for part in self.squares]
        return np.concatenate(parts).astype(np.float64)

    def nll(self, s: Setting, shares: tuple[float, ...]) -> tuple[float, float]:
        """The least NLL with any of the uniform shares, and that share."""
        kernels = self.density(s)
        return min(
            (float(-np.log((1 - share) * kernels + share / (4 * np.pi)).mean()), share)
            for share in shares
        )


def shape(squares: Squares, freedom: float) -> Squares:
    if not math.isinf(freedom):
        squares = np.float32(freedom + 2) * np.log1p(squares / np.float32(freedom))
    return np.asarray(np.exp(np.minimum(squares, 120) / -2), dtype=np.float32)


def tune(estimate: Estimate, freedoms: tuple[float, ...]) -> tuple[Setting, float]:
    """Walks downhill on the grid, by one step in one or two settings at a time."""
    grids = (NEIGHBOURS, MULTIPLES, LEAST_WIDTHS, freedoms)

    def setting(place: tuple[int, ...]) -> Setting:
        return Setting(*(grid[i] for grid, i in zip(grids, place, strict=True)))

    @functools.cache
    def score(place: tuple[int, ...]) -> tuple[float, float]:
        if not all(0 <= i < len(grid) for grid, i in zip(grids, place, strict=True)):
            return math.inf, 0
        return estimate.nll(setting(place), UNIFORM_SHARES)

    # A further neighbour, or a lighter tail, trades against the multiple.
    moves = np.array([*np.eye(4, dtype=int), (1, -1, 0, 0), (0, 1, 0, 1)])
    place = (3, 4, 1, min(1, len(freedoms) - 1))
    while True:
        around = [tuple(place + move) for move in (*moves, *-moves)]
        best = min([place, *around], key=score)
        if best == place:
            return setting(place), score(place)[1]
        place = best


def main() -> None:
    train, validation, test = (read(path) for path in sys.argv[1:4])
    tuning = Estimate(train, validation)
    final = Estimate(np.concatenate([train, validation]), test)
    result: dict[str, object] = {}
    for name, freedoms in (("normal", (math.inf,)), ("heavy_tailed", FREEDOMS)):
        setting, share = tune(tuning, freedoms)
        result[name] = final.nll(setting, (share,))[0]
        result[name + "_setting"] = f"{setting}, uniform {share}"
    print(json.dumps(result))


if __name__ == "__main__":
    main()
