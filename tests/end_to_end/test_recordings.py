"""Containers, messages and damaged files. These tests need rosbags: see .ci/run."""

import csv
import json
import os
import shutil
import sqlite3
import struct

import numpy as np
import pytest
from conftest import SHARED_DATA
from programs import measure_process, run, run_json

pytest.importorskip("rosbags")

from recordings import (
    CLOUD_TYPE,
    EPOCH,
    MCAP_MAGIC,
    STORE,
    WRITERS,
    Record,
    decode_points,
    make_cloud,
    make_odometry,
    make_transform,
    pack_mcap_record,
    pack_sized,
    read_records,
    write_mcap,
    write_ros1_bag,
    write_ros2_bag,
    write_split_bag,
)

HUSKY = SHARED_DATA / "recordings/husky_benches.mcap"
needs_husky = pytest.mark.skipif(not HUSKY.exists(), reason=f"{HUSKY} is missing")


def make_drive(sweep_count=24, point_count=500):
    random = np.random.default_rng(1)
    records = [make_transform(0, "base_link", "lidar", "/tf_static", z=1.0)]
    for index in range(sweep_count):
        records += [
            make_odometry(index / 10, "odom", "base_link", x=index / 2, yaw=index / 50),
            make_cloud(index / 10 + 0.05, random.uniform(-50, 50, (point_count, 3))),
        ]
    return records


def inspect(path, *options, ok=True):
    result = run("inspect", path, "--json", *options, ok=ok)
    return json.loads(result.stdout or "null"), result.stderr


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """The records of the public recording or of a synthetic one, and its bounds in `odom`."""
    directory = tmp_path_factory.mktemp("reference")
    path = HUSKY if HUSKY.exists() else write_ros2_bag(directory / "drive", make_drive())
    return read_records(path), inspect(path, "--frame", "odom")[0]


@needs_husky
def test_public_recording_has_the_published_counts_and_bounds():
    summary, _ = inspect(HUSKY)
    assert (summary["sweeps"], summary["points"]) == (60, 1_039_956)
    assert summary["min"] == pytest.approx([-135.1648, -97.8826, -3.6346], abs=1e-4)
    assert summary["max"] == pytest.approx([84.5465, 31.8833, 105.0961], abs=1e-4)
    assert summary["poses"] == {"source": "/a200_0812/platform/odom", "frame": "odom", "missing": 0}


@pytest.mark.parametrize("container", WRITERS)
def test_container_gives_the_topics_points_and_poses(container, reference, tmp_path):
    records, expected_in_odom = reference
    path = WRITERS[container](tmp_path / "bag", records)
    clouds = [STORE.deserialize_cdr(r.data, r.type) for r in records if r.type == CLOUD_TYPE]
    points = np.hstack([decode_points(cloud) for cloud in clouds])
    summary, _ = inspect(path)
    assert (summary["sweeps"], summary["points"]) == (len(clouds), points.shape[1])
    assert (summary["min"], summary["max"]) == (points.min(1).tolist(), points.max(1).tolist())
    counts = dict(zip(*np.unique([r.topic for r in records], return_counts=True), strict=True))
    assert {topic["name"]: topic["messages"] for topic in summary["topics"]} == counts
    in_odom, _ = inspect(path, "--frame", "odom")
    assert in_odom["min"] == expected_in_odom["min"] != summary["min"]
    assert in_odom["max"] == expected_in_odom["max"]
    (shutil.rmtree if path.is_dir() else os.remove)(path)


@pytest.mark.parametrize("options", [{"compression": "lz4", "indexed": True}, {"chunk_size": 0}])
def test_rosbags_reads_the_mcap_files_that_the_tests_write(options, tmp_path):
    records = make_drive(3)
    assert read_records(write_mcap(tmp_path / "bag", records, **options)) == records


def test_bag_is_found_by_any_of_its_paths(tmp_path):
    bag = write_ros2_bag(tmp_path / "50% a#b", make_drive(3), storage="MCAP")
    database = write_ros2_bag(tmp_path / "database", make_drive(3), storage="SQLITE3")
    renamed = shutil.copy(database / "database.db3", tmp_path / "a?b %41#")
    paths = [bag, f"{bag}/", bag / "metadata.yaml", *bag.glob("*.mcap"), renamed]
    assert [summary["sweeps"] for summary in run_json("inspect", *paths)] == [3] * 5
    assert run_json("inspect", ".", cwd=database)[0]["sweeps"] == 3
    assert sorted(path.name for path in database.iterdir()) == ["database.db3", "metadata.yaml"]


