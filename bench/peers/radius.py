"""Times the baseline estimate of the reach: tangents by local PCA, then Federer's formula
over all pairs (Aamari et al. 2019). It is told the dimension.

Given queries, it also finds their distances from the nearest point's tangent space.

Usage: radius.py POINTS.npy DIMENSION [QUERIES.npy]
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

# One BLAS thread for each block of rows is faster than many for each product.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

Array = NDArray[np.float64]

NEIGHBOURS = 20
# Blocks of this many rows and columns stay in the processor's cache.
ROWS, COLUMNS = 32, 2048


def normal_spaces(points: Array, dimension: int) -> tuple[Array, float]:
    """Each point's normals, and the length below which a chord says more of noise than of shape."""
    distances, indices = KDTree(points).query(points, NEIGHBOURS, workers=-1)
    near = points[indices]
    near -= near.mean(axis=1, keepdims=True)
    _, axes = np.linalg.eigh(near.transpose(0, 2, 1) @ near)
    normals = axes[:, :, : points.shape[1] - dimension].transpose(0, 2, 1)
    return normals, 3 * float(np.median(distances[:, -1]))


def reach(points: Array, normals: Array, shortest: float) -> float:
    points = points - points.mean(axis=0)
    squares, ones = (points**2).sum(axis=1), np.ones(len(points))
    # Squared chords and heights are each one matrix product with these rows.
    lifted = np.vstack([points.T, ones, squares])
    chords = np.column_stack([-2 * points, squares, ones])
    heights = np.concatenate([normals, -normals @ points[:, :, None]], axis=2)

    def tightest(first: int) -> float:
        rows, best = slice(first, first + ROWS), 0.0
        for column in range(0, len(points), COLUMNS):
            block = lifted[:, column : column + COLUMNS]
            chord = chords[rows] @ block
            height = np.square(heights[rows, 0] @ block[:-1])
            for normal in range(1, heights.shape[1]):
                height += np.square(heights[rows, normal] @ block[:-1])
            chord[chord < shortest**2] = np.inf
            height /= np.square(chord, out=chord)
            best = max(best, float(height.max()))
        return best

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return float(
            0.5 / np.sqrt(max(pool.map(tightest, range(0, len(points), ROWS))))
        )


def main() -> None:
    points = np.load(sys.argv[1])
    began = time.perf_counter()
    normals, shortest = normal_spaces(points, int(sys.argv[2]))
    result = {"radius": reach(points, normals, shortest)}
    if len(sys.argv) > 3:
        queries = np.load(sys.argv[3])
        nearest = KDTree(points).query(queries, workers=-1)[1]
        heights = normals[nearest] @ (queries - points[nearest])[:, :, None]
        inside = np.linalg.norm(heights, axis=(1, 2)) < result["radius"]
        result["inside"] = float(inside.mean())
    print(json.dumps(result | {"seconds": time.perf_counter() - began}))


if __name__ == "__main__":
    main()
