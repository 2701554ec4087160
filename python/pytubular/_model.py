"""A trained model, through the API."""

import contextlib
import html
import urllib.parse
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, overload

import numpy as np
import pandas as pd

from ._client import JSON, NPY, PNG, Answer, Client
from ._errors import TubularError
from ._measuring import label_rows
from ._program import ranges, read_array, read_rows
from ._progress import Progress
from ._results import Density, Dimension, Interpolation, Picture, Plot, Result, is_wanted
from ._schema import Schema
from ._table import AnyPath, Array, Data, Table, listed

# Conditions by column: a value, a list of labels, or [low, high] with None for an open end.
Given = Mapping[Any, Any] | None

LOCAL_COLUMNS = ["dimension", "stderr"]
# A model shows itself by few images, since an imported network may be slow.
SHOWN_IMAGES = 16


class Model:
    """What `load` and `train` return. Threads may share it. `info` describes it, and `training` is the report of its training."""

    def __init__(self, client: Client, name: str) -> None:
        self._client = client
        self._route = "models/" + urllib.parse.quote(name, safe="")
        self.info = Result(client.ask(self._route).json())
        self.training: Result | None = None
        self._schema = Schema(self.info.fields)

    @property
    def columns(self) -> "pd.Index[Any]":
        return self._schema.index.copy()

    def close(self) -> None:
        """Frees the model now. That also happens when it is no longer used, and when Python ends."""
        self._client.close()

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<pytubular.Model {self.info.name}: {self.info.kind}, {self.info.dimension} columns>"

    def _repr_html_(self) -> str:
        markup = f"<pre>{html.escape(repr(self.training or self))}</pre>"
        # A model of one column has no plot.
        with contextlib.suppress(TubularError):
            markup += self.plot(SHOWN_IMAGES if "image" in self.info else None, seed=1).markup()
        return markup

    def _ask(self, route: str, fields: Mapping[str, Any], accept: str = JSON) -> Answer:
        return self._client.ask(f"{self._route}/{route}", fields, accept)

    def _ask_rows(self, route: str, fields: Mapping[str, Any], rows: int | None, stage: str) -> Answer:
        """Shows progress by the rows that have come."""
        come = 0.0
        with Progress() as progress:

            def watch(piece: bytes) -> None:
                nonlocal come
                come += len(piece) / (8 * len(self._schema.columns)) if self._schema.format == NPY else piece.count(b"],[")
                progress.update(stage, min(come / rows, 1) if rows else 0)

            return self._client.ask(f"{self._route}/{route}", fields, self._schema.format, watch)

    def _table(self, data: Data) -> Table:
        return Table(data, self._schema.columns)

    def _names(self, keys: Iterable[Hashable] | None) -> list[str] | None:
        return None if keys is None else [self._schema.column(key).name for key in listed(keys)]

    def _draw(self, result: Result, plot: Plot, route: str, fields: Mapping[str, Any]) -> None:
        if is_wanted(plot):
            result.picture = Picture(self._ask(route, fields, PNG).body)
            if not isinstance(plot, bool | None):
                result.picture.save(plot)

    def sample(
        self,
        n: int | None = None,
        *,
        seed: int | None = None,
        given: Given = None,
        sampler: str | None = None,
        steps: int | None = None,
        start: int | None = None,
    ) -> pd.DataFrame:
        """Draws `n` rows, by default 1,000, or 100 images. Their `attrs` have the seed."""
        fields = {"n": n, "seed": seed, "given": self._schema.conditions(given), "sampler": sampler, "steps": steps, "start": start}
        answer = self._ask_rows("sample", fields, n, "sampling")
        samples = self._schema.frame(self._schema.cells(answer, "samples"))
        samples.attrs["seed"] = int(answer.headers["Tubular-Seed"])
        return samples

    def plot(
        self,
        n: int | None = None,
        *,
        seed: int | None = None,
        given: Given = None,
        columns: Iterable[Hashable] | None = None,
        **options: Any,
    ) -> Picture:
        """Draws the samples of `sample` as a plot, a map or a grid of images."""
        fields = {"n": n, "seed": seed, "given": self._schema.conditions(given), "plot_columns": self._names(columns), **options}
        return Picture(self._ask("sample", fields, PNG).body)

    @overload
    def impute(self, data: pd.DataFrame | AnyPath, *, draws: int | None = None, seed: int | None = None) -> pd.DataFrame: ...
    @overload
    def impute(self, data: np.ndarray[Any, Any], *, draws: int | None = None, seed: int | None = None) -> Array: ...
    def impute(self, data: Data, *, draws: int | None = None, seed: int | None = None) -> pd.DataFrame | Array:
        """Puts the best value in each gap of a copy of the data. A file gives only the model's columns.

        `draws` asks for so many copies, one after another, with their gaps drawn at random. A last column `draw` counts those of a frame.
        """
        table, copies = self._table(data), draws or 1
        rows = table.rows
        total = None if rows is None else copies * len(rows)
        answer = self._ask_rows("impute", {"points": table, "draws": draws, "seed": seed}, total, "imputing")
        if rows is None:
            filled = self._schema.frame(self._schema.cells(answer, "rows"))
        else:
            filled = self._schema.fill(table, rows, answer, copies)
        if table.path is None and not table.is_pandas:
            return filled.to_numpy(copy=True)
        if draws:
            filled.insert(filled.shape[1], "draw", np.repeat(np.arange(1, draws + 1), len(filled) // draws), allow_duplicates=True)
        return filled

    def log_density(
        self, data: Data, *, given: Iterable[Hashable] | None = None, seed: int | None = None, draws: int | None = None
    ) -> "pd.Series[float]":
        """Each row's log-density in nats, or that of its other cells `given` some columns. An autoencoder gives a lower bound."""
        table = self._table(data)
        answer = self._ask("log-density", {"points": table, "given": self._names(given), "seed": seed, "draws": draws}, NPY)
        return table.label(read_rows(answer.body)).iloc[:, 0].rename("log_density")

    def density(
        self,
        *,
        columns: Iterable[Hashable] | None = None,
        given: Given = None,
        region: str | Sequence[Any] | None = None,
        plot: Plot = None,
        **options: Any,
    ) -> Density:
        """Maps the log-density of two columns, or of a place, on a grid. A `region` is (south, north, west, east)."""
        fields = {"columns": self._names(columns), "given": self._schema.conditions(given), "region": ranges(region), **options}
        result = Density(self._ask("density-grid", fields).json())
        across, up = (self._schema.axis(result[name]) for name in "xy")
        cells = pd.MultiIndex.from_product([up, across]).swaplevel().to_frame(index=False, allow_duplicates=True)
        result.table = cells.assign(log_density=np.ravel(result["log_density"]))
        result.text = f"the log-density of {across.name} and {up.name}, on {len(up)}×{len(across)} cells of mass {result.mass:.3g}"
        result.text += f"; method: {result.method}"
        self._draw(result, plot, "density-grid", fields)
        return result

    def score(self, data: Data, sigma: float) -> Result:
        """The `score` of the data under noise of deviation `sigma` at each row, and the `denoised` rows, as arrays."""
        fields = {"points": self._table(data), "sigma": sigma}
        if self.info.kind in ("ddpm", "rdm"):
            # Here the widths of the parts are known, so the quicker format will do.
            _, score, denoised = np.hsplit(read_array(self._ask("score", fields, NPY).body), [self.info.dimension, -self.info.dimension])
        else:
            answer = self._ask("score", fields).json()
            score, denoised = np.array(answer["score"]), np.array(answer["denoised"])
        return Result({"sigma": sigma, "score": score, "denoised": denoised})

    def encode(self, data: Data) -> Array:
        """An autoencoder's latent point for each row or image."""
        return read_array(self._ask("encode", {"points": self._table(data)}, NPY).body)

    def decode(self, latents: Data) -> pd.DataFrame:
        table = Table(latents)
        rows = self._schema.frame(self._schema.cells(self._ask("decode", {"latents": table}, NPY), "samples"))
        return rows if table.frame is None else rows.set_axis(table.frame.index)

    def reconstruct(self, data: Data) -> pd.DataFrame:
        rows = self.decode(self.encode(data))
        return rows.set_axis(data.index) if isinstance(data, pd.DataFrame) else rows

    def interpolate(self, ends: Data | None = None, *, n: int | None = None, seed: int | None = None, plot: Plot = None) -> Interpolation:
        """Decodes `n` points of the geodesic between the latents of two rows or images, or else of two samples."""
        fields: dict[str, Any] = {"n": n, "seed": seed}
        if ends is not None:
            latents = self.encode(ends)
            if len(latents) != 2:
                raise TubularError(f"a geodesic has two ends, and these are {len(latents)} rows")
            fields["from"], fields["to"] = latents.tolist()
        answer = self._ask("interpolate", fields, NPY)
        fields["seed"] = int(answer.headers["Tubular-Seed"]) if ends is None else None
        result = Interpolation({"distance": float(answer.headers["Tubular-Distance"]), "seed": fields["seed"]})
        result.samples = self._schema.frame(self._schema.cells(answer, "samples"))
        self._draw(result, plot, "interpolate", fields)
        return result

    def dimension(self, data: Data | None = None, *, seed: int | None = None, plot: Plot = None, **options: Any) -> Dimension:
        """The dimension that the denoiser shows at its own samples, or at rows, each of which then has its own in `table`."""
        _refuse_plot(plot)
        table = None if data is None else self._table(data)
        result = Dimension(self._ask("local-dimension", {"points": table, "seed": seed, **_as_fields(options)}).json())
        if table is not None:
            result.table = pd.DataFrame(result.fields.pop("rows"))
            label_rows(result, table, LOCAL_COLUMNS)
        return result

    def phase(self, *, particles: int | None = None, seed: int | None = None, **options: Any) -> Result:
        """Finds the phase transitions of the model's reverse diffusion."""
        return Result(self._ask("phase", {"particles": particles, "seed": seed, **_as_fields(options)}).json())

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
        """Judges the model on rows that it was not trained on. `report` asks for the HTML page, or names its file."""
        raise TubularError("a server does not evaluate; load the model's folder, or use log_density")

    def export(self, folder: AnyPath, *, overwrite: bool = False) -> Result:
        """Copies the model for deployment, without its checkpoint."""
        raise TubularError("a server does not hand out its models; load the model's folder")


def _as_fields(options: Mapping[str, Any]) -> dict[str, Any]:
    """The API's names for flags."""
    return {{"class_": "class", "tube": "tube_radii"}.get(name, name): value for name, value in options.items()}


def _refuse_plot(plot: Plot) -> None:
    if plot:
        raise TubularError("a server gives no plot of this; load the model's folder")
