"""Runs a model folder's networks on the rows of a .npy file, with onnxruntime and NumPy.

Usage: networks.py encode|decode|score|bound MODEL ROWS.npy
bound is the importance-weighted likelihood of a Gaussian VAE with a Bernoulli likelihood.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

Array = NDArray[np.float32]

# Blocks that fit the cache run faster than one large batch.
BLOCK = 1024
DRAWS = 500
SIGMA = 0.5


def in_blocks(call: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda rows: np.concatenate(
        [call(rows[i : i + BLOCK]) for i in range(0, len(rows), BLOCK)]
    )


def encode(model: Path) -> Callable[[Array], Array]:
    encoder = InferenceSession(model / "encoder.onnx")
    return in_blocks(lambda x: encoder.run(None, {"x": x})[0])


def decode(model: Path) -> Callable[[Array], Array]:
    decoder = InferenceSession(model / "decoder.onnx")
    return in_blocks(lambda code: decoder.run(["mean"], {"code": code})[0])


def score(model: Path) -> Callable[[Array], Array]:
    denoiser = InferenceSession(model / "denoiser.onnx")
    manifest = json.loads((model / "model.json").read_text())
    center, scale = np.array(manifest["center"], np.float32), manifest["scale"]

    def call(points: Array) -> Array:
        x = (points - center) / scale
        sigma = np.full((len(x), 1), SIGMA / scale, np.float32)
        denoised = denoiser.run(None, {"x": x, "sigma": sigma})[0]
        return np.asarray((denoised - x) * (scale / SIGMA**2))

    return in_blocks(call)


def bound(model: Path) -> Callable[[Array], Array]:
    encoder = InferenceSession(model / "encoder.onnx")
    decoder = InferenceSession(model / "decoder.onnx")
    random = np.random.default_rng(1)

    def one(x: Array, centre: Array, spread: Array) -> float:
        noise = random.standard_normal((DRAWS, len(centre)), np.float32)
        code = centre + spread * noise
        logits, partition = decoder.run(["logits", "log_partition"], {"code": code})
        ratio = (np.square(code) - np.square(noise)).sum(1) / 2 - np.log(spread).sum()
        weights = logits @ x - partition[:, 0] - ratio
        return float(weights.max() + np.log(np.exp(weights - weights.max()).mean()))

    def call(chances: Array) -> Array:
        x = (random.random(chances.shape) < chances).astype(np.float32)
        return np.array(list(map(one, x, *encoder.run(None, {"x": x}))), np.float32)

    return call


def main() -> None:
    jobs = {"encode": encode, "decode": decode, "score": score, "bound": bound}
    job, rows = jobs[sys.argv[1]](Path(sys.argv[2])), np.load(sys.argv[3])
    job(rows[:1].astype(np.float32))
    began = time.perf_counter()
    answers = job(rows.astype(np.float32))
    seconds = time.perf_counter() - began
    print(json.dumps({"mean": float(answers.mean()), "seconds": seconds}))


if __name__ == "__main__":
    main()
