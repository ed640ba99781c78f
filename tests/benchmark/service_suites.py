"""Benchmarks through gRPC on loopback. Each suite takes an Inputs."""

import os
import statistics
import subprocess
from pathlib import Path

import numpy as np
from inputs import METHODS, SENSOR_FLAGS
from programs import BIN, Server, run, run_in_background, run_json
from timing import measure_median_seconds, run_google_benchmark

import anyview

WARM_UP_SECONDS = 0.5
REPETITION_COUNT = 5
TRACK_UTILIZATION = 0.8


def read_cpu_seconds(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def run_load(inputs, address, *flags, method="upright"):
    """Returns the report of a 2 s `anyview load`."""
    flags += ("--server", address, "--model", method, "--seconds", 2, "--warm-up", WARM_UP_SECONDS)
    sensor_flags = SENSOR_FLAGS if method == "range" else []
    return run_json("load", *inputs.scan_paths, *sensor_flags, *flags, ok=None)[0]


def benchmark_stream(inputs):
    with (
        Server(inputs.model_directory) as server,
        run_in_background(BIN / "echo-server", stdout=subprocess.PIPE) as echo_server,
    ):
        echo_address = echo_server.stdout.readline().decode().strip()
        cases = {
            "echo": (echo_address, "--verdicts", "none"),
            "no verdict": (server.address, "--verdicts", "none"),
            "verdict": (server.address, "--verdicts", "every"),
        }
        repetitions = [
            {name: run_load(inputs, *arguments)["latency_us"] for name, arguments in cases.items()}
            for _ in range(REPETITION_COUNT)
        ]
        for name in cases:
            p50, p99 = np.median([[r[name]["p50"], r[name]["p99"]] for r in repetitions], axis=0)
            print(f"round trip of 100 points, {name}: median {p50:.0f} µs, p99 {p99:.0f} µs")
        for name, address in [("echo", echo_address), ("anyview", server.address)]:
            rates = [
                [
                    run_load(inputs, address, "--gateways", stream_count)["requests_per_second"]
                    for stream_count in (10, 1000)
                ]
                for _ in range(3)
            ]
            rate_10, rate_1000 = np.median(rates, axis=0)
            print(f"{name}, chunks/s on 10 and 1,000 streams: {rate_10:.0f} and {rate_1000:.0f}")


def measure_server_throughput(inputs, server, method, *flags):
    """Returns objects per second of the server's CPU time, and bytes per object."""
    initial_cpu_seconds = read_cpu_seconds(server)
    report = run_load(inputs, server.address, "--gateways", 4, *flags, method=method)
    cpu_seconds = read_cpu_seconds(server) - initial_cpu_seconds
    utilization = cpu_seconds / (report["seconds"] + WARM_UP_SECONDS)
    object_rate = report["objects_per_second"]
    return object_rate / utilization, report["bytes_per_second"] / object_rate


def measure_library_throughput(inputs):
    """Returns objects per second on one core."""
    model = inputs.get_model_path("upright")
    result = run_google_benchmark("library", model, *inputs.scan_paths)["classify"]
    return result["verdicts"] / result["seconds"]


def benchmark_server(inputs):
    flags_by_mode = {
        "batches of 32": ["--batch", 32],
        "one per call": ["--batch", 1],
        "one per chunk": ["--chunk", 10**6],
        "100-point chunks": [],
        "final verdict only": ["--verdicts", "last"],
    }
    with Server(inputs.model_directory) as server:
        for method in METHODS:
            for mode, flags in flags_by_mode.items():
                rate, size = measure_server_throughput(inputs, server, method, *flags)
                print(f"{method:10} {mode:18} {rate:6.0f} per CPU second, {size:.0f} bytes each")
        ratios = [
            measure_server_throughput(inputs, server, "upright", "--batch", 32)[0]
            / measure_library_throughput(inputs)
            for _ in range(REPETITION_COUNT)
        ]
        print(f"batches of 32 relative to the library: {statistics.median(ratios):.0%}")
    for thread_count in (1, 2):
        with Server(inputs.model_directory, "--threads", str(thread_count)) as server:
            rate = run_load(inputs, server.address, "--batch", 256)["objects_per_second"]
            print(f"one batch at a time, {thread_count} workers: {rate:.0f}/s")


def benchmark_clients(inputs):
    """Whole objects, through each client library."""
    clouds = [inputs.read_points(path) for path in inputs.scan_paths] * 10
    point_count = sum(map(len, clouds))
    with Server(inputs.model_directory) as server:
        client = anyview.Client(server.address)

        def classify_batch(method):
            client.classify_many(clouds, method)

        def classify_stream(method):
            with anyview.RecognitionStream(server.address, lambda *_: None, model=method) as stream:
                for cloud in clouds:
                    stream.send("object", cloud, last=True)

        for method in ("upright", "separation", "vhog"):
            cpp = run_google_benchmark("client", server.address, method, *inputs.scan_paths * 10)
            for mode, classify in [("unary", classify_batch), ("stream", classify_stream)]:
                python_seconds = measure_median_seconds(classify, method, repetition_count=3)
                print(
                    f"{method:10} {mode:6} points/s: C++ {point_count / cpp[mode]['seconds']:.3g}, "
                    f"Python {point_count / python_seconds:.3g}"
                )
        sweep = inputs.read_points(inputs.demo_directory / "street.ply")
        initial_cpu_seconds = read_cpu_seconds(server)
        seconds = measure_median_seconds(
            client.find_objects, sweep, "upright", repetition_count=100
        )
        server_seconds = (read_cpu_seconds(server) - initial_cpu_seconds) / 100
        print(
            f"FindObjects of {len(sweep)} points from Python: {seconds * 1e3:.1f} ms, "
            f"{server_seconds * 1e3:.1f} ms on the server"
        )


def benchmark_track(inputs):
    """Simulated traffic from one sensor, on a server with one worker and the built-in model."""
    for beam_count in (32, 64):
        directory = inputs.temporary_directory / f"traffic-{beam_count}"
        sensor = ["--beams", beam_count, "--lowest-beam=-30", "--highest-beam", 0]
        run("simulate", "--traffic", "--sweeps", 50, *sensor, "--out", directory)
        with Server(None, "--threads", "1") as server:
            flags = [directory, "--track", "--server", server.address, "--warm-up", 0]
            initial_cpu_seconds = read_cpu_seconds(server)
            [report] = run_json("load", *flags, "--window", 2, "--seconds", 4)
            rate = report["requests"] / (read_cpu_seconds(server) - initial_cpu_seconds)
            point_count = report["points_per_second"] / report["sweeps_per_second"]
            print(f"{beam_count} beams, {point_count:.0f} points: {rate:.0f} sweeps per CPU second")
            for sensor_count in sorted({1, max(1, int(TRACK_UTILIZATION * rate / 10))}):
                rate_flags = ["--gateways", sensor_count, "--rate", 10, "--seconds", 10]
                [report] = run_json("load", *flags, *rate_flags, ok=None)
                p50, p99 = (report["latency_us"][name] / 1e3 for name in ("p50", "p99"))
                print(
                    f"  {sensor_count} sensors at 10 Hz: median {p50:.1f} ms, p99 {p99:.1f} ms, "
                    f"{sum(report['errors'].values())} skipped"
                )
