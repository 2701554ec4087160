"""A model on this machine."""

import hashlib
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ._client import Client
from ._errors import TubularError
from ._holder import HELD_NAME, Holder
from ._measuring import label_rows, run_with_rows
from ._model import LOCAL_COLUMNS, Model
from ._program import Job, comma_list, read_array
from ._results import Dimension, Plot, Result, is_wanted
from ._table import AnyPath, Array, Data


def run_phase(job: Job, arguments: Sequence[str], output: AnyPath | None, options: Mapping[str, Any]) -> Result:
    folder = Path(output or job.path("report"))
    result = job.run("phase", arguments, {"output": folder, **options})
    result.page = job.page(folder / "report.html")
    return result


class FolderModel(Model):
    """Quick questions go to a process that keeps the model loaded, and long ones to a command, which shows its progress."""

    def __init__(self, model: AnyPath, device: str) -> None:
        self._path = os.path.abspath(model) if os.path.isdir(model) else os.fspath(model)
        self._device = device
        self._holder = Holder(self._path, device)
        try:
            super().__init__(Client(self._holder.connect), HELD_NAME)
        except BaseException:
            self._holder.close()
            raise

    def close(self) -> None:
        super().close()
        self._holder.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return FolderModel, (self._unchanged_path(), self._device)

    def _unchanged_path(self) -> str:
        manifest = Path(self._path, "model.json")
        if manifest.exists() and hashlib.sha256(manifest.read_bytes()).hexdigest() != self.info.digest:
            raise TubularError(f"{self._path} holds another model than the one that was loaded; load it again")
        return self._path

    def encode(self, data: Data) -> Array:
        # Only the command reads a folder of images.
        if not (isinstance(data, str | os.PathLike) and os.path.isdir(data)):
            return super().encode(data)
        with Job() as job:
            job.run("encode", [self._unchanged_path(), os.fspath(data)], {"output": job.path("latents.npy"), "device": self._device})
            return read_array(job.path("latents.npy").read_bytes())

    def dimension(self, data: Data | None = None, *, seed: int | None = None, plot: Plot = None, **options: Any) -> Dimension:
        options |= {"seed": seed, "device": self._device}
        with Job() as job:
            if data is None:
                return run_with_rows(job, "dimension", [self._unchanged_path()], options, "", plot).to(Dimension)
            table = self._table(data)
            result = run_with_rows(job, "dimension", [self._unchanged_path(), job.file("points", table)], options, ".npy", plot)
        label_rows(result, table, LOCAL_COLUMNS)
        return result.to(Dimension)

    def phase(self, *, particles: int | None = None, seed: int | None = None, **options: Any) -> Result:
        if options.get("data") is not None:
            options["data"] = self._table(options["data"])
        output = options.pop("output", None)
        with Job() as job:
            return run_phase(
                job, [self._unchanged_path()], output, {"particles": particles, "seed": seed, "device": self._device, **options}
            )

    def evaluate(
        self,
        data: Data,
        *,
        given: Iterable[Hashable] | None = None,
        report: Plot = None,
        training: Data | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> Result:
        names = self._names(given)
        options |= {"given": names and comma_list(names), "seed": seed, "device": self._device}
        options["data"] = None if training is None else self._table(training)
        with Job() as job:
            page = None
            # An autoencoder has no such page.
            if report or is_wanted(report) and "latent" not in self.info:
                page = job.path("report.html") if isinstance(report, bool | None) else Path(report)
            options |= {"report": page, "plot": job.plot(options.get("plot", False))}
            result = job.run("evaluate", [self._unchanged_path(), job.file("data", self._table(data))], options)
            if page is not None:
                result.page = job.page(page)
        return result

    def export(self, folder: AnyPath, *, overwrite: bool = False) -> Result:
        with Job() as job:
            return job.run("export", [self._unchanged_path()], {"output": os.fspath(folder), "overwrite": overwrite})
