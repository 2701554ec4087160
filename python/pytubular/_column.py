"""One column of a DataFrame, on its way to the program and back."""

import datetime
import json
import math
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ._errors import TubularError
from ._labels import EXACT, GAP, bare_text, label_texts, quote, unquote
from ._lists import holds_lists, stack
from ._values import load_dtype, load_value, plain, save_dtype, save_value

# "words" are texts that are labels. "written" ones are numbers or dates, which the program reads as it would a file's.
Kind = Literal["real", "whole", "duration", "period", "time", "date", "clock", "label", "words", "written", "list"]

Cells = Sequence[Any] | np.ndarray[Any, Any]

# The program takes so many labels when it is told that they are labels, and so many that look like numbers when it is not.
MOST_LABELS, MOST_NUMBERED_LABELS = 1000, 20

_KIND_OF_DTYPE: dict[str, Kind] = {"f": "real", "i": "whole", "u": "whole", "m": "duration", "M": "time", "b": "label"}
_KIND_OF_OBJECTS: dict[str, Kind] = {
    "empty": "real",
    "floating": "real",
    "mixed-integer-float": "real",
    "decimal": "real",
    "integer": "whole",
    "timedelta": "duration",
    "period": "period",
    "datetime": "time",
    "date": "date",
    "time": "clock",
    "string": "words",
}
_STARTS_AS_NUMBER = re.compile(r"\s*[-+]?\.?\d")


def _kind_of(series: "pd.Series[Any]") -> Kind:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return "label"
    if holds_lists(series):
        return "list"
    if series.dtype.kind == "c":
        raise TubularError(f"column {series.name} holds complex numbers; give their real and imaginary parts a column each")
    kind = _KIND_OF_DTYPE.get(series.dtype.kind) or _KIND_OF_OBJECTS.get(pd.api.types.infer_dtype(series), "label")
    if kind == "whole" and (series.dropna().astype(float).abs() >= EXACT).any():
        kind = "label"
    # Such values are identifiers, which the program leaves out.
    if kind == "label" and len(distinct(series)[1]) > max(MOST_NUMBERED_LABELS, series.count() / 2):
        return "written"
    if kind == "words":
        texts = series.dropna().unique()
        numbered = sum(1 for text in texts if _STARTS_AS_NUMBER.match(text))
        if numbered > max(MOST_NUMBERED_LABELS, len(texts) / 2):
            return "written"
    return kind


def distinct(series: "pd.Series[Any]") -> tuple[np.ndarray[Any, Any], list[Any]]:
    """Each cell's place among the distinct values, or −1 for a gap, and those values."""
    try:
        places, values = pd.factorize(series)
    except TypeError as error:
        raise TubularError(f"column {series.name} mixes lists with single values; give each of their items a column") from error
    return places, list(values)


def _number_cells(series: "pd.Series[Any]") -> list[str]:
    is_narrow = series.dtype.kind == "f" and getattr(series.dtype, "itemsize", 8) < 8
    if series.dtype.kind in "iu" and not series.hasnans:
        return list(map(str, series.tolist()))
    numbers = series.to_numpy(np.float32 if is_narrow else float, na_value=np.nan)
    # Widening would turn 0.1 into 0.10000000149, which has no step.
    cells: list[str] = numbers.astype(str).tolist() if is_narrow else list(map(repr, numbers.tolist()))
    if series.dtype.kind in "iu":
        cells = [cell.removesuffix(".0") for cell in cells]
    for row in np.flatnonzero(~np.isfinite(numbers)):
        cells[row] = "null" if np.isnan(numbers[row]) else '"inf"'
    return cells


def _list_cells(series: "pd.Series[Any]") -> list[str]:
    """The program spreads a list over columns, and leaves out an empty one."""
    rows = stack(series)
    cells, width = _number_cells(pd.Series(rows.ravel())), rows.shape[1]
    return [f"[{','.join(cells[row * width : (row + 1) * width])}]" for row in range(len(rows))]