@pytest.mark.parametrize(
    ("fields", "shape", "options"),
    [
        ([(name, "<f8") for name in "xyz"], (6,), {}),
        ([(name, ">f4") for name in "zyx"], (2, 3), {"little_endian": False}),
        ([("ring", "u1"), *((name, "<i2") for name in "xyz")], (3, 2), {"row_step": 0}),
        ([(name, "<f4") for name in "xyz"], (3, 2), {"row_step": 72}),
    ],
)
def test_point_layouts(fields, shape, options, tmp_path):
    points = np.zeros(shape, [*fields, ("reflectivity", fields[-1][1][0] + "u2")])
    for offset, name in enumerate("xyz"):
        points[name] = np.arange(6).reshape(shape) + offset * 10
    summary, _ = inspect(write_mcap(tmp_path / "bag", [make_cloud(0, points, **options)]))
    assert (summary["min"], summary["max"]) == ([0, 10, 20], [5, 15, 25])
    assert (summary["points"], summary["intensity"]) == (6, True)


def test_padded_rows_no_returns_and_empty_sweeps(tmp_path):
    rows = [[1, 2, 3], [np.nan] * 3, [99] * 3, [0, 0, 0], [4, 5, 6], [99] * 3]
    padded = make_cloud(0, rows, height=2, width=2, row_step=36)
    path = write_mcap(tmp_path / "bag", [padded, make_cloud(1, np.zeros((0, 3)))])
    summary, _ = inspect(path, "--units", "cm")
    counts = [summary[key] for key in ("sweeps", "points", "non_finite", "zeros")]
    assert counts == [2, 3, 1, 1]
    assert summary["max"] == pytest.approx([0.04, 0.05, 0.06])
    run("convert", path, tmp_path / "sequence")
    assert [row["points"] for row in run_json("inspect", *sorted(tmp_path.glob("*/*/*")))] == [2, 0]


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"width": 4}, "data has 36 bytes, which does not match height 1, width 4"),
        ({"width": 2**31, "height": 2**31}, "exceeds 33554432 points"),
        ({"point_step": 0, "row_step": 0}, "does not fit in a stride of 0 bytes"),
        ({"fields": []}, "do not include x, y and z"),
    ],
)
def test_bad_cloud_is_reported_and_the_others_are_read(overrides, expected, tmp_path):
    records = [make_cloud(i, np.eye(3), **(overrides if i == 1 else {})) for i in range(3)]
    summary, errors = inspect(write_mcap(tmp_path / "bag", records), ok=False)
    assert summary["sweeps"] == 2
    assert "bag.mcap: sweep 1: " in errors
    assert expected in errors


def test_several_cloud_topics_need_a_choice(tmp_path):
    records = [make_cloud(0, np.eye(3), "/front"), make_cloud(0, np.ones((5, 3)), "/rear")]
    path = write_ros1_bag(tmp_path / "bag", records)
    listing = run("inspect", path)
    assert "/rear" in listing.stdout
    assert "--topic" in listing.stderr
    assert "/front, /rear (select one with --topic)" in run("find", path, ok=False).stderr
    assert inspect(path, "--topic", "rear")[0]["points"] == 5
    assert "the topics that do are: /front, /rear" in inspect(path, "--topic", "/x", ok=False)[1]


@pytest.mark.parametrize(
    ("type_name", "expected"),
    [
        ("velodyne_msgs/msg/VelodyneScan", "velodyne_pointcloud"),
        ("ouster_sensor_msgs/msg/PacketMsg", "ouster_ros"),
        ("hesai_ros_driver/msg/UdpFrame", "HesaiLidar_ROS_2.0"),
        ("rslidar_msg/msg/RslidarPacket", "rslidar_sdk"),
        ("livox_ros_driver2/msg/CustomMsg", "xfer_format"),
        ("camera_msgs/msg/Image", "the topics are: /raw"),
    ],
)
def test_bag_without_clouds_names_the_driver(type_name, expected, tmp_path):
    path = write_ros2_bag(tmp_path / "bag", [Record("/raw", type_name, 1, bytes(8))])
    summary, errors = inspect(path, ok=False)
    assert summary["topics"] == [{"name": "/raw", "type": type_name, "messages": 1}]
    assert expected in errors
    assert expected in run("find", path, ok=False).stderr


@pytest.mark.parametrize("magic", ["d4c3b2a1", "a1b2c3d4", "4d3cb2a1", "0a0d0d0a"])
def test_packet_capture_names_the_drivers(magic, tmp_path):
    (tmp_path / "lidar.pcap").write_bytes(bytes.fromhex(magic) + bytes(60))
    for command in ("inspect", "find"):
        errors = run(command, tmp_path / "lidar.pcap", ok=False).stderr
        assert "velodyne_pointcloud" in errors
        assert "ouster_ros" in errors


