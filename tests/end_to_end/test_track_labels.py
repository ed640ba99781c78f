"""`anyview track` with --tracks, --labels and --export."""

import collections
import json
import math

import numpy as np
import pytest
from labelling import (
    export_with_true_labels,
    read_rows,
    read_sweep_points,
    read_sweep_rows,
    read_world_boxes,
    write_boom_lift_mesh,
    write_rows,
    write_sequence,
)
from programs import run, run_json

YARD = ["--layout", "yard", "--height", 4, "--lowest-beam=-25", "--highest-beam", 5]


def get_size(box):
    return np.array([float(box[key]) for key in ("length", "width", "height")])


def find_covering_labels(true_box, boxes):
    """Returns the labels of the boxes whose footprint is near the centre of `true_box`."""
    return {
        box["label"]
        for box in boxes
        if np.linalg.norm(box["xy"] - true_box["xy"])
        < (float(box["length"]) + float(true_box["width"])) / 2 + 0.5
    }


def count_points_inside(points, box):
    x, y, z = (points[:, :3] - [float(box[key]) for key in "xyz"]).T
    local = (x + 1j * y) * np.exp(-1j * float(box["yaw"]))
    offsets = np.abs(np.stack([local.real, local.imag, z], axis=1))
    return (offsets < get_size(box) / 2 + 0.35).all(axis=1).sum()


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    """A yard with lifts, and its export with true labels."""
    directory = tmp_path_factory.mktemp("yard")
    mesh = write_boom_lift_mesh(directory / "lift.obj")
    sensor = [*YARD, "--beams", 40, "--angular-step", 0.6]
    run("simulate", mesh, "--scenes", 1, "--sweeps", 60, *sensor, "--out", directory / "scenes")
    sequence = directory / "scenes/scene-0000"
    export_with_true_labels(sequence, directory / "export", 30)
    return sequence, directory / "export"


@pytest.fixture(scope="module")
def short_sequence(traffic, tmp_path_factory):
    rows = read_sweep_rows(traffic.directory)[:8]
    return write_sequence(tmp_path_factory.mktemp("short") / "sequence", rows)


def test_export_labels_the_new_class_and_leaves_no_false_negatives(yard):
    sequence, export = yard
    outcomes = collections.Counter()
    for true_boxes, boxes in zip(read_world_boxes(sequence), read_world_boxes(export), strict=True):
        for true_box in true_boxes:
            if true_box["label"] == "lift" and int(true_box["point_count"]) >= 20:
                labels = find_covering_labels(true_box, boxes)
                outcomes[next((x for x in ("lift", "ignore") if x in labels), "clutter")] += 1
    # Parked lifts have no tracks, and moving ones have none at first.
    assert outcomes["lift"] >= 100 and outcomes["ignore"] >= 100
    assert outcomes["clutter"] <= 0.05 * outcomes.total()


def test_exported_boxes_fit_the_new_class_and_hold_points(yard):
    _, export = yard
    boxes = [box for box in read_rows(export / "boxes.csv") if box["label"] != "ignore"]
    sizes = [get_size(box) for box in boxes if box["label"] == "lift"]
    assert np.median(sizes, axis=0) == pytest.approx([3.9, 1.7, 2.3], abs=0.4)
    for box in boxes[::7]:
        assert count_points_inside(read_sweep_points(export / box["path"]), box) >= 5


def test_export_of_a_tilted_sensor_without_poses_is_level(traffic, tmp_path):
    sine, cosine = math.sin(math.radians(15)), math.cos(math.radians(15))
    for index, row in enumerate(read_sweep_rows(traffic.directory)[:9]):
        points = read_sweep_points(row["path"])
        points[:, 1:3] = points[:, 1:3] @ [[cosine, sine], [-sine, cosine]]
        points.tofile(tmp_path / f"{index}.bin")
    export = tmp_path / "export"
    run(
        "track",
        *sorted(tmp_path.glob("*.bin")),
        "--rate",
        10,
        "--export",
        export,
        "--export-every",
        4,
    )
    sweeps = read_rows(export / "sweeps.csv")
    assert [(row["timestamp"], row["qw"]) for row in sweeps] == [
        ("0", ""),
        ("0.4", ""),
        ("0.8", ""),
    ]
    points = read_sweep_points(export / sweeps[2]["path"])
    assert run_json("find", export / sweeps[2]["path"], "--no-model")[0]["ground"]["tilt"] < 0.5
    boxes = [box for box in read_rows(export / "boxes.csv") if box["path"] == sweeps[2]["path"]]
    assert {box["label"] for box in boxes} > {"ignore"}
    for box in boxes:
        assert count_points_inside(points, box) >= 0.8 * int(box["point_count"]) > 0


