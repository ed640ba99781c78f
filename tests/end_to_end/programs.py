"""Runs the built programs as subprocesses."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("ANYVIEW_BIN", ROOT / "build/release/bin"))
NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_PORTS = iter(range(20000 + os.getpid() % 100 * 100, 32768))
_active_servers = set()


def use_built_native_module():
    """Makes the checkout's Python package find anyview._native in the build directory."""
    import anyview  # The accuracy scripts use this module without the package.

    anyview.__path__.append(str(BIN.parent / "python"))


def run(*arguments, ok=True, **options):
    """Runs `anyview`. Asserts success if `ok`, failure if it is False, and neither if None."""
    command = [BIN / "anyview", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, timeout=3600, check=False, **options)
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode(errors="replace")
    assert result.returncode >= 0, f"signal {-result.returncode}: {result.stderr}"
    assert ok is None or (result.returncode == 0) == ok, result.stderr
    return result


def run_json(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "--json", **options).stdout.splitlines()]


def measure_process(*arguments):
    """Runs `anyview`, and returns its stdout, seconds, cpu_seconds and peak_bytes.

    A small process starts it, because a child's peak memory includes that of its parent.
    """
    script = """if True:
        import os, sys, time
        start = time.perf_counter()
        usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2]
        print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
    """
    output = check_output(sys.executable, "-S", "-c", script, BIN / "anyview", *map(str, arguments))
    stdout, _, usage = output.rstrip().rpartition("\n")
    values = zip(("seconds", "cpu_seconds", "peak_bytes"), map(float, usage.split()), strict=True)
    return SimpleNamespace(stdout=stdout, **dict(values))


def wait_for(condition, seconds=60):
    """Polls `condition` and returns its first truthy result."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"the condition was still false after {seconds} s"
        time.sleep(0.02)
    return value


def check_output(*command, **options):
    """Returns the standard output of a command that must succeed."""
    result = subprocess.run(command, capture_output=True, text=True, timeout=1800, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@contextlib.contextmanager
def run_in_background(*command, **options):
    """Runs a third-party server. On exit, kills its process group and fails if it had exited."""
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            exit_code = process.poll()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        assert exit_code is None, f"{command[0]} exited during the test with code {exit_code}"


def find_free_address():
    """Returns a loopback address below the ephemeral range, for a server that can't bind port 0."""
    for port in _PORTS:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return f"127.0.0.1:{port}"


def assert_servers_alive():
    """Fails if any active Server has exited without a call of stop()."""
    for server in list(_active_servers):
        server.assert_alive()


class Server:
    """anyview-server on free loopback ports. The test fails if it crashes.

    `models` is the model directory, or None for the built-in model.
    `launcher` is a command prefix that executes the server, such as taskset.
    """

    def __init__(self, models, *arguments, launcher=()):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115 - closed with the object
        command = [*launcher, BIN / "anyview-server", *arguments]
        command += [] if models is None else ["--models", models]
        for flag in ("--listen", "--metrics-listen"):
            command += [] if flag in arguments else [flag, "127.0.0.1:0"]
        self.process = subprocess.Popen(command, stderr=self._log)
        self._stopped = False

    def log(self):
        return Path(self._log.name).read_text(errors="replace")

    def metrics(self):
        lines = NO_PROXY.open(f"http://{self.metrics_address}/metrics").read().decode().splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines if line.startswith("anyview_"))
        return {name: float(value) for name, value in pairs}

    def assert_alive(self):
        """Exit code 0 passes: only a SIGTERM or SIGINT from the test causes it."""
        exit_code = self.process.poll()
        assert exit_code in (None, 0), f"the server died with code {exit_code}:\n{self.log()}"

    def stop(self, kill=False):
        if self._stopped:
            return
        self._stopped = True
        _active_servers.discard(self)
        self.assert_alive()
        self.process.send_signal(signal.SIGKILL if kill else signal.SIGTERM)
        try:
            exit_code = self.process.wait(timeout=60)
        finally:
            self.process.kill()
        assert exit_code in (0, -signal.SIGKILL if kill else 0), self.log()

    def _find_logged_address(self, prefix):
        self.assert_alive()
        match = re.search(rf"{prefix}((?:[\w.]+|\[[\w:.]+\]):\d+)", self.log())
        return match and match[1]

    def __enter__(self):
        try:
            self.address = wait_for(lambda: self._find_logged_address("listening on "))
        except AssertionError:
            self.process.kill()
            raise
        self.metrics_address = self._find_logged_address("metrics on http://")
        self.health_address = self._find_logged_address("health on ")
        _active_servers.add(self)
        return self

    def __exit__(self, *exception):
        self.stop()
