"""Poses from tf and odometry. These tests need rosbags: see .ci/run."""

import numpy as np
import pytest
from programs import run, run_json

pytest.importorskip("rosbags")

from recordings import (
    EPOCH,
    WRITERS,
    convert_to_nanoseconds,
    make_cloud,
    make_odometry,
    make_transform,
    write_mcap,
    write_ros1_bag,
)

SWEEP_TIMES = np.arange(0.13, 8, 0.5)
POSE_TIMES = np.arange(0.25, 7.5, 0.25)  # The first and the last sweep are extrapolated.
MOUNT = make_transform(0, "base_link", "/lidar", "/tf_static", x=1.0, z=2.0, yaw=0.5)
MOUNT_OPTION = ("--pose", f"1,0,2,0,0,{np.degrees(0.5)}")
SWEEPS = [make_cloud(time, np.eye(3)) for time in SWEEP_TIMES]


def make_motion(make=make_transform, frames=("odom", "base_link"), times=POSE_TIMES, **options):
    """The platform moves at 3 m/s along x, and turns at 0.6 rad/s through ±π."""
    return [make(time, *frames, x=3 * time, yaw=0.6 * time, **options) for time in times]


def compute_expected_poses(times=SWEEP_TIMES):
    """Returns rows of the sensor's x, y, z, and the cosine and sine of its yaw."""
    yaw = 0.6 * times
    position = [3 * times + np.cos(yaw), np.sin(yaw), np.full_like(times, 2)]
    return np.column_stack([*position, np.cos(yaw + 0.5), np.sin(yaw + 0.5)])


@pytest.fixture
def convert(tmp_path):
    """Writes records by log time, and returns convert's poses, or None, and its standard error."""

    def convert_records(records, *options, write=write_mcap, sort=True, ok=True):
        directory = tmp_path / str(len(list(tmp_path.iterdir())))
        directory.mkdir()
        path = write(directory / "bag", sorted(records, key=lambda r: r.log_time * sort))
        errors = run("convert", path, directory / "out", *options, ok=ok).stderr
        if not (directory / "out").exists():
            return None, errors
        rows = np.genfromtxt(directory / "out/sweeps.csv", delimiter=",", names=True)
        yaw = 2 * np.arctan2(rows["qz"], rows["qw"])
        poses = np.column_stack([rows["x"], rows["y"], rows["z"], np.cos(yaw), np.sin(yaw)])
        return None if np.isnan(poses).all() else poses, errors

    return convert_records


def assert_poses(poses, expected=None):
    expected = compute_expected_poses() if expected is None else expected
    np.testing.assert_allclose(poses, expected, atol=1e-4)


@pytest.mark.parametrize("container", ["mcap", "sqlite-zstd-message", "ros1"])
@pytest.mark.parametrize(("make", "source"), [(make_transform, "tf"), (make_odometry, "/odom")])
def test_only_source_is_used_and_named(convert, container, make, source):
    poses, errors = convert([MOUNT, *SWEEPS, *make_motion(make)], write=WRITERS[container])
    assert_poses(poses)
    assert f"using the poses of {source}, in frame 'odom'" in errors


@pytest.mark.parametrize("make", [make_transform, make_odometry])
def test_frame_selects_any_connected_frame(convert, make):
    localization = [make_transform(time, "map", "odom", y=10.0) for time in range(9)]
    gate = make_transform(0, "map", "gate", "/tf_static", x=4.0)
    records = [MOUNT, gate, *SWEEPS, *make_motion(make), *localization]
    for frame, x, y in [("odom", 0, 0), ("/map", 0, 10), ("gate", -4, 10)]:
        poses, errors = convert(records, "--frame", frame)
        assert_poses(poses, compute_expected_poses() + np.array([x, y, 0, 0, 0]))
        assert errors == ""
    assert_poses(convert(records)[0])
    assert convert(records, "--no-poses") == (None, "")
    assert_poses(convert(records, "--pose", "7,8,9")[0], [[7, 8, 9, 1, 0]] * len(SWEEPS))
    poses, errors = convert(records, "--frame", "mpa", ok=False)
    assert poses is None
    assert "no transform connects frame 'lidar' to 'mpa'; the connected frames are: " in errors
    assert "odom" in errors.partition("frames are")[2].partition("(")[0]


def test_tf_takes_precedence_over_odometry_unless_that_is_requested(convert):
    records = [MOUNT, *SWEEPS, *make_motion(), *make_motion(make_odometry, y=5.0)]
    assert_poses(convert(records)[0])
    expected = compute_expected_poses() + np.array([0, 5, 0, 0, 0])
    assert_poses(convert(records, "--odometry", "/odom")[0], expected)
    errors = convert(records, "--odometry", "/tf", ok=False)[1]
    assert "/tf has no Odometry or PoseStamped messages; the topics that do are: /odom" in errors


