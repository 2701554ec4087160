"""The measurements that both this machine and a server offer."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ._labels import bare_text
from ._program import Job, log, read_rows
from ._results import Dimension, Distance, Embedding, Plot, Radius, Result, Tube
from ._table import Data, Table

Columns = Iterable[Hashable] | None


def label_rows(result: Result, table: Table, names: Sequence[str] = ()) -> None:
    """Gives a result's rows the input's index. The last columns of an array get the names."""
    if result.table is not None:
        unnamed = result.table.shape[1] - len(names)
        result.table.columns = pd.Index([*result.table.columns[:unnamed], *names])
        result.table = table.label(result.table)


def labels_option(labels: Any, table: Table) -> str | Table | None:
    """A column's name, a file, or a label for each row."""
    if labels is None:
        return None
    if pd.api.types.is_list_like(labels):
        return Table(pd.DataFrame({"label": np.asarray(labels).ravel()}), as_written=True)
    return os.fspath(labels) if isinstance(labels, os.PathLike) else table.name_of(labels)


def points_table(data: Data, columns: Columns, labels: Hashable | Data = None) -> Table:
    """Leaves out categories that are numbers, which the program would take for coordinates, unless they are asked for."""
    table = Table(data)
    if table.frame is None or columns is not None:
        return table
    wanted = labels if isinstance(labels, Hashable) else None
    coded = [key for key, dtype in table.frame.dtypes.items() if _is_coded(dtype) and key != wanted]
    if not coded:
        return table
    log.warning("left out %s", ", ".join(f"column {key} (a category)" for key in coded))
    return Table(table.frame.drop(columns=coded))