def inspect_prefixes(path, sizes, padding=b""):
    """Returns the summary, or None, of each prefix of the file. All must be reported."""
    content, paths = path.read_bytes(), [path.with_stem(f"cut-{size}") for size in sizes]
    for prefix_path, size in zip(paths, sizes, strict=True):
        prefix_path.write_bytes(content[:size] + padding)
    result = run("inspect", "--json", *paths, ok=False)
    reported = {
        line.split(": ")[1] for line in result.stderr.splitlines() if "is truncated" in line
    }
    assert reported == set(map(str, paths))
    summaries = {line["file"]: line for line in map(json.loads, result.stdout.splitlines())}
    return [summaries.get(str(prefix_path)) for prefix_path in paths]


@pytest.mark.parametrize("container", ["mcap", "mcap-unchunked", "ros1"])
def test_truncated_file_gives_exactly_its_whole_messages(container, tmp_path):
    records = [make_cloud(i, np.full((3, 3), i + 1)) for i in range(4)]
    options = {"chunk_size": 300} if container == "ros1" else {}
    path = WRITERS[container](tmp_path / "bag", records, **options)
    path = path / "bag.mcap" if path.is_dir() else path
    content = path.read_bytes()
    # The 36 bytes of points are followed by is_dense.
    ends = [content.index(np.full(9, i + 1, "<f4").tobytes()) + 37 for i in range(4)]
    sizes = {*range(0, len(content), 37), *ends, *(end - 1 for end in ends), len(content) - 1}
    counts = [(s or {}).get("sweeps", 0) for s in inspect_prefixes(path, sorted(sizes))]
    assert counts == [sum(end <= size for end in ends) for size in sorted(sizes)]


@pytest.mark.parametrize(
    "container", ["mcap-zstd", "mcap-zstd-file", "mcap-lz4", "ros1-lz4", "ros1-bz2", "sqlite"]
)
def test_truncated_compressed_file_or_database_gives_whole_sweeps(container, tmp_path):
    random = np.random.default_rng(2)
    records = [make_cloud(i, random.uniform(1, 2, (8000, 3))) for i in range(30)]
    path = WRITERS[container](tmp_path / "bag", records)
    path = next(path.glob("bag.*")) if path.is_dir() else path
    fractions = np.array([0.5, 0.7, 0.9])
    sizes = (fractions * path.stat().st_size).astype(int)
    if path.suffix == ".zstd":
        path = path.rename(path.with_suffix(""))
    summaries = inspect_prefixes(path, sizes)
    # bz2 decodes blocks of 900 kB, and the others blocks of at most 128 kB.
    max_lost_count = 11 if "bz2" in container else 3
    for fraction, summary in zip(fractions, summaries, strict=True):
        assert 30 * fraction - max_lost_count <= summary["sweeps"] <= 30 * fraction
        assert summary["points"] == 8000 * summary["sweeps"]
        assert min(summary["min"]) >= 1


def test_zeros_after_the_last_whole_chunk_are_a_truncation(tmp_path):
    path = write_mcap(tmp_path / "bag", make_drive(5), "zstd", chunk_size=1000, indexed=True)
    size = path.read_bytes().rindex(pack_mcap_record(15, bytes(4)))
    assert inspect_prefixes(path, [size], bytes(5000))[0]["sweeps"] == 5


def test_active_ros1_bag_gives_the_messages_of_its_open_chunk(tmp_path):
    content = bytearray(write_ros1_bag(tmp_path / "bag", make_drive(5)).read_bytes())
    start = content.index(b"size=") + 5
    (chunk_size,) = struct.unpack_from("<I", content, start)
    struct.pack_into("<II", content, start, 0, 0)
    struct.pack_into("<Q", content, content.index(b"index_pos=") + 10, 0)
    (tmp_path / "run.bag.active").write_bytes(content[: start + 8 + chunk_size - 10])
    summary, errors = inspect(tmp_path / "run.bag.active", ok=False)
    assert summary["sweeps"] == 4
    assert "is truncated" in errors


def test_database_with_a_write_ahead_log_is_read_whole(tmp_path):
    bag = write_ros2_bag(tmp_path / "bag", [make_cloud(0, np.eye(3))], storage="SQLITE3")
    connection = sqlite3.connect(bag / "bag.db3", isolation_level=None)
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("INSERT INTO messages SELECT 2, topic_id, timestamp + 1, data FROM messages")
    shutil.copytree(bag, tmp_path / "copy", ignore=shutil.ignore_patterns("*.yaml", "*-shm"))
    connection.close()
    summary, errors = inspect(tmp_path / "copy", ok=False)
    assert summary["sweeps"] == 2
    assert "metadata.yaml, which the recorder writes last, is missing" in errors


