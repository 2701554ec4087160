"""Times numpy.savetxt and numpy.loadtxt on a million points. Usage: files.py PATH FORMAT."""

import json
import os
import sys
import timeit

import numpy as np


def main() -> None:
    path, number_format = sys.argv[1:]
    points = np.random.default_rng(1).standard_normal((1_000_000, 3))

    def write(to: str) -> None:
        np.savetxt(to, points, fmt=number_format, delimiter=",")

    write(path)
    writing = timeit.repeat(lambda: write(os.devnull), number=1, repeat=3)
    reading = timeit.repeat(lambda: np.loadtxt(path, delimiter=","), number=1, repeat=3)
    print(json.dumps({"read": min(reading), "write": min(writing)}))


if __name__ == "__main__":
    main()
