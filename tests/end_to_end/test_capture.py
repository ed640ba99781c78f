"""anyview-server --capture, and the log of a model swap."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from gateways import open_raw_stream, read_points
from programs import BIN, ROOT, Server, run, run_json, wait_for
from sites import UNSUITABLE_MODEL, track_sweeps

import anyview
from anyview.v1.recognizer_pb2 import RecognizeRequest

FAILED_COUNT = 'anyview_captured_objects_total{outcome="failed"}'
WRITTEN_COUNT = 'anyview_captured_objects_total{outcome="written"}'
# A shape that is like no class of `road`.
UNFAMILIAR = np.random.default_rng(0).uniform((5, 5, 0), (11, 11, 6), (300, 3)).astype(np.float32)


def read_capture(directory):
    """Returns the verdict of each cloud, by the cloud's path."""
    return {
        path: json.loads(path.with_suffix(".json").read_text()) for path in directory.rglob("*.ply")
    }


def test_keeps_unknown_and_doubtful_objects_that_train_reads(traffic, tmp_path):
    directory = tmp_path / "capture"
    cloud = traffic.sweeps[0][1]
    flags = ["--capture", directory, "--capture-seconds=0", "--capture-confidence=0.97"]
    with Server(None, *flags) as server, anyview.Client(server.address) as client:
        objects = client.find_objects(cloud).objects
    expected = {
        tuple(getattr(found.estimated_box.centre, axis) for axis in "xyz"): found
        for found in objects
        if len(found.rows) >= 20 and (found.verdict.unknown or found.detection_score < 0.97)
    }
    assert any(len(found.rows) >= 20 and found.detection_score > 0.97 for found in objects)
    captured = read_capture(directory)
    assert len(captured) == len(expected)
    inspected = {report["file"]: report for report in run_json("inspect", *captured)}
    for path, record in captured.items():
        found = expected[tuple(record["estimated_box"]["centre"])]
        verdict = found.verdict
        group = f"unknown/{verdict.unknown_reason}" if verdict.unknown else verdict.label
        assert path.parent == directory / group
        assert (record["method"], record["label"]) == ("FindObjects", verdict.label)
        assert record["model_version"] == verdict.model_version
        assert record["detection_score"] == pytest.approx(found.detection_score, abs=1e-4)
        assert record["sensor"] == list(cloud.pose.position)
        assert inspected[str(path)]["points"] == min(len(found.rows), 4096)

    labels = {record["label"] for record in captured.values() if not record["unknown"]}
    assert labels
    model = tmp_path / "site.anyview"
    run("train", directory, "--no-detector", "--method", "separation", "--out", model)
    assert {item["label"] for item in run_json("models", model)[0]["classes"]} == labels | {
        "unknown"
    }


def test_keeps_points_of_classify_and_largest_view_of_session(tmp_path):
    directory = tmp_path / "capture"
    session_id = '../../"\n\u202e'
    with Server(None, "--capture", directory) as server:
        with anyview.Client(server.address) as client:
            assert client.classify(UNFAMILIAR).unknown
        chunks = [(UNFAMILIAR[:100], {}), (UNFAMILIAR[100:], {"end_view": True})]
        chunks += [(UNFAMILIAR[:200], {"last": True})]
        requests = (
            RecognizeRequest(session_id=session_id, sequence=i, points={"xyz": xyz.flat}, **flags)
            for i, (xyz, flags) in enumerate(chunks)
        )
        channel, replies = open_raw_stream(
            server.address, (r.SerializeToString() for r in requests)
        )
        with channel:
            assert list(replies)[-1].verdict.final
    captured = read_capture(directory)
    assert sorted((record["method"], record.get("session_id")) for record in captured.values()) == [
        ("Classify", None),
        ("Recognize", session_id),
    ]
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 4
    for path in captured:
        assert path.parent == directory / "unknown/unfamiliar"
        assert np.array_equal(read_points(path, tmp_path), UNFAMILIAR)


@pytest.mark.parametrize("has_poses", [True, False])
def test_keeps_points_of_doubtful_tracks(traffic, tmp_path, has_poses):
    directory = tmp_path / "capture"
    sweeps = [(time, cloud if has_poses else cloud.points) for time, cloud in traffic.sweeps[:10]]
    with Server(None, "--capture", directory, "--capture-confidence=1") as server:
        replies = track_sweeps(server.address, sweeps)
    tracks = {
        (track.id, track.estimated_box.centre.x): track
        for reply in replies
        for track in reply.update.tracks
    }
    captured = read_capture(directory)
    assert len(captured) >= 3
    count_ratios = []
    for path, record in captured.items():
        box = record["estimated_box"]
        track = tracks[record["track_id"], box["centre"][0]]
        assert (record["method"], path.parent.name) == ("Track", track.label)
        points = read_points(path, tmp_path)[:, :3]
        count_ratios.append(len(points) / track.point_count)
        assert np.linalg.norm(points - box["centre"], axis=1).max() < max(box["size"])
    assert 0.7 < np.median(count_ratios) < 2


