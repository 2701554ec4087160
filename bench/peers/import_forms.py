"""Exports networks in the forms that users have, imports each, and runs what `export` gives.

Usage: import_forms.py TUBULAR WORK_FOLDER

Each row has the largest difference between the imported denoiser and PyTorch's, and the
miss of each exported schedule in diffusers beside the miss that Tubular reported.
"""

import copy
import json
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import diffusers
import onnxruntime
import torch
from pytubular.scheduler import PlanScheduler
from torch import Tensor, nn

SHAPE, SPREAD, SAMPLES = (3, 6, 6), 0.15, 500


class Mixture(nn.Module):  # type: ignore[misc, unused-ignore]
    """The exact network of six Gaussians, under a scheduler."""

    means: Tensor
    kept: Tensor

    def __init__(self, scheduler: Any) -> None:
        super().__init__()
        self.prediction = scheduler.config.get("prediction_type", "flow")
        self.register_buffer("means", torch.rand(6, *SHAPE).flatten(1) - 0.5)
        self.register_buffer(
            "kept", getattr(scheduler, "alphas_cumprod", torch.ones(1)).sqrt()
        )

    def forward(self, sample: Tensor, timestep: Tensor) -> Tensor:
        if self.prediction == "flow":
            noise = timestep.reshape(-1, 1) / 1000
            signal = 1 - noise
        else:
            signal = self.kept[timestep.reshape(-1, 1).round().long()]
            noise = (1 - signal**2).sqrt()
        seen, variance = sample.flatten(1), noise**2 + (signal * SPREAD) ** 2
        along = seen @ self.means.T - signal * self.means.square().sum(1) / 2
        mean = (along * signal / variance).softmax(1) @ self.means
        scaled = (seen - signal * mean) / variance
        epsilon, clean = noise * scaled, mean + signal * SPREAD**2 * scaled
        v = signal * epsilon - noise * clean
        answers = {"epsilon": epsilon, "v_prediction": v, "flow": epsilon - clean}
        return answers[self.prediction].view_as(sample)


def tubular(*args: object) -> None:
    subprocess.run([sys.argv[1], *map(str, args)], check=True, stdout=sys.stderr)


def bring(
    network: nn.Module, scheduler: Any, name: str, *flags: object, **how: Any
) -> Path:
    folder = Path(sys.argv[2]) / name
    scheduler.save_pretrained(folder)
    with redirect_stdout(sys.stderr):
        torch.onnx.export(network.eval(), f=folder / "model.onnx", **how)
    files = (folder / "model.onnx", "--scheduler", folder / "scheduler_config.json")
    tubular(
        "import", *files, "-o", folder / "model", "--overwrite", "--seed", 1, *flags
    )
    return folder


def unet_rows() -> list[dict[str, Any]]:
    """A small U-Net with attention, classes and a learned variance, whose weights are random."""
    unet = diffusers.UNet2DModel(
        sample_size=SHAPE[1],
        out_channels=6,
        layers_per_block=1,
        block_out_channels=(8, 8),
        norm_num_groups=2,
        num_class_embeds=5,
        down_block_types=("DownBlock2D",) * 2,
        up_block_types=("UpBlock2D",) * 2,
    ).requires_grad_(False)
    x, steps, labels = (
        torch.randn(3, *SHAPE),
        torch.tensor([9, 300, 300]),
        torch.tensor([4, 0, 2]),
    )
    scheduler = diffusers.DDPMScheduler(clip_sample=False)
    sigma = (1 / scheduler.alphas_cumprod[steps] - 1).sqrt().view(-1, 1, 1, 1)
    wanted = x - sigma * unet(x / (1 + sigma**2).sqrt(), steps, labels).sample[:, :3]
    names = ["sample", "timestep", "class_labels"]
    axes = {"sample": dict(enumerate("bchw")), "class_labels": {0: "b"}}
    traced = {"dynamo": False, "input_names": names, "dynamic_axes": axes}
    forms: dict[str, dict[str, Any]] = {
        "dynamo, a batch of 1, external data": {"args": (x[:1], steps[:1], labels[:1])},
        "TorchScript, a batch of 3, no names": {
            "args": (x, steps, labels),
            "dynamo": False,
        },
        "Optimum's open sizes, a real scalar timestep": {
            "args": (x, steps[0] * 1.0, labels),
            **traced,
        },
        "float16": {"args": (x.half(), steps[0], labels), **traced},
    }
    rows = []
    for k, (name, how) in enumerate(forms.items()):
        network = copy.deepcopy(unet).to(how["args"][0].dtype)
        network.save_config(Path(sys.argv[2]) / f"form{k}")
        folder = bring(
            network, scheduler, f"form{k}", "--calls", 1, "--skip-check", **how
        )
        feeds = {
            "x": x.permute(0, 2, 3, 1),
            "sigma": sigma,
            "label": labels[:, None].float(),
        }
        session = onnxruntime.InferenceSession(folder / "model" / "denoiser.onnx")
        got = session.run(
            None, {key: v.flatten(1).numpy() for key, v in feeds.items()}
        )[0]
        difference = torch.from_numpy(got) - wanted.permute(0, 2, 3, 1).flatten(1)
        rows.append({"name": name, "difference": float(difference.abs().max())})
    return rows


