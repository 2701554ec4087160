"""Judges samples by a small CNN classifier, trained here on the training images.

For each file it prints the Fréchet distance to the test images on the classifier's
64 last features, and the share of the samples that fall in each class.

Usage: frechet.py IDX_FOLDER SAMPLES.npy...
"""

import gzip
import json
import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

STEPS, BATCH = 1000, 128


def read_set(folder: Path, part: str) -> tuple[Tensor, Tensor]:
    def read(name: str, header: int) -> Tensor:
        contents = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return torch.frombuffer(bytearray(contents[header:]), dtype=torch.uint8)

    images = read("images-idx3", 16).view(-1, 1, 28, 28) / 255
    return images, read("labels-idx1", 8).long()


def train_classifier(images: Tensor, labels: Tensor) -> nn.Sequential:
    classifier = nn.Sequential(
        nn.Conv2d(1, 16, 4, stride=2, padding=1),
        nn.ReLU(),
        nn.Conv2d(16, 32, 4, stride=2, padding=1),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(7 * 7 * 32, 64),
        nn.ReLU(),
        nn.Linear(64, 10),
    )
    optimiser = torch.optim.AdamW(classifier.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, total_steps=STEPS)
    for _ in range(STEPS):
        rows = torch.randint(len(images), (BATCH,))
        optimiser.zero_grad()
        nn.functional.cross_entropy(classifier(images[rows]), labels[rows]).backward()
        optimiser.step()
        schedule.step()
    return classifier.requires_grad_(False)


def frechet(a: Tensor, b: Tensor) -> float:
    """‖μa − μb‖² + tr(Σa + Σb − 2·(Σa·Σb)^½)."""
    first, second = a.double().T.cov(), b.double().T.cov()
    root = torch.linalg.eigvals(first @ second).real.clamp(min=0).sqrt().sum()
    gap = (a.mean(0) - b.mean(0)).square().sum()
    return float(gap + first.trace() + second.trace() - 2 * root)


def main() -> None:
    torch.manual_seed(1)
    torch.set_num_threads(1)
    folder = Path(sys.argv[1])
    classifier = train_classifier(*read_set(folder, "train"))

    def describe(images: Tensor) -> tuple[Tensor, Tensor]:
        features = torch.cat([classifier[:-1](part) for part in images.split(500)])
        return features, classifier[-1](features).argmax(1)

    test_images, test_labels = read_set(folder, "t10k")
    reference, guesses = describe(test_images)
    samples = []
    for path in sys.argv[2:]:
        images = torch.from_numpy(np.load(path)).float().view(-1, 1, 28, 28)
        features, classes = describe(images)
        shares = (classes.bincount(minlength=10) / len(classes)).tolist()
        samples.append({"frechet": frechet(features, reference), "shares": shares})
    accuracy = float((guesses == test_labels).float().mean())
    print(json.dumps({"accuracy": accuracy, "samples": samples}))


if __name__ == "__main__":
    main()
