import json
import shutil
import subprocess

import pytest
from browser import CHROMIUM_FLAGS
from programs import Server, run, run_json

SAMPLE_SHAPES = ["sample:car", "sample:person", "sample:truck"]


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    directory = tmp_path_factory.mktemp("views")
    for split, seed in (("train", 1), ("test", 2)):
        run("simulate", *SAMPLE_SHAPES, "--views", 30, "--seed", seed, "--out", directory / split)
    return directory


def test_simulate_is_deterministic_and_rejects_invalid_arguments(views, tmp_path):
    run(
        "simulate",
        *SAMPLE_SHAPES,
        "--views",
        30,
        "--threads",
        1,
        "--out",
        tmp_path / "repeated",
        "--picture",
        tmp_path / "p.png",
    )
    repeated, first, other = (
        (directory / "car/0007.ply").read_bytes()
        for directory in (tmp_path / "repeated", views / "train", views / "test")
    )
    assert repeated == first != other
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    assert "not empty" in run("simulate", "sample:car", "--out", views / "train", ok=False).stderr
    mixed = run(
        "simulate", "sample:car", "--out", tmp_path / "a.ply", "--pixel", 1, "--beams", 16, ok=False
    )
    assert "not both" in mixed.stderr
    assert "--pixel" in mixed.stderr


@pytest.mark.parametrize(
    ("options", "min_accuracy"),
    [
        (["separation"], 0.98),
        (["separation", "--decision", "jsd", "--norm", 1], 0.98),
        (["separation", "--norm", 4, "--pixel", 0.2], 0.98),
        (["separation", "--align-to-sensor"], 0.98),
        (["range", "--decision", "jsd"], 0.6),
    ],
)
def test_histogram_methods_train_and_serve(views, tmp_path, options, min_accuracy):
    model = tmp_path / "m.anyview"
    run(
        "train", views / "train/manifest.csv", "--no-detector", "--out", model, "--method", *options
    )
    assert (
        run_json("evaluate", views / "test/manifest.csv", "--model", model)[0]["accuracy"]
        >= min_accuracy
    )
    scan = [views / "test/car/0000.ply", "--sensor", "500,500,200"]
    with Server(tmp_path) as server:
        assert run_json("stream", *scan, "--server", server.address)[-1:] == run_json(
            "classify", *scan, "--model", model
        )


def test_range_method_requires_sensor_position(views, tmp_path):
    assert (
        "sensor's position"
        in run(
            "train", views / "train", "--out", tmp_path / "m.anyview", "--method", "range", ok=False
        ).stderr
    )


def test_incremental_class_update_equals_retraining(views, tmp_path):
    for part, labels in (("first", ["car", "person"]), ("more", ["truck"])):
        for label in labels:
            shutil.copytree(views / "train" / label, tmp_path / part / label)
    initial, extended, reduced, complete = (tmp_path / f"{name}.anyview" for name in "abcd")
    run("train", tmp_path / "first", "--method", "separation", "--out", initial)
    run("train", tmp_path / "more", "--add-to", initial, "--out", extended)
    run("remove", extended, "truck", "--out", reduced)
    run("train", views / "train", "--method", "separation", "--out", complete)
    assert extended.read_bytes() == complete.read_bytes()
    assert reduced.read_bytes() == initial.read_bytes()


def test_render_clouds_trains_on_dense_clouds(views, tmp_path):
    for label in ("car", "person"):
        run(
            "simulate",
            f"sample:{label}",
            "--pixel",
            0.02,
            "--range-resolution",
            0.02,
            "--azimuth",
            "45,135,225,315",
            "--out-format",
            "csv",
            "--out",
            tmp_path / label,
        )
        (tmp_path / "dense" / label).mkdir(parents=True)
        (tmp_path / "dense" / label / "all.csv").write_text(
            "".join(f.read_text() for f in (tmp_path / label / label).glob("*"))
        )
    run(
        "train",
        tmp_path / "dense",
        "--render-clouds",
        "--method",
        "separation",
        "--out",
        tmp_path / "m.anyview",
    )
    scans = sorted(views.glob("test/[cp]*/*.ply"))
    assert len(scans) == 60
    assert [
        v["label"] for v in run_json("classify", *scans, "--model", tmp_path / "m.anyview")
    ] == [s.parent.name for s in scans]


MARKUP_LABEL = "=<img src=x onerror=document.title='pwned'>&\""


@pytest.fixture(scope="module")
def markup_mesh(tmp_path_factory):
    path = tmp_path_factory.mktemp("markup") / f"{MARKUP_LABEL}.obj"
    path.write_text("v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n")
    return path


def test_manifest_escapes_labels(markup_mesh, tmp_path):
    run("simulate", markup_mesh, "--out", tmp_path / "views")
    assert (tmp_path / "views/manifest.csv").read_text().splitlines()[1].startswith("\"'=<img")
    [report] = run_json(
        "train",
        tmp_path / "views/manifest.csv",
        "--method",
        "separation",
        "--out",
        tmp_path / "m.anyview",
    )
    assert report["classes"][0]["label"] == MARKUP_LABEL


@pytest.fixture(scope="module")
def study(markup_mesh):
    page = markup_mesh.parent / "study.html"
    run("study", "sample:car", markup_mesh, "--trials", 20, "--out", page)
    return page


def test_study_writes_json_report(study):
    report = json.loads(study.with_suffix(".json").read_text())
    assert (
        report["correct"]["vote"] == report["correct"]["upright"] == {"car": 20, MARKUP_LABEL: 20}
    )
    assert [step["value"] for step in report["experiments"]["pixel"]] == [0.1, 0.2, 0.3, 0.4, 0.5]
    within, between, _ = report["separation"]["comparisons"]
    assert len(within["jsd"]) == 37
    assert 10 * within["mean_jsd"] < min(
        between["mean_jsd"], report["range"]["comparisons"][0]["mean_jsd"]
    )
    car = report["objects"][0]
    assert car["thinned"]["mean"] == pytest.approx(car["dense"], abs=0.003)


def test_study_html_escapes_labels_in_browser(study, tool, tmp_path):
    command = [
        tool("chromium"),
        *CHROMIUM_FLAGS,
        f"--user-data-dir={tmp_path}",
        "--dump-dom",
        study.as_uri(),
    ]
    page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert "<title>Viewpoint study: car, =&lt;img src=x" in page
    assert page.count("<svg") == 16
    assert page.count("<img width") == page.count('src="data:image/png') == 16
    assert '<img src="x"' not in page
