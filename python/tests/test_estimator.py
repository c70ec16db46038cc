import json
import math
import pickle
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import CHECKOUT
from sklearn.model_selection import GridSearchCV

import dppfit
from dppfit._process import binary

Baskets = list[list[str]]


def command(*words: object) -> list[Any]:
    return [json.loads(line) for line in subprocess.check_output([binary(), *map(str, words), "--json"]).splitlines()]


def test_every_kind_of_data_gives_the_same_model(baskets: Baskets, model: dppfit.DPP, tmp_path: Path) -> None:
    long = pd.DataFrame([(order, item) for order, items in enumerate(baskets) for item in items], columns=["till", "sold"])
    long.to_csv(tmp_path / "sales.csv", index=False)
    columns = {"id_column": "till", "column": "sold"}
    for data, flags in [
        (map(set, baskets), {}),
        (pd.Series(baskets), {}),
        (pl.Series(baskets), {}),
        (pa.table({"items": baskets}), {}),
        (pd.crosstab(long.till, long.sold).astype(bool).reset_index(drop=True), {}),
        (long, columns),
        (pl.from_pandas(long), columns),
        (tmp_path / "sales.csv", columns),
    ]:
        assert dppfit.DPP(prior=8).fit(data, **flags).marginals() == model.marginals()


def test_independent_items_have_their_frequencies() -> None:
    matrix = np.array([[1, 0, 1], [1, 1, 0], [1, 0, 0], [0, 0, 1]])
    for data in matrix, [[0, 2.0], [np.int64(0), "1"], [0, None, math.nan], [2]]:
        fitted = dppfit.DPP(model="dpp", kernel="diagonal", prior=0).fit(data)
        assert fitted.marginals()["item"].to_pylist() == ["0", "2", "1"]
        assert fitted.probability([0, 1]) == pytest.approx(3 / 16, abs=1e-4)
        assert fitted.score([[0]]) == pytest.approx(math.log(3 / 4 * 3 / 4 / 2), abs=1e-4)


def test_answers_are_the_commands(model: dppfit.DPP, tmp_path: Path) -> None:
    path = tmp_path / "m.dpp"
    model.save(path)
    loaded = dppfit.load(path)
    assert [loaded.complete("bread", top=np.int64(3), exclude=["jam"]).to_pylist()] == [
        reply["next"] for reply in command("complete", path, "--given=bread", "--top=3", "--exclude=jam")
    ]
    assert loaded.complete(size=4)["item"].to_pylist() == command("complete", path, "--size=4")[0]["subset"]
    assert loaded.sample(5, seed=3, given=["tea"])["items"].to_pylist() == command(
        "sample", path, "-n5", "--seed=3", "--given=tea"
    )
    assert loaded.marginals(size=2).to_pylist() == command("marginals", path, "--size=2")[0]["marginals"]
    assert loaded.sample(20) != loaded.sample(20)
    assert list(tmp_path.iterdir()) == [path]


def test_many_subsets_at_once(model: dppfit.DPP) -> None:
    subsets, among = [["bread", "new"], [], ["tea"]], ["jam", "butter", "newer"]
    each = model.complete_each(subsets, top=1, among=among, exclude=[], unknown="drop")
    assert each["row"].to_pylist() == [1, 2, 3]
    assert each.select(["item", "probability"]).to_pylist() == [
        model.complete(subset, top=1, among=among, unknown="drop").to_pylist()[0] for subset in subsets
    ]
    scores = model.score_samples([["bread", "new"], ["tea"]])
    assert np.isnan(scores[0]) and scores[1] == model.score([["tea"]])
    with pytest.warns(UserWarning, match='50.0% .* unknown="drop"'):
        model.score([["bread", "new"], ["tea"]])
    assert model.score([["bread", "new"]], unknown="drop") == model.score([["bread"]])


def test_files_beside_the_data(baskets: Baskets) -> None:
    names = sorted({item for basket in baskets for item in basket} | {"new"})
    features = pd.DataFrame({"item": names, "x": np.cos(range(len(names))), "y": np.sin(range(len(names)))})
    fitted = dppfit.DPP(kernel="features").fit(baskets, items=names, features=features, valid=baskets[:100])
    assert fitted.summary_["items"] == len(names) and "weight" in fitted.summary_["parameters"]


