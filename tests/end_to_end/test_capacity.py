"""Memory at and beyond the limits. Run with -m slow, and -s for the figures."""

import collections
import contextlib
import itertools
import os
import queue
import random
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from gateways import BusyGateway, open_raw_stream, stream_object
from programs import BIN, ROOT, Server, run, wait_for

import anyview
from anyview._points import Points
from anyview.v1.recognizer_pb2 import RecognizeRequest

pytestmark = pytest.mark.slow


def read_memory_mb(pid, field="VmRSS"):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


def make_first_chunks(points, count):
    """Returns the serialized first chunk of each of `count` sessions."""
    body = Points(points.astype(np.float32)).as_field(RecognizeRequest.POINTS_FIELD_NUMBER, False)
    return (RecognizeRequest(session_id=str(i)).SerializeToString() + body for i in range(count))


@contextlib.contextmanager
def send_and_keep_open(address, requests):
    """Yields the replies of a stream that is not half-closed after `requests`."""
    end_of_requests = queue.SimpleQueue()
    channel, replies = open_raw_stream(
        address, itertools.chain(requests, iter(end_of_requests.get, None))
    )
    try:
        yield replies
    finally:
        channel.close()
        end_of_requests.put(None)


def test_ten_thousand_full_sessions_use_under_one_gigabyte(server, objects):
    bus = np.vstack([objects["bus"] + shift for shift in (0, 0.04)])
    assert len(np.unique(np.floor(bus / 0.025), axis=0)) > 2 * 1024
    with send_and_keep_open(server.address, make_first_chunks(bus, 10_000)) as replies:
        assert all(reply.HasField("verdict") for reply in itertools.islice(replies, 10_000))
        assert server.metrics()["anyview_open_sessions"] == 10_000
        peak = read_memory_mb(server.process.pid, "VmHWM")
        print(
            f"peak {peak:.0f} MB; counted {server.metrics()['anyview_memory_bytes'] / 1e6:.0f} MB"
        )
    assert peak < 1000


@pytest.mark.parametrize("language", ["Python", "C++"])
def test_session_of_36000_views_has_constant_memory(demo, server, objects, language):
    sizes = []

    def record_memory(view, client):
        if view in (3000, 35_000):
            sizes.append(np.array([read_memory_mb(server.process.pid), read_memory_mb(client)]))

    if language == "Python":
        results = collections.deque(maxlen=1)
        with anyview.RecognitionStream(server.address, lambda _, r: results.append(r)) as stream:
            for view in range(36_000):
                stream.send("parked", objects["van"], end_view=True, last=view == 35_999)
                record_memory(view, os.getpid())
        assert results[0].points_used == 36_000 * len(objects["van"])
    else:
        command = [BIN / "anyview", "stream", *["van.ply"] * 36_000, "--views", "--chunks", "1"]
        command += ["--server", server.address]
        with subprocess.Popen(command, cwd=demo / "unseen", stdout=subprocess.PIPE) as client:
            for view, _ in enumerate(client.stdout):
                record_memory(view, client.pid)
        assert (client.returncode, view) == (0, 36_000)
    print(f"{language}: server and client went from {sizes[0]} to {sizes[1]} MB")
    assert max(sizes[1] - sizes[0]) < 15


def test_tenfold_overload_is_rejected_within_memory_limit(demo, objects):
    flags = ["--max-memory-mib", "128", "--max-streams", "50"]
    with Server(demo / "models", *flags) as server:
        # Above this limit, which includes thread stacks, allocation fails and the process aborts.
        limit_mb = read_memory_mb(server.process.pid, "VmData") + 128 + 256
        subprocess.run(
            ["prlimit", f"--data={limit_mb * 1e6:.0f}", f"--pid={server.process.pid}"], check=True
        )
        with send_and_keep_open(
            server.address, make_first_chunks(objects["bus"], 30_000)
        ) as replies:
            reasons = collections.Counter(r.error.reason for r in itertools.islice(replies, 30_000))
            assert reasons["OUT_OF_MEMORY"] >= 9 * reasons[""] > 0
        server_flags = ["--server", server.address, "--seconds", 5]
        assert "--max-streams" in run("load", *server_flags, "--gateways", 500, ok=False).stderr
        overload = run(
            "load", *server_flags, "--gateways", 40, "--window", 12, "--batch", 128, ok=False
        )
        assert "replies were" in overload.stderr
        wait_for(lambda: server.metrics()["anyview_memory_bytes"] == 0)
        assert stream_object(server.address, objects["car"]).label == "car"
        peak = read_memory_mb(server.process.pid, "VmHWM")
        print(f"{dict(reasons)}; peak {peak:.0f} MB; {overload.stderr}")
    assert peak < 128 + 100


IDLE_CLIENT_SCRIPT = """
import sys, time, numpy, anyview
stream = anyview.RecognitionStream(sys.argv[1], lambda *_: print(flush=True))
for i in range(50):
    stream.send(str(i), numpy.random.rand(2000, 3) * 3)
time.sleep(600)
"""


def run_faulty_clients(address, objects, rng):
    """Runs clients that are killed, are suspended, never read, and send invalid chunks."""
    for signal_number in (signal.SIGKILL, signal.SIGSTOP):
        command, environment = (
            [sys.executable, "-c", IDLE_CLIENT_SCRIPT, address],
            {"PYTHONPATH": ROOT / "client/python"},
        )
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as client:
            client.stdout.readline()
            client.send_signal(signal_number)
            time.sleep(rng.uniform(0, 4) if signal_number == signal.SIGSTOP else 0)
            client.kill()
    with send_and_keep_open(address, make_first_chunks(objects["person"], 2000)):
        time.sleep(rng.uniform(0, 4))
    invalid_chunks = [
        RecognizeRequest(
            session_id=rng.choice(["", "a", "b"]),
            sequence=rng.randrange(3),
            points={"xyz": [rng.choice([0, 1, 1e30, np.nan]) for _ in range(rng.randrange(40))]},
            last=rng.random() < 0.3,
        ).SerializeToString()
        for _ in range(500)
    ]
    with send_and_keep_open(address, [*invalid_chunks, b"\xff" * 100]) as replies:
        assert sum(r.HasField("error") for r in itertools.islice(replies, 500)) > 250


def test_soak_leaks_no_sessions_or_memory(demo, objects):
    with Server(demo / "models", "--idle-seconds", "2", "--stream-seconds", "20") as server:
        sizes, rounds, rng, stopped = [], 0, random.Random(1), threading.Event()
        end = time.monotonic() + 600

        def sample_memory():
            while not stopped.wait(1):
                sizes.append(read_memory_mb(server.process.pid))

        threading.Thread(target=sample_memory, daemon=True).start()
        with BusyGateway(server.address, objects) as gateway:
            while time.monotonic() < end:
                run_faulty_clients(server.address, objects, rng)
                rounds += 1
        stopped.set()
        gauges = ("anyview_open_sessions", "anyview_open_streams", "anyview_memory_bytes")
        wait_for(lambda: not any(server.metrics()[name] for name in gauges))
    assert [[v.label for v in gateway.final_results[n]] for n in objects] == [
        [n] * gateway.round_count for n in objects
    ]
    interval_peaks = [round(max(part)) for part in np.array_split(sizes, 5)]
    print(f"{rounds} faulty rounds, {gateway.round_count} valid rounds; peaks {interval_peaks} MB")
    assert interval_peaks[-1] < interval_peaks[1] * 1.1 + 5
