"""Times training steps of Tubular's Gaussian VAE in PyTorch, with fused AdamW.

For the CNN it tries both memory layouts, and reports the faster.

Usage: autoencoder.py DEVICE mlp|cnn LATENT BATCH STEPS
"""

import json
import sys
import time

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

AVERAGE_PERIOD = 8
WIDTH = 256


def convolution(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.SiLU()]


class Residual(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.inner = nn.Linear(WIDTH, WIDTH)
        self.outer = nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.outer(nn.functional.silu(self.inner(x)))
        return x + change


def mlp(latent: int) -> tuple[nn.Module, nn.Module]:
    def layers(inputs: int, outputs: int) -> list[nn.Module]:
        trunk = [nn.Linear(inputs, WIDTH), Residual(), Residual(), nn.SiLU()]
        return [*trunk, nn.Linear(WIDTH, outputs)]

    encoder = nn.Sequential(nn.Flatten(), *layers(28 * 28, 2 * latent))
    decoder = nn.Sequential(*layers(latent, 28 * 28), nn.Unflatten(1, (1, 28, 28)))
    return encoder, decoder


def cnn(latent: int) -> tuple[nn.Module, nn.Module]:
    encoder = nn.Sequential(
        nn.PixelUnshuffle(4),
        *convolution(16, 32),
        *convolution(32, 32),
        *convolution(32, 32),
        nn.Flatten(),
        nn.Linear(7 * 7 * 32, WIDTH),
        nn.SiLU(),
        nn.Linear(WIDTH, 2 * latent),
    )
    decoder = nn.Sequential(
        nn.Linear(latent, WIDTH),
        nn.SiLU(),
        nn.Linear(WIDTH, 7 * 7 * 32),
        nn.SiLU(),
        nn.Unflatten(1, (32, 7, 7)),
        *convolution(32, 32),
        *convolution(32, 64),
        nn.Conv2d(64, 16, 1),
        nn.PixelShuffle(4),
    )
    return encoder, decoder


def time_steps(
    network: str, latent: int, batch: int, steps: int, layout: torch.memory_format
) -> tuple[float, int]:
    encoder, decoder = {"mlp": mlp, "cnn": cnn}[network](latent)
    weights: list[Tensor] = [*encoder.parameters(), *decoder.parameters()]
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
    network = sys.argv[2]
    latent, batch, steps = map(int, sys.argv[3:])
    layouts = [torch.contiguous_format]
    if network == "cnn":
        layouts.append(torch.channels_last)
    seconds, weights = min(
        time_steps(network, latent, batch, steps, layout) for layout in layouts
    )
    print(json.dumps({"seconds": seconds, "weights": weights}))


if __name__ == "__main__":
    main()
