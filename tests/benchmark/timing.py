"""Timing of Python callables and of the Google Benchmark programs."""

import json
import re
import statistics
import time

from programs import BIN, check_output


def measure_median_seconds(function, *arguments, repetition_count=1):
    durations = []
    for _ in range(repetition_count):
        start = time.perf_counter()
        function(*arguments)
        durations.append(time.perf_counter() - start)
    return statistics.median(durations)


def run_google_benchmark(name, *arguments):
    """Runs NAME-benchmark, and returns each benchmark's fastest repetition in registration order.

    A result has `seconds` per iteration, and the benchmark's counters. Repetitions are interleaved,
    so that a change in the host's load favours no benchmark.
    """
    output = check_output(
        BIN / f"{name}-benchmark",
        *map(str, arguments),
        "--benchmark_format=json",
        "--benchmark_min_time=0.02",
        "--benchmark_enable_random_interleaving=true",
    )
    repetitions = [
        run for run in json.loads(output)["benchmarks"] if run["run_type"] != "aggregate"
    ]
    results = {}
    for run in sorted(repetitions, key=lambda run: (run["family_index"], run["real_time"])):
        registered_name = re.sub(r"/(\w+:[\d.]+|real_time)", "", run["name"])
        results.setdefault(registered_name, run | {"seconds": run["real_time"] * 1e-6})
    return results
