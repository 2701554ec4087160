"""Samples a Tubular model's ONNX file with a scheduler from diffusers, at 20 calls.

Usage: sample.py MODEL N FOLDER SEEDS SCHEDULER...
Writes FOLDER/SCHEDULER-SEED.npy, and prints the seconds spent after the imports.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from diffusers import DPMSolverMultistepScheduler, UniPCMultistepScheduler
from numpy.typing import NDArray

CALLS = 20
# Blocks that fit the cache run faster than one large batch.
BLOCK = 2048


def sample(
    session: onnxruntime.InferenceSession, name: str, n: int, dim: int, seed: int
) -> NDArray[np.float32]:
    solver, _, spacing = name.partition("-")
    kind = {"dpmpp": DPMSolverMultistepScheduler, "unipc": UniPCMultistepScheduler}
    scheduler = kind[solver](prediction_type="sample", use_karras_sigmas=bool(spacing))
    scheduler.set_timesteps(CALLS)
    particles = torch.randn(n, dim, generator=torch.Generator().manual_seed(seed))
    for i, step in enumerate(scheduler.timesteps):
        sigma = float(scheduler.sigmas[i])
        x = (particles * (1 + sigma**2) ** 0.5).numpy()
        levels = np.full((BLOCK, 1), sigma, np.float32)
        denoised = [
            session.run(None, {"x": block, "sigma": levels[: len(block)]})[0]
            for block in np.split(x, range(BLOCK, n, BLOCK))
        ]
        clean = torch.from_numpy(np.concatenate(denoised))
        particles = scheduler.step(clean, step, particles).prev_sample
    return np.asarray(particles)


def decode_sphere(model: Path, points: NDArray[np.float64]) -> NDArray[np.float32]:
    """The images of a hyperspherical VAE, from points near its unit sphere."""
    decoder = onnxruntime.InferenceSession(model / "decoder.onnx")
    code = points[:, : decoder.get_inputs()[0].shape[1]].astype(np.float32)
    code /= np.linalg.norm(code, axis=1, keepdims=True)
    return np.asarray(decoder.run(["mean"], {"code": code})[0])


def main() -> None:
    began = time.perf_counter()
    model, n, folder = Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])
    manifest = json.loads((model / "model.json").read_text())
    options = onnxruntime.SessionOptions()
    # Spinning threads would take the cores from PyTorch's half of each step.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(model / "denoiser.onnx", options)
    flat = manifest.get("prior", manifest)
    for name in sys.argv[5:]:
        for seed in range(int(sys.argv[4])):
            x = sample(session, name, n, flat["dimension"], seed)
            points = np.array(flat["center"]) + flat["scale"] * x
            if "prior" in manifest:
                points = decode_sphere(model, points)
            np.save(folder / f"{name}-{seed}.npy", points)
    print(json.dumps({"seconds": time.perf_counter() - began}))


if __name__ == "__main__":
    main()