def test_edited_tracks_file_decides_the_export(short_sequence, tmp_path):
    run("track", short_sequence, "--tracks", tmp_path / "tracks.csv")
    rows = read_rows(tmp_path / "tracks.csv")
    reliable = [row for row in rows if row["label"] == row["predicted_label"]]
    expected = {row["track_id"]: row["label"] for row in reliable}
    for row, label, exported_label in zip(
        reliable,
        ["Clutter", "'=Kipper, groß", "TRUCK", "unknown"],
        [None, "'=Kipper, groß", "truck", None],
        strict=False,
    ):
        row["label"], expected[row["track_id"]] = label, exported_label
    # As a spreadsheet saves it in a locale with decimal commas.
    text = "".join(";".join(row) + "\r\n" for row in [rows[0], *(row.values() for row in rows)])
    (tmp_path / "labels.csv").write_text(text.replace(".", ","), "utf-8-sig")
    run(
        "track",
        short_sequence,
        "--labels",
        tmp_path / "labels.csv",
        "--export",
        tmp_path / "export",
    )
    boxes = read_rows(tmp_path / "export/boxes.csv")
    exported = {box["track"]: box["label"] for box in boxes if box["label"] != "ignore"}
    assert exported == {key: label for key, label in expected.items() if label}
    tracks_with_boxes = {box["track"] for box in boxes}
    assert reliable[0]["track_id"] not in tracks_with_boxes
    assert reliable[3]["track_id"] in tracks_with_boxes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("track_id,name\n1,car\n", "required column label"),
        ("track_id,label\n1.5,car\n", "line 2: track_id must be a non-negative integer"),
        ("track_id,label\n,car\n", "line 2: track_id must be a non-negative integer, got ''"),
        ("track_id,label\n1,car\n1,truck\n", "line 3: track 1 has the label 'truck', but 'car'"),
        ("track_id,label\n9999,car\n", "line 2: this run has no track 9999"),
        ("track_id,label,first_sweep\n1,car,500\n", "line 2: first_sweep is 500, but "),
        ("track_id,label,first_x\n1,car,left\n", "first_x must be a number"),
    ],
)
def test_bad_labels_export_nothing(short_sequence, tmp_path, text, message):
    (tmp_path / "labels.csv").write_text(text)
    options = ["--labels", tmp_path / "labels.csv", "--export", tmp_path / "export"]
    error = run("track", short_sequence, *options, ok=False).stderr
    assert "labels.csv" in error and message in error
    assert not (tmp_path / "export").exists()


def test_labels_are_refused_if_a_mask_shifts_the_ids(short_sequence, tmp_path):
    run("track", short_sequence, "--tracks", tmp_path / "tracks.csv")
    first = read_rows(tmp_path / "tracks.csv")[0]
    x, y = float(first["first_x"]), float(first["first_y"])
    polygon = [{"x": x + dx, "y": y + dy} for dx, dy in [(-2, -1), (2, -1), (0, 2)]]
    (tmp_path / "site.json").write_text(json.dumps({"masks": [{"polygon": polygon}]}))
    options = ["--site", tmp_path / "site.json", "--export", tmp_path / "export", "--labels"]
    result = run(
        "track", short_sequence, *options, write_rows(tmp_path / "labels.csv", [first]), ok=False
    )
    assert "for track 1 of this run" in result.stderr


def test_export_skips_a_bad_sweep(short_sequence, tmp_path):
    rows = read_sweep_rows(short_sequence)
    rows[2]["path"] = write_rows(tmp_path / "notes.pcd", [{"not": "points"}])
    run(
        "track", write_sequence(tmp_path / "input", rows), "--export", tmp_path / "export", ok=False
    )
    del rows[2]
    for row, exported in zip(rows, read_sweep_rows(tmp_path / "export"), strict=True):
        assert exported["timestamp"] == row["timestamp"]
        points = read_sweep_points(exported["path"])
        assert np.allclose(points, read_sweep_points(row["path"]), atol=1e-4)


@pytest.mark.slow
def test_thirty_decisions_teach_a_new_vehicle(tmp_path):
    mesh = write_boom_lift_mesh(tmp_path / "lift.obj")
    sensor = [*YARD, "--beams", 64, "--angular-step", 0.35]
    run("simulate", mesh, "--scenes", 4, "--sweeps", 150, *sensor, "--out", tmp_path / "scenes")
    labelled, *others = sorted((tmp_path / "scenes").iterdir())
    decisions = export_with_true_labels(labelled, tmp_path / "export", 30)
    model = tmp_path / "yard.anyview"
    run("train", tmp_path / "export", "--base", "road", "--out", model)
    [before], [after] = (run_json("evaluate", *others, "--model", name) for name in ("road", model))
    scores = {
        label: (before["classes"][label]["f1"], after["classes"][label]["f1"])
        for label in after["classes"]
    }
    print(f"{len(decisions)} decisions; F1 before and after: {scores}")
    assert scores["lift"][0] == 0 and scores["lift"][1] >= 0.9
