"""The phase curves of a cloud, with PyTorch, SciPy and POT: the noised data's share outside a
given tube, and the late-start distances. It has less to do than Tubular: it is told the radius,
takes the tube round 2,000 of the points at every tenth step, and gives no errors.

Usage: phase.py POINTS.npy RADIUS PARTICLES
"""

import json
import sys
import time

import numpy as np
import ot
import torch
from scipy.spatial import KDTree
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

KERNEL_POINTS, STARTS, STRIDE_RATIO, MOST_STRIDES = 2000, 27, 1.2, 60
FORWARD_PARTICLES = 10_000


def main() -> None:
    began = time.perf_counter()
    data, radius, n = np.load(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3])
    torch.set_flush_denormal(True)
    scale = float(np.linalg.eigvalsh(np.cov(data.T))[-1] ** 0.5)
    points = torch.from_numpy((data - data.mean(0)) / scale).float()
    kernels = points[torch.randperm(len(points))[:KERNEL_POINTS]]
    # With these extra coordinates the kernel denoiser is one fused attention.
    keys = torch.cat([kernels, -kernels.square().sum(1, keepdim=True) / 2], 1)[
        None, None
    ]
    kept = (1 - torch.linspace(1e-4, 0.02, 1000, dtype=torch.float64)).cumprod(0)
    sigmas = [0.0, *((1 - kept) / kept).sqrt().tolist()]

    def walk(x: Tensor, high: float, low: float) -> Tensor:
        queries = torch.cat([x, torch.ones(n, 1)], 1)[None, None]
        clean = scaled_dot_product_attention(queries, keys, keys, scale=high**-2)
        keep = (low / high) ** 2
        noise = low * (1 - keep) ** 0.5 * torch.randn_like(x)
        moved: Tensor = keep * x + (1 - keep) * clean[0, 0, :, :-1] + noise
        return moved

    def start(step: int) -> Tensor:
        spread: float = (1 + sigmas[step] ** 2) ** 0.5
        return spread * torch.randn(n, points.shape[1])

    tree, outside = KDTree(kernels.numpy()), []
    clean = points[torch.randint(len(points), (FORWARD_PARTICLES,))]
    for sigma in sigmas[::10]:
        noised = (clean + sigma * torch.randn_like(clean)) / (1 + sigma**2) ** 0.5
        gaps = tree.query(noised, distance_upper_bound=radius / scale, workers=-1)[0]
        outside.append(float(np.isinf(gaps).mean()))

    distances = []
    for step in np.linspace(1000, 1, STARTS).astype(int):
        strides = np.log(sigmas[step] / sigmas[1]) / np.log(STRIDE_RATIO)
        levels = np.geomspace(
            sigmas[step], sigmas[1], min(int(strides) + 1, MOST_STRIDES)
        )
        x = start(step)
        for high, low in zip(levels, [*levels[1:], 0.0], strict=True):
            x = walk(x, float(high), float(low))
        fresh = points[torch.randint(len(points), (n,))]
        costs = torch.cdist(x, fresh).double().numpy()
        orders = [ot.emd2([], [], c, numItermax=10**9) for c in (costs, costs**2)]
        distances.append(scale * float(orders[0]))
    seconds = time.perf_counter() - began
    print(json.dumps({"outside": outside, "w1": distances, "seconds": seconds}))


if __name__ == "__main__":
    main()
