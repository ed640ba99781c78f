"""In-process benchmarks, with their ratios to the baselines. Each suite takes an Inputs."""

import itertools
import resource

import numpy as np
from inputs import METHODS
from programs import ROOT, run
from timing import measure_median_seconds, run_google_benchmark
from workspace import list_files


def benchmark_kernel(_inputs):
    print(" points target   baseline ms anyview ms  speed-up   chunked incremental")
    for point_count in (350, 3500, 35000):
        results = run_google_benchmark("kernel", point_count)
        baseline = results.pop("baseline")["seconds"]
        for target in dict.fromkeys(name.split("/")[0] for name in results):
            whole, chunked, incremental = (
                results[f"{target}/{variant}"]["seconds"]
                for variant in ("whole", "chunked", "incremental")
            )
            print(
                f"{point_count:7} {target:8} {baseline * 1e3:11.3f} {whole * 1e3:10.3f} "
                f"{baseline / whole:8.1f}x {chunked / whole:8.2f}x {incremental / whole:10.2f}x"
            )

    from scipy.spatial.distance import pdist  # Only this suite needs SciPy.

    def compute_histogram(points):
        return np.bincount((pdist(points) / 6).astype(np.intp))

    for point_count in (350, 3500):
        points = np.random.default_rng(1).uniform(0, 200, (point_count, 3))
        seconds = measure_median_seconds(compute_histogram, points, repetition_count=5)
        print(f"{point_count:7} SciPy's pdist and NumPy's bincount: {seconds * 1e3:.2f} ms")


def benchmark_readers(inputs):
    print("   points format        PCL ms anyview ms  speed-up  PCL MB anyview MB")
    cases = itertools.product((100_000, 10_000_000), ("ply", "pcd"), ("ascii", "binary"))
    for point_count, extension, encoding in cases:
        path = inputs.temporary_directory / f"cloud.{extension}"
        results = run_google_benchmark("reader", path, point_count, encoding)
        path.unlink()
        pcl, anyview = results["pcl"], results["anyview"]
        print(
            f"{point_count:9} {extension} {encoding:6} {pcl['seconds'] * 1e3:9.1f} "
            f"{anyview['seconds'] * 1e3:10.1f} {pcl['seconds'] / anyview['seconds']:8.1f}x "
            f"{pcl['peak_megabytes']:7.0f} {anyview['peak_megabytes']:10.0f}"
        )


def print_verdict_times(model, dataset):
    results = run_google_benchmark("verdict", model, dataset)
    anyview = results["anyview"]
    print(f"{anyview['objects']:.0f} objects, {anyview['verdicts']:.0f} verdicts")
    for name, result in results.items():
        microseconds = result["seconds"] * 1e6 / anyview["objects"]
        ratio = result["seconds"] / anyview["seconds"]
        print(f"{name:24} {microseconds:9.1f} µs per object {ratio:7.2f}x")


def benchmark_library(inputs):
    print_verdict_times(inputs.get_model_path("upright"), inputs.scan_directory)
    for method in METHODS:
        results = run_google_benchmark("session", inputs.get_model_path(method))
        times = (f"{name} {result['seconds'] * 1e6:.0f}" for name, result in results.items())
        ratio = results["object/1000000"]["seconds"] / results["object/100000"]["seconds"]
        print(f"{method:10} µs: {', '.join(times)}; 10x the points take {ratio:.1f}x")


def benchmark_shapes(inputs):
    """Whole shapes of 4,096 points."""
    if not inputs.data_directory:
        print("skipped: this suite needs --data")
        return
    dataset = inputs.data_directory / "modelnet10"
    manifest = inputs.temporary_directory / "shapes.csv"
    model = inputs.temporary_directory / "shapes.anyview"
    paths = list_files(dataset, "*/test/*")[::6]
    manifest.write_text("path,label\n" + "".join(f"{path},shape\n" for path in paths))
    for method in ("vhog", "any-pose"):
        seconds = measure_median_seconds(run, "train", dataset, "--method", method, "--out", model)
        print(f"train {method}: {seconds:.0f} s, {model.stat().st_size / 1e6:.1f} MB")
        print_verdict_times(model, manifest)
    peak_kilobytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"peak resident memory of any child process: {peak_kilobytes / 1e6:.1f} GB")


def benchmark_sweeps(inputs):
    data_directory = inputs.data_directory
    paths = list_files(data_directory, "kitti-sweeps/velodyne/*")[:4] if data_directory else []
    results = run_google_benchmark("scene", ROOT / "models/road.anyview", *paths)
    for sweep in dict.fromkeys(name.split("/")[0] for name in results):
        find, segment = results[f"{sweep}/find"], results[f"{sweep}/segment"]
        baseline = "-"
        if pcl := results.get(f"{sweep}/pcl"):
            baseline = f"{pcl['seconds'] * 1e3:.0f} ms, {pcl['seconds'] / find['seconds']:.0f}x"
        print(
            f"{sweep:14} {find['points']:8.0f} points {find['objects']:4.0f} objects "
            f"{find['seconds'] * 1e3:6.1f} ms; segmentation {segment['seconds'] * 1e3:5.1f} ms; "
            f"PCL {baseline}"
        )


def benchmark_tracker(inputs):
    names = ("nuscenes-0103", "nuscenes-0553", "kitti-tracking-0000")
    paths = [inputs.data_directory / "sweeps" / name for name in names if inputs.data_directory]
    results = run_google_benchmark(
        "tracker", ROOT / "models/road.anyview", *filter(lambda path: path.exists(), paths)
    )
    for sequence in dict.fromkeys(name.split("/")[0] for name in results):
        track, find = results[f"{sequence}/track"], results[f"{sequence}/find"]
        seconds = track["seconds"] / track["sweeps"]
        print(
            f"{sequence:20} {track['points']:7.0f} points {track['tracks']:5.0f} tracks "
            f"{seconds * 1e3:6.1f} ms, {track['seconds'] / find['seconds']:.2f} of find; "
            f"p99 {track['p99'] * 1e3:.1f} ms; {0.1 / seconds:.1f} sensors at 10 Hz"
        )
