"""Times exporting the default network from PyTorch to ONNX, and checking the file.

Usage: export.py POINTS.npy
"""

import io
import json
import sys
import time

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn
from train import Corrector


class Denoiser(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, corrector: Corrector) -> None:
        super().__init__()
        self.layers, self.corrector = corrector.layers, corrector

    def forward(self, x: Tensor, sigma: Tensor) -> Tensor:
        return self.corrector.denoise(x, sigma)


def main() -> None:
    points = torch.from_numpy(np.load(sys.argv[1])).float()
    network, file = Denoiser(Corrector(points, 0.01)), io.BytesIO()
    began = time.perf_counter()
    torch.onnx.export(
        network,
        (points[:2], torch.ones(2, 1)),
        file,
        input_names=["x", "sigma"],
        dynamic_axes={"x": {0: "batch"}, "sigma": {0: "batch"}},
        dynamo=False,
    )
    session = onnxruntime.InferenceSession(file.getvalue())
    for batch in (1, 2, 7, 64, 300):
        x, sigma = points[:batch], torch.ones(batch, 1)
        exported = session.run(None, {"x": x.numpy(), "sigma": sigma.numpy()})[0]
        np.testing.assert_allclose(exported, network(x, sigma).detach(), atol=1e-4)
    print(json.dumps({"seconds": time.perf_counter() - began}))


if __name__ == "__main__":
    main()
