"""Models, here and on a server."""

import concurrent.futures
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pytubular


def off_torus(points):
    x, y, z = np.transpose(np.asarray(points))
    return abs(np.hypot(np.hypot(x, y) - 3, z) - 1)


def test_samples_are_the_commands(doughnut, tmp_path):
    pytubular.run("sample", "doughnut", n=5, seed=2**64 - 1, output=tmp_path / "samples.npy")
    samples = doughnut.sample(np.int64(5), seed=2**64 - 1)
    np.testing.assert_allclose(samples, np.load(tmp_path / "samples.npy"), atol=1e-5)
    unseeded = doughnut.sample(5)
    assert_frame_equal(doughnut.sample(5, seed=unseeded.attrs["seed"]), unseeded)


def test_an_arrays_columns_count_from_zero(doughnut):
    samples = doughnut.sample(20, seed=1, given={2: 0.5, 0: [0, np.inf]})
    assert (samples[2] == 0.5).all() and (samples[0] >= 0).all()
    filled = doughnut.impute(np.array([[np.nan, 0, 0.6]]), draws=8, seed=1)
    assert isinstance(filled, np.ndarray) and np.median(off_torus(filled)) < 0.05
    assert off_torus(doughnut.score([[4.2, 0, 0]], 0.1).denoised) < 0.02


def test_a_trained_cloud_is_sampled(circle, tmp_path):
    model = pytubular.train(circle, tmp_path / "model", steps=150, seed=1)
    assert (model.info.kind, model.training.steps) == ("ddpm", 150)
    assert np.median(np.hypot(*model.sample(200, seed=1).to_numpy().T)) == pytest.approx(2, abs=0.2)
    with pytest.raises(pytubular.TubularError, match="overwrite"):
        pytubular.train(circle, tmp_path / "model", steps=1)
    pytubular.train(circle[:50], tmp_path / "model", steps=1, kind="table", overwrite=True)
    with pytest.raises(pytubular.TubularError, match="load it again"):
        model.evaluate(circle)


def test_an_autoencoder(tmp_path):
    with pytubular.load("fashion") as fashion:
        images = fashion.sample(2, seed=1).set_axis(["a", "b"])
        again = fashion.reconstruct(images)
        assert list(again.index) == ["a", "b"] and abs(again - images).mean(axis=None) < 0.05
        path = fashion.interpolate(images.to_numpy().reshape(2, 28, 28), n=3, plot=tmp_path / "strip.png")
        np.testing.assert_allclose(path.samples.iloc[[0, -1]], again, atol=1e-3)
        assert (tmp_path / "strip.png").read_bytes().startswith(b"\x89PNG")


def test_a_server_gives_what_the_folder_does(server, table, untidy):
    remote = server.load("un tidy")
    assert_frame_equal(remote.sample(5, seed=1, given={" odd\n": "NA"}), table.sample(5, seed=1, given={" odd\n": "NA"}))
    assert_frame_equal(remote.impute(untidy.iloc[:20]), table.impute(untidy.iloc[:20]))


def test_a_servers_refusals(server, url):
    for code, call in {
        "unauthorized": lambda: pytubular.connect(url),
        "model_not_found": lambda: server.load("no/such"),
        "too_large": lambda: server.load("doughnut").sample(10**7),
        "invalid_value": lambda: server.load("doughnut").sample(given={"colour": 1}),
    }.items():
        with pytest.raises(pytubular.TubularError) as raised:
            call()
        assert raised.value.code == code


def test_a_folder_has_none_of_a_servers_limits(doughnut, server):
    assert doughnut.info.samplers[0].max_n > 10 * server.load("doughnut").info.samplers[0].max_n


def test_threads_share_a_model(doughnut):
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        drawn = list(pool.map(lambda seed: doughnut.sample(3, seed=seed), range(40)))
    np.testing.assert_allclose(pd.concat(drawn), pd.concat(doughnut.sample(3, seed=seed) for seed in range(40)), atol=1e-4)


def test_a_connection_that_the_server_dropped_is_replaced(doughnut):
    doughnut.sample(1)
    for connections in doughnut._client._idle.values():
        for connection in connections:
            connection.sock.shutdown(2)
    assert len(doughnut.sample(1)) == 1


def test_the_manuals_first_example_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1].replace("steps=1500", "steps=20"), names)
    assert (names["top"]["side"] == "top").all()
