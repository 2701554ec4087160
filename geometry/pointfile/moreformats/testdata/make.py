"""Writes the tests' files with the programs that people use: pandas, pyarrow, polars, openpyxl, XlsxWriter, NumPy and safetensors.

A file named table.* or vectors.* holds what table.csv or vectors.csv does. Run it in this folder.
"""

import datetime
import decimal
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy

ROWS = 12
random = np.random.default_rng(1)
table = pd.DataFrame(
    {
        "east": random.normal(size=ROWS).round(9) * 1e3,
        "north": [np.nan if i == 3 else i / 8 - 0.3 for i in range(ROWS)],
        "mass": random.uniform(size=ROWS).round(2).astype("float32"),
        "visits": random.integers(-50, 900, ROWS),
        "species": ["grey heron", 'the "coot"', None, "Möwe, groß"] * 3,
        "ringed": [True, False, False] * 4,
        "day": pd.date_range("1969-12-27", periods=ROWS).where(np.arange(ROWS) != 5),
        "seen": pd.date_range("2024-02-28", periods=ROWS, freq="7h13min5s"),
    }
).round({"east": 6, "north": 6})
table.to_csv("table.csv", index=False)
for codec in ("snappy", "gzip", "brotli", "zstd", "lz4", "none"):
    table.to_parquet(f"table.{codec}.parquet", compression=codec, write_statistics=False)
arrow = pa.Table.from_pandas(table).replace_schema_metadata()
pq.write_table(arrow, "table.groups.parquet", row_group_size=5, use_deprecated_int96_timestamps=True)
for version in ("1.0", "2.0"):
    encodings = {"species": "DELTA_BYTE_ARRAY", "east": "BYTE_STREAM_SPLIT", "visits": "DELTA_BINARY_PACKED"}
    pq.write_table(arrow, f"table.v{version[0]}.parquet", data_page_version=version, use_dictionary=False, column_encoding=encodings)
polars.from_arrow(arrow).write_parquet("table.polars.parquet")
wide = table.assign(mass=table["mass"].astype(str).astype(float))
for engine in ("openpyxl", "xlsxwriter"):
    wide.to_excel(f"table.{engine}.xlsx", index=False, engine=engine)
texts = pd.read_csv("table.csv", dtype={"ringed": str})
texts.to_json("table.columns.json")
texts.to_json("table.index.json", orient="index")
texts.to_json("table.split.json", orient="split")
texts.to_json("table.jsonl", orient="records", lines=True)
records = table.fillna({"species": ""}).to_records(index=False, column_dtypes={"species": "U12", "day": "M8[D]"})
np.save("table.npy", records)
np.save("table.aligned.npy", records.astype(np.dtype(records.dtype.descr, align=True).newbyteorder(">")))
np.savez_compressed("table.npz", **{name: records[name] for name in table})

# These are exact in bfloat16.
vectors = random.integers(-99, 99, (ROWS, 16)).astype("float32") / 64
np.savetxt("vectors.csv", vectors, delimiter=",", fmt="%.6f")
labels = np.arange(ROWS) % 3
notes = pd.DataFrame(
    {"text": list("abcdefghijkl"), "score": random.uniform(size=ROWS), "embedding": list(vectors), "tags": [["p"], []] * 6}
)
notes.assign(tokens=[[1], [2, 3]] * 6).set_axis(np.arange(ROWS) ** 2).to_parquet("vectors.list.parquet")
pq.write_table(pa.table({"embedding": pa.array(list(vectors.astype("float16")), pa.list_(pa.float16(), 16))}), "vectors.half.parquet")
pd.DataFrame(vectors.astype(float)).to_json("vectors.frame.json")
notes.drop(columns="tags").to_json("vectors.lists.json")
notes.to_json("vectors.jsonl", orient="records", lines=True)
answers = [{"object": "embedding", "index": i, "embedding": row} for i, row in enumerate(vectors.tolist())]
Path("vectors.answer.json").write_text(json.dumps({"object": "list", "usage": {"tokens": 9}, "data": answers, "model": "m"}))
np.savez("vectors.npz", vectors)
np.savez_compressed("vectors.labelled.npz", X=np.asfortranarray(vectors), y=labels, seed=1, other=np.arange(3))
np.save("vectors.structured.npy", np.array(list(zip(labels, vectors, strict=True)), [("n", "i2"), ("v", "f4", (16,))]))
safetensors.numpy.save_file({"embeddings": vectors, "labels": labels}, "vectors.safetensors", {"format": "np"})
halves = safetensors.numpy.save({"embeddings": (vectors.view("uint32") >> 16).astype("uint16")})
Path("vectors.bfloat.safetensors").write_bytes(halves.replace(b'"embeddings":{"dtype":"U16"', b'"embedding":{"dtype":"BF16"'))
Path("vectors.printed.txt").write_text(str(vectors))
Path("vectors.repr.txt").write_text(repr(vectors))
Path("vectors.rows.txt").write_text("\n".join(map(str, vectors)))

np.savez_compressed("several.npz", images=np.arange(24).reshape(2, 3, 4), normals=np.ones((2, 3)), kind=["p", "q"])
pq.write_table(pa.table({"v": [[1.0, 2.0], [3.0]], "x": [0.5, 1.5]}), "ragged.parquet")
types = {
    "price": pa.array([decimal.Decimal("-12.34"), None]),
    "serial": pa.array([2**64 - 1, 2**53 + 1], pa.uint64()),
    "at": pa.array([{"x": 1.5}, {"x": 2.5}]),
    "pair": pa.array([None, [1.5, None]]),
    "utc": pa.array([1500, 0], pa.timestamp("ms", "UTC")),
    "date": pa.array([datetime.date(1, 1, 1), datetime.date(2024, 2, 29)]),
    "clock": pa.array([datetime.time(23, 59), datetime.time(0, 0, 1)]),
    "kind": pa.array(["p", "q"]).dictionary_encode(),
    "nothing": pa.array([None, None]),
    "picture": pa.array([b"\x00", b"\x01"]),
}
pq.write_table(pa.table(types), "types.parquet")
pq.write_table(pa.table({"x": pa.nulls(2_000_000, pa.float64())}), "many_rows.parquet", compression="zstd")
long_texts = pa.table({"x": [0.5] * 2000, "text": ["a" * 10_000] * 2000})
pq.write_table(long_texts, "long_dictionary.parquet", compression="zstd", write_statistics=False)
pq.write_table(long_texts, "long_pages.parquet", compression="zstd", write_statistics=False, use_dictionary=False)
prefixes = {"text": "DELTA_BYTE_ARRAY"}
pq.write_table(
    long_texts, "long_prefixes.parquet", compression="zstd", write_statistics=False, use_dictionary=False, column_encoding=prefixes
)

book = openpyxl.Workbook()
book.create_sheet("Old", 0).sheet_state = "hidden"
book["Old"]["A1"] = 5
sheet = book.create_sheet("Survey")
book.create_sheet("Notes")["A1"] = "none"
sheet["B1"] = "Survey of 2024"
for cells in (
    [],
    [None, "x", "share", "start"],
    [None, 1234.5678, 0.125, datetime.time(9, 30)],
    [None, -2.5, "#N/A", datetime.time(17, 0)],
):
    sheet.append(cells)
for row in sheet.iter_rows(min_row=4):
    row[1].number_format, row[2].number_format = '#,##0.0 "days"', "0%"
book.save("untidy.xlsx")
far = openpyxl.Workbook()
far.active["A1"], far.active["XFD1048576"] = 1.5, 2.5
far.save("far_corner.xlsx")
