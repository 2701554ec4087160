"""Trains one peer on a folder that table_data.py wrote, and writes its samples to PEER.csv.

Usage: table_samplers.py mixture|forest|tvae|copula FOLDER BUDGET ROWS
BUDGET is in CPU seconds. The short trial from which a peer's size is chosen is not charged to it.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm, rankdata
from table_data import Array, Table

MIXTURE_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
MIXTURE_RIDGES = (1e-4, 1e-3, 1e-2, 1e-1)
MIXTURE_PATIENCE = 2  # sizes without a gain, after which the search ends
FOREST_ROWS = 5_000  # a small table is repeated, with fresh noise, up to about this
FOREST_LEVELS, FOREST_TREES, FOREST_REPEATS = 50, 100, 100  # its defaults
TVAE_EPOCHS, TVAE_BATCH = 300, 500  # its defaults
TVAE_LEAST_STEPS = 1_000  # 300 epochs of a small table leave it untrained
SDV_MOST_CATEGORIES = 10


@dataclass
class Fitted:
    draw: Callable[[int], Array]
    seconds: float
    setting: str


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def mixture(table: Table, budget: float) -> Fitted:
    """A Gaussian mixture on normal scores, with ties spread over their share."""
    from sklearn.mixture import GaussianMixture

    began, count = time.process_time(), len(table.rows)
    rng = np.random.default_rng(1)
    ranks = []
    for column in table.rows.T:
        order = rng.permutation(count)
        ranks.append(rankdata(column[order], "ordinal")[np.argsort(order)])
    scores = norm.ppf((np.stack(ranks, axis=1) - 0.5) / count)
    validation, training = scores[: count // 5], scores[count // 5 :]

    def trial(size: int, ridge: float) -> tuple[float, int, float]:
        model = GaussianMixture(size, reg_covar=ridge, random_state=1).fit(training)
        return model.score(validation), size, ridge

    best, misses = max(trial(1, ridge) for ridge in MIXTURE_RIDGES), 0
    for size in MIXTURE_SIZES[1:]:
        if misses == MIXTURE_PATIENCE or time.process_time() - began > budget / 3:
            break
        near = [r for r in MIXTURE_RIDGES if 0.09 < r / best[2] < 11]
        found = max(trial(size, ridge) for ridge in near)
        best, misses = (found, 0) if found > best else (best, misses + 1)
    _, size, ridge = best
    model = GaussianMixture(size, reg_covar=ridge, random_state=1).fit(scores)
    ordered = np.sort(table.rows, axis=0)

    def draw(rows: int) -> Array:
        shares = norm.cdf(rng.permutation(model.sample(rows)[0]))
        at = np.minimum(shares * count, count - 1).astype(int)
        return np.take_along_axis(ordered, at, axis=0)

    return Fitted(draw, time.process_time() - began, f"{size} components")


def forest(table: Table, budget: float) -> Fitted:
    """ForestDiffusion's flow, with as many of its default levels and trees as the budget buys."""
    from ForestDiffusion import ForestDiffusionModel

    sizes = {table.names.index(name): len(v) for name, v in table.labels.items()}
    repeats = int(np.clip(FOREST_ROWS // len(table.rows), 1, FOREST_REPEATS))
    models = []

    def fit(levels: int, trees: int) -> None:
        model = ForestDiffusionModel(
            table.rows,
            n_t=levels,
            n_estimators=trees,
            duplicate_K=repeats,
            bin_indexes=[i for i, size in sizes.items() if size == 2],
            cat_indexes=[i for i, size in sizes.items() if size > 2],
            n_jobs=1,
            n_batch=0,
        )
        models.append(model)

    rounds = budget / cpu_seconds(lambda: fit(2, 10)) * 20
    levels = int(np.clip(np.sqrt(rounds / 2), 2, FOREST_LEVELS))
    trees = int(np.clip(rounds / levels, 1, FOREST_TREES))
    seconds = cpu_seconds(lambda: fit(levels, trees))
    setting = f"{levels} levels, {trees} trees, {repeats} repeats"
    return Fitted(models[-1].generate, seconds, setting)


def fit_sdv(table: Table, synthesizer: str, **options: int) -> Fitted:
    from sdv import single_table
    from sdv.metadata import Metadata

    frame = pd.DataFrame(table.rows, columns=table.names)
    few = (frame.nunique() <= SDV_MOST_CATEGORIES) | table.is_label
    columns = {
        name: {"sdtype": "categorical" if few[name] else "numerical"}
        for name in table.names
    }
    metadata = Metadata.load_from_dict({"tables": {"table": {"columns": columns}}})
    model = getattr(single_table, synthesizer)(metadata, **options)
    seconds = cpu_seconds(lambda: model.fit({"table": frame}))

    def draw(rows: int) -> Array:
        return np.asarray(model.sample(rows)["table"][table.names], dtype=float)

    return Fitted(draw, seconds, ", ".join(f"{n} {k}" for k, n in options.items()))


def tvae(table: Table, budget: float) -> Fitted:
    import torch

    torch.manual_seed(1)
    batches = -(-len(table.rows) // TVAE_BATCH)
    epochs = max(TVAE_EPOCHS, TVAE_LEAST_STEPS // batches)
    fitted = fit_sdv(table, "TVAESynthesizer", epochs=epochs)
    if fitted.seconds > budget:
        fitted.setting += ", over the budget"
    return fitted


def copula(table: Table, _budget: float) -> Fitted:
    return fit_sdv(table, "GaussianCopulaSynthesizer")


def main() -> None:
    warnings.simplefilter("ignore")
    name, folder = sys.argv[1], Path(sys.argv[2])
    budget, count = float(sys.argv[3]), int(sys.argv[4])
    table = Table(folder)
    peers = {"mixture": mixture, "forest": forest, "tvae": tvae, "copula": copula}
    fitted = peers[name](table, budget)
    began = time.process_time()
    rows = fitted.draw(count)
    rate = count / (time.process_time() - began)
    table.write(table.tidy(rows), folder / f"{name}.csv")
    result = {"seconds": fitted.seconds, "rate": rate, "setting": fitted.setting}
    print(json.dumps(result))


if __name__ == "__main__":
    main()
