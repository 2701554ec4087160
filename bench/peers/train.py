"""Trains Tubular's default network in PyTorch, with fused AdamW and independent noise.

It reports the time and the held-out loss of one seed.

Usage: train.py DEVICE POINTS HELD_OUT FINEST STEPS SEED
"""

import json
import math
import sys
import time

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, silu

WAVES = 32
BATCH = 512
AVERAGE_PERIOD = 8
AVERAGE_WINDOW = 0.03
WARMUP = 100


def layer(inputs: int, outputs: int, gain: float) -> nn.Linear:
    linear = nn.Linear(inputs, outputs)
    nn.init.normal_(linear.weight, std=gain / inputs**0.5)
    nn.init.zeros_(linear.bias)
    return linear


class Corrector:
    """The Gaussian denoiser in principal axes, corrected by a residual MLP."""

    def __init__(self, points: Tensor, finest: float) -> None:
        dim = points.shape[1]
        variances, axes = torch.linalg.eigh(points.T.cov(correction=0))
        self.unit = float(variances.max().sqrt())
        self.variances = variances / self.unit**2
        self.mean = points.mean(0)
        self.inward, self.outward = axes / self.unit, axes.T * self.unit
        self.floor = 2.5 * finest / self.unit

        gaps = torch.cdist(points[:128], points).kthvalue(5).values
        top = min(24, 0.8 * self.unit / float(gaps.median()))
        ends = math.log10(min(1.5, top / 2)), math.log10(top)
        frequencies = torch.logspace(*ends, WAVES)
        directions = torch.randn(dim, WAVES) * self.variances.sqrt()[:, None]
        self.waves = normalize(directions, dim=0) * frequencies
        self.offsets = 2 * math.pi * torch.rand(WAVES)
        self.fades = -frequencies.square() / 4
        self.harmonics = torch.tensor([1.0, 2.0])

        self.width = width = 128 if dim <= 12 else 256
        blocks = [layer(width, width, gain) for gain in (1, 0.5**0.5) * 2]
        first, last = layer(dim + WAVES + 5, width, 2), layer(width, dim, 0)
        self.layers = nn.ModuleList([first, *blocks, last])

    def denoise(self, x: Tensor, sigma: Tensor) -> Tensor:
        along, sigma = (x - self.mean) @ self.inward, sigma / self.unit
        noise = sigma.square()
        total = self.variances + noise
        trust = self.variances / total
        position = along * self.variances.sqrt() / total * (noise + 1).sqrt()
        fading = (noise * self.fades).clamp(min=-20).exp()
        waves = torch.addmm(self.offsets, along, self.waves).sin() * fading
        level = (sigma.log() + 1.5) / 2
        phases = level * self.harmonics
        features = torch.cat([position, waves, level, phases.sin(), phases.cos()], 1)
        hidden = self.layers[0](features)
        for first in (1, 3):
            hidden = hidden + self.layers[first + 1](silu(self.layers[first](hidden)))
        correction = self.layers[5](hidden) * (trust * (noise + self.floor**2)).sqrt()
        return torch.addmm(self.mean, along * trust + correction, self.outward)

    def loss(self, x: Tensor, sigma: Tensor, clean: Tensor) -> Tensor:
        squares = (self.denoise(x, sigma) - clean).square().sum(1, keepdim=True)
        return (squares * (sigma**-2 + self.unit**-2)).mean()


def draw_levels(count: int, low: float, high: float) -> Tensor:
    share = torch.rand(count, 1)
    rare = torch.rand(count, 1) < 0.05
    return torch.where(rare, high * 100**share, low * (high / low) ** share)


def learning_rate(peak: float, step: int, steps: int) -> float:
    done = (step - 1) / steps
    return peak * min(0.01 + done / 0.02, 1 - done) * min(1, step / (WARMUP + 1))


def average_weights(average: list[Tensor], weights: list[Tensor], step: int) -> None:
    share = min(1, AVERAGE_PERIOD / (AVERAGE_WINDOW * step))
    with torch.no_grad():
        torch._foreach_lerp_(average, weights, share)


def train(network: Corrector, points: Tensor, finest: float, steps: int) -> float:
    """Leaves the weights' moving average in the network, and returns the seconds."""
    weights: list[Tensor] = list(network.layers.parameters())
    average = [weight.detach().clone() for weight in weights]
    optimiser = torch.optim.AdamW(weights, betas=(0.9, 0.99), fused=True)
    began = time.perf_counter()
    levels = draw_levels(steps * BATCH, 0.8 * finest, 3 * network.unit)
    for step, sigma in enumerate(torch.split(levels, BATCH), 1):
        rate = learning_rate(0.4 / network.width, step, steps)
        optimiser.param_groups[0]["lr"] = rate
        clean = points[torch.randint(len(points), (BATCH,))]
        loss = network.loss(clean + sigma * torch.randn_like(clean), sigma, clean)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        if step % AVERAGE_PERIOD == 0:
            average_weights(average, weights, step)
            loss.item()
    seconds = time.perf_counter() - began
    for weight, mean in zip(weights, average, strict=True):
        weight.data = mean
    return seconds


def main() -> None:
    torch.set_default_device(sys.argv[1])
    torch.set_flush_denormal(True)
    points, held_out = (torch.tensor(np.load(path)).float() for path in sys.argv[2:4])
    finest, steps, seed = float(sys.argv[4]), int(sys.argv[5]), int(sys.argv[6])
    dim = points.shape[1]
    train(Corrector(points, finest), points, finest, 6 * AVERAGE_PERIOD)
    torch.manual_seed(seed)
    network = Corrector(points, finest)
    result = {
        "seconds": train(network, points, finest, steps),
        "loss": network.loss(*torch.split(held_out, [dim, 1, dim], 1)).item(),
        "weights": sum(weight.numel() for weight in network.layers.parameters()),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
