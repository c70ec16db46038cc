"""The estimator. Each method is a command of dppfit, and its keywords are that command's flags."""

import contextlib
import dataclasses
import math
import os
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from . import _candidates, _tables
from ._process import Error, Server, run
from ._tables import Data, Labels

Unknown = Literal["refuse", "drop"]


class NotFittedError(Error, AttributeError):
    """The estimator has been neither fitted nor loaded."""


@dataclasses.dataclass(eq=False)
class DPP:
    """A determinantal point process, in the manner of scikit-learn.

    The parameters are flags of `dppfit train`, and None leaves the default. `predictive` is --predict.
    After `fit`, `summary_` holds that command's JSON. Labels come back as strings.

    Methods that take data also take the flags that describe it, such as `id_column="order"`.
    """

    model: Literal["kdpp", "dpp", "nonempty"] | None = None
    kernel: str | None = None
    prior: float | Literal["auto"] | None = None
    components: int | Literal["auto"] | None = None
    predictive: bool = False
    metric: Literal["cosine", "learned"] | None = None
    interacting: int | None = None
    seed: int | None = None
    tolerance: float | None = None
    max_iterations: int | None = None
    threads: int | None = None
    verbose: bool = False

    def fit(
        self,
        X: Data,
        y: None = None,
        *,
        items: Labels | None = None,
        features: Data | None = None,
        valid: Data | None = None,
        names: Data | None = None,
        start: "DPP | None" = None,
        **flags: object,
    ) -> Self:
        """Fits subsets, or a log of candidates. `start` is an earlier model to go on from."""
        settings = self.get_params()
        settings["predict"] = settings.pop("predictive")
        del settings["verbose"]
        with temporary_folder() as folder:
            output = folder / "fitted.dpp"
            files = {
                "output": output,
                "items": _tables.list_file(items, folder / "items.arrow"),
                "features": _tables.file(features, folder / "features.arrow"),
                "names": _tables.file(names, folder / "names.arrow"),
                "valid": _tables.file(valid, folder / "valid.arrow"),
                "start": start and start._write(folder),
            }
            path, table = _tables.source(X)
            self.summary_: dict[str, Any] = run("train", [path], settings | flags | files, table, self.verbose)
            self._server = Server(output.read_bytes(), self.threads)
        del self.summary_["output"]
        if not self.summary_["converged"]:
            warnings.warn("the fit stopped before it had converged", stacklevel=2)
        return self

    def evaluate(self, X: Data, *, ranking: bool = False, unknown: Unknown = "refuse", **flags: object) -> dict[str, Any]:
        """Returns the JSON of `dppfit eval`."""
        with temporary_folder() as folder:
            result: dict[str, Any] = self._run("eval", folder, X, {"ranking": ranking, "unknown": unknown, **flags})
        return result

    def score(self, X: Data, y: None = None, *, unknown: Unknown = "refuse", **flags: object) -> float:
        """Returns the mean log-likelihood, in nats a subset. Under kdpp it is conditional on the size."""
        result = self.evaluate(X, ranking=False, unknown=unknown, **flags)
        if result.get("skipped") and unknown != "drop":
            share = f"{result['skipped'] / (result['skipped'] + result['subsets']):.1%}"
            warnings.warn(f'{share} of the subsets were skipped for an unknown item: unknown="drop" keeps the rest', stacklevel=2)
        return -math.inf if result["log_likelihood"] is None else float(result["log_likelihood"])

    def score_samples(self, X: Data, *, unknown: Unknown = "refuse", **flags: object) -> NDArray[np.float64]:
        """Returns each subset's or request's log-probability, which is NaN for one that is skipped."""
        with temporary_folder() as folder:
            output = folder / "scores.arrow"
            self._run("eval", folder, X, {"unknown": unknown, "output": output, **flags})
            return np.asarray(_tables.read(output)["log_probability"])

    def complete(
        self,
        given: Labels = (),
        *,
        top: int | None = None,
        size: int | None = None,
        among: Labels | None = None,
        exclude: Labels | None = None,
        unknown: Unknown = "refuse",
    ) -> pa.Table:
        """Returns each next `item` with its `probability` or, with a size, each `item` of the filled subset."""
        reply = self._ask("complete", given=given, top=top, size=size, among=among, exclude=exclude, unknown=unknown)
        if size is None:
            return pa.Table.from_pylist(reply["next"])
        return pa.table({"item": pa.array(reply["subset"], pa.string())})

    def complete_each(
        self,
        X: Data,
        *,
        top: int | None = None,
        size: int | None = None,
        among: Labels | None = None,
        exclude: Labels | None = None,
        unknown: Unknown = "refuse",
        **flags: object,
    ) -> pa.Table:
        """Completes every subset, and returns the table that `dppfit complete MODEL DATA` writes."""
        with temporary_folder() as folder:
            output = folder / "completions.arrow"
            files = {
                "output": output,
                "among_file": _tables.list_file(among, folder / "among.arrow"),
                "exclude_file": _tables.list_file(exclude, folder / "exclude.arrow"),
            }
            self._run("complete", folder, X, {"top": top, "size": size, "unknown": unknown, **flags, **files})
            return _tables.read(output)

    def sample(
        self,
        count: int = 1,
        *,
        seed: int | None = None,
        given: Labels = (),
        size: int | None = None,
        among: Labels | None = None,
        exclude: Labels | None = None,
        unknown: Unknown = "refuse",
    ) -> pa.Table:
        """Returns exact draws, in the column `items`. Without a seed, each call draws afresh."""
        seed = int.from_bytes(os.urandom(8)) if seed is None else seed
        reply = self._ask("sample", count=count, seed=seed, given=given, size=size, among=among, exclude=exclude, unknown=unknown)
        return pa.table({"items": pa.array(reply["samples"], pa.list_(pa.string()))})

    def marginals(
        self,
        given: Labels = (),
        *,
        top: int | None = None,
        size: int | None = None,
        among: Labels | None = None,
        exclude: Labels | None = None,
        unknown: Unknown = "refuse",
    ) -> pa.Table:
        """Returns each `item` with the `probability` that a subset holds it, likeliest first."""
        reply = self._ask("marginals", given=given, top=top, size=size, among=among, exclude=exclude, unknown=unknown)
        return pa.Table.from_pylist(reply["marginals"])

    def probability(self, of: Labels, *, given: Labels = (), size: int | None = None) -> float:
        """Returns the probability that a subset holds all the items."""
        return float(self._ask("marginals", of=of, given=given, size=size)["probability"])

    def rerank(
        self,
        candidates: Data,
        size: int = 10,
        *,
        window: int | None = None,
        diversity: float | None = None,
        include: Labels | None = None,
    ) -> NDArray[np.object_]:
        """Returns a slate from one request's candidates, in the order of picking. They have the columns of the fit."""
        packed, embeddings = _candidates.pack(candidates, self._fitted().columns)
        reply = self._ask("rerank", embeddings, packed=packed, size=size, window=window, diversity=diversity, include=include)
        return np.array(reply["items"], object)

    def rerank_each(self, X: Data, size: int = 10, *, features: Data | None = None, **flags: object) -> pa.Table:
        """Picks a slate for every request, and returns the table that `dppfit rerank` writes. `features` are of new items."""
        with temporary_folder() as folder:
            output = folder / "slates.arrow"
            files = {"output": output, "features": _tables.file(features, folder / "features.arrow")}
            self._run("rerank", folder, X, {"size": size, **flags, **files})
            return _tables.read(output)

    @staticmethod
    def pairs(X: Data, *, fdr: float | None = None, names: Data | None = None, **flags: object) -> pa.Table:
        """Finds the substitutes and complements in some subsets, as `dppfit pairs -o` writes them. It needs no model."""
        with temporary_folder() as folder:
            output = folder / "pairs.arrow"
            path, table = _tables.source(X)
            files = {"output": output, "names": _tables.file(names, folder / "names.arrow")}
            run("pairs", [path], {"fdr": fdr, **flags, **files}, table, verbose=False)
            return _tables.read(output)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that the command line reads. It appears whole or not at all, and replaces any other."""
        with temporary_folder(Path(path).parent) as folder:
            self._write(folder).replace(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a model's file."""
        loaded = cls()
        loaded._server = Server(Path(path).read_bytes(), None)
        try:
            loaded._ask("health")
        except Error as error:
            raise Error(f"{path}{str(error).partition('model.dpp')[2] or f': {error}'}") from None
        return loaded

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise Error(f"DPP has no parameter {min(unknown)!r}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        changed = [field.name for field in dataclasses.fields(self) if getattr(self, field.name) != field.default]
        return f"DPP({', '.join(f'{name}={getattr(self, name)!r}' for name in changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return "_server" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type="density_estimator", target_tags=TargetTags(required=False))

    def _fitted(self) -> Server:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("there is no model yet: call fit, or dppfit.load")
        if self._server.owner != os.getpid():  # this is a fork
            self._server = Server(self._server.model, self.threads)
        return self._server

    def _write(self, folder: Path) -> Path:
        path = folder / "model.dpp"
        path.write_bytes(self._fitted().model)
        return path

    def _run(self, command: str, folder: Path, data: Data, flags: dict[str, object]) -> Any:
        path, table = _tables.source(data)
        return run(command, [self._write(folder), path], {"threads": self.threads, **flags}, table, self.verbose)

    def _ask(self, command: str, attached: bytes = b"", /, **keys: Any) -> Any:
        request: dict[str, object] = {"command": command}
        for key, value in keys.items():
            if value is not None:
                request[key] = _tables.labels(value) if key in ("given", "among", "exclude", "of", "include") else plain(value)
        return self._fitted().ask(request, attached)


load, pairs = DPP.load, DPP.pairs


def plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value


@contextlib.contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="dppfit-", dir=parent) as folder:
        yield Path(folder)
