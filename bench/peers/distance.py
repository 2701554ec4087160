"""Saves two clouds and, given an order, times POT and SciPy on them, cost matrix included.

Usage: distance.py A.npy B.npy KIND-DIMENSION POINTS [ORDER]
"""

import json
import multiprocessing
import os
import sys
import time
from multiprocessing.connection import Connection

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

Array = NDArray[np.float64]


def draw(kind: str, dimension: int, points: int) -> tuple[Array, Array]:
    a, b = np.random.default_rng(1).standard_normal((2, points, dimension))
    if kind == "shifted":
        b += 3
    if kind == "scaled":
        b *= 3
    if kind == "circle":
        b[:, 2:] = 0
    if kind == "fewer":
        b = b[: points * 3 // 4 + 1]
    if kind in ("circle", "fewer"):
        b /= np.linalg.norm(b, axis=1, keepdims=True)
    return a, b


def costs(a: Array, b: Array, order: int) -> Array:
    """The quicker way to the matrix: cdist in low dimensions, a matrix product in high ones."""
    if a.shape[1] < 8:
        return np.asarray(cdist(a, b, "euclidean" if order == 1 else "sqeuclidean"))
    matrix: Array = (-2 * a) @ b.T
    matrix += (a * a).sum(axis=1)[:, None]
    matrix += (b * b).sum(axis=1)
    if order == 1:
        np.sqrt(np.maximum(matrix, 0, out=matrix), out=matrix)
    return matrix


def assign(matrix: Array, answer: Connection) -> None:
    began = time.perf_counter()
    linear_sum_assignment(matrix)
    answer.send(time.perf_counter() - began)


def time_assignment(matrix: Array, limit: float) -> float | None:
    """SciPy can take minutes on unlike clouds, so it is stopped once it has lost to POT."""
    reader, writer = multiprocessing.Pipe(duplex=False)
    worker = multiprocessing.get_context("fork").Process(
        target=assign, args=(matrix, writer)
    )
    worker.start()
    seconds: float | None = reader.recv() if reader.poll(limit + 0.1) else None
    worker.kill()
    worker.join()
    return seconds


def compare(a: Array, b: Array, order: int) -> dict[str, float | None]:
    # POT would otherwise spend seconds importing PyTorch.
    os.environ["POT_BACKEND_DISABLE_PYTORCH"] = "1"
    import ot

    began = time.perf_counter()
    matrix = costs(a, b, order)
    building = time.perf_counter() - began
    cost = ot.emd2([], [], matrix, numItermax=10**9)
    pot = time.perf_counter() - began
    scipy = time_assignment(matrix, pot - building) if len(a) == len(b) else None
    return {
        "distance": float(cost) ** (1 / order),
        "pot": pot,
        "both": time.perf_counter() - began,
        "scipy": None if scipy is None else building + scipy,
    }


def main() -> None:
    path_a, path_b, case, points, *order = sys.argv[1:]
    kind, dimension = case.split("-")
    a, b = draw(kind, int(dimension), int(points))
    np.save(path_a, a)
    np.save(path_b, b)
    if order:
        print(json.dumps(compare(a, b, int(order[0]))))


if __name__ == "__main__":
    main()
