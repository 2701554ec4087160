"""Embeds a graph or a distance matrix with a peer, or measures an embedding.

Usage: embed.py adam|manify FILE SIGNATURE STEPS RATE
       embed.py check FILE MANIFOLD EMBEDDING.csv
"""

import importlib
import importlib.util
import json
import sys
import time

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import shortest_path

Array = NDArray[np.float64]
SIGNS = {"h": -1.0, "e": 0.0, "s": 1.0}
# Both peers start near curvature ±1, so the mean distance is scaled to what suits it.
MEAN_DISTANCE = {"h": 6.0, "e": 2.0, "s": 1.0}


def read_distances(path: str) -> Array:
    """A square matrix, or the shortest paths along edges between nodes 0 to n - 1."""
    rows = np.loadtxt(path)
    if rows.shape[0] == rows.shape[1]:
        return rows
    ends = rows[:, :2].astype(int)
    lengths = rows[:, 2] if rows.shape[1] > 2 else np.ones(len(rows))
    n = ends.max() + 1
    graph = coo_matrix((lengths, (ends[:, 0], ends[:, 1])), shape=(n, n))
    return np.asarray(shortest_path(graph.tocsr(), directed=False))


def distortion(embedded: Array, true: Array) -> float:
    pairs = np.triu(true > 0, 1)
    return float(np.abs(embedded[pairs] / true[pairs] - 1).mean())


def check(true: Array, manifold: str, path: str) -> float:
    """The distortion of a written file, by the textbook formulas."""
    rows = np.loadtxt(path, delimiter=",", skiprows=1)
    columns, squares = rows[np.argsort(rows[:, 0]), 1:], np.zeros_like(true)
    for factor in manifold.split(","):
        name, _, written = factor.partition(":")
        k = float(written or SIGNS[name[0]])
        x, columns = np.hsplit(columns, [int(name[1:]) + (k != 0)])
        if k == 0:
            squares += sum((c[:, None] - c) ** 2 for c in x.T)
        elif k > 0:
            squares += np.arccos(np.clip(k * x @ x.T, -1, 1)) ** 2 / k
        else:
            product = x[:, 1:] @ x[:, 1:].T - np.outer(x[:, 0], x[:, 0])
            squares += np.arccosh(np.maximum(k * product, 1)) ** 2 / -k
    return distortion(np.sqrt(squares), true)


def squared_distances(kind: str, v: torch.Tensor, pairs: torch.Tensor) -> torch.Tensor:
    """At curvature ±1 or 0. A hyperbolic point is a tangent vector at the origin."""
    if kind == "e":
        norms = (v * v).sum(dim=1)
        return (norms[:, None] + norms - 2 * v @ v.T).take(pairs).clamp(min=1e-12)
    r = v.norm(dim=1, keepdim=True)
    if kind == "s":
        cosines = ((v / r) @ (v / r).T).take(pairs)
        return cosines.clamp(-1 + 1e-12, 1 - 1e-12).acos() ** 2
    x = v * r.sinh() / r
    products = torch.cat([r.cosh(), x], 1) @ torch.cat([r.cosh(), -x], 1).T
    return products.take(pairs).clamp(min=1 + 1e-12).acosh() ** 2


def adam(true: Array, factors: list[str], steps: int, rate: float) -> float:
    """Full-batch Adam on the distortion itself, with a learned scale for each factor."""
    pairs = torch.from_numpy(np.flatnonzero(np.triu(true > 0, 1)))
    wanted = torch.from_numpy(true).take(pairs)
    points = []
    for factor in factors:
        v = 0.1 * torch.randn(len(true), int(factor[1:]) + (factor[0] == "s")).double()
        v[:, 0] += factor[0] == "s"
        points.append(v.requires_grad_())
    log_scales = torch.zeros(len(factors), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.Adam([*points, log_scales], lr=rate, betas=(0.9, 0.99))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    best = float("inf")
    for _ in range(steps):
        optimiser.zero_grad()
        squares = [
            log_scale.exp() * squared_distances(factor[0], v, pairs)
            for factor, v, log_scale in zip(factors, points, log_scales, strict=True)
        ]
        loss = (sum(squares[1:], squares[0]).sqrt() / wanted - 1).abs().mean()
        best = min(best, loss.item())
        loss.backward()
        optimiser.step()
        schedule.step()
    return best


def manify(true: Array, factors: list[str], steps: int, rate: float) -> float:
    """manify's train_coords, with its own shares of burn-in, and learned curvatures."""
    # The packages' own __init__ files import a dozen libraries that embedding does not use.
    for name in ("manify", "manify.embedders"):
        spec = importlib.util.find_spec(name)
        assert spec is not None
        sys.modules[name] = importlib.util.module_from_spec(spec)
    manifolds = importlib.import_module("manify.manifolds")
    learning = importlib.import_module("manify.embedders.coordinate_learning")
    product = manifolds.ProductManifold([(SIGNS[f[0]], int(f[1:])) for f in factors])
    # Release 0.1 gives its optimiser exp(log scale), which PyTorch refuses.
    optimiser = learning.geoopt.optim.RiemannianAdam
    log_scales = [factor.log_scale for factor in product.manifold.manifolds]
    learning.geoopt.optim.RiemannianAdam = lambda groups: optimiser(
        [groups[0], {**groups[1], "params": log_scales}]
    )
    points, _ = learning.train_coords(
        product,
        torch.from_numpy(true).float(),
        burn_in_iterations=steps // 10,
        burn_in_learning_rate=rate / 10,
        training_iterations=steps - steps // 10,
        learning_rate=rate,
        scale_factor_learning_rate=rate / 10,
        scale=[0.01] * len(factors),
    )
    return distortion(product.pdist(points).detach().double().numpy(), true)


def main() -> None:
    method, path, signature, *rest = sys.argv[1:]
    true = read_distances(path)
    if method == "check":
        print(json.dumps({"distortion": check(true, signature, rest[0])}))
        return
    torch.manual_seed(1)
    factors = signature.split(",")
    true *= MEAN_DISTANCE[signature[0]] / true.mean()
    began, began_cpu = time.perf_counter(), time.process_time()
    embed = {"adam": adam, "manify": manify}[method]
    result = {
        "distortion": embed(true, factors, int(rest[0]), float(rest[1])),
        "seconds": time.perf_counter() - began,
        "cpu": time.process_time() - began_cpu,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
