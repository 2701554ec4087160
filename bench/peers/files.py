"""Times reading a file of points in R³, and writing a text one again, with NumPy or json.

Usage: files.py PATH [NUMBER_FORMAT]; without a format it reads once and writes nothing.
"""

import gzip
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
        case ".json":
            points = np.array(json.loads(path.read_bytes()))
        case ".obj":
            points = np.loadtxt(path, usecols=(1, 2, 3))
        case ".off":
            points = np.loadtxt(path, skiprows=2)
        case _:
            points = np.loadtxt(path, delimiter=",")
    return points


def write(points: Array, suffix: str, number: str) -> None:
    if suffix == ".json":
        Path(os.devnull).write_text(json.dumps(points.tolist()))
    elif suffix == ".gz":
        with gzip.open(os.devnull, "wt", compresslevel=1) as file:
            np.savetxt(file, points, fmt=number, delimiter=",")
    else:
        np.savetxt(os.devnull, points, fmt=number, delimiter=",")


def main() -> None:
    path = Path(sys.argv[1])
    if len(sys.argv) == 2:
        print(json.dumps({"seconds": timeit.timeit(lambda: read(path), number=1)}))
        return
    number = sys.argv[2]
    points = read(path)
    reading = min(timeit.repeat(lambda: read(path), number=1, repeat=3))
    writing = 0.0
    if path.suffix not in (".npy", ".ply"):
        writing = min(
            timeit.repeat(
                lambda: write(points, path.suffix, number), number=1, repeat=3
            )
        )
    print(json.dumps({"read": reading, "write": writing, "last": points[-1, -1]}))


if __name__ == "__main__":
    main()
