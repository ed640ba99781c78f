"""anyview.Model and anyview.Tracker, against a server with the same model."""

import json
import runpy
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import grpc
import numpy as np
import pytest
from gateways import read_points
from markers import release_only
from programs import BIN, ROOT, Server, check_output, use_built_native_module
from sites import SITE, get_updates

import anyview

pytestmark = release_only
use_built_native_module()


@pytest.fixture(scope="module")
def road():
    return anyview.Model.builtin()


@pytest.fixture(scope="module")
def road_server():
    with Server(None) as server:
        yield server


@pytest.fixture(scope="module")
def client(road_server):
    with anyview.Client(road_server.address) as instance:
        yield instance


@pytest.fixture(scope="module")
def sweeps(traffic):
    return traffic.sweeps


@pytest.fixture(scope="module")
def sweep(sweeps):
    return sweeps[0][1]


def catch_error(function, *arguments, **options):
    with pytest.raises(anyview.AnyviewError) as caught:
        function(*arguments, **options)
    return caught.value


def run_python(script, directory):
    """Runs `script` in a new interpreter. `native_directory` has the built module."""
    preamble = f"import sys; sys.path.insert(0, {str(ROOT / 'client/python')!r})\n"
    preamble += f"native_directory = {str(BIN.parent / 'python')!r}\n"
    command = [sys.executable, "-c", preamble + script]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, timeout=120)


def test_every_array_layout_gives_verdict_of_client(road, client, sweep):
    found = max(road.find_objects(sweep).objects, key=lambda found: found.detection_score)
    points = np.pad(sweep.points[list(found.rows)], [(0, 0), (0, 1)])
    records = np.zeros(len(points), [("ring", "u1"), ("z", ">f4"), ("y", ">f8"), ("x", "<f4")])
    records["x"], records["y"], records["z"] = points[:, :3].T
    unaligned = np.frombuffer(b"\0" + points.tobytes(), np.float32, offset=1).reshape(-1, 4)
    map_offset = np.array([4e5, 5e6, 100])
    for cloud in [
        points,
        points[::-2, :3],
        points.astype(np.float64),
        points.astype(np.float16),
        points.tolist(),
        np.asfortranarray(points),
        points[None],
        records,
        unaligned,
        np.vstack([points, np.full((3, 4), np.nan)]),
        anyview.Cloud(points[:, :3] + map_offset, origin=-map_offset),
        anyview.Cloud(points * [1, -1, -1, 1], pose=anyview.Pose(orientation=(1, 0, 0, 0))),
    ]:
        assert road.classify(cloud) == client.classify(cloud)
    assert road.describe() == client.describe()


def test_find_objects_equals_client_with_each_option(road, client, sweeps, sweep):
    unfiltered = road.find_objects(sweep)
    assert any(not found.verdict.unknown for found in unfiltered.objects)
    assert unfiltered == client.find_objects(sweep)
    assert road.find_objects(sweep.points) == client.find_objects(sweep.points)
    for options in [
        {"background": sweeps[-1][1]},
        {"region": (0, -20, 30, 20)},
        {"min_points": 100},
        {"min_size": 2},
        {"max_size": 2},
    ]:
        findings = road.find_objects(sweep, **options)
        assert findings == client.find_objects(sweep, **options) != unfiltered


def test_loaded_models_equal_server_including_intensity_and_pose(tmp_path):
    directory = ROOT / "tests/stored_models/format-1"
    points = read_points(directory / "van.ply", tmp_path)
    intensity = np.arange(2 * len(points))[::2] / len(points)
    cloud = anyview.Cloud(points[:, :3], intensity, pose=anyview.Pose((1, 2, 3)))
    with Server(directory) as server, anyview.Client(server.address) as client:
        for info in client.models():
            model = anyview.Model.load(directory / f"{info.name}.anyview")
            assert model.describe() == info
            assert model.classify(cloud) == client.classify(cloud, info.name)


