#!/usr/bin/python3
"""Measures the figures of docs/accuracy.md through the public commands."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "end_to_end"))

import object_experiments
import sweep_experiments
from workspace import Workspace

EXPERIMENTS = {
    "baseline": object_experiments.measure_baseline,
    "streaming": object_experiments.measure_streaming,
    "transfer": object_experiments.measure_transfer,
    "out-of-distribution": object_experiments.measure_out_of_distribution,
    "early-stopping": object_experiments.measure_early_stopping,
    "corruption": object_experiments.measure_corruption,
    "few-shot": object_experiments.measure_few_shot,
    "vehicles": object_experiments.measure_vehicles,
    "sydney-sweeps": sweep_experiments.measure_sydney_sweeps,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="directory laid out as in docs/accuracy.md")
    parser.add_argument(
        "experiments", nargs="*", default=list(EXPERIMENTS), help=", ".join(EXPERIMENTS)
    )
    arguments = parser.parse_args()
    if unknown_names := set(arguments.experiments) - set(EXPERIMENTS):
        parser.error(f"unknown experiments {sorted(unknown_names)}; expected {list(EXPERIMENTS)}")
    with tempfile.TemporaryDirectory() as temporary_directory:
        workspace = Workspace(arguments.data, Path(temporary_directory))
        for name in arguments.experiments:
            metrics = EXPERIMENTS[name](workspace)
            rounded = {key: round(value, 3) for key, value in metrics.items()}
            print(name, json.dumps(rounded), flush=True)


if __name__ == "__main__":
    main()
