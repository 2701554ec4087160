"""Columns whose cells are lists, as embeddings are."""

from typing import Any

import numpy as np
import pandas as pd

from ._errors import TubularError


def holds_lists(series: "pd.Series[Any]") -> bool:
    """A tuple is none, since it can be a label."""
    if series.dtype.kind != "O":
        return False
    return isinstance(next(iter(series.dropna()), None), list | np.ndarray | dict | set)


def stack(series: "pd.Series[Any]") -> np.ndarray[Any, Any]:
    """A row of numbers for each list, and one of NaN for a gap. The rows are empty if the lists hold anything else."""
    is_known = series.notna().to_numpy()
    cells = [_numbers(cell) for cell in series[is_known]]
    vectors = [cell for cell in cells if cell is not None]
    if len(vectors) < len(cells):
        return np.empty((len(series), 0))
    if len({len(vector) for vector in vectors}) > 1:
        raise TubularError(f"the lists of column {series.name} differ in length; make them equally long, or drop the column")
    known = np.stack(vectors)
    rows = np.full((len(series), known.shape[1]), np.nan, np.float32 if known.dtype == np.float32 else float)
    rows[is_known] = known
    return rows


def _numbers(cell: Any) -> np.ndarray[Any, Any] | None:
    if isinstance(cell, list):
        cell = [np.nan if item is None else item for item in cell]
    try:
        vector = np.asarray(cell)
    except ValueError:
        return None
    return vector if vector.ndim == 1 and vector.dtype.kind in "fiu" else None
