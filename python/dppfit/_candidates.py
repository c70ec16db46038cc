"""Packs one request's candidates by columns, as the server reads them most quickly."""

import base64
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _tables
from ._process import Error


def pack(candidates: _tables.Data, schema: Mapping[str, Any]) -> tuple[dict[str, object], bytes]:
    """Takes the schema's columns from a table, a dict of columns, a list of rows, or a list of items. Embeddings come apart."""
    columns = columns_of(candidates)

    def column(name: str) -> Any:
        if name.lower() not in columns:
            raise Error(f"the candidates have no column {name!r}, only {list(columns)}")
        return columns[name.lower()]

    ids = columns.get(schema.get("id", "").lower())
    if ids is not None and len(set(_tables.labels(ids))) > 1:
        raise Error(f"the column {schema['id']!r} names several requests: rerank_each picks a slate for each")
    packed: dict[str, object] = {
        "items": _tables.labels(column(schema["item"] if schema.get("item", "").lower() in columns else "item")),
        "numbers": [base64.b64encode(floats(column(name))).decode() for name in schema.get("numbers") or ()],
        "categories": [_tables.labels(column(name)) for name in schema.get("categories") or ()],
    }
    embeddings = columns.get((schema.get("embedding") or "embedding").lower())
    if embeddings is None:
        return packed, b""
    rows = np.asarray(embeddings)
    return packed, floats(np.stack(list(rows)) if rows.dtype == object else rows)


def columns_of(candidates: _tables.Data) -> dict[str, Any]:
    """Returns the columns by their names in lower case."""
    if isinstance(candidates, Mapping) or hasattr(candidates, "columns"):
        names = candidates if isinstance(candidates, Mapping) else getattr(candidates, "column_names", candidates.columns)
        return {str(name).lower(): candidates[name] for name in names}
    rows = candidates.to_pylist() if hasattr(candidates, "to_pylist") else list(candidates)
    if rows and isinstance(rows[0], Mapping):
        return {name.lower(): [row.get(name) for row in rows] for name in rows[0]}
    return {"item": rows}


def floats(values: Any) -> bytes:
    return np.asarray(values, "<f8").tobytes()
