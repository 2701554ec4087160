"""Intrinsic dimension by scikit-dimension and DADApy.

dimension.py manifolds FOLDER      writes the 24 benchmark manifolds, and prints their dimensions
dimension.py embeddings FILE N D   writes N unit vectors of D columns, from a manifold of dimension 30
dimension.py ESTIMATOR FILE...     prints each .npy file's estimate, or null, and its CPU seconds
"""

import contextlib
import json
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import skdim

POINTS = 2500
SEED = 2027


def write_manifolds(folder: Path) -> dict[str, int]:
    benchmark = skdim.datasets.BenchmarkManifolds(random_state=SEED)
    for name, points in benchmark.generate(n=POINTS).items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(points))
    return {
        name: int(dimension)
        for name, dimension in benchmark.truth["Intrinsic Dimension"].items()
    }


def write_embeddings(path: str, rows: int, columns: int) -> None:
    dimension, hidden, batch = 30, 128, 10_000
    random = np.random.default_rng(SEED)
    first = random.standard_normal((dimension, hidden), np.float32) / dimension**0.5
    shift = random.standard_normal(hidden, np.float32) / 2
    second = random.standard_normal((hidden, columns), np.float32)
    embeddings = np.lib.format.open_memmap(path, "w+", np.float32, (rows, columns))
    for start in range(0, rows, batch):
        latent = random.standard_normal(
            (min(batch, rows - start), dimension), np.float32
        )
        vectors = np.tanh(latent @ first + shift) @ second
        embeddings[start : start + batch] = vectors / np.linalg.norm(
            vectors, axis=1, keepdims=True
        )
    embeddings.flush()


def dadapy_estimator(name: str) -> Callable[[Any], float]:
    from dadapy import IdEstimation

    def estimate(points: Any) -> float:
        if name == "2NN":
            return float(IdEstimation(points, maxk=2).compute_id_2NN()[0])
        # Gride gives a curve, whose finest scale is 2NN again. This is its next one.
        return float(
            IdEstimation(points, maxk=64).return_id_scaling_gride(range_max=64)[0][1]
        )

    return estimate


def estimator(name: str) -> Callable[[Any], float]:
    if name.startswith("DADApy-"):
        return dadapy_estimator(name.removeprefix("DADApy-"))
    return lambda points: float(getattr(skdim.id, name)().fit(points).dimension_)


def run(estimate: Callable[[Any], float], path: str) -> dict[str, float | None]:
    points = np.load(path)
    began, cpu = time.perf_counter(), time.process_time()
    try:
        dimension = estimate(points)
    except (ValueError, ArithmeticError, IndexError) as error:
        print(path, error, file=sys.stderr)
        dimension = float("nan")
    return {
        "dimension": dimension if np.isfinite(dimension) else None,
        "seconds": time.perf_counter() - began,
        "cpu_seconds": time.process_time() - cpu,
    }


def main() -> None:
    warnings.simplefilter("ignore")
    name, *paths = sys.argv[1:]
    if name == "manifolds":
        print(json.dumps(write_manifolds(Path(paths[0]))))
        return
    if name == "embeddings":
        write_embeddings(paths[0], int(paths[1]), int(paths[2]))
        return
    with contextlib.redirect_stdout(sys.stderr):
        estimate = estimator(name)
        results = [run(estimate, path) for path in paths]
    print(json.dumps(results))


if __name__ == "__main__":
    main()
