"""`anyview evaluate` on labelled sequences."""

import csv
import json
import math
import shutil
import sys
from collections import Counter

import pytest
from conftest import SHARED_DATA
from programs import ROOT, check_output, run, run_json

MODEL = ROOT / "models/road.anyview"
SHARED_TOOLS = SHARED_DATA.parent / "tools"


@pytest.fixture(scope="module")
def simulated_sequence(tmp_path_factory):
    directory = tmp_path_factory.mktemp("simulated") / "sequence"
    run("simulate", "--scenes", 6, "--beams", 32, "--height", 1.8, "--tilt", 0, "--out", directory)
    return directory


@pytest.fixture
def sequence(simulated_sequence, tmp_path):
    """A copy that the test may modify."""
    return shutil.copytree(simulated_sequence, tmp_path / "sequence")


def evaluate(*arguments):
    [result] = run_json("evaluate", "--model", MODEL, *arguments)
    return result


def read_rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def update_rows(path, get_changes):
    rows = [row | get_changes(row) for row in read_rows(path)]
    with path.open("w") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def count_targets(result):
    return {label: metrics["targets"] for label, metrics in result["classes"].items()}


@pytest.mark.parametrize(
    ("options", "min_point_count", "is_scored"),
    [
        ([], 20, lambda x, y: math.hypot(x, y) <= 50),
        (["--target-points", 5, "--target-range", 25], 5, lambda x, y: math.hypot(x, y) <= 25),
        (["--labelled-range", 20], 20, lambda x, y: math.hypot(x, y) <= 20),
        (["--labelled-azimuth", "-90,90"], 20, lambda x, y: x > 0 and math.hypot(x, y) <= 50),
        (["--labelled-azimuth", "90,270"], 20, lambda x, y: x < 0 and math.hypot(x, y) <= 50),
        (["--labelled-region", "-30,0,30,30"], 20, lambda x, y: abs(x) <= 30 and 0 <= y <= 30),
    ],
)
def test_options_select_the_targets(sequence, options, min_point_count, is_scored):
    expected = Counter(
        row["label"]
        for row in read_rows(sequence / "boxes.csv")
        if row["label"] != "ignore"
        and int(row["point_count"]) >= min_point_count
        and is_scored(float(row["x"]), float(row["y"]))
    )
    assert count_targets(evaluate(sequence, *options)) == expected


def test_every_target_is_detected_or_has_a_cause(sequence):
    result = evaluate(sequence)
    assert result["sweeps"] == 6
    assert result["groups"]["vehicle"]["ap"] > 0.5
    assert result["groups"]["vehicle"]["footprint_iou"] > 0.5
    assert 0 < result["calibration_error"]["groups"] < 0.5
    for label, metrics in result["classes"].items():
        causes = Counter(miss["cause"] for miss in result["misses"] if miss["label"] == label)
        assert causes == Counter(metrics["misses"])
        assert metrics["recall"] == pytest.approx(1 - causes.total() / metrics["targets"])
        for key in ("targets", "false_positives"):
            assert sum(band[key] for band in metrics["ranges"]) == metrics[key]
    table = run("evaluate", sequence, "--model", MODEL).stdout
    car = result["classes"]["car"]
    row = ["car", str(car["targets"]), str(car["false_positives"]), f"{car['ap']:.3f}"]
    assert row in [line.split()[:4] for line in table.splitlines()]


def test_result_is_independent_of_threads_and_poses(sequence):
    expected = evaluate(sequence, "--threads", 1)
    update_rows(sequence / "sweeps.csv", lambda _: {"x": 900, "qx": 1, "qy": 0, "qz": 0, "qw": 0})
    assert evaluate(sequence, "--threads", 3) == expected


def test_sequences_are_pooled_and_unlabelled_sweeps_are_skipped(sequence, simulated_sequence):
    update_rows(sequence / "sweeps.csv", lambda row: {"labelled": int("0.bin" not in row["path"])})
    first, second = evaluate(sequence), evaluate(simulated_sequence)
    pooled = evaluate(sequence, simulated_sequence)
    assert pooled["sweeps"] == 11
    assert count_targets(pooled) == Counter(count_targets(first)) + Counter(count_targets(second))


