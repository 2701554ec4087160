"""These need the extra `torch`, and the package onnx."""

import collections

import numpy as np
import pytest

import pytubular

torch = pytest.importorskip("torch")
diffusers = pytest.importorskip("diffusers")
pytestmark = pytest.mark.filterwarnings("ignore")

SHAPE, MEAN, SPREAD = (3, 6, 6), 0.2, 0.15
Answer = collections.namedtuple("Answer", "sample")


class Gaussian(diffusers.ModelMixin, diffusers.ConfigMixin):
    """The exact network of pixels that are independent and normal."""

    config_name = "config.json"

    @diffusers.configuration_utils.register_to_config
    def __init__(self, sample_size=6, in_channels=3):
        super().__init__()
        self.kept = torch.nn.Parameter(diffusers.DDPMScheduler().alphas_cumprod)
        self.calls = 0

    def forward(self, x, t):
        self.calls += 1
        kept = self.kept[t.long()].view(-1, 1, 1, 1)
        noise = (1 - kept).sqrt() * (x - kept.sqrt() * MEAN) / (kept * SPREAD**2 + 1 - kept)
        return Answer(noise)


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    example, axes = (torch.randn(2, *SHAPE), torch.ones(2, dtype=torch.long)), {"x": {0: "b"}, "t": {0: "b"}}
    torch.onnx.export(Gaussian(), example, folder / "net.onnx", input_names=["x", "t"], dynamic_axes=axes, dynamo=False)
    model = pytubular.import_model(folder / "net.onnx", folder / "model", prediction="epsilon", calls=20_000, seed=1)
    return model, folder / "model"


def test_a_pipeline_and_a_loop_draw_the_models_law(imported, tmp_path):
    from pytubular.scheduler import PlanScheduler

    model, folder = imported
    unet, scheduler = Gaussian(), PlanScheduler.from_model(folder, calls=4)
    pipeline = diffusers.DDPMPipeline(unet, scheduler)
    images = pipeline(500, generator=torch.manual_seed(1), num_inference_steps=4, output_type="np").images
    own = model.sample(500, seed=1, steps=4).to_numpy()
    for pixels in (images, own):
        assert (pixels.mean(), pixels.std()) == pytest.approx((0.5 + MEAN / 2, SPREAD / 2), abs=0.004)

    scheduler.save_pretrained(tmp_path)
    scheduler, unet.calls = PlanScheduler.from_pretrained(tmp_path), 0
    x = scheduler.start(torch.randn(500, *SHAPE, generator=torch.manual_seed(1)))
    with torch.no_grad():
        for t in scheduler.timesteps:
            x = scheduler.step(unet(scheduler.scale_model_input(x, t), t).sample, t, x).prev_sample
    assert unet.calls == 4
    np.testing.assert_allclose(x.permute(0, 2, 3, 1) / 2 + 0.5, images, atol=1e-4)
    with pytest.raises(pytubular.TubularError, match="no plan of 1000 calls"):
        pipeline()
    with pytest.raises(pytubular.TubularError, match="no imported model"):
        PlanScheduler.from_model("doughnut")
