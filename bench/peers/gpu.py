"""Samples the doughnut in PyTorch, on a GPU if it has one: the same weights and plan.

Usage: gpu.py MODEL N
Prints the device, the seconds of the best block size once warm, and the samples' mean
distance from the torus. Random numbers are drawn on the device.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor
from torch.nn.functional import silu

BLOCKS = (4096, 65536, 262144)


def concatenate(*parts: Tensor) -> Tensor:
    rows = max(len(part) for part in parts)
    return torch.cat([part.expand(rows, -1) for part in parts], 1)


OPERATIONS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "Concat": concatenate,
    "Cos": torch.cos,
    "Div": torch.div,
    "Exp": torch.exp,
    "Linear": torch.addmm,
    "Log": torch.log,
    "MatMul": torch.mm,
    "Max": torch.maximum,
    "Mul": torch.mul,
    "SiLU": silu,
    "Sin": torch.sin,
    "Sqrt": torch.sqrt,
    "Sub": torch.sub,
    "Transpose": torch.t,
}


class Denoiser:
    """An exported MLP, with its layers fused as one would write them in PyTorch."""

    def __init__(self, path: Path) -> None:
        graph = onnx.load(path).graph
        self.arrays = {a.name: torch.tensor(to_array(a)) for a in graph.initializer}
        self.nodes: dict[str, tuple[str, list[str]]] = {}
        for node in graph.node:
            op, inputs = node.op_type, list(node.input)
            first, last = (self.nodes.get(inputs[i], ("", [])) for i in (0, -1))
            if op == "Add" and first[0] == "MatMul":
                op, inputs = "Linear", [inputs[1], *first[1]]
            elif op == "Mul" and last == ("Sigmoid", inputs[:1]):
                op, inputs = "SiLU", inputs[:1]
            self.nodes[node.output[0]] = op, inputs

    def __call__(self, x: Tensor, sigma: Tensor) -> Tensor:
        return self.value("denoised", {**self.arrays, "x": x, "sigma": sigma})

    def value(self, name: str, known: dict[str, Tensor]) -> Tensor:
        if name not in known:
            op, inputs = self.nodes[name]
            known[name] = OPERATIONS[op](*(self.value(i, known) for i in inputs))
        return known[name]


class Sampler:
    """A model's default plan, from its start: a mixture of Gaussians."""

    def __init__(self, model: Path) -> None:
        manifest = json.loads((model / "model.json").read_text())
        schedule, dim = manifest["sampler"], manifest["dimension"]
        plans = (rung["plan"] for rung in schedule["rungs"])
        self.plan: list[Any] = next(p for p in plans if len(p) == schedule["calls"])
        self.levels = torch.tensor([[[update["sigma"]]] for update in self.plan])
        self.denoise = Denoiser(model / "denoiser.onnx")
        self.center, self.scale = torch.tensor(manifest["center"]), manifest["scale"]
        start = schedule["start"]
        self.weights, self.means, spreads = (
            torch.tensor([part[key] for part in start]).float()
            for key in ("weight", "mean", "spread")
        )
        self.spreads = spreads[:, None].hypot(self.levels[0])
        factors = [(part["factors"] or []) + dim * [dim * [0.0]] for part in start]
        self.factors = torch.tensor([rows[:dim] for rows in factors])

    def block(self, n: int) -> Tensor:
        part = torch.multinomial(self.weights, n, replacement=True)
        x = self.means[part]
        x += (torch.randn_like(x)[:, :, None] * self.factors[part]).sum(1)
        x += torch.randn_like(x) * self.spreads[part]
        answers: list[Tensor] = []
        for update, sigma in zip(self.plan, self.levels, strict=True):
            answers.insert(0, self.denoise(x, sigma))
            x *= update["keep"]
            for weight, answer in zip(update["weights"], answers, strict=False):
                x.add_(answer, alpha=weight)
            if "noise" in update:
                x.add_(torch.randn_like(x), alpha=update["noise"])
        return self.center + self.scale * x

    def timed(self, n: int, block: int) -> tuple[float, Tensor]:
        self.block(min(n, block)).cpu()
        began = time.perf_counter()
        blocks = [self.block(min(block, n - i)) for i in range(0, n, block)]
        samples = torch.cat(blocks).cpu()
        return time.perf_counter() - began, samples


def main() -> None:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    device = accelerator.type if accelerator else "cpu"
    torch.set_default_device(device)
    torch.set_grad_enabled(False)
    torch.set_flush_denormal(True)
    sampler, n = Sampler(Path(sys.argv[1])), int(sys.argv[2])
    runs = (sampler.timed(n, block) for block in BLOCKS)
    seconds, samples = min(runs, key=lambda run: run[0])
    from_core = (samples[:, :2].norm(dim=1) - 3).hypot(samples[:, 2])
    distance = float((from_core - 1).abs().mean())
    print(json.dumps({"device": device, "seconds": seconds, "distance": distance}))


if __name__ == "__main__":
    main()