def test_report_draws_wrong_classes_and_escapes_labels(sequence, tmp_path):
    label = '<b id="x">车&'
    update_rows(sequence / "boxes.csv", lambda row: {"label": row["label"].replace("car", label)})
    report = tmp_path / "report.html"
    result = run("evaluate", sequence, "--model", MODEL, "--json", "--report", report)
    assert f"not classes of the model: {label}" in result.stderr
    metrics = json.loads(result.stdout)["classes"][label]
    assert metrics["ap"] == 0
    assert metrics["misses"]["wrong_class"] > metrics["targets"] / 2
    html = report.read_text()
    assert "<b id" not in html
    section = html.split("<h2>Misses: wrong class</h2>")[1].split("<h2>")[0]
    assert section.count("<figure>") == 6
    assert "&lt;b id=&quot;x&quot;&gt;车&amp;</text>" in section


def assert_rejected(message, *arguments):
    result = run("evaluate", *arguments, ok=False)
    assert message in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rotate"], "--rotate does not apply to sequences"),
        (["--seed", 2], "--seed does not apply to sequences"),
        (["--target-points", 10**7], "--target-points"),
        (["--target-range", "nan"], "expected a positive number"),
        (["--labelled-range", 0], "expected a positive number"),
        (["--labelled-azimuth", "38,-38"], "MIN < MAX"),
        (["--labelled-azimuth", "38"], "MIN < MAX"),
        (["--labelled-region", "5,0,-5,9"], "less than its maximum"),
    ],
)
def test_invalid_options_are_rejected(sequence, options, message):
    assert_rejected(message, sequence, "--model", MODEL, *options)


def test_invalid_inputs_are_rejected(sequence, tmp_path):
    classes = tmp_path / "classes"
    (classes / "car").mkdir(parents=True)
    assert_rejected("--model is required", sequence)
    assert_rejected(f"{classes} is not a sequence", sequence, classes, "--model", MODEL)
    assert_rejected(f"{classes} is not a sequence", classes, sequence, "--model", MODEL)
    assert_rejected("--target-range applies only to sequences", classes, "--target-range", 9)

    boxes = sequence / "boxes.csv"
    original = boxes.read_bytes()
    assert_rejected("--report", sequence, "--model", MODEL, "--report", boxes)
    assert boxes.read_bytes() == original
    update_rows(boxes, lambda _: {"x": 5000})
    assert_rejected("boxes.csv: line 2", sequence, "--model", MODEL)
    (sequence / "sweeps/000000.bin").write_bytes(b"short")
    assert_rejected("000000.bin", sequence, "--model", MODEL)
    update_rows(boxes, lambda row: {"label": row["label"].replace("car", "Car")})
    assert_rejected("differ only by case", sequence, "--model", MODEL)
    update_rows(sequence / "sweeps.csv", lambda _: {"labelled": 0})
    assert_rejected("has no labelled sweep", sequence, "--model", MODEL)


def make_length_the_longer_side(row):
    if float(row["length"]) >= float(row["width"]):
        return {}
    return {"length": row["width"], "width": row["length"], "yaw": float(row["yaw"]) + math.pi / 2}


@pytest.mark.parametrize(
    ("name", "options"), [("nuscenes-0655", []), ("kitti-object", ["--labelled-azimuth", "-38,38"])]
)
def test_agrees_with_the_reference_scorer(name, options, tmp_path):
    if not (SHARED_TOOLS / "score-sweeps").exists():
        pytest.skip(f"the reference scorer is not in {SHARED_TOOLS}")
    pytest.importorskip("scipy")
    check_output(sys.executable, SHARED_TOOLS / "unpack-sweeps", tmp_path, name)
    directory, detections = tmp_path / name, tmp_path / "detections.jsonl"
    groups = evaluate(directory, *options)["groups"]
    # The same solids. The reference scorer compares yaw as written, and anyview the longer sides.
    update_rows(directory / "boxes.csv", make_length_the_longer_side)
    files = sorted(directory.glob("sweeps/*.bin"))
    detections.write_text(run("find", *files, "--model", MODEL, "--json").stdout)
    expected = json.loads(
        check_output(sys.executable, SHARED_TOOLS / "score-sweeps", directory, detections)
    )
    assert groups.keys() == expected.keys()
    assert expected["vehicle"]["recall"] > 0.2
    for group, figures in expected.items():
        # The reference scorer does not level the labelled boxes, which moves them by centimetres.
        # That shows in the headings, and in the median IoU of a few small boxes.
        if figures["targets"] < 20:
            iou = figures.pop("footprint_iou", None)
            assert groups[group]["footprint_iou"] == pytest.approx(iou, abs=0.05)
        heading_error = figures.pop("heading_error", None)
        assert groups[group]["heading_error"] == pytest.approx(heading_error, abs=0.1)
        assert {key: groups[group][key] or 0 for key in figures} == pytest.approx(figures, abs=0.01)
