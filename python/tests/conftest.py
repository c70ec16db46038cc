from pathlib import Path

import pyarrow.parquet as pq
import pytest

import dppfit

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def baskets() -> list[list[str]]:
    return pq.read_table(CHECKOUT / "examples/baskets/baskets.parquet")["items"].to_pylist()[:1500]


@pytest.fixture(scope="session")
def model(baskets: list[list[str]]) -> dppfit.DPP:
    return dppfit.DPP(prior=8).fit(baskets)
