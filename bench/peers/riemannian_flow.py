"""Riemannian flow matching from the flow_matching package, trained for a given CPU time.

Usage: riemannian_flow.py TRAIN TEST SECONDS. The files are CSV in degrees: a latitude and a
longitude, or else more angles of a torus. Prints the exact test NLL and the steps as JSON.
"""

import json
import math
import sys
import time

import numpy as np
import torch
from flow_matching.path import GeodesicProbPath
from flow_matching.path.scheduler import CondOTScheduler
from flow_matching.solver import ODESolver
from flow_matching.utils.manifolds import FlatTorus, Sphere
from torch import Tensor, nn

HIDDEN, LAYERS, BATCH, RATE = 128, 4, 512, 3e-3
TOLERANCE = 1e-4


def read(path: str) -> Tensor:
    angles = torch.from_numpy(np.radians(np.loadtxt(path, delimiter=","))).float()
    if angles.shape[1] != 2:
        return angles % (2 * math.pi)
    latitude, longitude = angles.T
    ring = latitude.cos()
    return torch.stack(
        [ring * longitude.cos(), ring * longitude.sin(), latitude.sin()], dim=1
    )


class Velocity(nn.Module):  # type: ignore[misc, unused-ignore]
    """An MLP on sinusoids of the point and the time, which learns far sooner than a plain one.

    On the sphere it is tangent and constant along rays, so its divergence in space is the sphere's.
    """

    def __init__(self, width: int, on_sphere: bool) -> None:
        super().__init__()
        self.on_sphere = on_sphere
        self.frequencies = torch.tensor([1.0, 2, 4, 8, 16][: 5 if on_sphere else 2])
        inputs = 2 * len(self.frequencies) * (width + 1)
        layers: list[nn.Module] = []
        for size in [inputs] + [HIDDEN] * (LAYERS - 1):
            layers += [nn.Linear(size, HIDDEN), nn.SiLU()]
        self.layers = nn.Sequential(*layers, nn.Linear(HIDDEN, width))

    def forward(self, x: Tensor, t: Tensor) -> Tensor:
        if self.on_sphere:
            x = x / x.norm(dim=1, keepdim=True)
        inputs = torch.cat([x, t.reshape(-1, 1).expand(len(x), 1)], dim=1)
        phases = (inputs[:, :, None] * self.frequencies).flatten(1)
        v: Tensor = self.layers(torch.cat([phases.sin(), phases.cos()], dim=1))
        return v - x * (x * v).sum(dim=1, keepdim=True) if self.on_sphere else v


def train(velocity: Velocity, points: Tensor, seconds: float) -> int:
    manifold = Sphere() if velocity.on_sphere else FlatTorus()
    path = GeodesicProbPath(CondOTScheduler(), manifold)
    optimiser = torch.optim.Adam(velocity.parameters(), RATE)
    draw = torch.randn if velocity.on_sphere else torch.rand
    began, steps, done = time.process_time(), 0, 0.0
    while done < 1:
        optimiser.param_groups[0]["lr"] = RATE * min(1, 50 * done + 0.01) * (1 - done)
        start = manifold.projx(2 * math.pi * draw(BATCH, points.shape[1]))
        end = points[torch.randint(len(points), (BATCH,))]
        sample = path.sample(x_0=start, x_1=end, t=torch.rand(BATCH))
        loss = (velocity(sample.x_t, sample.t) - sample.dx_t).square().mean()
        # The package's geodesic is not finite between equal or opposite points.
        if loss.isfinite():
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        steps, done = steps + 1, (time.process_time() - began) / seconds
    return steps


def nll(velocity: Velocity, points: Tensor) -> float:
    volume = 4 * math.pi if velocity.on_sphere else (2 * math.pi) ** points.shape[1]
    _, log_density = ODESolver(velocity.requires_grad_(False)).compute_likelihood(
        points,
        log_p0=lambda x: torch.full((len(x),), -math.log(volume)),
        step_size=None,
        method="dopri5",
        atol=TOLERANCE,
        rtol=TOLERANCE,
        exact_divergence=True,
    )
    return -float(log_density.mean())


def main() -> None:
    torch.manual_seed(1)
    # One thread gets the most steps from a second of CPU.
    torch.set_num_threads(1)
    points, test = read(sys.argv[1]), read(sys.argv[2])
    on_sphere = np.loadtxt(sys.argv[2], delimiter=",").shape[1] == 2
    velocity = Velocity(points.shape[1], on_sphere)
    steps = train(velocity, points, float(sys.argv[3]))
    print(json.dumps({"nll": nll(velocity, test), "steps": steps}))


if __name__ == "__main__":
    main()
