import csv

import numpy as np
from programs import run

COARSE_SENSOR = ("--beams", 32, "--angular-step", 0.5, "--height", 1.9)


def read_rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def read_files(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*.*")}


def test_scenes_depend_only_on_the_seed(tmp_path):
    for name, seed, threads in (("first", 1, 1), ("repeated", 1, 3), ("other", 2, 3)):
        options = ("--seed", seed, "--threads", threads, "--out", tmp_path / name)
        run("simulate", "--scenes", 3, *options)
    first = read_files(tmp_path / "first")
    assert len(first) == 5
    assert read_files(tmp_path / "repeated") == first != read_files(tmp_path / "other")


def test_moving_scene_has_tracks_and_boxes_around_points(tmp_path):
    options = ("--scenes", 2, "--sweeps", 3, "--tilt", 10, *COARSE_SENSOR)
    run("simulate", "sample:person", *options, "--out", tmp_path)
    sequence = tmp_path / "scene-0001"
    assert [float(row["timestamp"]) for row in read_rows(sequence / "sweeps.csv")] == [0, 0.1, 0.2]
    boxes = [box for box in read_rows(sequence / "boxes.csv") if int(box["point_count"]) >= 20]
    assert "person" in {box["label"] for box in boxes}
    assert len({box["track"] for box in boxes}) < len(boxes) / 2
    for box in boxes:
        points = np.fromfile(sequence / box["path"], np.float32).reshape(-1, 4)[:, :3]
        x, y, z = (points - [float(box[key]) for key in "xyz"]).T
        cosine, sine = np.cos(float(box["yaw"])), np.sin(float(box["yaw"]))
        local = np.stack([x * cosine + y * sine, y * cosine - x * sine, z], axis=1)
        half_size = np.array([float(box[key]) for key in ("length", "width", "height")]) / 2
        assert (abs(local) < half_size + 0.15).all(axis=1).sum() >= 0.9 * int(box["point_count"])


def test_invalid_arguments_write_nothing(tmp_path):
    (tmp_path / "notes.txt").write_text("existing")
    output = ("--out", tmp_path / "new")
    for arguments, message in (
        (("--scenes", 1), "requires --out"),
        (("--scenes", 1, "--out", tmp_path), "new or empty directory"),
        (("--scenes", 1, "--pixel", 0.1, *output), "only sensor options"),
        (("--scenes", 1, "--sweeps", 601, *output), "--sweeps"),
        (("--scenes", 1, tmp_path / "missing.obj", *output), "missing.obj"),
        (output, "OBJECT"),
    ):
        assert message in run("simulate", *arguments, ok=False).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
