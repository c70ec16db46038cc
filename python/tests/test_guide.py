"""Runs what the guide shows."""

import datetime
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import CHECKOUT

import dppfit


def blocks(language: str) -> str:
    found = re.findall(f"```{language}\n(.*?)```", (CHECKOUT / "docs/serving.md").read_text(), re.DOTALL)
    assert found
    return "".join(found)


def test_python(tmp_path: Path) -> None:
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", blocks("python")], cwd=tmp_path, check=True)


def test_duckdb(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    before, after = datetime.datetime(2026, 10, 31, 23, 59), datetime.datetime(2026, 11, 1)
    rows = [
        (1, "tea", 2, before),
        (1, "jam", 1, after),
        (1, "tea", -1, after),
        (2, "tea", -1, before),
        (3, "jam", 1, after),
        (3, "tea", 1, after),
        (3, "tea", -1, after),
    ]
    pq.write_table(pa.table(list(zip(*rows, strict=True)), ["order_id", "item", "quantity", "sold_at"]), "sales.parquet")
    duckdb.connect().execute(blocks("sql"))
    assert [sorted(items) for items in pq.read_table("train.parquet")["items"].to_pylist()] == [["jam", "tea"]]
    assert pq.read_table("test.parquet")["items"].to_pylist() == [["jam"]]


@pytest.mark.skipif(importlib.util.find_spec("pyspark") is None, reason="PySpark is not installed")
def test_spark(baskets: list[list[str]], tmp_path: Path) -> None:
    sales = [{"order_id": order, "item": item, "quantity": 1} for order, items in enumerate(baskets) for item in items]
    returns = [{"order_id": 0, "item": "returned", "quantity": -1}]
    pq.write_table(pa.Table.from_pylist(sales + returns), tmp_path / "sales.parquet")
    local = {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_SUBMIT_ARGS": "--master local[2] -c spark.ui.enabled=false -c spark.sql.shuffle.partitions=4 pyspark-shell",
    }
    script = CHECKOUT / "python/examples/spark.py"
    subprocess.run([sys.executable, script, "sales.parquet", "next"], cwd=tmp_path, env=os.environ | local, check=True)
    got = pq.read_table(tmp_path / "next").sort_by([("order_id", "ascending"), ("rank", "ascending")])
    want = dppfit.DPP().fit(baskets).complete_each(baskets, top=3)
    assert got["item"].to_pylist() == want["item"].to_pylist()
    assert got["probability"].to_pylist() == pytest.approx(want["probability"].to_pylist())
