"""Times training steps of Tubular's 1-D U-Net in PyTorch, with fused AdamW.

Usage: unet.py POINTS.npy STEPS; the dimension is a multiple of four.
"""

import json
import sys
import time

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss, silu

BATCH, CHANNELS, MIDDLE, LEVEL = 32, 8, 128, 32


class UNet:
    def __init__(self, dim: int) -> None:
        widths = [CHANNELS * factor for factor in (1, 2, 4, 2, 1)]
        self.shifts = [nn.Linear(LEVEL, width) for width in widths]
        self.inner = [nn.Conv1d(width, width, 3, padding=1) for width in widths]
        self.outer = [nn.Conv1d(width, width, 3, padding=1) for width in widths]
        self.level = nn.Linear(5, LEVEL)
        self.first = nn.Conv1d(1, CHANNELS, 3, padding=1)
        self.last = nn.Conv1d(CHANNELS, 1, 3, padding=1)
        self.down = nn.Linear(dim * CHANNELS + LEVEL, MIDDLE)
        self.up = nn.Linear(MIDDLE, dim * CHANNELS)
        self.positions = nn.Parameter(torch.randn(CHANNELS, dim))
        single = [self.level, self.first, self.last, self.down, self.up]
        layers = nn.ModuleList([*self.shifts, *self.inner, *self.outer, *single])
        self.weights = [self.positions, *layers.parameters()]

    def noise(self, particle: Tensor, features: Tensor) -> Tensor:
        level = silu(self.level(features))

        def block(i: int, x: Tensor) -> Tensor:
            x = x.reshape(BATCH, self.inner[i].in_channels, -1)
            inner = silu(self.inner[i](x) + self.shifts[i](level)[:, :, None])
            moved: Tensor = x + self.outer[i](inner)
            return moved.flatten(1)

        top = block(0, self.first(particle[:, None]) + self.positions)
        half = block(1, top)
        middle = self.up(silu(self.down(torch.cat([half, level], 1))))
        top = block(4, top + block(3, half + block(2, half + middle)))
        noise: Tensor = self.last(top.reshape(BATCH, CHANNELS, -1))
        return noise[:, 0]


def main() -> None:
    points, steps = torch.from_numpy(np.load(sys.argv[1])).float(), int(sys.argv[2])
    network = UNet(points.shape[1])
    optimiser = torch.optim.AdamW(network.weights, fused=True)
    kept = (1 - torch.linspace(1e-4, 0.02, 1000)).cumprod(0)[:, None]
    level = ((1 / kept - 1).log() / 2 + 1.5) / 2
    phases = level * torch.tensor([1.0, 2.0])
    features = torch.cat([level, phases.sin(), phases.cos()], 1)

    def train(count: int) -> None:
        for _ in range(count):
            t = torch.randint(len(kept), (BATCH,))
            clean = points[torch.randint(len(points), (BATCH,))]
            noise = torch.randn_like(clean)
            particle = kept[t].sqrt() * clean + (1 - kept[t]).sqrt() * noise
            loss = mse_loss(network.noise(particle, features[t]), noise)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()

    train(8)
    began = time.perf_counter()
    train(steps)
    print(json.dumps({"seconds": time.perf_counter() - began}))


if __name__ == "__main__":
    main()