def test_keeps_moving_objects_that_model_does_not_know(traffic, tmp_path):
    sweeps = [
        (timestamp, replace(cloud, intensity=np.ones(len(cloud.points))))
        for timestamp, cloud in traffic.sweeps[:40]
    ]
    with Server(UNSUITABLE_MODEL.parent, "--capture", tmp_path) as server:
        replies = track_sweeps(server.address, sweeps, model=UNSUITABLE_MODEL.stem)
    unknown_ids = {track.id for reply in replies for track in reply.update.tracks if track.unknown}
    records = read_capture(tmp_path / "unknown/moving").values()
    assert records
    assert b"intensity" in next(tmp_path.glob("unknown/moving/*.ply")).read_bytes()
    assert all(record["unknown"] and record["track_id"] in unknown_ids for record in records)


def test_rate_and_count_are_bounded_across_restarts(tmp_path):
    def classify_objects(count, *flags):
        with Server(None, "--capture", tmp_path, *flags) as server:
            anyview.Client(server.address).classify_many([UNFAMILIAR] * count)
        return sorted(read_capture(tmp_path))

    first = classify_objects(100, "--capture-seconds=10000")
    assert len(first) == 32
    second = classify_objects(4, "--capture-max-objects=10")
    assert len(second) == 10
    assert second[:6] == first[-6:]


def assert_verdicts_survive_failed_capture(server, expected_error):
    with anyview.Client(server.address) as client:
        for _ in range(2):
            failed_count = server.metrics()[FAILED_COUNT]
            assert all(verdict.unknown for verdict in client.classify_many([UNFAMILIAR] * 12))
            wait_for(lambda count=failed_count: server.metrics()[FAILED_COUNT] > count)
    [line] = [line for line in server.log().splitlines() if "not being captured" in line]
    assert expected_error in line


def test_unwritable_directory_is_logged_once_and_retried(tmp_path):
    (tmp_path / "volume").touch()
    with Server(None, "--capture", tmp_path / "volume/capture") as server:
        assert_verdicts_survive_failed_capture(server, "Not a directory")
        (tmp_path / "volume").unlink()
        anyview.Client(server.address).classify(UNFAMILIAR)
        wait_for(lambda: "being captured again" in server.log())
        assert server.metrics()[WRITTEN_COUNT] > 0


def test_full_disk_leaves_only_whole_objects(tmp_path):
    mount = f'mount -t tmpfs -o size=32k tmpfs "{tmp_path}" && exec "$@"'
    launcher = ["unshare", "--mount", "sh", "-c", mount, "sh"]
    if subprocess.run([*launcher, "true"], capture_output=True).returncode != 0:
        pytest.skip("mounting a small file system needs root")
    with Server(None, "--capture", tmp_path, launcher=launcher) as server:
        assert_verdicts_survive_failed_capture(server, "No space left")
        metrics = server.metrics
        wait_for(lambda: metrics()[FAILED_COUNT] + metrics()[WRITTEN_COUNT] == 24)
        directory = Path(f"/proc/{server.process.pid}/root{tmp_path}")
        files = [path for path in directory.rglob("*") if path.is_file()]
        assert len(files) == 2 * len(read_capture(directory)) == 2 * metrics()[WRITTEN_COUNT] > 0


def test_is_off_by_default_and_limits_need_directory():
    with Server(None) as server:
        assert anyview.Client(server.address).classify(UNFAMILIAR).unknown
        assert WRITTEN_COUNT not in server.metrics()
    command = [BIN / "anyview-server", "--listen=127.0.0.1:0", "--capture-max-mib=5"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert "--capture-max-mib requires --capture" in result.stderr


def test_model_swap_logs_classes_that_came_and_went(tmp_path):
    stored_model = ROOT / "tests/stored_models/format-1/upright.anyview"
    old, new = (run_json("models", name)[0] for name in ("road", stored_model))
    old_labels, new_labels = ({item["label"] for item in m["classes"]} for m in (old, new))
    added, removed = sorted(new_labels - old_labels), sorted(old_labels - new_labels)
    assert added and removed
    with Server(tmp_path, "--built-in-model", "--poll-seconds=0.05") as server:
        shutil.copy(stored_model, tmp_path / ".new").rename(tmp_path / "road.anyview")
        expected = f"model road changed from version {old['version']} to {new['version']}; "
        expected += f"classes added: [{', '.join(added)}]; classes removed: [{', '.join(removed)}]"
        wait_for(lambda: expected in server.log())
        [line] = [line for line in server.log().splitlines() if expected in line]
        assert "warn" in line
