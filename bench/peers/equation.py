"""The reach of a surface F = 0 in R³, with SymPy and NumPy: points are projected onto it by
Newton's method, and Federer's formula is taken over all pairs, with exact normals.

Usage: equation.py EXPRESSION LOW HIGH POINTS
"""

import json
import sys
import time

import numpy as np
import sympy

NEWTON_STEPS = 30
ROWS = 64


def reach(expression: str, low: float, high: float, count: int) -> float:
    symbols = sympy.symbols("x y z")
    f = sympy.sympify(expression)
    evaluate = sympy.lambdify(symbols, [f, *(f.diff(s) for s in symbols)], cse=True)
    points = np.random.default_rng(1).uniform(low, high, (3, count))
    for _ in range(NEWTON_STEPS):
        value, *slopes = np.broadcast_arrays(*evaluate(*points))
        gradient = np.array(slopes)
        points -= gradient * value / np.square(gradient).sum(0)
    kept = np.abs(value) < 1e-10
    normals = (gradient / np.linalg.norm(gradient, axis=0)).T[kept]
    points = points.T[kept]
    squares, tightest = np.square(points).sum(1), 0.0
    for first in range(0, len(points), ROWS):
        rows = slice(first, first + ROWS)
        chords = squares + squares[rows, None] - 2 * points[rows] @ points.T
        chords[chords < 1e-6] = np.inf
        heights = normals[rows] @ points.T
        heights -= (normals[rows] * points[rows]).sum(1, keepdims=True)
        tightest = max(tightest, float((np.abs(heights) / chords).max()))
    return 0.5 / tightest


def main() -> None:
    began = time.perf_counter()
    expression, low, high, count = sys.argv[1:]
    radius = reach(expression, float(low), float(high), int(count))
    print(json.dumps({"radius": radius, "seconds": time.perf_counter() - began}))


if __name__ == "__main__":
    main()
