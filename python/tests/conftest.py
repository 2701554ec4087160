import datetime
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pytubular

ODD = ["NA", "", " padded ", "a,b", 'say "hi"', "=1+1", "line\nbreak", "#N/A", "1.50", "007", "ünï 😀", "None", "true", "a:b"]


def untidy_frame(rows=400):
    random = np.random.default_rng(1)

    def pick(values):
        return [values[k] for k in random.integers(len(values), size=rows)]

    size = random.normal(size=rows)
    hours = pd.to_timedelta(random.integers(20_000, size=rows), unit="h")
    frame = pd.DataFrame(
        {
            "id": pd.Series([f"private-{k}" for k in range(rows)], dtype=object),
            7: size,
            "narrow": (size + random.normal(size=rows) / 10).round(1).astype("float32"),
            "count, all": pd.array(random.poisson(40, rows), dtype="Int64"),
            "byte": random.integers(256, size=rows).astype("uint8"),
            "big": size > 0,
            "maybe": pd.array(pick([True, False]), dtype="boolean"),
            "grade": pd.Categorical(pick(["low", "high"]), ["low", "unused", "high"], ordered=True),
            "code": pd.Categorical(pick(list(range(100, 130)))),
            "band": pd.cut(size, [-9, 0, 0.5, 9]),
            " odd\n": pd.Series(pick(ODD), dtype=object),
            "text": pd.array(pick(["red", "green"]), dtype="string"),
            "mixed": pd.Series(pick([1, "1", 2.5, ("a", 1)]), dtype=object),
            "long": pick([10**18 + 1, 10**18 + 2]),
            "moment": pd.Timestamp("2020-01-01") + hours,
            "zoned": (pd.Timestamp("2020-01-01", tz="UTC") + hours).tz_convert("Europe/Paris"),
            "day": [datetime.date(2021, 1, 1) + datetime.timedelta(int(k)) for k in random.integers(300, size=rows)],
            "written": pd.Series([f"{k + 1:02}.03.2024" for k in random.integers(31, size=rows)], dtype=object),
            "wait": pd.to_timedelta(random.integers(5000, size=rows), unit="s"),
            "month": pd.period_range("2001-01", periods=60, freq="M").take(random.integers(60, size=rows)),
        }
    )
    for key in [7, "narrow", "count, all", "maybe", "grade", " odd\n", "text", "zoned", "day", "wait", "month"]:
        frame.loc[random.random(rows) < 0.05, key] = None
    return frame.set_axis(pd.Index([f"row {k // 2}" for k in range(rows)], name="twice"))


@pytest.fixture(scope="session")
def untidy():
    return untidy_frame()


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="session")
def table(untidy, folder):
    pytubular.train(untidy, folder / "un tidy", steps=30, seed=1).close()
    with pytubular.load(folder / "un tidy") as model:
        yield model


@pytest.fixture(scope="session")
def doughnut():
    with pytubular.load("doughnut") as model:
        yield model


@pytest.fixture(scope="session")
def circle():
    return pytubular.shape("circle:r=2", 400, seed=1)


@pytest.fixture(scope="session")
def url(table, folder):
    command = [sys.executable, "-m", "pytubular", "serve", "--addr", "127.0.0.1:0", "--models", folder, "--json"]
    environment = os.environ | {"TUBULAR_TOKEN": "secret"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def server(url):
    return pytubular.connect(url, token="secret")
