"""Turns what users hold into Arrow tables and lists of labels."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

# Lists of items, a table of pandas, polars or Arrow, a matrix of zeros and ones, or the path of a file.
Data = Any
Labels = Iterable[Any]


def is_path(data: Data) -> bool:
    return isinstance(data, str | os.PathLike)


def labels(items: Labels) -> list[str]:
    """Returns items as text. One string is one item."""
    if isinstance(items, str):
        return [items]
    if isinstance(items, pa.Array | pa.ChunkedArray):
        items = items.to_pylist()
    elif hasattr(items, "tolist"):
        items = items.tolist()
    return [item if type(item) is str else label(item) for item in items]


def label(item: object) -> str:
    if item is None or item != item:  # missing, or NaN
        return ""
    if isinstance(item, float) and item.is_integer():  # pandas makes floats of ids beside a missing one
        item = int(item)
    return str(item)


def table(data: Data) -> pa.Table:
    """Returns a table as it is, and anything else as one with the column items."""
    if hasattr(data, "columns") or isinstance(data, dict | pa.RecordBatchReader):
        return pa.table(data)
    if isinstance(data, list) and data and isinstance(data[0], dict):
        return pa.Table.from_pylist(data)
    if hasattr(data, "to_arrow"):
        data = data.to_arrow()
    if hasattr(data, "tocsr"):
        data = (data != 0).tolil().rows
    if isinstance(data, np.ndarray) and data.ndim == 2 and np.isin(data, (0, 1)).all():
        data = map(np.flatnonzero, data)
    if not isinstance(data, pa.Array | pa.ChunkedArray):
        data = pa.array(map(subset, data), pa.list_(pa.string()))
    return pa.table({"items": data})


def subset(items: object) -> list[str]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise TypeError(f"a subset is a list of items, and {items!r:.40} is not")
    return [text for text in labels(items) if text]


def source(data: Data) -> tuple[str, pa.Table | None]:
    """Returns a command's argument for some data, and what it then reads on standard input."""
    return (os.fspath(data), None) if is_path(data) else ("-", table(data))


def file(data: Data | None, path: Path) -> Path | None:
    """Returns a file that holds some data, and writes it at path if there is none."""
    if data is None or is_path(data):
        return data and Path(data)
    arrow = table(data)
    with pa.ipc.new_file(str(path), arrow.schema) as writer:
        writer.write_table(arrow)
    return path


def list_file(items: Labels | None, path: Path) -> Path | None:
    return None if items is None else file({"item": pa.array(labels(items), pa.string())}, path)


def read(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.py_buffer(path.read_bytes())).read_all()
