"""`anyview find`: its inputs, its results and its output files."""

import shutil
import struct

import numpy as np
import pytest
from gateways import read_points
from programs import ROOT, run, run_json

import anyview

DEMO_LABELS = ["bus", "car", "cyclist", "person", "truck", "van"]
STORED_MODELS = ROOT / "tests/stored_models/format-1"


def get_classified(objects):
    return [item for item in objects if not item["unknown"]]


def get_sorted_labels(objects):
    return sorted(item["label"] for item in get_classified(objects))


def get_object(objects, label):
    [match] = [item for item in get_classified(objects) if item["label"] == label]
    return match


def read_png_size(path):
    data = path.read_bytes()
    assert data.startswith(b"\x89PNG")
    return struct.unpack(">II", data[16:24])


@pytest.fixture(scope="module")
def street_points(demo, tmp_path_factory):
    return read_points(demo / "street.ply", tmp_path_factory.mktemp("street"))


@pytest.fixture(scope="module")
def street_objects(demo, model):
    return run_json("find", demo / "street.ply", "--model", model)


def test_results_are_equal_in_process_and_on_server(demo, server, street_objects):
    assert get_sorted_labels(street_objects) == DEMO_LABELS
    assert street_objects[0]["ground"] == pytest.approx({"tilt": 4, "height": 2.5}, abs=0.1)
    assert run_json("find", demo / "street.ply", "--server", server.address) == street_objects
    assert "tilted by 4.0°" in (demo / "output.txt").read_text()


def test_json_has_estimated_box_score_and_unknown_reason(street_objects):
    for item in street_objects:
        assert item["estimated_box"].keys() == item["box"].keys()
        assert 0 <= item["detection_score"] <= 1
        assert ("unknown_reason" in item) == item["unknown"]
    for item in get_classified(street_objects):
        assert item["estimated_box"] != item["box"]
        assert item["estimated_box"]["centre"] == pytest.approx(item["box"]["centre"], abs=3)
    rows = [row for item in street_objects for row in item["rows"]]
    assert len(rows) == len(set(rows))


def test_table_lists_classified_objects_and_counts_others(demo, model, street_objects):
    arguments = ["find", demo / "street.ply", "--model", model]
    _, _, *table, summary = run(*arguments).stdout.splitlines()
    assert [line.split()[:3] for line in table] == [
        [str(item["object"]), item["label"], f"{item['detection_score']:.0%}"]
        for item in get_classified(street_objects)
    ]
    reasons = [item["unknown_reason"] for item in street_objects if item["unknown"]]
    counts = ", ".join(f"{reasons.count(reason)} {reason}" for reason in sorted(set(reasons)))
    assert summary == f"unknown: {counts} (--all lists them)"
    complete_table = run(*arguments, "--all").stdout
    assert len(complete_table.splitlines()) == 2 + len(street_objects)
    assert complete_table.count("unknown (") == len(reasons)


def test_rows_index_the_file_including_no_returns(street_points, model, street_objects, tmp_path):
    padded = np.vstack([[[np.nan] * 3, [0, 0, 0]], street_points])
    np.savetxt(tmp_path / "street.csv", padded, delimiter=",", header="x,y,z", comments="")
    objects = run_json("find", tmp_path / "street.csv", "--model", model)
    assert [item["rows"] for item in objects] == [
        [row + 2 for row in item["rows"]] for item in street_objects
    ]


def test_sequence_poses_put_boxes_in_world_frame(street_points, model, street_objects, tmp_path):
    for name in ("a", "b"):
        np.save(tmp_path / f"{name}.npy", street_points)
    files = [item["file"] for item in run_json("find", tmp_path, "--model", model)]
    assert files == [str(tmp_path / f"{name}.npy") for name in "ab" for _ in street_objects]

    pitch = f"0,{np.sin(np.radians(2))},0,{np.cos(np.radians(2))}"
    (tmp_path / "sweeps.csv").write_text(f"path,x,y,z,qx,qy,qz,qw\nb.npy,1000,-50,12.5,{pitch}\n")
    actual = get_object(run_json("find", tmp_path, "--model", model), "bus")
    assert actual["file"] == str(tmp_path / "b.npy")
    for key in ("box", "estimated_box"):
        expected = np.add(get_object(street_objects, "bus")[key]["centre"], [1000, -50, 10])
        assert actual[key]["centre"] == pytest.approx(expected, abs=0.5)
    result = run("find", tmp_path, "--out", tmp_path / "sweeps.csv", ok=False)
    assert "would replace the input" in result.stderr


def test_upside_down_sweep_has_no_classified_object_and_gets_hint(street_points, model, tmp_path):
    np.save(tmp_path / "flipped.npy", street_points * [1, -1, -1])
    arguments = ["find", tmp_path / "flipped.npy", "--model", model]
    result = run(*arguments)
    assert "upside_down" in result.stdout and "%" not in result.stdout
    assert "--up" in result.stderr and "--pose" in result.stderr
    assert "bus" in get_sorted_labels(run_json(*arguments, "--up=-z"))


