"""Scores one file against a folder that table_data.py wrote, and prints the figures as JSON.

Usage: table_score.py samples FOLDER FILE   samples, at least as many as heldout.csv has rows
       table_score.py filled FOLDER FILE    gaps.csv with its gaps filled
       table_score.py draws FOLDER FILE     several copies of gaps.csv, with their gaps drawn
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.neighbors import NearestNeighbors
from table_data import Array, Table

FOLDS = 4
MOST_ROUNDS = 5  # with few held-out rows, the AUC is a mean over sets of samples
ENOUGH_SAMPLES = 2_000
COPY_RATIO = 1 / 3


def detector_auc(table: Table, real: Array, samples: Array) -> float:
    """The mean AUC over folds that keep equal rows together."""
    rows = np.vstack([real, samples])
    is_real = np.arange(len(rows)) < len(real)
    groups = np.unique(rows, axis=0, return_inverse=True)[1]
    folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=1)
    aucs = []
    for fit, test in folds.split(rows, is_real, groups):
        detector = HistGradientBoostingClassifier(
            categorical_features=table.is_label, random_state=1
        ).fit(rows[fit], is_real[fit])
        aucs.append(
            roc_auc_score(is_real[test], detector.decision_function(rows[test]))
        )
    return float(np.mean(aucs))


def copy_share(table: Table, rows: Array) -> float:
    """The share of rows three times nearer to one distinct training row than to any other."""
    training = np.hstack(table.coordinates(np.unique(table.rows, axis=0)))
    search = NearestNeighbors(n_neighbors=2).fit(training)
    distances = search.kneighbors(np.hstack(table.coordinates(rows)))[0]
    return float(np.mean(distances[:, 0] < COPY_RATIO * distances[:, 1]))


def score_samples(table: Table, real: Array, samples: Array) -> dict[str, float]:
    size = len(real)
    rounds = min(MOST_ROUNDS, len(samples) // size, -(-ENOUGH_SAMPLES // size))
    if rounds == 0:
        sys.exit(f"the detector needs {size} samples")
    sets = np.split(samples[: rounds * size], rounds)
    return {
        "auc": float(np.mean([detector_auc(table, real, one) for one in sets])),
        "copies": copy_share(table, samples[:ENOUGH_SAMPLES]),
        "held_out_copies": copy_share(table, real[:ENOUGH_SAMPLES]),
    }


def score_filled(
    table: Table, truth: Array, gaps: Array, filled: Array
) -> dict[str, float]:
    """Errors of numbers are in their column's standard deviations."""
    numbers, labels = np.isnan(gaps) & ~table.is_label, np.isnan(gaps) & table.is_label
    errors = ((filled - truth) / table.spread)[numbers]
    figures = {
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "mae": float(np.mean(np.abs(errors))),
    }
    if labels.any():
        figures["wrong_labels"] = float(np.mean((filled != truth)[labels]))
    return figures


def score_draws(
    table: Table, truth: Array, gaps: Array, draws: Array
) -> dict[str, float]:
    """The share of true numbers in the central 90% of their draws.

    The truth's rank among equal draws is random, so that a true model scores 0.9 on whole numbers too.
    """
    draws = draws.reshape(-1, *truth.shape)
    below, equal = (draws < truth).sum(axis=0), (draws == truth).sum(axis=0)
    rank = below + np.random.default_rng(1).random(truth.shape) * (equal + 1)
    inside = np.abs(rank / (len(draws) + 1) - 0.5) <= 0.45
    return {"coverage": float(inside[np.isnan(gaps) & ~table.is_label].mean())}


def main() -> None:
    what, folder = sys.argv[1], Path(sys.argv[2])
    table = Table(folder)
    real, rows = table.read(folder / "heldout.csv"), table.read(Path(sys.argv[3]))
    if what == "samples":
        figures = score_samples(table, real, rows)
    else:
        gaps = table.read(folder / "gaps.csv")
        score = {"filled": score_filled, "draws": score_draws}[what]
        figures = score(table, real[: len(gaps)], gaps, rows)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
