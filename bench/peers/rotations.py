"""Writes files of rotations and of other curved data, and gives the right answers for them.

Usage: rotations.py law NAME TRAINING TEST OPPOSITE    prints the test rows' true log-densities
       rotations.py distance SPACE A B POINTS ORDER    prints POT's distance, and its CPU seconds
"""

import json
import os
import sys
import time

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from scipy.special import logsumexp
from scipy.stats import norm

Array = NDArray[np.float64]
random = np.random.default_rng(7)

# Each cluster has a rotation vector, and a deviation about each of its own axes.
CLUSTERS = {
    "half-turn": ([[0, 0.6 * np.pi, 0.8 * np.pi]], [[0.003, 0.002, 0.004]]),
    "clusters": (
        [[0, np.pi, 0], [0.8, 0, 0.3], [-1, 1.2, 1.5]],
        [[0.03, 0.02, 0.02], [0.05, 0.35, 0.1], [0.5, 0.1, 0.15]],
    ),
    "joint": ([[0, 0, 1]], [[0.05, 0.05, 0.1]]),
}
TILT = 0.04


def clusters(name: str, n: int) -> tuple[Rotation, Array]:
    means, deviations = (np.array(part, float) for part in CLUSTERS[name])
    pick = random.integers(len(means), size=n)
    steps = deviations[pick] * random.standard_normal((n, 3))
    turns = Rotation.from_rotvec(means[pick]) * Rotation.from_rotvec(steps)
    terms = []
    for mean, deviation in zip(means, deviations):
        step = (Rotation.from_rotvec(mean).inv() * turns).as_rotvec()
        volume = np.sinc(np.linalg.norm(step, axis=1) / (2 * np.pi)) ** 2
        terms.append(norm.logpdf(step, scale=deviation).sum(axis=1) - np.log(volume))
    return turns, logsumexp(terms, axis=0) - np.log(len(means))


def law(name: str, n: int) -> tuple[list[Rotation], Array]:
    if name == "uniform":
        return [Rotation.random(n, random)], np.full(n, -np.log(8 * np.pi**2))
    if name == "floor":
        tilts = TILT * random.standard_normal((n, 2))
        angles = np.column_stack([random.uniform(-np.pi, np.pi, n), tilts])
        volume = 2 * np.pi * np.cos(tilts[:, 0])
        density = norm.logpdf(tilts, scale=TILT).sum(axis=1) - np.log(volume)
        return [Rotation.from_euler("ZYX", angles)], density
    turns, density = clusters("half-turn" if name == "half-turn" else "clusters", n)
    if name == "arm":
        joint, more = clusters("joint", n)
        return [turns, turns * joint], density + more
    return [turns], density


def quaternions(turns: Rotation) -> Array:
    return np.asarray(turns.as_quat() * random.choice([-1, 1], (len(turns), 1)))


def write_law(name: str, training: str, test: str, opposite: str) -> list[float]:
    for path, n in ((training, 3000), (test, 400)):
        turns, density = law(name, n)
        rows = np.hstack([quaternions(each) for each in turns])
        if name == "matrices":
            rows = turns[0].as_matrix().reshape(n, 9).round(4)
        np.save(path, rows)
    np.save(opposite, rows if name == "matrices" else -rows)
    return [float(value) for value in density]


def draw(space: str, n: int) -> Array:
    if space == "s2":
        latitudes = np.degrees(np.arcsin(random.uniform(-1, 1, n)))
        return np.column_stack([latitudes, random.uniform(-180, 180, n)])
    if space == "t3":
        return random.uniform(0, 360, (n, 3))
    if space == "p2":
        return random.uniform(-0.7, 0.7, (n, 2))
    turns = quaternions(clusters("clusters", n)[0])
    return turns if space == "so3" else np.hstack([random.random((n, 3)), turns])


def geodesics(space: str, a: Array, b: Array) -> Array:
    if space == "s2":
        (p, k), (q, m) = np.radians(a).T[:, :, None], np.radians(b).T[:, None, :]
        sines = np.sin((p - q) / 2) ** 2
        sines += np.cos(p) * np.cos(q) * np.sin((k - m) / 2) ** 2
        return np.asarray(2 * np.arcsin(np.sqrt(sines)))
    if space == "t3":
        gaps = (a[:, None] - b + 180) % 360 - 180
        return np.asarray(np.radians(np.linalg.norm(gaps, axis=2)))
    if space == "p2":
        rims = np.outer(1 - (a * a).sum(axis=1), 1 - (b * b).sum(axis=1))
        return np.asarray(np.arccosh(1 + 2 * cdist(a, b, "sqeuclidean") / rims))
    angles: Array = 2 * np.arccos(np.minimum(abs(a[:, -4:] @ b[:, -4:].T), 1))
    return angles if space == "so3" else np.hypot(angles, cdist(a[:, :3], b[:, :3]))


def distance(space: str, paths: list[str], n: int, order: int) -> dict[str, float]:
    # POT would otherwise spend seconds importing PyTorch.
    os.environ["POT_BACKEND_DISABLE_PYTORCH"] = "1"
    import ot

    a, b = draw(space, n), draw(space, n)
    np.save(paths[0], a)
    np.save(paths[1], b)
    began = time.process_time()
    cost = ot.emd2([], [], geodesics(space, a, b) ** order, numItermax=10**9)
    return {"distance": cost ** (1 / order), "seconds": time.process_time() - began}


if __name__ == "__main__":
    task, name, *rest = sys.argv[1:]
    if task == "law":
        print(json.dumps(write_law(name, *rest)))
    else:
        print(json.dumps(distance(name, rest[:2], int(rest[2]), int(rest[3]))))