def solve(network: nn.Module, scheduler: Any, x: Tensor) -> Tensor:
    scale = getattr(scheduler, "scale_model_input", lambda x, _: x)
    for timestep in scheduler.timesteps:
        x = scheduler.step(
            network(scale(x, timestep), timestep), timestep, x
        ).prev_sample
    return x


def schedule_rows(
    name: str, trained: Any, solvers: dict[str, Any]
) -> list[dict[str, Any]]:
    network, noise = Mixture(trained), torch.randn(SAMPLES, *SHAPE)
    how = {"input_names": ["x", "t"], "dynamic_axes": {"x": {0: "b"}, "t": {0: "b"}}}
    example = (noise[:2], torch.ones(2))
    folder = bring(
        network, trained, name, "--calls", 100_000, args=example, dynamo=False, **how
    )
    tubular("export", folder / "model", "-o", folder / "exported", "--overwrite")
    schedule = json.loads((folder / "exported" / "schedule.json").read_text())
    trained.set_timesteps(1000)
    fine = solve(network, trained, noise)

    def row(
        what: str, scheduler: Any, x: Tensor, reported: float | None
    ) -> dict[str, Any]:
        squares = (solve(network, scheduler, x) - fine).square().mean(0).sum()
        miss = float((squares / fine.var(0).sum()).sqrt())
        return {"name": f"{name}: {what}", "miss": miss, "reported": reported}

    plan, listed = PlanScheduler(schedule, schedule["calls"]), schedule["diffusers"][-1]
    reported = next(
        p["miss"] for p in schedule["plans"] if p["updates"] is plan.updates
    )
    rows = [row(f"the plan of {schedule['calls']}", plan, plan.start(noise), reported)]
    for argument, kind in solvers.items():
        for own in (False, True):
            solver = kind.from_config(trained.config, timestep_spacing="trailing")
            given = (
                {"num_inference_steps": listed["calls"]}
                if own
                else {argument: listed[argument]}
            )
            solver.set_timesteps(**given)
            what = f"{kind.__name__}, {listed['calls']} {'of its own' if own else argument}"
            x = noise * getattr(solver, "init_noise_sigma", 1)
            rows.append(
                row(what, solver, x, None if own or rows[1:] else listed["miss"])
            )
    return rows


def main() -> None:
    torch.manual_seed(1)
    solvers = {
        "timesteps": diffusers.DPMSolverMultistepScheduler,
        "sigmas": diffusers.EulerDiscreteScheduler,
    }
    cosine = {"beta_schedule": "squaredcos_cap_v2", "prediction_type": "v_prediction"}
    flow = diffusers.FlowMatchEulerDiscreteScheduler
    schedules = [
        *schedule_rows("epsilon", diffusers.DDIMScheduler(clip_sample=False), solvers),
        *schedule_rows(
            "v", diffusers.DDIMScheduler(clip_sample=False, **cosine), solvers
        ),
        *schedule_rows("flow", flow(shift=3), {"sigmas": flow}),
    ]
    print(json.dumps({"forms": unet_rows(), "schedules": schedules}))


if __name__ == "__main__":
    main()