def _time_cells(series: "pd.Series[Any]") -> list[str]:
    times = pd.DatetimeIndex(series)
    zone = "" if times.tz is None else "Z"
    moments = (times.tz_convert(None) if zone else times).to_numpy().astype("datetime64[us]")
    known = moments[~np.isnat(moments)]
    units: list[Any] = ["s", "us"] if zone else ["D", "s", "us"]
    unit = next(unit for unit in units if (known == known.astype(f"datetime64[{unit}]")).all())
    return ["null" if text == "NaT" else f'"{text}{zone}"' for text in np.datetime_as_string(moments, unit).tolist()]


@dataclass(frozen=True)
class Column:
    # `name` is the program's, and `key` the DataFrame's.
    name: str
    key: Hashable
    kind: Kind = "real"
    dtype: Any = np.dtype(float)
    # Each label's text and value.
    labels: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def of_series(name: str, key: Hashable, series: "pd.Series[Any]") -> "Column":
        kind, dtype = _kind_of(series), series.dtype
        if kind != "label":
            return Column(name, key, kind, dtype)
        values = list(dtype.categories) if isinstance(dtype, pd.CategoricalDtype) else distinct(series)[1]
        return Column(name, key, kind, dtype, label_texts(values))

    @staticmethod
    def of_type(name: str, key: Hashable, found: dict[str, Any]) -> "Column":
        """A column of a model that no DataFrame trained, from its entry in `types`."""
        if found["type"] == "number":
            is_whole = found.get("step", 0) >= 1 and found["step"] % 1 == 0 and abs(found.get("high", 0)) < EXACT
            return Column(name, key, "whole", np.dtype(np.int64)) if is_whole else Column(name, key)
        if found["type"] == "time":
            return Column(name, key, "time" if found["layout"].startswith("2006-01-02") else "written", None)
        texts = found["labels"]
        try:
            values = [json.loads(text.lower()) for text in texts]
        except ValueError:
            values = texts
        if all(isinstance(value, int | float) for value in values) and len(set(values)) == len(texts):
            return Column(name, key, "label", np.array(values).dtype, dict(zip(texts, values, strict=True)))
        return Column(name, key, "label", pd.CategoricalDtype(texts), {text: text for text in texts})

    @staticmethod
    def load(record: dict[str, Any]) -> "Column":
        saved = record["pandas"]
        dtype = load_dtype(saved["dtype"])
        values = dtype.categories if isinstance(dtype, pd.CategoricalDtype) else map(load_value, saved.get("labels", []))
        return Column(record["name"], load_value(saved["key"]), saved["kind"], dtype, label_texts(values))

    def save(self, series: "pd.Series[Any]") -> dict[str, Any]:
        """The column's entry in the model's `frame`."""
        saved = {"key": save_value(self.key), "kind": self.kind, "dtype": save_dtype(self.dtype)}
        if self.labels and not isinstance(self.dtype, pd.CategoricalDtype):
            saved["labels"] = [save_value(value) for value in self.labels.values()]
        return {"name": self.name, "is_label": self._needs_saying(series), "pandas": saved}

    def _needs_saying(self, series: "pd.Series[Any]") -> bool:
        """Whether these are labels that the program might take for something else."""
        if self.kind not in ("label", "words"):
            return False
        values = distinct(series)[1]
        if len(values) > MOST_LABELS:
            return False
        if isinstance(self.dtype, pd.CategoricalDtype) and self.dtype.categories.dtype.kind not in "OU":
            return True
        # Texts that mostly differ are identifiers, which the program leaves out.
        repeats = 2 * len(values) <= int(series.count())
        return repeats and (self.kind == "label" or any(quote(text) != text or text.isdigit() for text in values))

    @cached_property
    def _text_of_label(self) -> dict[Any, str]:
        return {value: text for text, value in self.labels.items()}

    def text(self, value: Any) -> str:
        if value in self._text_of_label:
            return self._text_of_label[value]
        return quote(value) if self.kind == "words" and isinstance(value, str) else bare_text(value)

    def write(self, series: "pd.Series[Any]") -> list[str]:
        """Cells as JSON. The series need not have the dtype that the column was trained with."""
        kind = "label" if self.kind == "label" else _kind_of(series)
        if kind in ("real", "whole"):
            return _number_cells(series)
        if kind == "list":
            return _list_cells(series)
        if kind == "duration":
            return _number_cells(pd.to_timedelta(series).dt.total_seconds())
        if kind == "period":
            return ["null" if pd.isna(period) else str(period.ordinal) for period in series]
        if kind in ("time", "date"):
            return _time_cells(series)
        places, values = distinct(series)
        if kind == "clock":
            precision = "microseconds" if any(value.microsecond for value in values) else "seconds"
            values = [value.isoformat(precision) for value in values]
        cells = np.array([json.dumps(self.text(value)) for value in values] + ["null"], object)
        return list(cells[places])

    def gaps(self, series: "pd.Series[Any]") -> np.ndarray[Any, Any]:
        """The cells that the program fills in."""
        if series.dtype.kind not in "OU":
            return series.isna().to_numpy()
        places, values = distinct(series)
        is_gap = [text not in self.labels and bool(GAP.fullmatch(text)) for text in map(self.text, values)]
        return np.take([*is_gap, True], places)

    def gaps_among(self, series: "pd.Series[Any]", used: set[str]) -> np.ndarray[Any, Any]:
        """The rows with a gap in those of the program's columns that come from this one."""
        if self.kind != "list":
            return self.gaps(series) if self.name in used else np.zeros(len(series), bool)
        rows = stack(series)
        items = [j for j in range(rows.shape[1]) if f"{self.name}_{j}" in used]
        return np.asarray(np.isnan(rows[:, items]).any(axis=1))

    def read(self, cells: Cells) -> "pd.Series[Any]":
        """The column of some numbers, or of the program's texts."""
        values: Any
        if self.kind == "real":
            values = np.asarray(cells, float)
        elif self.kind == "whole":
            values = self._whole(cells)
        elif self.kind == "duration":
            values = pd.to_timedelta(np.asarray(cells, float), unit="s").round("us")
        elif self.kind == "period":
            values = pd.arrays.PeriodArray(self._whole(cells), dtype=self.dtype)
        elif self.kind in ("time", "date"):
            values = self._times(cells)
        else:
            known = {cell: self._value(bare_text(cell)) for cell in set(cells)}
            values = [known[cell] for cell in cells]
        if isinstance(self.dtype, pd.CategoricalDtype):
            return pd.Series(pd.Categorical.from_codes(values, dtype=self.dtype))
        series: pd.Series[Any] = pd.Series(values, dtype=self.dtype)
        return series

    def _whole(self, cells: Any) -> np.ndarray[Any, Any]:
        dtype = getattr(self.dtype, "numpy_dtype", self.dtype)
        limits = np.iinfo(dtype if dtype.kind in "iu" else np.int64)
        # A point cloud's samples are not rounded, and may stray past the end of a narrow dtype.
        return np.asarray(np.rint(np.asarray(cells, float)).clip(limits.min, limits.max), limits.dtype)

    def _times(self, cells: Any) -> Any:
        times = pd.to_datetime(list(cells), format="ISO8601")
        if self.kind == "date":
            return times.date
        if isinstance(self.dtype, pd.DatetimeTZDtype):
            return times.tz_convert(self.dtype.tz)
        return times

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {text: code for code, text in enumerate(self.labels)}

    def _value(self, text: str) -> Any:
        if isinstance(self.dtype, pd.CategoricalDtype):
            return self._codes[text]
        if self.kind == "label":
            return self.labels[text]
        if self.kind == "clock":
            return datetime.time.fromisoformat(text)
        return unquote(text) if self.kind == "words" else text

    def condition(self, value: Any) -> Any:
        """A value of `given`, as the API takes it."""
        if isinstance(value, slice):
            return self.condition([value.start, value.stop])
        if isinstance(value, Hashable) and value in self._text_of_label:
            return self.text(value)
        if isinstance(value, pd.Interval) and not self.labels:
            return self.condition([value.left, value.right])
        if pd.api.types.is_list_like(value):
            return [self.condition(item) for item in value]
        value = plain(value)
        if value is None or isinstance(value, float) and math.isinf(value):
            return None
        if isinstance(value, datetime.datetime):
            moment = pd.Timestamp(value)
            return (moment if moment.tz else moment.tz_localize(getattr(self.dtype, "tz", None))).isoformat()
        if self.kind == "duration":
            return pd.Timedelta(value).total_seconds()
        if self.kind == "period":
            return pd.Period(value, self.dtype.freq).ordinal
        return self.text(value)
