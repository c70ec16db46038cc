"""Runs the binary: once for a command, or as a server for many small requests."""

import contextlib
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

# The server answers only its owner, so its limits would guard nothing.
UNLIMITED = {"max_body": 2**40, "max_count": 2**40, "timeout": "100000h"}

encode = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


class Error(ValueError):
    """What dppfit refused or could not do, in its own words."""


def binary() -> str:
    """Returns DPPFIT_BINARY if that is set, or else the wheel's binary."""
    path = os.environ.get("DPPFIT_BINARY") or shutil.which("dppfit", path=Path(__file__).parent / "bin")
    if path is None:
        raise Error("this copy of the package holds no binary: install it with pip, or set DPPFIT_BINARY")
    return path


def main() -> None:
    """The command dppfit."""
    if os.name == "nt":
        sys.exit(subprocess.call([binary(), *sys.argv[1:]]))
    os.execv(binary(), ["dppfit", *sys.argv[1:]])


def flags(options: Mapping[str, object]) -> list[str]:
    """Turns id_column="order" into --id-column=order. None and False stand for no flag."""
    words = []
    for name, value in options.items():
        if isinstance(value, list | tuple):
            value = ",".join('"' + str(part).replace('"', '""') + '"' for part in value)
        if value is not None and value is not False:
            words.append(f"--{name.replace('_', '-')}={value}")
    return words


def start(command: str, paths: Iterable[object], options: Mapping[str, object], **streams: Any) -> "subprocess.Popen[bytes]":
    """Starts the binary out of the reach of a terminal's Ctrl-C. It ends when this process does."""
    return subprocess.Popen(
        [binary(), command, "--json", *flags(options), "--", *map(str, paths)],
        env=os.environ | {"DPPFIT_PARENT": str(os.getpid())},
        start_new_session=True,
        **streams,
    )


def failure(log: bytes, status: int) -> Error:
    """Returns the error with which a command ended."""
    _, found, message = ("\n" + log.decode(errors="replace")).partition("\ndppfit: ")
    return Error(message.split("\nRun 'dppfit ")[0].strip() if found else f"dppfit ended with the status {status}")


def feed(pipe: IO[bytes], table: pa.Table | None) -> None:
    with contextlib.suppress(OSError), pipe:  # a command that stops reading says why
        if table is not None:
            with pa.ipc.new_stream(pipe, table.schema) as writer:
                writer.write_table(table, max_chunksize=1 << 16)  # the reader holds one batch at a time


def run(command: str, paths: Iterable[object], options: Mapping[str, object], table: pa.Table | None, verbose: bool) -> Any:
    """Runs a command with a table on its standard input, and returns its JSON."""
    with (
        tempfile.TemporaryFile() as out,
        start(command, paths, options, stdin=subprocess.PIPE, stdout=out, stderr=subprocess.PIPE) as process,
    ):
        assert process.stderr
        feeder, log = threading.Thread(target=feed, args=(process.stdin, table)), []
        try:
            feeder.start()
            for line in process.stderr:
                log.append(line)
                if verbose:
                    print(line.decode(errors="replace"), end="", file=sys.stderr)
            process.wait()
        finally:
            process.kill()  # after Ctrl-C; otherwise it has ended
            process.wait()
            feeder.join()
        if process.returncode != 0:
            raise failure(b"".join(log), process.returncode)
        out.seek(0)
        return json.load(out)


class Server:
    """dppfit serve --stdio, for one model. It starts at the first request, and threads take turns."""

    def __init__(self, model: bytes, threads: int | None) -> None:
        self.model, self.threads, self.owner = model, threads, os.getpid()
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def __reduce__(self) -> tuple[type["Server"], tuple[bytes, int | None]]:
        return Server, (self.model, self.threads)

    @functools.cached_property
    def columns(self) -> dict[str, Any]:
        """The columns that a model of candidates learnt from."""
        return dict(self.ask({"command": "health"}).get("columns", {}))

    def ask(self, request: Mapping[str, object], attached: bytes = b"") -> Any:
        line = encode(request).encode()
        if attached:
            line = b'{"attach":%d}\n%b%b' % (len(attached), attached, line)
        with self._lock:
            reply = json.loads(self._answer(line).decode())
        if "error" in reply:
            raise Error(reply["error"])
        return reply

    def _answer(self, line: bytes) -> bytes:
        if self._process is not None and self._process.poll() is None:
            # A server that is dying still looks alive. No request changes anything, so it can be put again.
            with contextlib.suppress(Error):
                return self._exchange(line)
        self._start()
        return self._exchange(line)

    def _start(self) -> None:
        with tempfile.TemporaryDirectory(prefix="dppfit-") as folder:
            path = Path(folder, "model.dpp")
            path.write_bytes(self.model)
            options = {"stdio": True, "quiet": True, "threads": self.threads, **UNLIMITED}
            self._process = start("serve", [path], options, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
            self._stop = weakref.finalize(self, stop, self._process, self.owner)
            self._exchange(b'{"command":"health"}')  # the file has now been read

    def _exchange(self, line: bytes) -> bytes:
        process = self._process
        assert process and process.stdin and process.stdout and process.stderr
        try:
            try:
                process.stdin.write(line)
                process.stdin.write(b"\n")
                process.stdin.flush()
                reply = process.stdout.readline()
            except BrokenPipeError:
                reply = b""
            if not reply:
                raise failure(process.stderr.read(), process.wait())
        except BaseException:
            self._stop()  # or its late reply would be taken for the next request's
            raise
        return reply


def stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:  # a fork must leave its parent's server alone
        with contextlib.suppress(BrokenPipeError), process:
            process.kill()
