"""Sets an imported network's plans beside diffusers' solvers, all from the same noise.

Usage: import_quality.py NETWORK_FOLDER SAMPLES [SCHEDULE.json [IDX_FOLDER OURS.npy...]]

The fine-grained samples and the solvers' are kept in the network's folder. With few
samples, or no images for a classifier, only the paired miss is measured.
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from diffusers import DPMSolverMultistepScheduler, UniPCMultistepScheduler
from frechet import frechet, read_set, train_classifier
from pytubular.scheduler import PlanScheduler
from torch import Tensor
from torch.nn.functional import interpolate

FINE_CALLS, PEER_CALLS, BATCH = 48, (10, 20), 16
# Every setting is tried on TRIAL samples, and the FINALISTS on all of them.
TRIAL, FINALISTS = 96, 2
SOLVERS = {
    "DPM-Solver++": DPMSolverMultistepScheduler,
    "UniPC": UniPCMultistepScheduler,
}
SPACINGS: dict[str, dict[str, Any]] = {
    "even in t": {"timestep_spacing": "linspace"},
    "Karras": {"use_karras_sigmas": True},
    "even in log σ": {"use_exponential_sigmas": True},
}


class Network:
    def __init__(self, folder: Path, count: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        self.session = onnxruntime.InferenceSession(folder / "unet.onnx", options)
        self.folder, self.count = folder, count
        self.config = json.loads((folder / "scheduler_config.json").read_text())
        unet = json.loads((folder / "config.json").read_text())
        self.shape = (unet["in_channels"], unet["sample_size"], unet["sample_size"])
        self.classes = unet["num_class_embeds"]
        # This is how the multistep solvers are told to clip.
        self.config["thresholding"] = self.config["clip_sample"]

    def labels(self, count: int) -> Tensor | None:
        return torch.arange(count) % self.classes if self.classes else None

    def predict(self, x: Tensor, timestep: Tensor) -> Tensor:
        feeds = {"sample": x, "timestep": timestep.round().long().repeat(len(x))}
        if (labels := self.labels(len(x))) is not None:
            feeds["class_labels"] = labels
        answers = [
            self.session.run(
                None, {k: v[i : i + BATCH].numpy() for k, v in feeds.items()}
            )[0]
            for i in range(0, len(x), BATCH)
        ]
        return torch.from_numpy(np.concatenate(answers))

    def noise(self) -> Tensor:
        return torch.randn(self.count, *self.shape, generator=torch.manual_seed(1))

    def solve(self, scheduler: Any, x: Tensor) -> Tensor:
        """Runs a scheduler whose timesteps are set, and gives pixels in [0, 1]."""
        for timestep in scheduler.timesteps:
            answer = self.predict(scheduler.scale_model_input(x, timestep), timestep)
            x = scheduler.step(answer, timestep, x).prev_sample
        return (x / 2 + 0.5).clamp(0, 1)

    def kept(self, name: str, compute: Callable[[], Any]) -> Any:
        path = self.folder / f"{name}-{self.count}.pt"
        if not path.exists():
            torch.save(compute(), path)
        return torch.load(path)

    def at_timesteps(self, timesteps: list[int], x: Tensor, order: int = 2) -> Tensor:
        scheduler = DPMSolverMultistepScheduler.from_config(
            self.config, solver_order=order
        )
        scheduler.set_timesteps(timesteps=timesteps)
        return self.solve(scheduler, x)

    def fine(self) -> Tensor:
        """Third-order DPM-Solver++, evenly in log σ from 160 down."""
        logs = DPMSolverMultistepScheduler.from_config(self.config).sigmas.log()
        wanted = torch.linspace(np.log(160), logs[0], FINE_CALLS)
        steps = (logs[None] - wanted[:, None]).abs().argmin(1).unique().flip(0).tolist()
        draw = partial(self.at_timesteps, steps, self.noise(), order=3)
        samples: Tensor = self.kept("fine1", draw)
        return samples

    def peer(self, setting: tuple[str, int, str], calls: int, x: Tensor) -> Tensor:
        solver, order, spacing = setting
        scheduler = SOLVERS[solver].from_config(
            self.config, solver_order=order, **SPACINGS[spacing]
        )
        scheduler.set_timesteps(calls)
        # Without this, diffusers loses its place where two levels share a timestep.
        scheduler.set_begin_index(0)
        return self.solve(scheduler, x)

    def best_peers(self, calls: int) -> dict[str, Tensor]:
        noise, fine = self.noise(), self.fine()

        def trial(setting: tuple[str, int, str]) -> float:
            samples = self.peer(setting, calls, noise[:TRIAL]).nan_to_num()
            return frechet(samples.flatten(1), fine[:TRIAL].flatten(1))

        settings = [
            (s, order, spacing)
            for s in SOLVERS
            for order in (2, 3)
            for spacing in SPACINGS
        ]
        if self.count < TRIAL:
            finalists = [("DPM-Solver++", 2, "even in t"), ("UniPC", 2, "Karras")]
        else:
            finalists = sorted(settings, key=trial)[:FINALISTS]
        return {
            "{}, order {}, {}".format(*s): self.peer(s, calls, noise) for s in finalists
        }


def candidates(
    network: Network, schedule: dict[str, Any]
) -> list[tuple[str, int, Tensor]]:
    """The samples of Tubular's plans, and of its timesteps in diffusers' own solver."""
    found = []
    for calls in (4, 7):
        scheduler = PlanScheduler(schedule, calls)
        particles = scheduler.start(network.noise(), network.labels(network.count))
        found.append(("Tubular's plan", calls, network.solve(scheduler, particles)))
    for listed in schedule["diffusers"]:
        if listed["calls"] == PEER_CALLS[0]:
            samples = network.at_timesteps(listed["timesteps"], network.noise())
            found.append(
                ("DPM-Solver++ at Tubular's timesteps", listed["calls"], samples)
            )
    return found


def distances(network: Network, images: Path) -> Callable[[Tensor], dict[str, float]]:
    """Fréchet distances to the fine-grained samples, on pixels and on a classifier's features.

    Each half of the samples is set against the other half of those, whose noise is not its own.
    """
    torch.manual_seed(1)
    classifier = train_classifier(*read_set(images, "train"))[:-1]
    fine = network.fine()

    def features(samples: Tensor) -> Tensor:
        found: Tensor = classifier(interpolate(samples, 28, mode="bilinear"))
        return found

    def crossed(a: Tensor, b: Tensor) -> float:
        halves = zip(a.chunk(2), reversed(b.chunk(2)), strict=True)
        return sum(frechet(own, other) for own, other in halves) / 2

    fine_features = features(fine)
    return lambda samples: {
        "pixels": crossed(samples.flatten(1), fine.flatten(1)),
        "features": crossed(features(samples), fine_features),
        "paired": frechet(samples.flatten(1), fine.flatten(1)),
    }


def main() -> None:
    network = Network(Path(sys.argv[1]), int(sys.argv[2]))
    fine = network.fine()
    paired = [("Fine-grained, the floor", FINE_CALLS, fine)]
    for calls in PEER_CALLS:
        peers = network.kept(f"peers{calls}", partial(network.best_peers, calls))
        paired += [(name, calls, samples) for name, samples in peers.items()]
    if len(sys.argv) > 3:
        paired += candidates(network, json.loads(Path(sys.argv[3]).read_text()))
    measure = (
        distances(network, Path(sys.argv[4])) if len(sys.argv) > 4 else lambda _: {}
    )
    radius = fine.var(0).sum().sqrt()
    rows = []
    for name, calls, samples in paired:
        miss = float((samples - fine).square().sum((1, 2, 3)).mean().sqrt() / radius)
        rows.append({"name": name, "calls": calls, "miss": miss, **measure(samples)})
    for path in map(Path, sys.argv[5:]):
        drawn = torch.from_numpy(np.load(path)).float().view(-1, *network.shape)
        name = "`tubular sample`, from its own noise"
        rows.append(
            {"name": name, "calls": int(path.stem), **measure(drawn), "paired": None}
        )
    print(json.dumps({"rows": rows}))


if __name__ == "__main__":
    main()
