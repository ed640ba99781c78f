"""Benchmarks of whole `anyview` processes. Each suite takes an Inputs."""

import shutil

from inputs import METHODS, SENSOR_FLAGS
from programs import Server, run
from timing import measure_median_seconds


def benchmark_commands(inputs):
    scan = inputs.scan_paths[len(inputs.scan_paths) // 2]
    street, output_directory = inputs.demo_directory / "street.ply", inputs.temporary_directory
    model_flags = ["--model", inputs.get_model_path("upright")]
    with Server(inputs.model_directory) as server:
        server_flags = ["--server", server.address, "--model", "upright"]
        # A key is the subcommand, optionally followed by a comma and a description.
        arguments_by_case = {
            "--version": [],
            **{
                f"classify, {method}": [
                    scan,
                    *SENSOR_FLAGS,
                    "--model",
                    inputs.get_model_path(method),
                ]
                for method in METHODS
            },
            "classify, on a server": [scan, *server_flags],
            "classify, all files": [*inputs.scan_paths, *model_flags],
            "stream": [scan, *server_flags],
            "models": [inputs.model_directory],
            "inspect": [street],
            "convert": [street, output_directory / "street.pcd"],
            "find": [street, *model_flags],
            "find, with images": [street, *model_flags, "--out", output_directory],
            "simulate": ["sample:car", "--out", output_directory / "car.ply"],
            "evaluate": [inputs.scan_directory, *model_flags],
        }
        for case, arguments in arguments_by_case.items():
            command = case.split(",")[0]
            seconds = measure_median_seconds(run, command, *arguments, repetition_count=9)
            print(f"{case:24} {seconds * 1e3:6.0f} ms")
    study = ["study", "sample:car", "sample:van", "--out", output_directory / "study.html"]
    print(f"{'study':24} {measure_median_seconds(run, *study):6.1f} s")


def benchmark_training(inputs):
    copies_directory = inputs.temporary_directory / "copies"
    for path in inputs.scan_paths:
        class_directory = copies_directory / path.parent.name
        class_directory.mkdir(parents=True, exist_ok=True)
        for index in range(10):
            shutil.copy(path, class_directory / f"{path.stem}-{index}{path.suffix}")
    for name, dataset, thread_count in [
        ("the scans", inputs.scan_directory, 1),
        ("the scans", inputs.scan_directory, 2),
        ("ten copies", copies_directory, 2),
    ]:
        flags = ["--threads", thread_count, "--out", inputs.temporary_directory / "timed.anyview"]
        seconds = measure_median_seconds(run, "train", dataset, *flags)
        print(f"train on {name}, {thread_count} threads: {seconds:.1f} s")