@pytest.mark.parametrize(
    ("method", "cloud", "options", "reason"),
    [
        ("classify", [], {}, "EMPTY_CLOUD"),
        ("classify", [[1, 2, 3]], {}, "TOO_FEW_POINTS"),
        ("classify", anyview.Cloud([[1, 2, 3]], origin=(np.nan, 0, 0)), {}, "BAD_POSE"),
        ("find_objects", [[1, 2, 3]], {"region": (1, 1, 0, 0)}, "BAD_SEARCH"),
        (
            "find_objects",
            [[1, 2, 3]],
            {"background": anyview.Cloud([], pose=anyview.Pose(orientation=(0, 0, 0, 0)))},
            "BAD_POSE",
        ),
    ],
)
def test_errors_equal_those_of_client(road, client, method, cloud, options, reason):
    error = catch_error(getattr(road, method), cloud, **options)
    assert error.reason == reason
    assert error.args == catch_error(getattr(client, method), cloud, **options).args


def test_unloadable_model_error_names_file(tmp_path):
    path = tmp_path / "caf\udce9.anyview"
    error = catch_error(anyview.Model.load, path)
    assert (error.code, error.reason) == (grpc.StatusCode.NOT_FOUND, "NOT_FOUND")
    assert "caf\\xe9.anyview" in error.message
    path.write_bytes((ROOT / "models/road.anyview").read_bytes()[:1000])
    assert catch_error(anyview.Model.load, path).reason == "DAMAGED_MODEL"


def test_tracker_equals_stream_across_checkpoints_and_errors(road, traffic, track_replies):
    updates = get_updates(track_replies)
    assert any(update.events for update in updates)
    tracker = anyview.Tracker(site=traffic.site_path)
    for index, (timestamp, cloud) in enumerate(traffic.sweeps):
        sectors = [replace(cloud, points=points) for points in np.array_split(cloud.points, 3)]
        assert tracker.update(timestamp, *sectors) == updates[index]
        if index % 20 == 10:
            assert catch_error(tracker.update, timestamp, cloud).reason == "BAD_TIMESTAMP"
            tracker = anyview.Tracker(road, SITE, checkpoint=tracker.save_checkpoint())
    truncated = tracker.save_checkpoint()[:-1]
    assert catch_error(anyview.Tracker, road, SITE, checkpoint=truncated).reason == "BAD_CHECKPOINT"
    assert catch_error(anyview.Tracker, road, {"lines": [{"name": "a"}]}).reason == "BAD_SITE"


def test_threads_share_model_and_tracker(road, sweeps, sweep):
    clouds = [cloud for _, cloud in sweeps[:12]]
    tracker = anyview.Tracker(road)

    def update_once(_):
        try:
            return tracker.update(0, sweep).timestamp
        except anyview.AnyviewError as error:
            return error.reason

    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(road.find_objects, clouds)) == list(map(road.find_objects, clouds))
        results = list(executor.map(update_once, range(8)))
    assert sorted(results, key=str) == [0] + ["BAD_TIMESTAMP"] * 7


@pytest.mark.parametrize("method", ["classify", "find_objects", "update"])
def test_calls_release_gil(road, sweep, method):
    """With this switch interval, the main thread resumes only if the worker releases the GIL."""
    tracker = anyview.Tracker(road)
    cloud = np.ascontiguousarray(sweep.points)  # NumPy releases the GIL to copy an array.
    call_indices = []
    has_resumed = threading.Event()

    def call_until_resumed():
        while len(call_indices) < 200 and not has_resumed.is_set():
            call_indices.append(len(call_indices))
            if method == "update":
                tracker.update(call_indices[-1], cloud)
            else:
                getattr(road, method)(cloud)

    switch_interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=call_until_resumed)
        worker.start()
        has_resumed.set()
        worker.join()
    finally:
        sys.setswitchinterval(switch_interval)
    assert 0 < len(call_indices) < 200


