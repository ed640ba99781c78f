import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from gateways import open_raw_stream, read_points, stream_object
from programs import ROOT, Server, find_free_address, run, run_json, wait_for

import anyview
from anyview.v1.recognizer_pb2 import RecognizeRequest


@pytest.fixture
def client(server):
    with anyview.Client(server.address) as instance:
        yield instance


def test_every_array_layout_gives_command_line_verdict(demo, model, client, objects):
    [expected] = run_json("classify", demo / "unseen/car.ply", "--model", model)
    car = objects["car"]
    fields = np.zeros(len(car), [("ring", "u2"), ("z", ">f4"), ("y", ">f4"), ("x", ">f4")])
    fields["x"], fields["y"], fields["z"] = car.T
    map_offset = np.array([4e5, 5e6, 100])
    for cloud in [
        car,
        car.astype(np.float32),
        np.asfortranarray(car),
        car.tolist(),
        np.column_stack([car, np.ones(len(car))]),
        car[None],
        fields,
        anyview.Cloud(car + map_offset, origin=-map_offset),
        anyview.Cloud(car * [1, -1, -1], pose=anyview.Pose(orientation=(1, 0, 0, 0))),
    ]:
        verdict = client.classify(cloud)
        assert (verdict.label, verdict.points_used) == ("car", len(car))
        assert verdict.familiarity == pytest.approx(expected["familiarity"], abs=1e-6)


def make_point_cloud2(points, padding, byte_order="<"):
    """Returns a PointCloud2 of 4 rows of 26-byte records, with `padding` bytes after each row."""
    names = ["x", "y", "z", "intensity"]
    layout = {"names": names, "formats": [f"{byte_order}f4"] * 4, "itemsize": 26}
    records = np.zeros(len(points), layout)
    records["x"], records["y"], records["z"] = points.T
    return SimpleNamespace(
        height=4,
        width=len(points) // 4,
        fields=[SimpleNamespace(name=n, offset=4 * i, datatype=7) for i, n in enumerate(names)],
        is_bigendian=byte_order == ">",
        point_step=26,
        row_step=26 * len(points) // 4 + padding,
        data=b"".join(row.tobytes() + b"A" * padding for row in records.reshape(4, -1)),
    )


