"""Runs a plan from the schedule.json of `tubular export`, as one of diffusers' schedulers.

scheduler = PlanScheduler(json.load(open("schedule.json")), calls=4)
x = scheduler.start(torch.randn(64, *scheduler.shape))
for t in scheduler.timesteps:
    answer = unet(scheduler.scale_model_input(x, t), t).sample
    x = scheduler.step(answer, t, x).prev_sample
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor


class Step(NamedTuple):
    prev_sample: Tensor


class PlanScheduler:
    def __init__(self, schedule: dict[str, Any], calls: int) -> None:
        self.schedule, self.shape = schedule, schedule["shape"]
        self.updates = {len(p["updates"]): p["updates"] for p in schedule["plans"]}[
            calls
        ]
        self.timesteps = torch.tensor([update["timestep"] for update in self.updates])
        self.answers: list[Tensor] = []

    def start(self, noise: Tensor, labels: Tensor | None = None) -> Tensor:
        """Takes standard noise z to the first particles, mean + (covariance + σ²)^½·z."""
        self.answers = []
        gaussians, z = self.schedule["start"], noise.flatten(1)
        if labels is None or len(gaussians) == 1:
            shares = torch.tensor(
                [gaussian["weight"] for gaussian in gaussians], dtype=z.dtype
            )
            labels = shares.multinomial(len(z), replacement=True)
        x = torch.empty_like(z)
        for k, gaussian in enumerate(gaussians):
            own = z[labels == k]
            factors = z.new_tensor(gaussian["factors"]).view(-1, z.shape[1])
            spread = (gaussian["spread"] ** 2 + self.updates[0]["sigma"] ** 2) ** 0.5
            widths = (factors.square().sum(1) + spread**2).sqrt()
            along = own @ factors.T / (widths + spread)
            x[labels == k] = (
                z.new_tensor(gaussian["mean"]) + spread * own + along @ factors
            )
        return x.view_as(noise)

    def scale_model_input(self, x: Tensor, _: Tensor) -> Tensor:
        divisor: float = self.updates[len(self.answers)]["divisor"]
        return x / divisor

    def step(self, answer: Tensor, _: Tensor, x: Tensor) -> Step:
        update = self.updates[len(self.answers)]
        denoised = (
            update["from_x"] * x + update["from_answer"] * answer[:, : x.shape[1]]
        )
        if clip := self.schedule["clip"]:
            denoised = denoised.clamp(-clip, clip)
        self.answers.insert(0, denoised)
        x = update["keep"] * x
        for weight, earlier in zip(update["weights"], self.answers, strict=False):
            x = x + weight * earlier
        return Step(x)