def test_split_bag_reports_a_missing_file_and_needs_no_metadata(tmp_path):
    bag = write_split_bag(tmp_path / "bag", [make_cloud(i, np.eye(3)) for i in range(12)])
    (bag / "bag_4.mcap").unlink()
    summary, errors = inspect(bag, ok=False)
    assert summary["sweeps"] == 11
    assert "bag_4.mcap: cannot open the file" in errors
    (bag / "metadata.yaml").write_text("{[")
    summary, errors = inspect(bag, ok=False)
    assert (summary["sweeps"], "metadata.yaml: " in errors) == (11, True)
    (bag / "metadata.yaml").unlink()
    assert inspect(bag)[0]["last_timestamp"] == EPOCH + 11


@pytest.mark.parametrize("indexed", [False, True])
def test_corrupt_chunk_is_reported_and_skipped(indexed, tmp_path):
    records = [make_cloud(i, np.full((30, 3), i + 1)) for i in range(3)]
    path = write_mcap(tmp_path / "bag", records, chunk_size=1, indexed=indexed)
    path.write_bytes(path.read_bytes().replace(struct.pack("<3f", 2, 2, 2), bytes(12), 1))
    summary, errors = inspect(path, ok=False)
    assert (summary["sweeps"], summary["zeros"]) == (2, 0)
    assert errors.count("CRC-32 does not match") == 1


@pytest.mark.parametrize(
    ("size", "expected"), [(2**60, "exceeds"), (2**30, "zstd data is corrupt")]
)
def test_declared_size_allocates_nothing(size, expected, tmp_path):
    header = struct.pack("<QQQI", 0, 0, size, 0) + pack_sized("zstd") + struct.pack("<Q", 16)
    footer = pack_mcap_record(2, bytes(20)) + MCAP_MAGIC
    (tmp_path / "a.mcap").write_bytes(MCAP_MAGIC + pack_mcap_record(6, header, bytes(16)) + footer)
    assert expected in inspect(tmp_path / "a.mcap", ok=False)[1]
    assert measure_process("inspect", tmp_path / "a.mcap").peak_bytes < 200e6


@pytest.mark.parametrize("container", ["mcap-lz4", "sqlite", "ros1"])
def test_memory_does_not_grow_with_the_recording(container, tmp_path):
    cloud = make_cloud(0, np.ones((40_000, 3)))
    peaks = []
    for count in (100, 600):
        records = (cloud._replace(log_time=index) for index in range(count))
        path = WRITERS[container](tmp_path / f"bag{count}", records)
        peaks.append(measure_process("inspect", path).peak_bytes)
        (shutil.rmtree if path.is_dir() else os.remove)(path)
    assert peaks[1] - peaks[0] < 60e6  # The recording grows by 240 MB.


def test_convert_keeps_the_sweeps_before_a_cut_and_replaces_nothing(tmp_path):
    path = write_mcap(tmp_path / "bag", make_drive(10), chunk_size=0)
    os.truncate(path, path.stat().st_size - 1000)
    result = run("convert", path, tmp_path / "sequence", ok=False)
    assert "9 sweeps with poses, 4500 points" in result.stdout
    assert "is truncated" in result.stderr
    with (tmp_path / "sequence/sweeps.csv").open() as file:
        timestamps = [float(row["timestamp"]) - EPOCH for row in csv.DictReader(file)]
    assert timestamps == pytest.approx(np.arange(9) / 10 + 0.05, abs=1e-6)
    assert "new or empty" in run("convert", path, tmp_path / "sequence", ok=False).stderr
    assert "must be a directory" in run("convert", path, tmp_path / "a.ply", ok=False).stderr


def test_find_agrees_on_a_recording_and_its_conversion(tmp_path):
    run("simulate", "--scenes", 2, "--beams", 16, "--angular-step", 1, "--out", tmp_path / "scene")
    records = [make_transform(0, "map", "lidar", "/tf_static", x=100.0, z=2.0, yaw=1.0)]
    for index, file in enumerate(sorted(tmp_path.glob("scene/sweeps/*"))):
        records.append(make_cloud(index, np.fromfile(file, "<f4").reshape(-1, 4)[:, :3]))
    bag = write_ros2_bag(tmp_path / "gate", records)
    run("convert", bag, tmp_path / "sequence", "--frame", "map")
    found = run_json("find", bag, "--frame", "map", "--out", tmp_path / "pictures")
    assert {(line.pop("file"), line.pop("sweep"), line.pop("timestamp")) for line in found} == {
        (str(bag), index, EPOCH + index) for index in range(2)
    }
    expected = run_json("find", tmp_path / "sequence")
    assert found == [{k: v for k, v in line.items() if k != "file"} for line in expected]
    assert (tmp_path / "pictures/gate-000001-found.png").exists()
    assert run_json("find", bag, "--frame", "map", "--background", bag) != found
    assert "give a directory" in run("find", bag, "--out", tmp_path / "a.png", ok=False).stderr
    errors = run("find", tmp_path / "sequence", "--topic", "/points", ok=False).stderr
    assert "apply to recordings" in errors