@pytest.mark.parametrize(("padding", "byte_order"), [(0, "<"), (6, ">"), (26, "<")])
def test_point_cloud2_row_padding_is_skipped(server, client, objects, padding, byte_order):
    points = objects["van"][: len(objects["van"]) // 4 * 4].astype(np.float32)
    message = make_point_cloud2(points, padding, byte_order)
    expected = client.classify(points)
    assert client.classify(anyview.Cloud.from_pointcloud2(message)) == expected

    raw = {field.name: {"offset": field.offset, "type": field.datatype} for field in message.fields}
    raw |= {"data": message.data, "stride": message.point_step, "big_endian": message.is_bigendian}
    raw |= {"row_stride": message.row_step, "row_width": message.width}
    request = RecognizeRequest(session_id="a", points={"raw": raw}, last=True)
    channel, replies = open_raw_stream(server.address, iter([request.SerializeToString()]))
    with channel:
        assert next(replies).verdict == expected


@pytest.mark.parametrize(
    ("attribute", "value", "expected_message"),
    [("row_step", 51, "row_step .51. must be"), ("data", b"a", "got 1"), ("fields", [], "x, y")],
)
def test_inconsistent_point_cloud2_is_rejected(attribute, value, expected_message):
    message = make_point_cloud2(np.ones((8, 3)), padding=2)
    setattr(message, attribute, value)
    with pytest.raises(ValueError, match=expected_message):
        anyview.Cloud.from_pointcloud2(message)


def test_camera_optical_frame_is_levelled_by_documented_pose(client, objects):
    x, y, z = objects["van"].T
    pose = anyview.Pose(orientation=(-0.5, 0.5, -0.5, 0.5))
    verdict = client.classify(anyview.Cloud(np.column_stack([-y, -z, x]), pose=pose))
    assert verdict.familiarity == pytest.approx(client.classify(objects["van"]).familiarity)


def test_errors_have_reasons_and_affect_only_their_object(client, objects):
    results = client.classify_many([objects["van"], [], objects["van"][:2]])
    assert results[0].label == "van"
    assert [error.reason for error in results[1:]] == ["EMPTY_CLOUD", "TOO_FEW_POINTS"]
    with pytest.raises(anyview.AnyviewError, match="^UNKNOWN_MODEL"):
        client.classify(objects["van"], "nope")
    with pytest.raises(ValueError, match="3 or 4 columns"):
        client.classify(objects["van"].T)
    with pytest.raises(anyview.AnyviewError, match="^CONNECTION_LOST"):
        anyview.Client(find_free_address()).models()


def test_object_above_message_limit_keeps_its_batch_index(client, objects):
    large_object = np.tile(objects["bus"], (3_000_000 // len(objects["bus"]), 1))
    results = client.classify_many([objects["car"], large_object, objects["van"]])
    assert [verdict.label for verdict in results] == ["car", "bus", "van"]
    assert results[1].points_used == len(large_object)


def test_find_objects_equals_command_line_result(demo, model, client, tmp_path):
    expected = run_json("find", demo / "street.ply", "--model", model, "--region=0,-12,40,12")
    found = client.find_objects(read_points(demo / "street.ply", tmp_path), region=(0, -12, 40, 12))
    assert len(expected) >= 3
    assert [(o.verdict.label, list(o.rows)) for o in found.objects] == [
        (o["label"], o["rows"]) for o in expected
    ]


def test_intensity_is_sent_to_model_that_needs_it(objects, tmp_path):
    intensity_clouds = {
        name: np.column_stack([p, np.full(len(p), 9.0)]) for name, p in objects.items()
    }
    for name in ("car", "person"):
        (tmp_path / f"scans/{name}").mkdir(parents=True)
        np.save(tmp_path / f"scans/{name}/0.npy", intensity_clouds[name])
    run(
        "train",
        tmp_path / "scans",
        "--intensity",
        "--no-detector",
        "--out",
        tmp_path / "intensity.anyview",
    )
    np.save(tmp_path / "person.npy", intensity_clouds["person"])
    with Server(tmp_path) as server:
        assert anyview.Client(server.address).classify(intensity_clouds["car"]).label == "car"
        assert anyview.Client(server.address).find_objects(intensity_clouds["person"]).objects
        assert stream_object(server.address, intensity_clouds["car"]).label == "car"
        assert stream_object(server.address, objects["car"]).reason == "MISSING_INTENSITY"
        for command in ("classify", "stream", "find"):
            assert run_json(command, tmp_path / "person.npy", "--server", server.address)


def test_failed_session_gets_no_verdict_and_handler_exception_is_reraised(server, objects):
    results = []
    with anyview.RecognitionStream(
        server.address, lambda *arguments: results.append(arguments)
    ) as stream:
        stream.send("a", objects["car"], skip_verdict=True)
        with pytest.raises(ValueError, match="columns"):
            stream.send("a", [1, 2])
        stream.send("a", objects["car"], last=True)
        stream.send("unfinished", objects["car"], skip_verdict=True)
    assert [(name, error.reason) for name, error in results] == [
        ("a", "CANCELLED"),
        ("unfinished", "CANCELLED"),
    ]
    with (
        pytest.raises(ZeroDivisionError),
        anyview.RecognitionStream(server.address, lambda *_: 1 / 0) as stream,
    ):
        stream.send("a", objects["car"], last=True)


@pytest.mark.parametrize("replay_bytes", [2 << 20, 1000])
def test_long_session_fails_over_within_replay_limit(demo, objects, replay_bytes):
    def collect_results(kill_indices):
        results, flags = [], ["--listen", find_free_address()]
        server = Server(demo / "models", *flags).__enter__()
        try:
            with anyview.RecognitionStream(
                server.address, lambda _, r: results.append(r), replay_bytes=replay_bytes
            ) as stream:
                for view in range(120):
                    stream.send("a", objects["van"][view % 3 :: 3], end_view=True, last=view == 119)
                    if view in kill_indices:
                        wait_for(lambda: results)
                        server.stop(kill=True)
                        server = Server(demo / "models", *flags).__enter__()
        finally:
            server.stop()
        return results

    if replay_bytes == 1000:
        assert "exceeded replay_bytes" in collect_results({0})[-1].message
    else:
        assert collect_results({0, 40, 118}) == collect_results(set())


def test_example_gateway_prints_final_verdict(server, objects, tmp_path):
    np.savetxt(tmp_path / "one.txt", objects["van"])
    command = [sys.executable, ROOT / "client/python/examples/gateway.py", server.address]
    output = subprocess.check_output(
        [*command, "demo", "one.txt"], cwd=tmp_path, env={"PYTHONPATH": ROOT / "client/python"}
    )
    assert output.endswith(b"one.txt: van\n")
