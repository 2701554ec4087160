"""A model's columns, as pandas has them."""

import dataclasses
import json
import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._client import JSON, NPY, Answer
from ._column import Cells, Column
from ._errors import TubularError
from ._program import read_array
from ._table import Table

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def _column(name: str, key: Hashable, found: dict[str, Any], record: dict[str, Any] | None) -> Column:
    if record is None:
        return Column.of_type(name, key, found)
    column = Column.load(record)
    # Labels that were learned as numbers come back as numbers.
    return Column.of_type(name, column.key, found) if column.kind == "label" and found["type"] != "label" else column


class Schema:
    def __init__(self, info: dict[str, Any]) -> None:
        """`info` is the API's description of the model."""
        types = info.get("types") or [{"type": "number"}] * info["dimension"]
        sources = [found.get("source", j + 1) for j, found in enumerate(types)]
        self.has_names = bool(info.get("columns"))
        names = info.get("columns") or [f"x{source}" for source in sources]
        keys = info.get("columns") or [source - 1 for source in sources]
        records = {record["name"]: record for record in info.get("frame", [])}
        self.columns = [_column(name, key, found, records.get(name)) for name, key, found in zip(names, keys, types, strict=True)]
        if "latent" in info:
            # A decoder gives means, and pixels from 0 to 1, whatever it was trained on.
            self.columns = [column if column.dtype.kind == "f" else Column(column.name, column.key) for column in self.columns]
        self.index = pd.Index([column.key for column in self.columns])
        self._by_key = {column.key: column for column in self.columns}
        # Only JSON has a table's labels and dates as text.
        self.format = JSON if "types" in info else NPY
        dtypes = {column.dtype for column in self.columns}
        self._one_float = next((dtype for dtype in (np.dtype(np.float64), np.dtype(np.float32)) if dtypes == {dtype}), None)

    def column(self, key: Hashable) -> Column:
        """The program is left to match a name that is not exactly a column's, or to say which there are."""
        return self._by_key.get(key) or Column(str(key), key, "written")

    def conditions(self, given: Mapping[Any, Any] | None) -> dict[str, Any] | None:
        if given is None:
            return None
        return {self.column(key).name: self.column(key).condition(value) for key, value in given.items()} or None

    def cells(self, answer: Answer, field: str) -> Cells:
        """The cells of each column of an answer in the schema's format. Numbers stay text, as 1.10 may be a label."""
        if self.format == NPY:
            return read_array(answer.body).T
        return list(zip(*json.loads(answer.body, parse_int=str, parse_float=str)[field], strict=True))

    def frame(self, cells: Cells) -> pd.DataFrame:
        if self._one_float is not None:
            return pd.DataFrame(np.asarray(cells, self._one_float).T, columns=self.index.copy(), copy=False)
        frame = pd.DataFrame({j: column.read(cells[j]) for j, column in enumerate(self.columns)}, copy=False)
        frame.columns = self.index.copy()
        return frame

    def axis(self, axis: dict[str, Any]) -> "pd.Index[Any]":
        """One side of a density's grid."""
        column = next((column for column in self.columns if column.name == axis["name"]), Column(axis["name"], axis["name"]))
        values = axis["values"]
        if "labels" in axis:
            values = column.read([axis["labels"][round(value)] for value in values])
        elif column.kind in ("time", "date"):
            values = pd.to_datetime(values, unit="s", utc=isinstance(column.dtype, pd.DatetimeTZDtype))
        index: pd.Index[Any] = pd.Index(values, name=column.key)
        return index

    def fill(self, table: Table, frame: pd.DataFrame, answer: Answer, copies: int) -> pd.DataFrame:
        """Copies of the frame that was sent, with the answer's values in its gaps and no other change."""
        cells = self.cells(answer, "rows")
        filled = frame.iloc[np.tile(np.arange(len(frame)), copies)].copy()
        for column, place, values in zip(self.columns, self._places(table, frame, answer), cells, strict=True):
            series = filled.iloc[:, place]
            gaps = column.gaps(series)
            if gaps.any():
                filled.isetitem(place, _fill_series(column, series, gaps, np.asarray(values, object)[gaps]))  # type: ignore[arg-type]
        return filled

    def _places(self, table: Table, frame: pd.DataFrame, answer: Answer) -> list[int]:
        """Where the table has each column."""
        matched = answer.headers.get("Tubular-Columns")
        if table.places is not None:
            return table.places
        if any(column.kind == "list" for column, _ in table.parts):
            raise TubularError("gaps are not filled beside or within lists; give each of the model's columns under its own name")
        if matched:
            return [int(number) - 1 for number in matched.split(",")]
        if frame.shape[1] == len(self.columns) and not (table.has_names and self.has_names):
            return list(range(len(self.columns)))
        raise TubularError("in a table of over 100 columns, give each exactly the name that the model has for it")


def _fill_series(column: Column, series: "pd.Series[Any]", gaps: np.ndarray[Any, Any], cells: np.ndarray[Any, Any]) -> "pd.Series[Any]":
    own = Column.of_series(column.name, column.key, series)
    is_other_number = {own.kind, column.kind} <= {"real", "whole"} and series.dtype.kind in "fiu"
    is_text, takes_text = own.kind in ("words", "written"), column.kind in ("label", "words")
    if own.kind in ("time", "date") and column.kind in ("words", "written") and not ISO_DATE.match(cells[0]):
        raise TubularError(f"the model learned column {column.name} as text, such as {cells[0]}; give it in that form")
    # The model's numbers and dates take the form that this series has.
    if is_other_number:
        column = own
    elif is_text and not takes_text:
        column = dataclasses.replace(own, kind="written")
    values = column.read(cells)
    if gaps.all() and not is_other_number:
        return values.set_axis(series.index)
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.cat.add_categories([value for value in values.unique() if value not in series.dtype.categories])
    filled = series.copy()
    filled.iloc[np.flatnonzero(gaps)] = values.astype(object).astype(series.dtype).array
    return filled
