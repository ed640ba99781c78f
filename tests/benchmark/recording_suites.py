"""Benchmarks of reading recordings. They need a Python with rosbags: see docs/recordings.md."""

import importlib.util
import json
import shutil
import time

import numpy as np
from programs import measure_process, run

SWEEP_COUNT = 200
REPETITION_COUNT = 3
CONTAINERS = ["mcap", "mcap-zstd", "sqlite", "sqlite-zstd-message", "ros1", "ros1-lz4", "ros1-bz2"]
HAS_ROSBAGS = importlib.util.find_spec("rosbags") is not None
if HAS_ROSBAGS:
    import recordings
    from rosbags.highlevel import AnyReader


def make_records(inputs, sweep_count):
    """Yields a 64-beam lidar's sweeps of 32-byte points at 10 Hz, and odometry at 50 Hz."""
    directory = inputs.temporary_directory / "recorded-scene"
    if not directory.exists():
        run("simulate", "--scenes", 1, "--sweeps", 10, "--beams", 64, "--out", directory)
    layout = {"names": [*"xyz", "intensity"], "formats": ["<f4"] * 4, "offsets": [0, 4, 8, 16]}
    dtype = np.dtype(layout | {"itemsize": 32})
    sweeps = []
    for path in sorted(directory.rglob("*.bin")):
        points = np.fromfile(path, "<f4,<f4,<f4,<f4")
        sweeps.append(np.zeros(len(points), dtype))
        sweeps[-1][:] = points
    yield recordings.make_transform(0, "base_link", "lidar", "/tf_static", z=1.0)
    for index in range(sweep_count):
        for step in range(5 * index, 5 * index + 5):
            yield recordings.make_odometry(step / 50, "odom", "base_link", x=step / 50)
        yield recordings.make_cloud(index / 10, sweeps[index % len(sweeps)])


def inspect_with_rosbags(path):
    """Deserializes the messages that `inspect` does, and returns the count and the bounds."""
    point_count, minima, maxima = 0, [], []
    with AnyReader([path], default_typestore=recordings.STORE) as reader:
        suffixes = ("PointCloud2", "TFMessage", "Odometry")
        connections = [c for c in reader.connections if c.msgtype.endswith(suffixes)]
        for connection, _, data in reader.messages(connections):
            message = reader.deserialize(data, connection.msgtype)
            if connection.msgtype == recordings.CLOUD_TYPE:
                points = recordings.decode_points(message)
                is_finite = np.isfinite(points).all(0)
                points = points if is_finite.all() else points.compress(is_finite, 1)
                point_count += points.shape[1]
                minima.append(points.min(1))
                maxima.append(points.max(1))
    return [point_count, np.min(minima, 0).tolist(), np.max(maxima, 0).tolist()]


def compare_readers(name, path):
    """anyview's times include the start of its process; those of rosbags exclude its imports."""
    results, rosbags_times = [], []
    for _ in range(REPETITION_COUNT):
        results.append(measure_process("inspect", path, "--json"))
        start = np.array([time.perf_counter(), time.process_time()])
        expected = inspect_with_rosbags(path)
        rosbags_times.append([time.perf_counter(), time.process_time()] - start)
    summary = json.loads(results[0].stdout)
    assert [summary[key] for key in ("points", "min", "max")] == expected
    times = np.min([(result.seconds, result.cpu_seconds) for result in results], 0)
    columns = [
        f"{kind} {ours * 1e3:5.0f} ms, rosbags {theirs * 1e3:5.0f} ms, {theirs / ours:4.1f}x"
        for kind, ours, theirs in zip(("wall", "CPU"), times, np.min(rosbags_times, 0), strict=True)
    ]
    print(f"{name:20} {summary['points'] / 1e6:5.1f} M points; {'; '.join(columns)}")


def benchmark_recordings(inputs):
    if not HAS_ROSBAGS:
        print("skipped: this Python has no rosbags")
        return
    if inputs.data_directory:
        for path in sorted(inputs.data_directory.glob("recordings/*.mcap")):
            compare_readers(path.name, path)
    for container in CONTAINERS:
        directory = inputs.temporary_directory / container
        directory.mkdir()
        records = make_records(inputs, SWEEP_COUNT // (20 if "bz2" in container else 1))
        compare_readers(container, recordings.WRITERS[container](directory / "bag", records))
        shutil.rmtree(directory)


def benchmark_recording_memory(inputs):
    """Needs 5 GB in the temporary directory."""
    if not HAS_ROSBAGS:
        print("skipped: this Python has no rosbags")
        return
    sweep_bytes = sum(len(record.data) for record in make_records(inputs, 10)) / 10
    for container in ("mcap", "sqlite", "ros1"):
        for size in (0.5e9, 5e9):
            directory = inputs.temporary_directory / container
            directory.mkdir()
            records = make_records(inputs, int(size / sweep_bytes) + 1)
            path = recordings.WRITERS[container](directory / "bag", records)
            result = measure_process("inspect", path, "--frame", "odom", "--json")
            sweep_count, megabytes = json.loads(result.stdout)["sweeps"], result.peak_bytes / 1e6
            print(
                f"{container:8} {size / 1e9:.1f} GB, {sweep_count} sweeps: peak {megabytes:.0f} MB"
            )
            shutil.rmtree(directory)
