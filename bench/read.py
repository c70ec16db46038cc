"""Compare dppfit with pandas at reading subsets from Parquet and counting the distinct ones.

Usage: python bench/read.py DPPFIT [ROWS]     (needs numpy, pyarrow and pandas; Linux)
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time

# The files hold sorted lists, which spares pandas the sorting that dppfit does anyway.
PANDAS = """
import sys, pandas
rows = pandas.read_parquet(sys.argv[1])["items"]
print('{"distinct": %d}' % len(rows.map(lambda a: tuple(a.tolist())).value_counts(sort=False)))
"""


def write(path: str, rows: int, items: int, text: bool) -> None:
    """Write subsets of 1 to 6 items, the earlier ones more often."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    random = np.random.default_rng(1)
    labels = pa.array([f"item {i}" if text else i for i in range(items)])
    schema = pa.schema({"items": pa.list_(labels.type)})
    with pq.ParquetWriter(path, schema) as writer:
        for start in range(0, rows, 250_000):
            n = min(250_000, rows - start)
            draws = (items * random.random((n, 6)) ** 2).astype(np.int32)
            draws[np.arange(6) >= random.integers(1, 7, (n, 1))] = items
            draws.sort(axis=1)
            keep = (draws < items) & (np.diff(draws, prepend=-1) > 0)
            offsets = np.concatenate([[0], keep.sum(axis=1).cumsum()])
            lists = pa.ListArray.from_arrays(offsets, labels.take(draws[keep]))
            writer.write_table(pa.table({"items": lists}, schema))


def run(command: list[str]) -> tuple[int, float, str]:
    """Return the distinct subsets that a command finds, its seconds, and its costs in words."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    assert process.stdout
    distinct = json.load(process.stdout)["distinct"]
    usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - start
    cpu = usage.ru_utime + usage.ru_stime
    return distinct, seconds, f"{seconds:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss // 1024} MB"


def main() -> None:
    rows = int(sys.argv[2]) if len(sys.argv) > 2 else 10_000_000
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "subsets.parquet")
        for items, text in [(20, True), (5000, False)]:
            # A child's peak memory starts from its parent's, so this process stays small.
            writer = multiprocessing.Process(target=write, args=(path, rows, items, text))
            writer.start()
            writer.join()
            ours = run([sys.argv[1], "inspect", "--json", path])
            theirs = run([sys.executable, "-c", PANDAS, path])
            assert ours[0] == theirs[0], (ours, theirs)
            print(f"{rows:,} rows, {items} {'text' if text else 'integer'} labels, {ours[0]:,} distinct")
            print(f"  dppfit  {ours[2]}\n  pandas  {theirs[2]}\n  ratio   {theirs[1] / ours[1]:.1f}", flush=True)


if __name__ == "__main__":
    main()