def test_errors_have_the_commands_words(model: dppfit.DPP, tmp_path: Path) -> None:
    with pytest.raises(dppfit.Error, match='^the model does not know the item "Bread": did you mean "bread"'):
        model.complete(["Bread"])
    assert model.complete(["bread"]).num_rows == 10
    with pytest.raises(dppfit.Error, match='^there is no kernel "round"[^\n]*$'):
        dppfit.DPP(kernel="round").fit([["a"]] * 100_000)
    with pytest.raises(dppfit.NotFittedError):
        dppfit.DPP().sample()
    with pytest.raises(TypeError, match="a subset is a list"):
        dppfit.DPP().fit(["bread", "tea"])
    (tmp_path / "notes.txt").write_text("no model")
    with pytest.raises(dppfit.Error, match="notes.txt"):
        dppfit.load(tmp_path / "notes.txt")


def test_an_unfinished_fit_warns(baskets: Baskets) -> None:
    with pytest.warns(UserWarning, match="converged"):
        dppfit.DPP(prior=1, max_iterations=1).fit(baskets)


def test_a_model_can_be_pickled(model: dppfit.DPP) -> None:
    want = model.complete(["tea"])
    copy = pickle.loads(pickle.dumps(model))
    assert copy.complete(["tea"]) == want and repr(copy) == "DPP(prior=8)"


def test_scikit_learn_can_search(baskets: Baskets) -> None:
    search = GridSearchCV(dppfit.DPP(prior=8), {"kernel": ["diagonal", "full"]}, cv=2, error_score="raise").fit(baskets)
    assert search.best_params_ == {"kernel": "full"}


def test_pairs_and_names() -> None:
    rng = np.random.default_rng(0)
    baskets = [[f"{kind}{rng.choice(['a', 'b'])}" for kind in rng.choice(15, 4, replace=False)] for _ in range(4000)]
    found = dppfit.pairs(baskets).to_pylist()
    assert len([pair for pair in found if pair["together"] == 0]) > 5
    named = dppfit.DPP(prior=1).fit(baskets, names={"item": ["1a", "1b"], "name": ["Green tea", "Mocha"]})
    assert named.complete(among=["1a"])["name"].to_pylist() == ["Green tea"]


@pytest.mark.parametrize("by_row", [False, True])
def test_a_log_gives_the_commands_slates(by_row: bool) -> None:
    log, vectors = (pd.read_csv(CHECKOUT / "examples/clicks" / name) for name in ("clicks.csv", "embeddings.csv"))
    log, columns = log[:2400].copy(), {"chosen_column": "clicked", "quality_columns": ["score", "price", "badge"]}
    if by_row:
        log["vector"] = vectors.set_index("item").loc[log["item"]].to_numpy().tolist()
    model = dppfit.DPP().fit(log, **columns, **({"embedding_column": "vector"} if by_row else {"features": vectors}))
    assert model.score(log) == pytest.approx(model.score_samples(log).mean())
    slates = model.rerank_each(log[:120], 4)
    assert slates != model.rerank_each(log[:120], 4, diversity=0)
    for slate in slates.to_pylist():
        rows = log[log["request"] == int(slate["id"])]
        for form in rows, pl.from_pandas(rows), pa.table(rows), rows.to_dict("list"), rows.to_dict("records"):
            assert list(model.rerank(form, 4)) == slate["items"]
    with pytest.raises(dppfit.Error, match="several requests"):
        model.rerank(log)
    with pytest.raises(dppfit.Error, match="no column 'price'"):
        model.rerank(rows.drop(columns="price"))
    with pytest.raises(dppfit.Error, match='"score": the value is missing'):
        model.rerank(rows.assign(score=math.nan))


def test_a_model_of_subsets_reranks_items(model: dppfit.DPP) -> None:
    items = ["jam", "tea", "coffee", "bread"]
    assert list(model.rerank(items, 3)) == model.complete(size=3, among=items)["item"].to_pylist()