def _is_coded(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind in "fiu"


def _in_order_of(data: Data, other: Data | None) -> Data:
    """Names that only count are matched by position in the program, so a frame that has them in another order is sorted here."""
    if not isinstance(data, pd.DataFrame) or not isinstance(other, pd.DataFrame):
        return data
    is_shuffled = data.columns.is_unique and other.columns.is_unique and set(data.columns) == set(other.columns)
    return data[other.columns] if is_shuffled else data


class Measuring(ABC):
    @abstractmethod
    def _ask(self, command: str, tables: Mapping[str, Table], options: Mapping[str, Any], rows: str = "", plot: Plot = False) -> Result:
        """`rows` is the extension of the format in which to fetch the result's table, if it is wanted."""

    def radius(
        self,
        data: Data | None = None,
        *,
        scale: float | None = None,
        columns: Columns = None,
        local: bool = False,
        plot: Plot = None,
        **options: Any,
    ) -> Radius:
        """Measures the injectivity radius of data, or of a `shape` or an `equation` in a `box`.

        With `local`, the result's `table` has the radius at each row.
        """
        tables = {} if data is None else {"points": points_table(data, columns)}
        if tables:
            options["columns"] = tables["points"].names_of(columns)
        result = self._ask("radius", tables, {"scale": scale, **options}, ".csv" if local else "", plot)
        if tables and result.table is not None:
            result.table = tables["points"].label(tables["points"].with_gap_rows(result.table, result["columns_used"]))
        return result.to(Radius)

    def dimension(
        self, data: Data, *, labels: Hashable | Data = None, columns: Columns = None, local: bool = False, plot: Plot = None, **options: Any
    ) -> Dimension:
        """Measures the intrinsic dimension. `labels` is a column or a list of classes, each of which is measured too.

        With `local`, the result's `table` has the dimension at each row.
        """
        table = points_table(data, columns, labels)
        options |= {"labels": labels_option(labels, table), "columns": table.names_of(columns)}
        result = self._ask("dimension", {"points": table}, options, ".csv" if local else "", plot)
        label_rows(result, table)
        return result.to(Dimension)

    def tube(
        self, data: Data | None, queries: Data, *, shape: str | None = None, scale: float | None = None, columns: Columns = None
    ) -> Tube:
        """Finds each query's nearest point on the data's shape, or with None for the data, on a known `shape`."""
        asked = points_table(_in_order_of(queries, data), columns)
        tables = {"queries": asked} if data is None else {"data": points_table(data, columns), "queries": asked}
        options = {"shape": shape, "scale": scale, "columns": asked.names_of(columns)}
        result = self._ask("tube", tables, options, ".csv" if asked.has_names else ".npy").to(Tube)
        names = ["distance"] if result.fields.get("inside") is None else ["distance", "inside"]
        if not asked.has_names:
            names = [f"nearest_{j}" for j in range(result.table.shape[1] - len(names))] + names
        label_rows(result, asked, names)
        return result

    def distance(
        self, a: Data, b: Data, *, order: int = 1, manifold: str | None = None, angles: str | None = None, columns: Columns = None
    ) -> Distance:
        """Measures the exact Wasserstein distance between two clouds, along a manifold's geodesics if one is named."""
        tables = {"a": points_table(a, columns), "b": points_table(_in_order_of(b, a), columns)}
        options = {"order": order, "manifold": manifold, "angles": angles, "columns": tables["a"].names_of(columns)}
        return self._ask("distance", tables, options).to(Distance)

    def embed(
        self,
        data: Data,
        *,
        dimension: int | None = None,
        manifold: str | None = None,
        seed: int | None = None,
        columns: Columns = None,
        **options: Any,
    ) -> Embedding:
        """Turns a list of edges, a distance matrix or a cloud into points of a curved space."""
        table = Table(data)
        sent = metric_table(table)
        options |= {"dimension": dimension, "manifold": manifold, "seed": seed, "columns": sent.names_of(columns)}
        result = self._ask("embed", {"data": sent}, options, ".json").to(Embedding)
        points = np.array(result.fields.pop("points"))
        nodes = _nodes(table, result.fields.pop("names"), is_graph=result["input"] == "graph")
        result.points = pd.DataFrame(points, nodes, [f"x{k + 1}" for k in range(points.shape[1])])
        return result


def metric_table(table: Table) -> Table:
    """A matrix goes without its names, and a node has the same text at either end of an edge."""
    if table.frame is None:
        return table
    if table.frame.index.equals(table.frame.columns) and all(dtype.kind in "fiu" for dtype in table.frame.dtypes):
        return Table(table.frame.to_numpy(float, na_value=np.nan))
    return Table(table.frame, as_written=True)


def _nodes(table: Table, names: list[str], is_graph: bool) -> "pd.Index[Any]":
    """The user's own values for the program's names of nodes, which for rows count from 1."""
    rows = table.rows
    if rows is None:
        return pd.Index(names)
    if is_graph:
        values = {bare_text(value): value for _, series in reversed(list(rows.items())) for value in series.unique().tolist()}
        nodes: pd.Index[Any] = pd.Index([values.get(name, name) for name in names], tupleize_cols=False)
        return nodes
    if not all(name.isdigit() and 1 <= int(name) <= len(rows) for name in names):
        return pd.Index(names)
    return rows.index.take([int(name) - 1 for name in names])


class Local(Measuring):
    def _ask(self, command: str, tables: Mapping[str, Table], options: Mapping[str, Any], rows: str = "", plot: Plot = False) -> Result:
        with Job() as job:
            return run_with_rows(job, command, [job.file(name, table) for name, table in tables.items()], options, rows, plot)


def run_with_rows(job: Job, command: str, arguments: Sequence[str], options: Mapping[str, Any], rows: str, plot: Plot) -> Result:
    output = job.path("rows" + rows) if rows else None
    result = job.run(command, arguments, {"output": output, "plot": job.plot(plot), **options})
    if output is None:
        return result
    result.fields.pop("output", None)
    if rows == ".json":
        # As the API has an embedding.
        nodes = [list(node.values()) for node in json.loads(output.read_bytes())]
        result.fields |= {"names": [str(node[0]) for node in nodes], "points": [node[1:] for node in nodes]}
        result.text = "".join(line for line in result.text.splitlines(keepends=True) if not line.startswith("Next"))
    else:
        result.table = read_rows(output.read_bytes())
    return result
