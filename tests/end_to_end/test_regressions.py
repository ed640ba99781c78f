"""The sweeps and files of regressions.tar.xz, which have exact ground truth."""

import json
import tarfile

import numpy as np
import pytest
from conftest import SHARED_DATA
from gateways import read_points
from programs import run, run_json

SWEEP_FILES = [
    "ceiling-nearer.pcd",
    "ground-removed.pcd",
    "next-lane.pcd",
    "rain-spray.pcd",
    "semi-trailer.pcd",
    "wet-road-70.pcd",
]
POINT_FILES = [
    "epsg-2263-feet.las",
    "headerless-8-columns.csv",
    "ouster-sdk.csv.gz",
    "ouster-studio.csv",
    "packed-29-bytes.bin",
    "version-1.5.las",
    "withheld-1.2.las",
]
# Per-point labels. A positive one identifies a target; a target's base may go to it or the ground.
GROUND_LABEL, NOISE_LABEL, TARGET_BASE_LABEL = 0, -2, -3
MIN_SIGNIFICANT_POINT_COUNT = 20


@pytest.fixture(scope="module")
def case_directory(tmp_path_factory):
    archive = SHARED_DATA / "regressions.tar.xz"
    if not archive.exists():
        pytest.skip(f"{archive} does not exist")
    directory = tmp_path_factory.mktemp("regressions")
    with tarfile.open(archive) as tar:
        tar.extractall(directory)
    return directory / "regressions"


@pytest.fixture(scope="module")
def cases(case_directory):
    return {case["file"]: case for case in json.loads((case_directory / "cases.json").read_text())}


def assert_target_is_one_object(target, labels, points, objects):
    is_target = labels == target
    *others, best = sorted(objects, key=lambda item: is_target[item["rows"]].sum())
    assert all(is_target[item["rows"]].sum() < MIN_SIGNIFICANT_POINT_COUNT for item in others)
    object_labels = labels[best["rows"]]
    assert (object_labels == target).sum() >= 0.8 * is_target.sum()
    assert (object_labels[object_labels != TARGET_BASE_LABEL] == target).mean() >= 0.8
    dx, dy, dz = np.ptp(points[is_target], axis=0)
    length, _, height = best["box"]["size"]
    assert max(dx, dy) - 0.5 <= length <= np.hypot(dx, dy) + 0.5
    assert height == pytest.approx(dz, abs=0.5)


@pytest.mark.parametrize("name", SWEEP_FILES)
def test_built_in_model_segments_sweep(case_directory, cases, name, tmp_path):
    objects = run_json("find", case_directory / name)
    labels = np.load(case_directory / cases[name]["labels"])
    points = read_points(case_directory / name, tmp_path)[:, :3]
    assert len(points) == len(labels)
    if cases[name]["sensor_height"] is not None:
        ground = objects[0]["ground"]
        assert ground["height"] == pytest.approx(cases[name]["sensor_height"], abs=0.1)
        assert ground["tilt"] <= 2
    for target in set(labels[labels > 0]):
        assert_target_is_one_object(target, labels, points, objects)
    for item in objects:
        if len(item["rows"]) >= MIN_SIGNIFICANT_POINT_COUNT:
            for label in (GROUND_LABEL, NOISE_LABEL):
                assert (labels[item["rows"]] == label).mean() <= 0.5


@pytest.mark.parametrize("name", POINT_FILES)
def test_file_is_read_exactly_or_refused_with_the_option(case_directory, cases, name, tmp_path):
    expected = np.load(case_directory / cases[name]["expected"])
    options = cases[name]["options"] or []
    command = ["convert", case_directory / name, tmp_path / "points.csv"]

    def load_output():
        return np.loadtxt(tmp_path / "points.csv", delimiter=",", skiprows=1)

    run(*command, *options)
    np.testing.assert_allclose(load_output(), expected, rtol=0, atol=1e-3)
    result = run(*command, ok=None)
    if result.returncode == 0:
        # Without the options, the intensity column may be unidentifiable, but not wrong.
        actual = load_output()
        np.testing.assert_allclose(actual, expected[:, : actual.shape[1]], rtol=0, atol=1e-3)
    else:
        assert options[0] in result.stderr
