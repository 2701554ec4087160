"""Times training steps of Tubular's default network in PyTorch, with fused AdamW.

Usage: train.py DEVICE DIM WIDTH BATCH STEPS
"""

import json
import sys
import time

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

WAVES = 32
AVERAGE_PERIOD = 8


class Corrector:
    """The Gaussian denoiser in principal axes, corrected by a residual MLP."""

    def __init__(self, dim: int, width: int) -> None:
        sizes = [(dim + WAVES + 5, width), *[(width, width)] * 4, (width, dim)]
        self.layers = nn.ModuleList(nn.Linear(*size) for size in sizes)
        self.mean = torch.zeros(dim)
        self.directions = torch.eye(dim)
        self.variances = torch.ones(dim)
        self.waves = 4 * torch.randn(dim, WAVES) / dim**0.5
        self.offsets = 6 * torch.rand(WAVES)
        self.fades = -self.waves.square().sum(0) / 4
        self.harmonics = torch.tensor([1.0, 2.0])

    def denoise(self, x: Tensor, sigma: Tensor) -> Tensor:
        along = (x - self.mean) @ self.directions.T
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
        correction = self.layers[5](hidden) * (trust * (noise + 0.025**2)).sqrt()
        return torch.addmm(self.mean, along * trust + correction, self.directions)


def main() -> None:
    torch.set_default_device(sys.argv[1])
    torch.set_flush_denormal(True)
    dim, width, batch, steps = map(int, sys.argv[2:])
    points = nn.functional.normalize(torch.randn(50_000, dim)) * dim**0.5
    network = Corrector(dim, width)
    weights = list(network.layers.parameters())
    average = [weight.detach().clone() for weight in weights]
    optimiser = torch.optim.AdamW(weights, lr=1e-3, betas=(0.9, 0.99), fused=True)

    def train(count: int) -> None:
        for step in range(1, count + 1):
            clean = points[torch.randint(len(points), (batch,))]
            sigma = 0.008 * 375 ** torch.rand(batch, 1)
            miss = (
                network.denoise(clean + sigma * torch.randn_like(clean), sigma) - clean
            )
            loss = (miss.square().sum(1, keepdim=True) * (sigma**-2 + 1)).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            if step % AVERAGE_PERIOD == 0:
                with torch.no_grad():
                    torch._foreach_lerp_(average, weights, 0.1)
                loss.item()

    train(6 * AVERAGE_PERIOD)
    began = time.perf_counter()
    train(steps)
    seconds = time.perf_counter() - began
    print(json.dumps({"seconds": seconds, "weights": sum(w.numel() for w in weights)}))


if __name__ == "__main__":
    main()
