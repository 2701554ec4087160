"""Serves a Tubular model's ONNX file with FastAPI and uvicorn, by DPM-Solver++.

Usage: server.py MODEL
Prints its address as JSON. One process is one worker, which uses one core.
The solver is the second-order multistep one at 20 calls with Karras spacing, as
diffusers has it, but in plain NumPy, which is faster.
"""

import json
import math
import socket
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import orjson
import uvicorn
from fastapi import FastAPI, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

CALLS = 20
# The first and last noise levels of the DDPM schedule.
COARSEST, FINEST = 157.4, 0.01
SIGMAS: list[float] = (
    np.linspace(COARSEST ** (1 / 7), FINEST ** (1 / 7), CALLS) ** 7
).tolist()
# Blocks that fit the cache run faster than one large batch.
BLOCK = 512
LEVELS = [np.full((BLOCK, 1), sigma, np.float32) for sigma in SIGMAS]


class Ask(BaseModel):  # type: ignore[misc, unused-ignore]
    n: int = Field(ge=1, le=1_000_000)
    seed: int | None = None


class Sampler:
    def __init__(self, model: Path) -> None:
        manifest = json.loads((model / "model.json").read_text())
        self.center = np.array(manifest["center"], np.float32)
        self.scale: float = manifest["scale"]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(model / "denoiser.onnx", options)

    def solve(self, x: np.ndarray) -> np.ndarray:
        previous = x
        for i, sigma in enumerate(SIGMAS):
            feed = {"x": x, "sigma": LEVELS[i][: len(x)]}
            clean: np.ndarray = self.session.run(["denoised"], feed)[0]
            if i == CALLS - 1:
                break
            keep, target = SIGMAS[i + 1] / sigma, clean
            if i > 0:
                slope = math.log(keep) / (2 * math.log(sigma / SIGMAS[i - 1]))
                target = clean + slope * (clean - previous)
            x, previous = target + keep * (x - target), clean
        return clean

    def answer(self, ask: Ask) -> bytes:
        random = np.random.default_rng(ask.seed)
        x = random.standard_normal((ask.n, len(self.center)), np.float32) * COARSEST
        for start in range(0, ask.n, BLOCK):
            x[start : start + BLOCK] = self.solve(x[start : start + BLOCK])
        body = {"samples": self.center + self.scale * x, "evaluations": CALLS}
        return bytes(orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY))


def main() -> None:
    model = Path(sys.argv[1])
    sampler, app = Sampler(model), FastAPI()

    async def sample(ask: Ask) -> Response:
        # A thread costs a small request more than it saves, and keeps a large one
        # from holding up the others.
        if ask.n <= BLOCK:
            body = sampler.answer(ask)
        else:
            body = await run_in_threadpool(sampler.answer, ask)
        return Response(body, media_type="application/json")

    app.add_api_route(f"/v1/models/{model.name}/sample", sample, methods=["POST"])
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    print(json.dumps({"url": url}), flush=True)
    config = uvicorn.Config(
        app, loop="uvloop", http="httptools", access_log=False, log_level="warning"
    )
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    main()
