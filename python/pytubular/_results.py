"""What the functions return."""

import base64
import html
import reprlib
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from ._progress import in_notebook
from ._table import AnyPath

# Whether to draw a result, or the file to draw it in. None draws it in a notebook.
Plot: TypeAlias = bool | AnyPath | None
# The most characters of a field that are printed.
LINE = 100


def is_wanted(plot: Plot) -> bool:
    return in_notebook() if plot is None else bool(plot)


@dataclass(frozen=True)
class Picture:
    """A PNG, which a notebook shows."""

    png: bytes = field(repr=False)

    def save(self, path: AnyPath) -> None:
        if Path(path).suffix.lower() != ".png":
            raise ValueError(f"this picture is a PNG; end the name {path} with .png")
        Path(path).write_bytes(self.png)

    def _repr_png_(self) -> bytes:
        return self.png

    def markup(self) -> str:
        return (
            f'<img src="data:image/png;base64,{base64.b64encode(self.png).decode()}" alt="A plot" style="max-width:100%;max-height:480px">'
        )


Kind = TypeVar("Kind", bound="Result")


class Result:
    """A command's answer. Each field of its JSON is an attribute, and `fields` has them all as plain values."""

    def __init__(self, fields: dict[str, Any], text: str = "") -> None:
        self.fields = fields
        self.text = text
        # What the program said on the way, such as which rows it left out.
        self.notes: list[str] = fields.get("notes") or []
        self.picture: Picture | None = None
        # A whole report, as HTML.
        self.page: str | None = None
        # Results for each row or cell, where there are any.
        self.table: pd.DataFrame | None = None

    def to(self, kind: type[Kind]) -> Kind:
        result = kind(self.fields)
        vars(result).update(vars(self))
        return result

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def __getattr__(self, name: str) -> Any:
        fields = vars(self).get("fields", {})
        if name not in fields:
            raise AttributeError(f"the result has no {name}; its fields are {', '.join(fields)}")
        return _wrap(fields[name])

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.fields]

    def __repr__(self) -> str:
        if self.text:
            return self.text.rstrip()
        brief = {
            name: textwrap.shorten(reprlib.repr(value) if isinstance(value, list | dict) else str(value), LINE)
            for name, value in self.fields.items()
        }
        width = max(map(len, brief), default=0)
        return "\n".join(f"{name:{width}}  {value}" for name, value in brief.items())

    def _repr_html_(self) -> str:
        markup = f"<pre>{html.escape(repr(self))}</pre>"
        if self.picture is not None:
            markup += self.picture.markup()
        if self.page is not None:
            # In a frame, the page's styles stay out of the notebook.
            style = "width:100%;height:640px;border:0;background:white"
            markup += f'<iframe sandbox title="Report" style="{style}" srcdoc="{html.escape(self.page)}"></iframe>'
        return markup


def _wrap(value: Any) -> Any:
    if isinstance(value, dict):
        return Result(value)
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [Result(item) for item in value]
    return value


class Radius(Result):
    """`radius` is None where the data cannot support one, and `verdict` then says why."""

    radius: float | None
    verdict: str
    interval: list[float | None]
    dimension: int
    noise: float | None


class Dimension(Result):
    dimension: float
    interval: list[float]
    noise: float | None
    method: str
    scales: list[Result]


class Tube(Result):
    """`table` has each query's nearest point, its `distance`, and whether it is `inside`."""

    table: pd.DataFrame
    radius: float | None
    share_inside: float | None
    mean_distance: float


class Distance(Result):
    distance: float


class Embedding(Result):
    """`points` has the nodes as its index, and `train(points, manifold=manifold)` takes it as it is."""

    points: pd.DataFrame
    manifold: str
    distortion: float


class Density(Result):
    """`table` has each cell's middle and its `log_density`."""

    table: pd.DataFrame
    mass: float
    method: str


class Interpolation(Result):
    samples: pd.DataFrame
    distance: float
