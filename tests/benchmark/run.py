#!/usr/bin/python3
"""Times every method through every interface, beside its baselines, for docs/performance.md."""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path[1:1] = [
    str(Path(__file__).resolve().parents[2] / directory)
    for directory in ("tests/accuracy", "tests/end_to_end", "client/python")
]

import command_suites
import library_suites
import python_suite
import recording_suites
import service_suites
from inputs import Inputs

SUITES = {
    "kernel": library_suites.benchmark_kernel,
    "readers": library_suites.benchmark_readers,
    "recordings": recording_suites.benchmark_recordings,
    "recording-memory": recording_suites.benchmark_recording_memory,
    "library": library_suites.benchmark_library,
    "shapes": library_suites.benchmark_shapes,
    "sweeps": library_suites.benchmark_sweeps,
    "python": python_suite.benchmark_python,
    "tracker": library_suites.benchmark_tracker,
    "stream": service_suites.benchmark_stream,
    "server": service_suites.benchmark_server,
    "clients": service_suites.benchmark_clients,
    "track-stream": service_suites.benchmark_track,
    "commands": command_suites.benchmark_commands,
    "training": command_suites.benchmark_training,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data",
        type=lambda path: Path(path).resolve(),
        help="directory laid out as in docs/accuracy.md; by default the scans are simulated",
    )
    parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
    arguments = parser.parse_args()
    if unknown_names := set(arguments.suites) - set(SUITES):
        parser.error(f"unknown suites {sorted(unknown_names)}; expected {list(SUITES)}")
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as temporary_directory:
        inputs = Inputs(arguments.data, Path(temporary_directory))
        for name in arguments.suites:
            print(f"\n== {name}")
            SUITES[name](inputs)


if __name__ == "__main__":
    main()