def test_several_odometry_topics_need_a_choice(convert):
    other = make_motion(make_odometry, topic="/wheels", y=5.0)
    records = [MOUNT, *SWEEPS, *make_motion(make_odometry), *other]
    poses, errors = convert(records)
    assert poses is None
    assert "using no poses: several of the odometry topics (/odom, /wheels)" in errors
    assert "several odometry topics" in convert(records, "--frame", "odom", ok=False)[1]
    assert_poses(convert(records, "--odometry", "odom")[0])


@pytest.mark.parametrize("child", ["base_link", None])
def test_mount_that_tf_lacks_comes_from_the_pose_option(convert, child):
    records = [*SWEEPS, *make_motion(make_odometry, ("odom", child))]
    assert convert(records)[0] is None
    assert "assuming the identity" in convert(records, "--odometry", "/odom")[1]
    poses, errors = convert(records, "--odometry", "/odom", *MOUNT_OPTION)
    assert_poses(poses)
    assert errors == ""


def test_constant_mount_on_the_tf_topic_is_not_a_source(convert):
    mounts = [MOUNT._replace(topic="/tf")]
    mounts += [make_transform(t, "base_link", "lidar", x=1.0, z=2.0, yaw=0.5) for t in range(1, 9)]
    poses, errors = convert([*SWEEPS, *mounts])
    assert poses is None
    assert "tf shows no motion of frame 'lidar'" in errors
    assert_poses(convert([*SWEEPS, *mounts, *make_motion(make_odometry)])[0])
    assert_poses(convert([*SWEEPS, *mounts, *make_motion(frames=("start", "base_link"))])[0])


def test_tf_of_another_robot_is_ignored(convert):
    sweeps = [sweep._replace(topic="/a/lidar/points") for sweep in SWEEPS]
    other = make_motion(topic="/b/tf", times=POSE_TIMES - 0.1, y=50.0)
    mount = MOUNT._replace(topic="/a/tf_static")
    assert_poses(convert([mount, *sweeps, *make_motion(topic="/a/tf"), *other])[0])


def test_poses_that_are_recorded_late_are_awaited(convert):
    late = [record._replace(log_time=record.log_time + 3 * 10**9) for record in make_motion()]
    assert_poses(convert([MOUNT, *SWEEPS, *late])[0])


@pytest.mark.parametrize("container", ["mcap-lz4", "sqlite", "ros1"])
def test_file_that_is_written_topic_by_topic_is_read_by_log_time(convert, container):
    times = np.arange(0.5, 60)
    records = [make_cloud(time, np.eye(3)) for time in times]
    records += [*make_motion(times=range(61)), MOUNT]
    options = {} if container == "sqlite" else {"chunk_size": 1000}
    poses, _ = convert(records, write=lambda *a: WRITERS[container](*a, **options), sort=False)
    assert_poses(poses, compute_expected_poses(times))


@pytest.mark.parametrize("offset", [37, 100 - EPOCH])
def test_sensor_on_another_clock_is_matched_by_log_time(convert, offset):
    sweeps = [
        make_cloud(time + offset, np.eye(3))._replace(log_time=convert_to_nanoseconds(time))
        for time in SWEEP_TIMES
    ]
    poses, errors = convert([MOUNT, *sweeps, *make_motion()])
    assert_poses(poses)
    assert f"differ by {abs(offset)}.0 s: matching them by log time" in errors


def test_sweeps_without_a_pose_are_skipped_with_one_error_for_each_run(convert, tmp_path):
    times = np.arange(0.5, 30)
    sweeps = [make_cloud(time, np.eye(3)) for time in times]
    records = [MOUNT, *sweeps, *make_motion(times=[*range(3, 10), *range(20, 31)])]
    poses, errors = convert(records, ok=False)
    assert_poses(poses, compute_expected_poses(np.delete(times, [0, 1, *range(10, 19)])))
    assert "skipped sweeps 0 to 1: the transform from frame 'lidar' to 'odom'" in errors
    assert "skipped sweeps 10 to 18" in errors
    (summary,) = run_json("inspect", tmp_path / "0/bag.mcap")
    assert (summary["points"], summary["poses"]["missing"]) == (90, 11)


def test_requested_frame_may_appear_late(convert):
    times = np.arange(0.5, 20)
    records = [MOUNT, *(make_cloud(time, np.eye(3)) for time in times)]
    poses, errors = convert(records + make_motion(times=range(12, 21)), "--frame", "odom", ok=False)
    assert_poses(poses, compute_expected_poses(times[11:]))
    assert "skipped sweeps 0 to 10" in errors


def test_later_ros1_bag_uses_the_static_transforms_of_the_first(tmp_path):
    records = sorted([MOUNT, *SWEEPS, *make_motion()], key=lambda record: record.log_time)
    paths = [
        write_ros1_bag(tmp_path / "a", records[:20]),
        write_ros1_bag(tmp_path / "b", records[20:]),
    ]
    errors = run("find", *paths, "--no-model", ok=None).stderr
    assert "b.bag: using the poses of tf" in errors
    assert "b.bag: using no poses" in run("find", paths[1], "--no-model", ok=None).stderr
