"""Trains Tubular's Gaussian VAE by its recipe in PyTorch, with fused AdamW.

It reports the time and the held-out loss of one seed.

Usage: autoencoder_race.py DEVICE IMAGES HELD_OUT STEPS SEED
"""

import json
import sys
import time

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, silu
from train import AVERAGE_PERIOD, average_weights, layer, learning_rate

LATENT, WIDTH, BATCH = 20, 256, 256


def trunk(inputs: int) -> nn.ModuleList:
    blocks = [layer(WIDTH, WIDTH, gain) for gain in (1, 0.5**0.5) * 2]
    return nn.ModuleList([layer(inputs, WIDTH, 2), *blocks])


def through(layers: nn.ModuleList, x: Tensor) -> Tensor:
    hidden = layers[0](x)
    for first in (1, 3):
        hidden = hidden + layers[first + 1](silu(layers[first](hidden)))
    return silu(hidden)


class Autoencoder:
    def __init__(self, images: Tensor) -> None:
        self.mean = images.mean(0)
        self.start = ((self.mean + 1e-3) / (1 - self.mean + 1e-3)).log()
        self.encoder, self.decoder = trunk(len(self.mean)), trunk(LATENT)
        self.centre, self.spread = layer(WIDTH, LATENT, 0.5), layer(WIDTH, LATENT, 0)
        self.output = layer(WIDTH, len(self.mean), 0)
        parts = [self.encoder, self.decoder, self.centre, self.spread, self.output]
        self.weights: list[Tensor] = list(nn.ModuleList(parts).parameters())

    def loss(self, x: Tensor, noise: Tensor) -> Tensor:
        hidden = through(self.encoder, x - self.mean)
        log_spread = (self.spread(hidden) - 1.5).clamp(-8, 1)
        code = self.centre(hidden) + log_spread.exp() * noise
        divergence = ((code.square() - noise.square()) / 2 - log_spread).sum()
        logits = self.output(through(self.decoder, code / 2)) + self.start
        misfit = binary_cross_entropy_with_logits(logits, x, reduction="sum")
        total: Tensor = misfit + divergence
        return total / len(x)


def train(network: Autoencoder, images: Tensor, steps: int) -> float:
    """Leaves the weights' moving average in the network, and returns the seconds."""
    average = [weight.detach().clone() for weight in network.weights]
    optimiser = torch.optim.AdamW(
        network.weights, betas=(0.9, 0.99), weight_decay=0.03, fused=True
    )
    began = time.perf_counter()
    for step in range(1, steps + 1):
        optimiser.param_groups[0]["lr"] = learning_rate(3e-3, step, steps)
        chances = images[torch.randint(len(images), (BATCH,))]
        x = (torch.rand_like(chances) < chances).float()
        optimiser.zero_grad()
        torch.autograd.backward(network.loss(x, torch.randn(BATCH, LATENT)))
        optimiser.step()
        if step % AVERAGE_PERIOD == 0:
            average_weights(average, network.weights, step)
    seconds = time.perf_counter() - began
    for weight, mean in zip(network.weights, average, strict=True):
        weight.data = mean
    return seconds


def main() -> None:
    torch.set_default_device(sys.argv[1])
    torch.set_flush_denormal(True)
    images, held_out = (torch.tensor(np.load(path)).float() for path in sys.argv[2:4])
    train(Autoencoder(images), images, AVERAGE_PERIOD)
    torch.manual_seed(int(sys.argv[5]))
    network = Autoencoder(images)
    seconds = train(network, images, int(sys.argv[4]))
    loss = network.loss(*torch.split(held_out, [images.shape[1], LATENT], 1)).item()
    weights = sum(weight.numel() for weight in network.weights)
    print(json.dumps({"seconds": seconds, "loss": loss, "weights": weights}))


if __name__ == "__main__":
    main()
