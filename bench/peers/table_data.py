"""Splits a table for the tables benchmark, and turns its cells into numbers and back.

Usage: table_data.py SOURCE FOLDER, where SOURCE is a CSV file or the name of a bundled table.
Writes train.csv, heldout.csv, and gaps.csv: the first held-out rows, a fifth of their cells
emptied. Rows with gaps and columns of free text are left out, since some peers take neither.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]

TRAINING_SHARE = 0.7
MOST_TRAINING_ROWS = 20_000
MOST_HELD_OUT_ROWS = 10_000
MOST_ROWS_WITH_GAPS = 2_000
GAP_SHARE = 0.2
MOST_TEXT_LABELS = 30
MOST_NUMBERED_LABELS = 3  # a column such as `target`, whose numbers are names
MOST_DECIMALS = 8
DATE = r"\d{4}-\d\d-\d\d"
EPOCH = pd.Timestamp("1970-01-01")


def is_date(cells: pd.Series) -> bool:
    return bool(cells.dtype == object and cells.str.fullmatch(DATE).all())


def decimals(values: Array) -> int:
    exact = (d for d in range(MOST_DECIMALS) if (values.round(d) == values).all())
    return next(exact, MOST_DECIMALS)


class Table:
    """The training rows of a folder. As numbers, a label is its index and a date is in days."""

    def __init__(self, folder: Path) -> None:
        frame = pd.read_csv(folder / "train.csv")
        self.names: list[str] = list(frame.columns)
        self.dates = [name for name in self.names if is_date(frame[name])]
        self.labels: dict[Any, list[Any]] = {
            name: sorted(cells.unique())
            for name, cells in frame.drop(columns=self.dates).items()
            if cells.dtype == object or cells.nunique() <= MOST_NUMBERED_LABELS
        }
        self.is_label = np.array([name in self.labels for name in self.names])
        self.rows = self.numbers(frame)
        self.spread: Array = self.rows.std(axis=0)

    def numbers(self, frame: pd.DataFrame) -> Array:
        frame = frame[self.names].copy()
        for name in self.dates:
            frame[name] = (pd.to_datetime(frame[name]) - EPOCH) / pd.Timedelta(days=1)
        for name, labels in self.labels.items():
            frame[name] = frame[name].map({label: i for i, label in enumerate(labels)})
        return np.asarray(frame, dtype=float)

    def read(self, path: Path) -> Array:
        return self.numbers(pd.read_csv(path))

    def write(self, rows: Array, path: Path) -> None:
        frame = pd.DataFrame(rows, columns=self.names)
        for name in self.dates:
            frame[name] = EPOCH + pd.to_timedelta(frame[name].round(), unit="D")
        for name, labels in self.labels.items():
            frame[name] = [labels[round(i)] for i in frame[name]]
        frame.to_csv(path, index=False)

    def tidy(self, rows: Array) -> Array:
        """Rounds and bounds samples as the data is, so that no peer is caught by its digits."""
        rows = rows.clip(self.rows.min(axis=0), self.rows.max(axis=0))
        pairs = zip(rows.T, self.rows.T, strict=True)
        return np.stack([new.round(decimals(old)) for new, old in pairs], axis=1)

    def coordinates(self, rows: Array) -> list[Array]:
        """A block for each column: numbers over their spread, and unlike labels 1 apart."""
        blocks = []
        for name, values, spread in zip(self.names, rows.T, self.spread, strict=True):
            column = values[:, None]
            if name in self.labels:
                one_hot = (column == np.arange(len(self.labels[name]))) / np.sqrt(2)
                blocks.append(np.where(np.isnan(column), np.nan, one_hot))
            else:
                blocks.append(column / spread)
        return blocks


def load(source: str) -> pd.DataFrame:
    if source.endswith(".csv"):
        return pd.read_csv(source)
    if source == "diabetes":
        from sklearn.datasets import load_diabetes

        return pd.DataFrame(load_diabetes(as_frame=True, scaled=False).frame)
    from statsmodels import datasets

    return pd.DataFrame(getattr(datasets, source).load_pandas().data)


def main() -> None:
    frame, folder = load(sys.argv[1]).dropna(), Path(sys.argv[2])
    for name in frame.select_dtypes(object):
        if frame[name].nunique() > MOST_TEXT_LABELS and not is_date(frame[name]):
            frame = frame.drop(columns=name)
    frame = frame.convert_dtypes().sample(frac=1, random_state=1)
    count = min(round(TRAINING_SHARE * len(frame)), MOST_TRAINING_ROWS)
    held_out = frame[count : count + MOST_HELD_OUT_ROWS]
    whole = held_out[:MOST_ROWS_WITH_GAPS]
    gaps = np.random.default_rng(1).random(whole.shape) < GAP_SHARE
    gaps[gaps.all(axis=1), 0] = False
    frame[:count].to_csv(folder / "train.csv", index=False)
    held_out.to_csv(folder / "heldout.csv", index=False)
    whole.mask(gaps).to_csv(folder / "gaps.csv", index=False)
    print(json.dumps({"rows": count, "held_out": len(held_out)}))


if __name__ == "__main__":
    main()
