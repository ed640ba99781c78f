"""Regression floors for the figures of docs/accuracy.md. Skipped without the public data sets."""

import csv
import json
import os
import sys
import tarfile
from collections import Counter
from statistics import mean

import pytest
from conftest import SHARED_DATA
from object_experiments import measure_early_stopping, measure_streaming, measure_vehicles
from programs import ROOT, check_output, run, run_json
from scoring import compute_f1
from sweep_experiments import measure_sydney_sweeps
from workspace import Workspace, classify_scans, list_files

NUSCENES_SEQUENCES = ["nuscenes-0103", "nuscenes-0553"]
KITTI_SEQUENCES = ["kitti-object", "kitti-tracking-0000"]


@pytest.fixture(scope="module")
def workspace(data, tmp_path_factory):
    return Workspace(data, tmp_path_factory.mktemp("workspace"))


def write_subset_manifest(dataset_directory, training_count, manifest):
    """Lists all test files, and about `training_count` evenly spaced training files per class."""
    rows = [("path", "label", "split")]
    for directory in list_files(dataset_directory, "*/train"):
        training_paths = list_files(directory, "*")
        label, stride = directory.parent.name, max(1, len(training_paths) // training_count)
        rows += [(path, label, "train") for path in training_paths[::stride]]
        rows += [(path, label, "test") for path in list_files(directory.parent, "test/*")]
    with manifest.open("w") as file:
        csv.writer(file).writerows(rows)
    return manifest


@pytest.fixture(scope="module")
def modelnet10_manifest(tmp_path_factory):
    archive = SHARED_DATA / "modelnet10.tar.xz"
    if not archive.exists():
        pytest.skip(f"{archive} does not exist")
    directory = tmp_path_factory.mktemp("modelnet10")
    with tarfile.open(archive) as tar:
        tar.extractall(directory)
    return write_subset_manifest(directory / "modelnet10", 30, directory / "subset.csv")


def test_list_files_rejects_a_pattern_without_matches(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"matches \*\.bin"):
        list_files(tmp_path, "*.bin")


def test_third_party_files_have_expected_counts_and_bounds(data):
    with (data / "formats/expected.tsv").open() as file:
        expectations = list(csv.DictReader(file, delimiter="\t"))
    assert len(expectations) >= 50
    for expected in expectations:
        result = run("inspect", data / "formats" / expected["file"], "--json", ok=None)
        if "install laszip" in result.stderr and not os.environ.get("ANYVIEW_REQUIRE_TOOLS"):
            continue
        assert result.returncode == 0, result.stderr
        report = json.loads(result.stdout)
        assert report["kind"] == expected["kind"]
        assert expected["finite_points"] in ("", str(report["points"]))
        for bound in ("min", "max"):
            assert report[bound] == pytest.approx(
                [float(expected[f"{bound}_{axis}"]) for axis in "xyz"], rel=1e-6, abs=1e-9
            )


def test_stride_of_every_kitti_object_is_detected(data):
    paths = list_files(data, "kitti-o*/**/*.bin")
    sizes = [16 * report["points"] for report in run_json("inspect", *paths)]
    assert sizes == [path.stat().st_size for path in paths]


# Each floor on a subset is about 0.02 below the score of release 0.2.0 on that subset.
def test_kitti_macro_f1(data, tmp_path):
    manifest = write_subset_manifest(data / "kitti-objects", 60, tmp_path / "subset.csv")
    [report] = run_json("evaluate", manifest)
    assert report["macro_f1"] >= 0.89


@pytest.mark.parametrize(("method", "min_accuracy"), [("any-pose", 0.815), ("vhog", 0.745)])
def test_rotated_modelnet10_accuracy(modelnet10_manifest, method, min_accuracy):
    [report] = run_json("evaluate", modelnet10_manifest, "--method", method, "--rotate")
    assert report["accuracy"] >= min_accuracy


def test_streamed_sydney_f1(workspace):
    metrics = measure_streaming(workspace)
    assert metrics["Sydney in 100-point chunks"] >= 0.8
    assert metrics["label agreement after a 5,000 km translation"] >= 0.97


def test_settled_label_agrees_with_final_label(workspace):
    metrics = measure_early_stopping(workspace)
    for order in ("scan order", "random order", "beam order"):
        assert metrics[f"{order}: agreement"] >= 0.98, order
    assert metrics["random order: settled by half"] >= 0.55
    assert metrics["scan order: settled by half"] >= 0.38


def test_vehicle_accuracy_from_one_mesh_per_class(workspace):
    metrics = measure_vehicles(workspace)
    assert mean(value for name, value in metrics.items() if "100 points" in name) >= 0.99
    assert min(value for name, value in metrics.items() if name.endswith("degrees")) >= 0.99
    assert metrics["error rate of 3 views"] <= metrics["error rate of 1 view"] / 2


def test_study_reproduces_watsons_experiments(data, tmp_path):
    meshes = [
        data / f"vehicles/{name}.obj" for name in ("car", "forklift", "forklift-without-forks")
    ]
    vehicles, forklifts = run_json("study", "--paper", *meshes, "--out", tmp_path / "study.html")

    def get_correct_counts(study, experiment, rule):
        return [list(step["correct"][rule].values()) for step in study["experiments"][experiment]]

    assert get_correct_counts(vehicles, "pixel", "vote") == [[100, 100]] * 5
    assert get_correct_counts(vehicles, "pixel with noise", "vote")[2] == [100, 100]
    assert min(get_correct_counts(vehicles, "pixel with noise", "vote")[4]) >= 90
    assert (
        vehicles["range"]["comparisons"][0]["mean_jsd"]
        >= 20 * vehicles["separation"]["comparisons"][0]["mean_jsd"]
    )
    # The forks are occluded from behind: the best possible mean is 89, with a deviation of 2.3.
    assert sum(get_correct_counts(forklifts, "pixel", "upright")[0]) >= 2 * 82
    assert sum(get_correct_counts(forklifts, "pixel with noise", "upright")[0]) >= 2 * 82


def test_sydney_sweep_recall(workspace):
    metrics = measure_sydney_sweeps(workspace)
    print(metrics)
    assert metrics["objects"] == 280
    assert min(metrics["level: recovered"], metrics["tilted: recovered"]) >= 0.88
    assert min(metrics["level: classified"], metrics["tilted: classified"]) >= 0.60
    assert metrics["loose crop, ground removed"] >= metrics["loose crop"] + 0.04
    assert metrics["exact crop, ground removed"] >= metrics["exact crop"] - 0.01


@pytest.fixture(scope="module")
def sweep_directory(tmp_path_factory):
    unpacker = SHARED_DATA.parent / "tools/unpack-sweeps"
    if not unpacker.exists():
        pytest.skip(f"{unpacker} does not exist")
    directory = tmp_path_factory.mktemp("sweeps")
    check_output(sys.executable, unpacker, directory, *NUSCENES_SEQUENCES, *KITTI_SEQUENCES)
    return directory


# Each floor is about 0.03 below the built-in model's figure, or 0.09 for KITTI's 39 pedestrians.
@pytest.mark.parametrize(
    ("names", "flags", "metrics", "floors"),
    [
        (
            NUSCENES_SEQUENCES,
            [],
            ("ap", "f1"),
            {"vehicle": (0.85, 0.84), "pedestrian": (0.94, 0.90)},
        ),
        (
            KITTI_SEQUENCES,
            ["--labelled-azimuth=-38,38"],
            ("ap", "f1"),
            {"vehicle": (0.82, 0.80), "pedestrian": (0.49, 0.42)},
        ),
        (
            NUSCENES_SEQUENCES,
            ["--track"],
            ("mota", "idf1"),
            {"vehicle": (0.81, 0.86), "pedestrian": (0.93, 0.95)},
        ),
        (
            KITTI_SEQUENCES[1:],
            ["--track", "--labelled-azimuth=-38,38"],
            ("mota", "idf1"),
            {"vehicle": (0.68, 0.83)},
        ),
    ],
    ids=["nuScenes", "KITTI", "nuScenes tracks", "KITTI tracks"],
)
def test_built_in_model_finds_real_objects(sweep_directory, names, flags, metrics, floors):
    sequences = [sweep_directory / name for name in names]
    [report] = run_json("evaluate", *sequences, "--model", ROOT / "models/road.anyview", *flags)
    for group, group_floors in floors.items():
        for metric, floor in zip(metrics, group_floors, strict=True):
            assert report["groups"][group][metric] >= floor, (group, metric)


def test_built_in_model_counts_a_real_crossing(sweep_directory, tmp_path):
    line = {"name": "road", "start": {"x": 1313, "y": 1041}, "end": {"x": 1295, "y": 1051}}
    (tmp_path / "site.json").write_text(json.dumps({"lines": [line]}))
    lines = run_json("track", sweep_directory / "nuscenes-0553", "--site", tmp_path / "site.json")
    counts = Counter(
        (event["direction"], "vehicle" if event["label"] in ("car", "truck") else event["label"])
        for event in lines
        if "event" in event
    )
    assert counts == {("left_to_right", "vehicle"): 7, ("left_to_right", "pedestrian"): 7}


def test_built_in_model_classifies_real_objects(workspace):
    scans = [
        scan._replace(label=scan.label.replace("van", "car"))
        for scan in workspace.list_kitti_scans("test")
    ]
    assert compute_f1(scans, classify_scans("road", scans), weighted=False) >= 0.89


def test_kitti_extraction_matches_published_objects(data, tmp_path):
    check_output(sys.executable, ROOT / "tests/accuracy/kitti.py", data / "kitti-sweeps", tmp_path)
    for name in ("pedestrian/train/0_Pedestrian_0.bin", "car/train/3_Car_0.bin"):
        actual, expected = run_json("inspect", tmp_path / name, data / "kitti-objects" / name)
        assert actual["points"] == pytest.approx(expected["points"], rel=0.03)
        assert actual["max"] == pytest.approx(expected["max"], abs=0.05)
