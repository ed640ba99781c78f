"""The Python module against the C++ library, on the same sweeps and one core."""

import collections
import itertools
import os
import time

import numpy as np
from programs import BIN, check_output, run, use_built_native_module
from workspace import list_files

import anyview

ROUND_COUNT = 8
SWEEP_COUNT = 20
# The baseline gets the allocator's thresholds that the module causes, which avoid page faults.
MALLOC_SETTINGS = {"MALLOC_MMAP_THRESHOLD_": str(24 << 20), "MALLOC_TRIM_THRESHOLD_": str(48 << 20)}


def time_cpp_calls(paths):
    """Yields the name, the sweep's index, the result's size and the CPU seconds of each call."""
    environment = os.environ | MALLOC_SETTINGS
    for line in check_output(BIN / "embedding-benchmark", *paths, env=environment).splitlines():
        call, index, object_count, seconds = line.split()
        yield call, int(index), int(object_count), float(seconds)


def time_python_calls(sweeps):
    """Yields the same as time_cpp_calls."""
    model, tracker = anyview.Model.builtin(), anyview.Tracker()
    calls = {
        "find_objects": lambda index: len(model.find_objects(sweeps[index]).objects),
        "Tracker": lambda index: len(tracker.update(index / 10, sweeps[index]).tracks),
    }
    for call, index in itertools.product(calls, range(len(sweeps))):
        start = time.thread_time()
        object_count = calls[call](index)
        yield call, index, object_count, time.thread_time() - start


def compare_with_library(name, paths):
    """Alternates between the languages, and takes the fastest repetition of each sweep."""
    sweeps = [np.fromfile(path, np.float32).reshape(-1, 4) for path in paths]
    seconds = collections.defaultdict(lambda: np.full((len(sweeps), 2), np.inf))
    for _ in range(ROUND_COUNT):
        for cpp, python in zip(time_cpp_calls(paths), time_python_calls(sweeps), strict=True):
            assert cpp[:3] == python[:3]
            call, index = cpp[:2]
            seconds[call][index] = np.minimum(seconds[call][index], (cpp[3], python[3]))
    for call, durations in seconds.items():
        cpp_rate, python_rate = 1 / durations.mean(axis=0)
        print(
            f"{name:10} {len(sweeps[0]):7} {call:13} {cpp_rate:7.1f} {python_rate:7.1f}"
            f" {python_rate / cpp_rate:6.0%}"
        )


def benchmark_python(inputs):
    use_built_native_module()
    print(f"sweeps per second, with NumPy {np.__version__}")
    print("sweeps      points call              C++  Python  ratio")
    for beam_count, angular_step in ((32, 0.35), (64, 0.175)):
        directory = inputs.temporary_directory / f"traffic-{beam_count}"
        sensor = ("--beams", beam_count, "--angular-step", angular_step)
        run("simulate", "--traffic", "--sweeps", SWEEP_COUNT, *sensor, "--out", directory)
        compare_with_library(f"{beam_count} beams", list_files(directory, "sweeps/*.bin"))
    if inputs.data_directory:
        paths = list_files(inputs.data_directory, "kitti-sweeps/velodyne/*")[:SWEEP_COUNT]
        compare_with_library("KITTI", paths)
