import multiprocessing
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import dppfit

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends Unix signals")

# Each step lasts for minutes, unless it is stopped.
SCRIPT = """
import numpy as np, dppfit
small = dppfit.DPP(prior=1).fit([["a", "b"], ["a"], ["c"]])
small.complete(["a"])
try:
    print("ready", flush=True)
    {step}
except KeyboardInterrupt:
    print("then", small.complete(["a"]).num_rows, flush=True)
"""
FIT = "dppfit.DPP(prior=0, tolerance=0, threads=1).fit(np.random.default_rng(0).integers(900, size=(20000, 30)))"
REQUEST = "small.sample(10**9)"


def wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("step", [FIT, REQUEST], ids=["fit", "request"])
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_stopping_python_leaves_no_process(step: str, stop: str) -> None:
    with subprocess.Popen([sys.executable, "-P", "-c", SCRIPT.format(step=step)], stdout=subprocess.PIPE, text=True) as python:
        assert python.stdout and python.stdout.readline() == "ready\n"
        parent = psutil.Process(python.pid)
        wait_for(lambda: any(child.cpu_times().user > 0.3 for child in parent.children()))
        children = parent.children()
        python.send_signal(getattr(signal, stop))
        assert python.stdout.read() == ("then 2\n" if stop == "SIGINT" else "")
    wait_for(lambda: all(map(is_gone, children)))


def test_threads_get_their_own_answers(model: dppfit.DPP) -> None:
    with ThreadPoolExecutor(8) as pool:
        tops = [1 + at % 9 for at in range(200)]
        assert list(pool.map(lambda top: model.complete(top=top).num_rows, tops)) == tops


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_has_its_own_server(model: dppfit.DPP) -> None:
    def ask(top: int) -> None:
        assert all(model.complete(top=top).num_rows == top for _ in range(200))

    ask(1)
    child = multiprocessing.get_context("fork").Process(target=ask, args=(2,))
    child.start()
    ask(3)
    child.join()
    assert child.exitcode == 0


def test_a_server_ends_with_its_model_and_is_started_again_if_it_dies() -> None:
    before = set(psutil.Process().children())
    model = dppfit.DPP(prior=1).fit([["a", "b"], ["a"], ["c"]])
    want = model.marginals()
    (first,) = set(psutil.Process().children()) - before
    first.kill()
    wait_for(lambda: is_gone(first))
    assert model.marginals() == want
    (second,) = set(psutil.Process().children()) - before
    del model
    assert is_gone(second)
