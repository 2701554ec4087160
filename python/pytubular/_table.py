"""Arrays and DataFrames as files that the program reads."""

import io
import json
import math
import os
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd

from ._column import Column
from ._errors import TubularError
from ._labels import bare_text
from ._lists import holds_lists, stack

AnyPath: TypeAlias = str | os.PathLike[str]
Array: TypeAlias = npt.NDArray[np.float64]
# What the functions take: a DataFrame, an array, or the path of a file.
Data: TypeAlias = pd.DataFrame | npt.ArrayLike | Mapping[Any, Any] | AnyPath

# A file's bytes.
Pieces: TypeAlias = list[bytes | memoryview]

_NUMERIC = "fiu"
# The program reads a .npy header of so many bytes, in which a field takes so many beside its name.
_MOST_HEADER_BYTES, _FIELD_BYTES = 65_000, 13
_PLAIN_NAME = re.compile(r"[\w .-]+", re.ASCII)


def _names_of(keys: Iterable[Hashable]) -> list[str]:
    """Gives each column a name of its own that the program keeps as it is."""
    names: dict[str, None] = {}
    for key in keys:
        text = " ".join(map(str, key)) if isinstance(key, tuple) else str(key)
        name = stem = " ".join("".join(c if c.isprintable() else " " for c in text).split()).lstrip("' ") or "unnamed"
        repeat = 1
        while name in names:
            repeat += 1
            name = f"{stem} {repeat}"
        names[name] = None
    # The program takes 0, 1, 2 for no names at all, and calls such columns x1, x2, x3.
    counts = all(name == str(j) for j, name in enumerate(names))
    return [f"x{j + 1}" for j in range(len(names))] if counts else list(names)


def _as_frame_or_array(data: Any) -> pd.DataFrame | np.ndarray[Any, Any]:
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if isinstance(data, pd.Series) and holds_lists(data):
        return pd.DataFrame(stack(data), data.index)
    if isinstance(data, Mapping) and all(map(pd.api.types.is_scalar, data.values())):
        return pd.DataFrame([data])
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(float), np.nan)
    try:
        if isinstance(data, pd.DataFrame | pd.Series | Mapping):
            return pd.DataFrame(data)
        array = np.asarray(data)
    except ValueError as error:
        raise TubularError("the rows or the columns differ in length; give each the same number of cells") from error
    if array.dtype == np.longdouble:
        array = array.astype(float)
    if array.ndim == 0:
        raise TubularError(f"a {type(data).__name__} is no data; give a DataFrame, an array, or the path of a file")
    return array if array.dtype.kind in _NUMERIC + "bc" else pd.DataFrame(data).infer_objects()


def _as_rows(data: Any, known: Sequence[Column]) -> Any:
    """Beside a model of several columns, a Series with their names, or an array of their number, is one row."""
    if len(known) < 2:
        return data
    if isinstance(data, pd.Series) and not holds_lists(data) and all(column.key in data.index for column in known):
        return pd.DataFrame([data.tolist()], [data.name or 0], data.index)
    is_vector = isinstance(data, np.ndarray) and data.shape == (len(known),)
    return data[None] if is_vector else data


def _npy(array: np.ndarray[Any, Any]) -> Pieces:
    """The array's own memory follows the header, uncopied."""
    array, header = np.ascontiguousarray(array), io.BytesIO()
    np.lib.format.write_array_header_2_0(header, np.lib.format.header_data_from_array_1_0(array))
    return [header.getvalue(), array.reshape(-1).view(np.uint8).data]


