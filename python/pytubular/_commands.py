"""What only this machine does: training, importing, and the commands that the API lacks."""

import json
import os
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._folder import FolderModel, run_phase
from ._measuring import Columns, labels_option, metric_table, points_table
from ._model import Model
from ._program import Job, read_array
from ._results import Result
from ._table import AnyPath, Array, Data, Table


def load(model: AnyPath, *, device: str = "auto") -> Model:
    """Loads a model's folder, or a ready-trained model by its name."""
    return FolderModel(model, device)


def train(
    data: Data | None,
    output: AnyPath,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    kind: str | None = None,
    manifold: str | None = None,
    angles: str | None = None,
    columns: Columns = None,
    types: Mapping[Any, str] | None = None,
    group: Hashable = None,
    labels: Data | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Model:
    """Trains a model on the data, or with None on a known `shape`, writes it to a folder, and loads it.

    `types` corrects what columns are taken for, as in {"zip": "label"}. `labels` has a class for each image.
    After Ctrl-C, the same call goes on from the last checkpoint.
    """
    options |= {"output": os.fspath(output), "steps": steps, "minutes": minutes, "seed": seed, "overwrite": overwrite}
    options |= {"kind": kind, "manifold": manifold, "angles": angles}
    with Job() as job:
        arguments = []
        if data is not None:
            table = Table(data)
            arguments.append(job.file("data", table))
            options |= {"columns": table.names_of(columns), "labels": labels_option(labels, table)}
            options["group"] = None if group is None else table.name_of(group)
            if types:
                options["type"] = {table.name_of(key): hint for key, hint in types.items()}
            if table.is_pandas or table.has_names and table.parts:
                options["frame"] = job.path("frame")
                saved = [column.save(series) for column, series in table.parts if column.kind != "list"]
                options["frame"].write_text(json.dumps(saved))
        options["plot"] = job.plot(options.get("plot", False))
        report = job.run("train", arguments, options)
    model = load(output, device=options.get("device") or "auto")
    model.training = report
    return model


def import_model(network: AnyPath, output: AnyPath, *, scheduler: AnyPath | None = None, data: Data | None = None, **options: Any) -> Model:
    """Makes a model's folder of a diffusion network in ONNX, given diffusers' scheduler_config.json, and loads it."""
    options |= {"output": os.fspath(output), "scheduler": scheduler, "data": None if data is None else Table(data)}
    with Job() as job:
        report = job.run("import", [os.fspath(network)], options)
    model = load(output, device=options.get("device") or "auto")
    model.training = report
    return model


def phase(
    data: Data | None = None,
    *,
    output: AnyPath | None = None,
    particles: int | None = None,
    seed: int | None = None,
    columns: Columns = None,
    **options: Any,
) -> Result:
    """Finds the phase transitions of data, or of a known `shape`, with no training. `output` keeps the report's folder."""
    with Job() as job:
        arguments = []
        if data is not None:
            table = points_table(data, columns)
            arguments.append(job.file("data", table))
            options["columns"] = table.names_of(columns)
        return run_phase(job, arguments, output, {"particles": particles, "seed": seed, **options})


def curvature(data: Data, *, seed: int | None = None, columns: Columns = None, **options: Any) -> Result:
    """Estimates the sectional curvature of a cloud, a distance matrix or a list of edges, and suggests a manifold."""
    table = metric_table(Table(data))
    with Job() as job:
        return job.run("curvature", [job.file("data", table)], {"seed": seed, "columns": table.names_of(columns), **options})


def shape(spec: str, n: int = 1000, *, noise: float | None = None, ambient: int | None = None, seed: int | None = None) -> Array:
    """Draws points of a known shape, such as "torus:R=3,r=1"."""
    with Job() as job:
        job.run("shape", [spec], {"n": n, "noise": noise, "ambient": ambient, "seed": seed, "output": job.path("points.npy")})
        return read_array(job.path("points.npy").read_bytes())


def models(*folders: AnyPath) -> list[Result]:
    """Describes model folders, or the ready-trained models."""
    described: list[Result] = run("models", *folders).models
    return described


def doctor(**options: Any) -> Result:
    """Shows what this machine offers for training and sampling."""
    return run("doctor", **options)


def run(command: str, *arguments: Data, **options: Any) -> Result:
    """Runs any command, as in run("encode", "mnist", images, plot="latents.png"). Arrays and DataFrames stand for files."""
    files = {name: Table(value) for name, value in options.items() if isinstance(value, np.ndarray | pd.DataFrame)}
    with Job() as job:
        paths = [job.file(f"argument {place}", Table(argument)) for place, argument in enumerate(arguments, 1)]
        return job.run(command, paths, options | files)
