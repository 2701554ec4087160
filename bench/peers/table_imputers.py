"""Fills gaps.csv of a folder that table_data.py wrote, and writes the result to PEER.csv.

Usage: table_imputers.py neighbours|trees FOLDER
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.impute import KNNImputer
from table_data import Array, Table

TREES, ROUNDS = 30, 4


def neighbours(table: Table, rows: Array) -> Array:
    """scikit-learn's five nearest training rows, on scaled numbers and one-hot labels."""
    blocks = table.coordinates(table.rows)
    imputer = KNNImputer().fit(np.hstack(blocks))
    filled = imputer.transform(np.hstack(table.coordinates(rows)))
    ends = np.cumsum([block.shape[1] for block in blocks])
    columns = [
        block.argmax(axis=1) if table.is_label[j] else block[:, 0] * table.spread[j]
        for j, block in enumerate(np.split(filled, ends[:-1], axis=1))
    ]
    return np.stack(columns, axis=1)


def trees(table: Table, rows: Array) -> Array:
    """MissForest's rounds with extra trees, on the training rows and these together."""
    both = np.vstack([table.rows, rows])
    gaps = np.isnan(both)
    both = np.where(gaps, np.median(table.rows, axis=0), both)
    for _ in range(ROUNDS):
        for j in np.flatnonzero(gaps.any(axis=0)):
            kind = ExtraTreesClassifier if table.is_label[j] else ExtraTreesRegressor
            others, gap = np.delete(both, j, axis=1), gaps[:, j]
            model = kind(TREES, random_state=1).fit(others[~gap], both[~gap, j])
            both[gap, j] = model.predict(others[gap])
    return both[len(table.rows) :]


def main() -> None:
    name, folder = sys.argv[1], Path(sys.argv[2])
    table = Table(folder)
    rows = table.read(folder / "gaps.csv")
    began = time.process_time()
    filled = {"neighbours": neighbours, "trees": trees}[name](table, rows)
    seconds = time.process_time() - began
    table.write(filled, folder / f"{name}.csv")
    print(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main()