class Table:
    """Data on its way to the program. It has one of a path, an array and a frame. A frame's index is not sent."""

    def __init__(self, data: Data, known: Sequence[Column] = (), as_written: bool = False) -> None:
        """`known` are a model's columns. A frame that has them all is cut down to them, and written in their way.

        `as_written` leaves every text as it is.
        """
        self.path: str | None = None
        self.array: np.ndarray[Any, Any] | None = None
        self.frame: pd.DataFrame | None = None
        self.is_pandas = isinstance(data, pd.DataFrame | pd.Series | Mapping) or hasattr(data, "to_pandas")
        self._known = known
        self._as_written = as_written
        if isinstance(data, str | os.PathLike):
            self.path = os.fspath(data)
            return
        held = _as_frame_or_array(_as_rows(data, known))
        if 0 in held.shape:
            raise TubularError(f"the data is empty: its shape is {held.shape}")
        if isinstance(held, pd.DataFrame):
            self.frame = held
        else:
            self.array = held

    @cached_property
    def _is_bare(self) -> bool:
        """Whether the frame is no more than an array."""
        if self.frame is None or not self.frame.columns.equals(pd.RangeIndex(self.frame.shape[1])):
            return False
        return all(dtype.kind in _NUMERIC for dtype in self.frame.dtypes) and not any(column.name.isdigit() for column in self._known)

    @property
    def has_names(self) -> bool:
        return self.array is None and not self._is_bare

    @cached_property
    def _names(self) -> list[str]:
        return [] if self.frame is None else _names_of(self.frame.columns)

    @cached_property
    def places(self) -> list[int] | None:
        """Where the frame has each of the known columns, if it has them all under their own names."""
        if self.frame is None or not self._known or self._is_bare:
            return None
        by_name = {name: place for place, name in enumerate(self._names)}
        by_key: dict[Hashable, int] = {key: place for place, key in enumerate(self.frame.columns)} if self.frame.columns.is_unique else {}
        places = [by_key.get(column.key, by_name.get(column.name, -1)) for column in self._known]
        return None if -1 in places else places

    @cached_property
    def parts(self) -> list[tuple[Column, "pd.Series[Any]"]]:
        """The columns that are sent."""
        if self.frame is None:
            return []
        if self.places is not None:
            return [(column, self.frame.iloc[:, place]) for column, place in zip(self._known, self.places, strict=True)]
        pairs = zip(self._names, self.frame.items(), strict=True)
        if self._as_written:
            return [(Column(name, key, "written"), series) for name, (key, series) in pairs]
        return [(Column.of_series(name, key, series), series) for name, (key, series) in pairs]

    def contents(self) -> Pieces:
        if self.array is not None:
            return _npy(self.array)
        if self.frame is None:
            return [Path(self.path or "").read_bytes()]
        if self._is_bare:
            is_uniform = self.frame.dtypes.nunique() == 1 and isinstance(self.frame.dtypes.iloc[0], np.dtype)
            return _npy(self.frame.to_numpy() if is_uniform else self.frame.to_numpy(float, na_value=np.nan))
        if self._fits_records():
            return _npy(np.rec.fromarrays([series.to_numpy() for _, series in self.parts], [(c.name, s.dtype) for c, s in self.parts]))
        row = "{" + ",".join(json.dumps(column.name).replace("%", "%%") + ":%s" for column, _ in self.parts) + "}"
        rows = zip(*(column.write(series) for column, series in self.parts), strict=True)
        return [b"[", ",\n".join(row % cells for cells in rows).encode(), b"]"]

    def _fits_records(self) -> bool:
        """Whether a structured array, which is far quicker than JSON, can hold the columns and their names."""
        if sum(len(column.name) + _FIELD_BYTES for column, _ in self.parts) > _MOST_HEADER_BYTES:
            return False
        return all(
            isinstance(series.dtype, np.dtype)
            and series.dtype.kind in _NUMERIC
            and not column.labels
            and _PLAIN_NAME.fullmatch(column.name)
            for column, series in self.parts
        )

    def name_of(self, key: Hashable) -> str:
        """What the program calls a column. Those of an array count from 0 here, and from 1 there."""
        if not self.has_names:
            return self._number_of(int(key)) if isinstance(key, int | np.integer) else str(key)
        keys: list[Hashable] = [] if self.frame is None else list(self.frame.columns)
        return self._names[keys.index(key)] if key in keys else bare_text(key)

    def _number_of(self, place: int) -> str:
        held = self.frame if self.array is None else self.array
        if held is None:
            return str(place + 1)
        width = math.prod(held.shape[1:])
        if not -width <= place < width:
            raise TubularError(f"there is no column {place}; pick from the numbers 0 to {width - 1}")
        return str(place % width + 1)

    def names_of(self, keys: Iterable[Hashable] | None) -> list[str] | None:
        if keys is None:
            return None
        return keys.split(",") if isinstance(keys, str) and self.path else [self.name_of(key) for key in listed(keys)]

    @property
    def rows(self) -> pd.DataFrame | None:
        """The frame or the array, or None for a file."""
        return self.frame if self.array is None else pd.DataFrame(self.array.reshape(len(self.array), -1), copy=False)

    def with_gap_rows(self, results: pd.DataFrame, used: Sequence[str]) -> pd.DataFrame:
        """Gives results an empty row for each that was left out for a gap in the columns that were used."""
        rows = self.rows
        if rows is None or len(rows) == len(results):
            return results
        if self.has_names:
            names = set(used)
            gaps = [column.gaps_among(series, names) for column, series in self.parts]
        else:
            gaps = [rows.iloc[:, int(number) - 1].isna().to_numpy() for number in used]
        return results.set_axis(pd.Index(np.flatnonzero(~np.any(gaps, axis=0)))).reindex(range(len(rows)))

    def label(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Gives a result that has a row for each of the table's its index, and its names for the columns."""
        if self.frame is None:
            return rows
        keys = dict(zip(self._names, self.frame.columns, strict=True))
        rows.columns = pd.Index([keys.get(str(name).lstrip("'"), name) for name in rows.columns], tupleize_cols=False)
        return rows.set_axis(self.frame.index)


def listed(keys: Iterable[Hashable]) -> list[Hashable]:
    """Takes one name for a list of it."""
    return [keys] if isinstance(keys, str | int) else list(keys)
