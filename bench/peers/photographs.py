"""Cuts 32×32 colour patches from the photographs that come with some packages.

The test patches come from a strip of each photograph that no training patch touches.
It prints their error under the 20 leading principal axes of the training patches.

Usage: photographs.py FOLDER COUNT PACKAGE/FILE...
"""

import json
import sys
import sysconfig
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIDE, CUT, AXES, TESTED = 32, 64, 20, 500


def cut(
    photographs: list[Image.Image], count: int, start: float, end: float
) -> NDArray[np.uint8]:
    """Takes patches from between two shares of each photograph's width."""
    random = np.random.default_rng(count)
    patches = []
    for k in range(count):
        photograph = photographs[k % len(photographs)]
        width, height = photograph.size
        left = int(random.integers(int(start * width), int(end * width) - CUT))
        top = int(random.integers(height - CUT))
        patch = photograph.crop((left, top, left + CUT, top + CUT))
        patches.append(np.asarray(patch.resize((SIDE, SIDE), Image.Resampling.BOX)))
    return np.stack(patches)


def principal_error(training: NDArray[np.uint8], test: NDArray[np.uint8]) -> float:
    rows = training.reshape(-1, test[0].size) / np.float32(255)
    mean = rows.mean(0)
    centred = rows - mean
    axes = centred.T @ np.linalg.eigh(centred @ centred.T)[1][:, -AXES:]
    axes /= np.linalg.norm(axes, axis=0)
    offsets = test.reshape(len(test), -1) / 255 - mean
    return float(np.square(offsets - offsets @ axes @ axes.T).mean())


def main() -> None:
    folder, count = Path(sys.argv[1]), int(sys.argv[2])
    packages = Path(sysconfig.get_path("purelib"))
    photographs = [Image.open(packages / name).convert("RGB") for name in sys.argv[3:]]
    training, test = cut(photographs, count, 0.25, 1), cut(photographs, TESTED, 0, 0.25)
    np.save(folder / "training.npy", training)
    np.save(folder / "test.npy", test)
    print(json.dumps({"principal": principal_error(training, test)}))


if __name__ == "__main__":
    main()