def test_interpreter_exits_cleanly_during_calls_of_daemon_threads(tmp_path):
    script = """
import threading, time, anyview, numpy as np
anyview.__path__.append(native_directory)
model, points = anyview.Model.builtin(), np.random.default_rng(0).random((50, 3))
def classify_until_exit():
    while True:
        model.classify(points)
for _ in range(4):
    threading.Thread(target=classify_until_exit, daemon=True).start()
time.sleep(0.1)
"""
    result = run_python(script, tmp_path)
    assert (result.returncode, result.stderr) == (0, "")


def test_module_loads_before_protobuf_and_grpc(road_server, tmp_path):
    """Debian's Python Protobuf shares its library, and so its descriptors, with the module."""
    [module] = (BIN.parent / "python").glob("_native.*.so")
    assert "grpc" not in check_output("ldd", module)
    script = f"""
import ctypes; ctypes.CDLL({str(module)!r})
import anyview
anyview.__path__.append(native_directory)
assert anyview.Model.builtin().describe() == anyview.Client({road_server.address!r}).describe()
"""
    result = run_python(script, tmp_path)
    assert (result.returncode, result.stderr) == (0, "")


def test_client_alone_says_how_to_install_native_module(tmp_path):
    result = run_python("import anyview; anyview.Model.builtin()", tmp_path)
    assert "ImportError: anyview.Model and anyview.Tracker need" in result.stderr
    assert "`pip install .` in the root" in result.stderr


def test_documented_ros2_node_publishes_events(sweeps, tmp_path):
    """ROS 2 is not installed, so rclpy is a mock that delivers the sweeps."""
    example = ROOT / "client/python/examples/ros2_node.py"
    code = example.read_text().split('"""\n\n')[1]
    assert code in (ROOT / "docs/python.md").read_text()
    sweeps = sweeps[:40]
    # In the sensor's frame, since the node gives no pose.
    site = {"lines": [{"name": "gate", "start": {"x": -5, "y": -3}, "end": {"x": 23, "y": -3}}]}
    (tmp_path / "site.json").write_text(json.dumps(site))
    rclpy = mock.Mock()
    node = rclpy.create_node.return_value
    node.declare_parameter.return_value.value = str(tmp_path / "site.json")

    def deliver_sweeps(_):
        callback = node.create_subscription.call_args.args[2]
        fields = [SimpleNamespace(name=n, offset=4 * i, datatype=7) for i, n in enumerate("xyz")]
        layout = {"height": 1, "fields": fields, "is_bigendian": False, "point_step": 12}
        for timestamp, cloud in [sweeps[0], *sweeps]:
            stamp = SimpleNamespace(sec=int(timestamp), nanosec=round(timestamp % 1 * 1e9))
            data = cloud.points.tobytes()
            size = {"width": len(cloud.points), "row_step": len(data), "data": data}
            callback(SimpleNamespace(header=SimpleNamespace(stamp=stamp), **layout, **size))

    rclpy.spin.side_effect = deliver_sweeps
    modules = dict.fromkeys(["rclpy", "rclpy.qos", "sensor_msgs", "sensor_msgs.msg"], rclpy)
    modules |= dict.fromkeys(["std_msgs", "std_msgs.msg"], SimpleNamespace(String=SimpleNamespace))
    with mock.patch.dict(sys.modules, modules):
        runpy.run_path(str(example))
    [warning] = node.get_logger().warning.call_args_list
    assert "BAD_TIMESTAMP" in warning.args[0]
    published = [
        json.loads(call.args[0].data) for call in node.create_publisher().publish.call_args_list
    ]
    tracker = anyview.Tracker(site=site)
    updates = [tracker.update(timestamp, cloud.points) for timestamp, cloud in sweeps]
    expected = [("gate", event.label) for update in updates for event in update.events]
    assert [(event["name"], event["label"]) for event in published] == expected != []