def test_float32_sweep_far_from_origin_is_refused(street_points, server):
    offset = np.array([150_000, 0, 0])
    with anyview.Client(server.address) as client:
        with pytest.raises(anyview.AnyviewError) as failure:
            client.find_objects((street_points + offset).astype(np.float32))
        assert failure.value.reason == "LOW_PRECISION"
        assert client.find_objects(street_points + offset.astype(np.float64)).objects


def test_crops_are_level_and_never_replace_other_files(demo, model, street_objects, tmp_path):
    arguments = ["find", demo / "street.ply", "--model", model, "--crops", tmp_path]
    run(*arguments)
    run(*arguments)
    assert len(list(tmp_path.iterdir())) == len(street_objects)
    bus = get_object(street_objects, "bus")
    crop = tmp_path / f"street-{bus['object']:03}-bus.ply"
    [verdict] = run_json("classify", crop, "--model", model)
    # The scores differ: `find` classifies a sample of the points, and adds the detector's scores.
    assert (verdict["label"], verdict["unknown"]) == ("bus", False)
    assert verdict["points_used"] == len(bus["rows"])
    assert 0 < run_json("inspect", crop)[0]["min"][2] < 0.3
    crop.write_text("another site's")
    run(*arguments)
    assert crop.read_text() == "another site's"
    assert crop.with_stem(f"{crop.stem}-2").exists()


def test_no_model_gives_the_clusters_of_a_model_without_detector(demo):
    clusters = run_json("find", demo / "street.ply", "--no-model")
    assert clusters[0].keys() == {"file", "object", "box", "clearance", "ground", "rows"}
    objects = run_json("find", demo / "street.ply", "--model", STORED_MODELS / "separation.anyview")
    assert [item["rows"] for item in clusters] == [item["rows"] for item in objects]
    assert all(item["estimated_box"] == item["box"] for item in objects)
    result = run("find", demo / "street.ply", "--no-model", "--model", "road", ok=False)
    assert "excludes" in result.stderr


def test_writes_colored_cloud_and_picture(demo, model, street_objects, street_points, tmp_path):
    arguments = ["find", demo / "street.ply", "--model", model, "--out"]
    for name in ("a.csv", "b.pcd", "c.png"):
        run(*arguments, tmp_path / name)
    table = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1)
    colors = [np.unique(table[item["rows"], 3:], axis=0) for item in street_objects]
    assert len(np.unique(np.vstack(colors), axis=0)) == len(DEMO_LABELS) + 1
    reports = run_json("inspect", tmp_path / "b.pcd", tmp_path / "c.ply")
    assert [report["points"] for report in reports] == [len(street_points)] * 2
    # The picture has the scene's aspect ratio, within a margin of 100 pixels.
    width, height = np.subtract(read_png_size(tmp_path / "a.png"), 200)
    extent = np.ptp(table[:, :2], axis=0)
    assert width / height == pytest.approx(extent[0] / extent[1], rel=0.25)

    copy = shutil.copy(demo / "street.ply", tmp_path)
    run("find", copy, demo / "street.ply", "--out", tmp_path / "both")
    assert len(list((tmp_path / "both").iterdir())) == 4
    assert "would replace" in run("find", copy, "--out", copy, ok=False).stderr
    result = run("find", copy, copy, "--out", tmp_path / "d.ply", ok=False)
    assert "give a directory" in result.stderr


def test_picture_distinguishes_labels_in_other_scripts(demo, tmp_path):
    """Characters without a glyph would all be drawn as the same box."""
    pictures = set()
    labels = ["巴士", "汽车", "ад", "яд", "سيارة"]
    for index, label in enumerate(labels):
        shutil.copytree(demo / "scans/bus", tmp_path / f"{index}/{label}")
        model = tmp_path / "m.anyview"
        options = ["--method", "separation", "--unknown-rate", 0]
        run("train", tmp_path / str(index), *options, "--out", model)
        result = run("find", demo / "street.ply", "--model", model, "--out", tmp_path / "s.ply")
        assert label in result.stdout
        pictures.add((tmp_path / "s.png").read_bytes())
    assert len(pictures) == len(labels)


def test_background_leaves_only_new_objects(
    demo, model, server, street_objects, street_points, tmp_path
):
    empty_street = np.delete(street_points, get_object(street_objects, "van")["rows"], axis=0)
    for seed in range(3):
        noise = np.random.default_rng(seed).normal(0, 0.02, empty_street.shape)
        np.save(tmp_path / f"{seed}.npy", empty_street + noise)
    for options in (["--model", model], ["--server", server.address]):
        objects = run_json("find", demo / "street.ply", *options, "--background", tmp_path)
        assert [item["label"] for item in objects] == ["van"]


def test_classify_and_stream_strip_the_ground(model, server, tmp_path):
    scan = tmp_path / "with-ground.ply"
    sensor = ["--beams", 64, "--lowest-beam=-20", "--highest-beam", 15, "--range", 10]
    run("simulate", "sample:person", *sensor, "--ground", 3, "--out", scan)
    [unstripped] = run_json("classify", scan, "--model", model)
    [stripped] = run_json("classify", scan, "--model", model, "--strip-ground")
    assert (stripped["label"], stripped["unknown"]) == ("person", False)
    assert stripped["points_used"] < unstripped["points_used"] / 2
    streamed = run_json("stream", scan, "--server", server.address, "--strip-ground")
    assert streamed[-1] == stripped
