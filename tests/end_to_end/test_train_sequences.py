"""`anyview train` with a detector, on small simulated inputs and at a low effort."""

import csv
import shutil

import pytest
from programs import run, run_json

# The classifier is the quickest to train.
QUICK_OPTIONS = ["--effort", 0.01, "--method", "separation"]


def get_labels(report):
    return [item["label"] for item in report["classes"]]


def read_boxes(sequence):
    with (sequence / "boxes.csv").open() as file:
        return list(csv.DictReader(file))


def append_box(sequence, **fields):
    """Appends a copy of the first box with `fields` replaced, and returns its line number."""
    boxes = read_boxes(sequence)
    with (sequence / "boxes.csv").open("a") as file:
        csv.DictWriter(file, boxes[0], lineterminator="\n").writerow(boxes[0] | fields)
    return len(boxes) + 2


@pytest.fixture(scope="module")
def simulated_sequence(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sequence")
    run("simulate", "--scenes", 8, "--beams", 32, "--height", 1.8, "--out", directory)
    return directory


@pytest.fixture
def sequence(simulated_sequence, tmp_path):
    """A copy that the test may edit."""
    return shutil.copytree(simulated_sequence, tmp_path / "sequence")


def test_detector_learns_the_labels_of_a_sequence(sequence, tmp_path):
    boxes = sequence / "boxes.csv"
    boxes.write_text(boxes.read_text().replace(",car,", ",Pkw größer,"))
    model = tmp_path / "m.anyview"
    options = [
        "--effort",
        0.04,
        "--method",
        "separation",
        "--clutter",
        "cyclist",
        "--clutter",
        "truck",
    ]
    [report] = run_json("train", sequence, *options, "--out", model)
    assert report["has_detector"] and get_labels(report) == ["Pkw größer", "pedestrian"]
    cars = [box for box in read_boxes(sequence) if box["label"] == "Pkw größer"]
    assert any(not item["unknown"] for item in run_json("find", sequence, "--model", model))
    assert 0 < report["classes"][0]["examples"] <= len(cars)


def test_model_does_not_depend_on_thread_count(sequence, tmp_path):
    for threads in (1, 2):
        model = tmp_path / f"{threads}.anyview"
        run("train", sequence, *QUICK_OPTIONS, "--threads", threads, "--out", model)
    assert (tmp_path / "1.anyview").read_bytes() == (tmp_path / "2.anyview").read_bytes()


def test_inputs_can_be_mixed_and_limited_to_a_region(demo, sequence, tmp_path):
    for label in ("bus", "van"):
        shutil.copytree(demo / "scans" / label, tmp_path / "scans" / label)
    command = ["train", sequence, tmp_path / "scans", "--no-detector", "--method", "separation"]
    command += ["--clutter", "van", "--out", tmp_path / "m.anyview"]
    [report] = run_json(*command)
    assert {"bus", "car"} <= set(get_labels(report)) and "van" not in get_labels(report)
    assert not report["has_detector"]
    [limited] = run_json(*command, "--labelled-range", 0.5)
    assert get_labels(limited) == ["bus"]


@pytest.mark.slow
def test_base_model_keeps_its_classes_and_gains_new_ones(demo, sequence, tmp_path):
    shutil.copytree(demo / "scans/bus", tmp_path / "scans/shuttle")
    inputs = [sequence, tmp_path / "scans", "--base", "road"]
    [report] = run_json("train", *inputs, *QUICK_OPTIONS, "--out", tmp_path / "m.anyview")
    assert get_labels(report) == ["car", "cyclist", "pedestrian", "shuttle", "truck"]
    assert report["has_detector"]


@pytest.mark.slow
def test_simulated_needs_no_input(tmp_path):
    [report] = run_json("train", "--simulated", "--effort", 0.01, "--out", tmp_path / "m.anyview")
    assert get_labels(report) == ["car", "cyclist", "pedestrian", "truck"]
    assert report["has_detector"]


def test_box_outside_its_sweep_is_named(sequence, tmp_path):
    line = append_box(sequence, x=5000)
    result = run("train", sequence, "--out", tmp_path / "m.anyview", ok=False)
    assert f"boxes.csv: line {line}:" in result.stderr and "outside" in result.stderr
    assert not (tmp_path / "m.anyview").exists()


def test_missing_sweep_is_named(sequence, tmp_path):
    missing_path = sorted(sequence.glob("sweeps/*"))[2]
    missing_path.unlink()
    result = run("train", sequence, "--out", tmp_path / "m.anyview", ok=False)
    assert "sweeps.csv: line 4:" in result.stderr and missing_path.name in result.stderr


def test_class_without_points_is_named_and_omitted(sequence, tmp_path):
    line = append_box(sequence, label="drone", x=0, y=0, z=15)
    options = ["--no-detector", "--method", "separation", "--out", tmp_path / "m.anyview"]
    result = run("train", sequence, *options)
    assert f"boxes.csv: line {line}: none of the 1 boxes of class 'drone'" in result.stderr
    assert "car" in result.stdout and "drone" not in result.stdout


def test_invalid_arguments_are_refused(model, sequence, tmp_path):
    output = shutil.copy(model, tmp_path)
    (tmp_path / "link.anyview").symlink_to(sequence / "boxes.csv")
    unlabeled = shutil.copytree(sequence, tmp_path / "unlabeled")
    (unlabeled / "boxes.csv").unlink()
    (unlabeled / "sweeps.csv").write_text(f"path\n{read_boxes(sequence)[0]['path']}\n")
    capitalized = shutil.copytree(sequence, tmp_path / "capitalized")
    boxes = capitalized / "boxes.csv"
    boxes.write_text(boxes.read_text().replace(",car,", ",Car,"))
    for arguments, expected in [
        ([], "or --simulated"),
        ([sequence, "--clutter", "cra"], "--clutter cra: no example or box has this label"),
        ([sequence, "--base", output], "would replace the input"),
        ([sequence, "--add-to", output], "--add-to takes no sequences"),
        ([unlabeled], "has no labelled sweep"),
        ([capitalized, "--base", "road"], "differ only by case"),
        ([capitalized, sequence], "differ only by case"),
    ]:
        assert expected in run("train", *arguments, "--out", output, ok=False).stderr
    result = run("train", sequence, "--out", tmp_path / "link.anyview", ok=False)
    assert "would replace the input" in result.stderr
    assert (tmp_path / "demo.anyview").read_bytes() == model.read_bytes()
