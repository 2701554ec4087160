"""Times reading a file of points, or writing a text one again, with NumPy or json.

It is told each format's layout.

Usage: files.py read|write PATH
"""

import json
import os
import sys
import timeit
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def read(path: Path) -> Array:
    points: Array
    match path.suffix:
        case ".npy":
            points = np.load(path)
        case ".ply":
            with path.open("rb") as file:
                while file.readline() != b"end_header\n":
                    pass
                points = np.fromfile(file).reshape(-1, 3)
        case ".idx":
            points = np.fromfile(path, np.uint8, offset=16).astype(float)
        case ".json":
            points = np.array(json.loads(path.read_bytes()))
        case ".obj":
            points = np.loadtxt(path, usecols=(1, 2, 3))
        case ".off":
            points = np.loadtxt(path, skiprows=2)
        case _:
            points = np.loadtxt(path, delimiter=",")
    return points


def write(points: Array, suffix: str) -> None:
    if suffix == ".json":
        Path(os.devnull).write_text(json.dumps(points.tolist()))
    else:
        np.savetxt(os.devnull, points, fmt="%.6f", delimiter=",")


def main() -> None:
    path = Path(sys.argv[2])
    if sys.argv[1] == "read":
        seconds = timeit.timeit(lambda: read(path), number=1)
    else:
        points = read(path)
        seconds = timeit.timeit(lambda: write(points, path.suffix), number=1)
    print(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main()
