"""Runs the plan of an imported model as one of diffusers' schedulers. It needs the extra `torch`.

scheduler = PlanScheduler.from_model("model")
x = scheduler.start(torch.randn(64, *scheduler.shape))
for t in scheduler.timesteps:
    x = scheduler.step(unet(x, t).sample, t, x).prev_sample
"""

import json
import os
from typing import Any

import torch
from diffusers.configuration_utils import ConfigMixin, register_to_config
from diffusers.schedulers.scheduling_utils import SchedulerMixin, SchedulerOutput
from torch import Tensor

from ._errors import TubularError
from ._program import Job
from ._table import AnyPath


class PlanScheduler(SchedulerMixin, ConfigMixin):  # type: ignore[misc]
    """Samples are kept in the units that the network takes, so a loop may leave out `scale_model_input`.

    A pipeline hands pure noise straight to its network, and a plan starts nearer to the data. Unless `start` is
    called, there is therefore one more timestep, whose `step` ignores the network's answer and makes that start.
    """

    order = 1
    init_noise_sigma = 1.0

    @register_to_config  # type: ignore[untyped-decorator]
    def __init__(self, schedule: dict[str, Any], calls: int | None = None) -> None:
        """`schedule` is the content of the schedule.json that `tubular export` writes."""
        self._schedule = schedule
        self.shape: list[int] = schedule["shape"]
        self._calls: int = calls or schedule["calls"]
        self.set_timesteps()

    @classmethod
    def from_model(cls, folder: AnyPath, calls: int | None = None) -> "PlanScheduler":
        """Takes the folder of an imported model."""
        with Job() as job:
            exported = job.run("export", [os.fspath(folder)], {"output": job.path("model")})
            if "schedule" not in exported:
                raise TubularError(f"{folder} is no imported model, so it has no plan for a network in PyTorch")
            scheduler: PlanScheduler = cls(json.loads(job.path("model/schedule.json").read_bytes()), calls)
        return scheduler

    def set_timesteps(self, num_inference_steps: int | None = None, device: Any = None) -> None:
        """Begins a run with the plan of so many calls."""
        plans = {len(plan["updates"]): plan["updates"] for plan in self._schedule["plans"]}
        calls = num_inference_steps or self._calls
        if calls not in plans:
            raise TubularError(f"the model has no plan of {calls} calls; set num_inference_steps to one of {sorted(plans)}")
        self.num_inference_steps = calls
        self.updates: list[dict[str, Any]] = plans[calls]
        self.timesteps = torch.tensor([update["timestep"] for update in [self.updates[0], *self.updates]], device=device)
        self._answers: list[Tensor] = []
        self._has_started = False

    def start(self, noise: Tensor, labels: Tensor | None = None, generator: Any = None) -> Tensor:
        """Takes standard noise to the first samples, and saves a call. A network with classes needs each sample's."""
        self.timesteps = self.timesteps[-len(self.updates) :]
        return self._start(noise, labels, generator)

    def _start(self, noise: Tensor, labels: Tensor | None, generator: Any) -> Tensor:
        """mean + (covariance + σ²)^½·z"""
        gaussians, first, z = self._schedule["start"], self.updates[0], noise.flatten(1).float()
        picks = self._pick_gaussians(len(z), labels, generator).to(z.device)
        x = torch.empty_like(z)
        for k, gaussian in enumerate(gaussians):
            own = z[picks == k]
            factors = z.new_tensor(gaussian["factors"]).view(-1, z.shape[1])
            spread = (gaussian["spread"] ** 2 + first["sigma"] ** 2) ** 0.5
            widths = (factors.square().sum(1) + spread**2).sqrt()
            along = own @ factors.T / (widths + spread)
            x[picks == k] = z.new_tensor(gaussian["mean"]) + spread * own + along @ factors
        self._answers, self._has_started = [], True
        return (x / first["divisor"]).view(noise.shape).to(noise.dtype)

    def _pick_gaussians(self, count: int, labels: Tensor | None, generator: Any) -> Tensor:
        gaussians, classes = self._schedule["start"], self._schedule.get("classes", 0)
        if classes and len(gaussians) > 1:
            if labels is None or labels.shape != (count,) or labels.min() < 0 or labels.max() >= classes:
                raise TubularError(f"each class has its own start; call start(noise, labels), with a label below {classes} for each sample")
            return labels
        generators = generator if isinstance(generator, list) else [generator]
        shares = torch.tensor([float(gaussian["weight"]) for gaussian in gaussians], device=getattr(generators[0], "device", None))
        return torch.cat([shares.multinomial(count // len(generators), replacement=True, generator=each) for each in generators])

    def scale_model_input(self, sample: Tensor, timestep: Any = None) -> Tensor:
        return sample

    def step(self, model_output: Tensor, timestep: Any, sample: Tensor, generator: Any = None, return_dict: bool = True, **_: Any) -> Any:
        moved = self._update(model_output, sample) if self._has_started else self._start(sample, None, generator)
        return SchedulerOutput(prev_sample=moved) if return_dict else (moved,)

    def _update(self, answer: Tensor, sample: Tensor) -> Tensor:
        if len(self._answers) == len(self.updates):
            raise TubularError("the plan has ended; call set_timesteps or start for another run")
        update, *later = self.updates[len(self._answers) :]
        x = update["divisor"] * sample.float()
        # A learned variance follows the answer's channels.
        denoised = update["from_x"] * x + update["from_answer"] * answer[:, : x.shape[1]].float()
        clip = self._schedule["clip"]
        self._answers.insert(0, denoised.clamp(-clip, clip) if clip else denoised)
        x = update["keep"] * x
        for weight, earlier in zip(update["weights"], self._answers, strict=False):
            x = x + weight * earlier
        return (x / later[0]["divisor"] if later else x).to(sample.dtype)
