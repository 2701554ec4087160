"""Makes the networks that `bench import` brings to Tubular, as a user of diffusers would.

Usage: import_networks.py clothes|digits IDX_FOLDER OUT
       import_networks.py cifar OUT

OUT gets the network as diffusers saves it, unet.onnx and scheduler_config.json.
"""

import sys
from pathlib import Path
from typing import Any

import torch
from diffusers import DDPMScheduler, UNet2DModel
from frechet import read_set
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

SIDE, BATCH, STEPS = 16, 32, 3000
CIFAR = "google/ddpm-cifar10-32"
NETWORKS: dict[str, dict[str, Any]] = {
    "clothes": {"block_out_channels": (16, 16, 32), "add_attention": False},
    "digits": {"block_out_channels": (8, 16, 32), "num_class_embeds": 10},
}
SCHEDULES = {
    "clothes": {"beta_schedule": "linear", "prediction_type": "epsilon"},
    "digits": {"beta_schedule": "squaredcos_cap_v2", "prediction_type": "v_prediction"},
}


def small_images(folder: Path) -> tuple[Tensor, Tensor]:
    images, labels = read_set(folder, "train")
    return 2 * nn.functional.adaptive_avg_pool2d(images, SIDE) - 1, labels


def train(name: str, folder: Path) -> tuple[Any, Any]:
    images, labels = small_images(folder)
    scheduler = DDPMScheduler(clip_sample=False, **SCHEDULES[name])
    network = UNet2DModel(
        sample_size=SIDE,
        in_channels=1,
        out_channels=1,
        layers_per_block=1,
        norm_num_groups=4,
        down_block_types=("DownBlock2D",) * 3,
        up_block_types=("UpBlock2D",) * 3,
        **NETWORKS[name],
    )
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99))
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS)
    for step in range(STEPS):
        rows, steps = (
            torch.randint(len(images), (BATCH,)),
            torch.randint(1000, (BATCH,)),
        )
        clean, noise = images[rows], torch.randn(BATCH, 1, SIDE, SIDE)
        target = noise
        if scheduler.config.prediction_type == "v_prediction":
            target = scheduler.get_velocity(clean, noise, steps)
        classes = labels[rows] if network.config.num_class_embeds else None
        answer = network(
            scheduler.add_noise(clean, noise, steps), steps, classes
        ).sample
        loss = nn.functional.mse_loss(answer, target)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        rates.step()
        average.update_parameters(network)
        if step % 250 == 0:
            print(f"{name}: step {step}, loss {loss.item():.4f}", file=sys.stderr)
    return average.module, scheduler


def save(network: Any, scheduler: Any, out: Path) -> None:
    network.eval().save_pretrained(out)
    config = network.config
    side = config.sample_size
    inputs = {
        "sample": torch.randn(2, config.in_channels, side, side),
        "timestep": torch.tensor([1, 2]),
    }
    if config.num_class_embeds:
        inputs["class_labels"] = torch.tensor([0, 1])
    torch.onnx.export(
        network,
        tuple(inputs.values()),
        out / "unet.onnx",
        input_names=list(inputs),
        output_names=["out_sample"],
        dynamic_axes={name: {0: "batch"} for name in [*inputs, "out_sample"]},
        dynamo=False,
    )
    scheduler.save_pretrained(out)


def main() -> None:
    torch.manual_seed(1)
    torch.set_num_threads(1)
    name, out = sys.argv[1], Path(sys.argv[-1])
    if name == "cifar":
        save(
            UNet2DModel.from_pretrained(CIFAR),
            DDPMScheduler.from_pretrained(CIFAR),
            out,
        )
    else:
        save(*train(name, Path(sys.argv[2])), out)


if __name__ == "__main__":
    main()
