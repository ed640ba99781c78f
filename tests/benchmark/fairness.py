#!/usr/bin/python3
"""Compares a small verdict's latency on an idle server with its latency beside large sweeps.

Under load, twice as many FindObjects calls are open as the server has workers, so every worker is
busy. The exit code is 1 if the median grows more than fivefold.
"""

import argparse
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from multiprocessing.sharedctypes import Synchronized
from multiprocessing.synchronize import Event
from pathlib import Path

sys.path[:0] = [
    str(Path(__file__).resolve().parents[2] / p) for p in ("tests/end_to_end", "client/python")
]

import numpy as np
from programs import Server, run, wait_for
from raw_calls import CLASSIFY, FIND_OBJECTS, RECOGNIZE, open_channel, open_stream

from anyview.v1.recognizer_pb2 import ClassifyRequest, RecognizeRequest, RecognizeResponse
from anyview.v1.scene_pb2 import FindObjectsRequest

SWEEP_POINT_COUNT = 280_000
OBJECT_POINT_COUNT = 500
REQUEST_INTERVAL_SECONDS = 0.01
MAX_LATENCY_RATIO = 5


def resample_cloud(path: Path, point_count: int, scratch: Path) -> list[float]:
    """Returns flattened coordinates of `point_count` random points, with 2 cm of noise."""
    run("convert", path, scratch / f"{path.stem}.csv")
    points = np.loadtxt(scratch / f"{path.stem}.csv", delimiter=",", skiprows=1, usecols=(0, 1, 2))
    rng = np.random.default_rng(1)
    samples = rng.choice(points, point_count) + rng.normal(0, 0.02, (point_count, 3))
    return list(samples.ravel())


def send_sweeps(address: str, request: bytes, count: "Synchronized[int]", stop: Event) -> None:
    with open_channel(address) as channel:
        while not stop.is_set():
            channel.unary_unary(FIND_OBJECTS)(request, timeout=600)
            with count.get_lock():
                count.value += 1


def measure_latencies(address: str, xyz: list[float], seconds: float) -> dict[str, list[float]]:
    """Returns round-trip times in milliseconds, by method."""
    batch = ClassifyRequest(objects=[{"xyz": xyz}]).SerializeToString()
    chunk = RecognizeRequest(session_id="a", points={"xyz": xyz}, last=True).SerializeToString()
    latencies: dict[str, list[float]] = {"Classify": [], "Recognize": []}
    with open_channel(address) as channel:
        classify = channel.unary_unary(CLASSIFY)
        deadline = time.monotonic() + seconds / 2
        while time.monotonic() < deadline:
            start = time.perf_counter()
            classify(batch, timeout=600)
            latencies["Classify"].append(1000 * (time.perf_counter() - start))
            time.sleep(REQUEST_INTERVAL_SECONDS)
        with open_stream(channel, RECOGNIZE) as (send, replies):
            deadline = time.monotonic() + seconds / 2
            while time.monotonic() < deadline:
                start = time.perf_counter()
                send(chunk)
                reply = next(replies)
                latencies["Recognize"].append(1000 * (time.perf_counter() - start))
                assert RecognizeResponse.FromString(reply).verdict.final
                time.sleep(REQUEST_INTERVAL_SECONDS)
    return latencies


def run_benchmark(demo: Path, scratch: Path, seconds: float) -> bool:
    xyz = resample_cloud(demo / "unseen/car.ply", OBJECT_POINT_COUNT, scratch)
    sweep = resample_cloud(demo / "street.ply", SWEEP_POINT_COUNT, scratch)
    request = FindObjectsRequest(sweep={"xyz": sweep}).SerializeToString()
    worker_count = len(os.sched_getaffinity(0))
    context = multiprocessing.get_context("spawn")  # gRPC does not support fork.
    sweep_count, stop = context.Value("i", 0), context.Event()
    with Server(demo / "models", "--threads", str(worker_count)) as server:
        idle = measure_latencies(server.address, xyz, seconds)
        arguments = (server.address, request, sweep_count, stop)
        senders = [
            context.Process(target=send_sweeps, args=arguments) for _ in range(2 * worker_count)
        ]
        for sender in senders:
            sender.start()
        try:
            wait_for(lambda: sweep_count.value >= len(senders), 600)
            initial_count, start = sweep_count.value, time.monotonic()
            loaded = measure_latencies(server.address, xyz, seconds)
            sweep_rate = (sweep_count.value - initial_count) / (time.monotonic() - start)
        finally:
            stop.set()
            for sender in senders:
                sender.join()
        assert all(sender.exitcode == 0 for sender in senders), "a FindObjects call failed"

    print(
        f"{worker_count} workers, {len(senders)} open FindObjects calls, {sweep_rate:.1f} sweeps/s"
    )
    print("| method | idle median, ms | loaded median, ms | ratio | loaded p99, ms |")
    print("| --- | --- | --- | --- | --- |")
    ratios = []
    for method in idle:
        before, after = statistics.median(idle[method]), statistics.median(loaded[method])
        ratios.append(after / before)
        p99 = np.percentile(loaded[method], 99)
        print(f"| {method} | {before:.2f} | {after:.2f} | {ratios[-1]:.1f} | {p99:.1f} |")
    return max(ratios) <= MAX_LATENCY_RATIO


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--demo", type=Path, help="existing output of `anyview demo --keep`")
    parser.add_argument("--seconds", type=float, default=10, help="duration of each phase")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        demo = arguments.demo or Path(scratch) / "demo"
        if not arguments.demo:
            run("demo", "--keep", demo)
        return 0 if run_benchmark(demo, Path(scratch), arguments.seconds) else 1


if __name__ == "__main__":
    sys.exit(main())
