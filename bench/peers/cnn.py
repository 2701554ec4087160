"""Times training steps of Tubular's convolutional VAE in PyTorch, with fused AdamW.

It tries both memory layouts, and reports the faster.

Usage: cnn.py DEVICE LATENT BATCH STEPS
"""

import json
import sys
import time

import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

AVERAGE_PERIOD = 8


def convolution(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.SiLU()]


def time_steps(
    latent: int, batch: int, steps: int, layout: torch.memory_format
) -> tuple[float, int]:
    encoder = nn.Sequential(
        nn.PixelUnshuffle(4),
        *convolution(16, 32),
        *convolution(32, 32),
        *convolution(32, 32),
        nn.Flatten(),
        nn.Linear(7 * 7 * 32, 256),
        nn.SiLU(),
        nn.Linear(256, 2 * latent),
    )
    decoder = nn.Sequential(
        nn.Linear(latent, 256),
        nn.SiLU(),
        nn.Linear(256, 7 * 7 * 32),
        nn.SiLU(),
        nn.Unflatten(1, (32, 7, 7)),
        *convolution(32, 32),
        *convolution(32, 64),
        nn.Conv2d(64, 16, 1),
        nn.PixelShuffle(4),
    )
    weights = [*encoder.parameters(), *decoder.parameters()]
    for weight in weights:
        if weight.dim() == 4:
            weight.data = weight.data.contiguous(memory_format=layout)
    images = (5 * torch.rand(10_000, 1, 28, 28) - 4).clamp(min=0)
    mean = images.mean(0)
    start = mean.logit()
    average = [weight.detach().clone() for weight in weights]
    optimiser = torch.optim.AdamW(weights, lr=1e-3, betas=(0.9, 0.99), fused=True)

    def train(count: int) -> None:
        for step in range(1, count + 1):
            chances = images[torch.randint(len(images), (batch,))]
            x = (torch.rand_like(chances) < chances).float()
            centre, log_spread = encoder(x - mean).chunk(2, 1)
            noise = torch.randn_like(centre)
            code = centre + log_spread.exp() * noise
            divergence = ((code.square() - noise.square()) / 2 - log_spread).sum()
            logits = decoder(code) + start
            misfit = binary_cross_entropy_with_logits(logits, x, reduction="sum")
            loss = (misfit + divergence) / batch
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            if step % AVERAGE_PERIOD == 0:
                with torch.no_grad():
                    torch._foreach_lerp_(average, weights, 0.1)
                loss.item()

    train(AVERAGE_PERIOD)
    began = time.perf_counter()
    train(steps)
    return time.perf_counter() - began, sum(weight.numel() for weight in weights)


def main() -> None:
    torch.set_default_device(sys.argv[1])
    torch.set_flush_denormal(True)
    latent, batch, steps = map(int, sys.argv[2:])
    layouts = (torch.contiguous_format, torch.channels_last)
    seconds, weights = min(time_steps(latent, batch, steps, one) for one in layouts)
    print(json.dumps({"seconds": seconds, "weights": weights}))


if __name__ == "__main__":
    main()
