"""Column names, labels and dtypes as JSON. A model folder holds no pickle, so opening one runs no code."""

import datetime
import decimal
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ._errors import TubularError


def _read_timestamp(text: str, zone: str | None) -> pd.Timestamp:
    return pd.Timestamp(text) if zone is None else pd.Timestamp(text).tz_convert(zone)


# Each tag has its type, the parts of a value, and the way back from them. A datetime is also a date, so it comes first.
_TAGS: dict[str, tuple[type, Callable[[Any], Any], Callable[..., Any]]] = {
    "float": (float, lambda v: [repr(v)], float),
    "tuple": (tuple, lambda v: v, lambda *parts: parts),
    "bytes": (bytes, lambda v: [v.hex()], bytes.fromhex),
    "decimal": (decimal.Decimal, lambda v: [str(v)], decimal.Decimal),
    "timestamp": (datetime.datetime, lambda v: [v.isoformat(), v.tzinfo and str(v.tzinfo)], _read_timestamp),
    "date": (datetime.date, lambda v: [v.isoformat()], datetime.date.fromisoformat),
    "time": (datetime.time, lambda v: [v.isoformat()], datetime.time.fromisoformat),
    "timedelta": (datetime.timedelta, lambda v: [str(pd.Timedelta(v))], pd.Timedelta),
    "interval": (pd.Interval, lambda v: [v.left, v.right, v.closed], pd.Interval),
    "period": (pd.Period, lambda v: [str(v.start_time), v.freqstr], pd.Period),
}


def plain(value: Any) -> Any:
    """Turns one of NumPy's scalars into Python's or pandas'."""
    if isinstance(value, np.datetime64):
        return pd.Timestamp(value)
    if isinstance(value, np.timedelta64):
        return pd.Timedelta(value)
    return value.item() if isinstance(value, np.generic) else value


def save_value(value: Any) -> Any:
    value = plain(value)
    if value is None or isinstance(value, bool | int | str) or isinstance(value, float) and math.isfinite(value):
        return value
    for tag, (kind, parts, _) in _TAGS.items():
        if isinstance(value, kind):
            return {tag: [save_value(part) for part in parts(value)]}
    raise TubularError(f"a name or a label cannot be a {type(value).__name__}; turn it into text with astype(str)")


def load_value(saved: Any) -> Any:
    if not isinstance(saved, dict):
        return saved
    ((tag, parts),) = saved.items()
    return _TAGS[tag][2](*map(load_value, parts))


def save_dtype(dtype: Any) -> Any:
    if isinstance(dtype, pd.CategoricalDtype):
        categories = [save_value(value) for value in dtype.categories]
        return {"categories": categories, "of": save_dtype(dtype.categories.dtype), "ordered": bool(dtype.ordered)}
    if isinstance(dtype, pd.SparseDtype):
        return str(np.dtype(dtype.type))
    # Three kinds of string print alike.
    if isinstance(dtype, pd.ArrowDtype) and str(dtype) == "string[pyarrow]":
        return "utf8[pyarrow]"
    return f"string[{dtype.storage}]" if str(dtype) == "string" else str(dtype)


def load_dtype(saved: Any) -> Any:
    if isinstance(saved, str):
        dtype = pd.api.types.pandas_dtype(saved)
        # Before pandas 3, "str" names NumPy's strings.
        return np.dtype(object) if isinstance(dtype, np.dtype) and dtype.kind == "U" else dtype
    values = [load_value(value) for value in saved["categories"]]
    return pd.CategoricalDtype(pd.Index(values, dtype=load_dtype(saved["of"]), tupleize_cols=False), saved["ordered"])
