import csv

import numpy as np
import pytest
from programs import Server, run, run_json

LABELS = ["bus", "car", "person"]


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    """Asymmetric solids of three aspect ratios, with a train and a test split."""
    directory, random = tmp_path_factory.mktemp("shapes"), np.random.default_rng(1)
    for label, size in zip(LABELS, [(6, 1.5, 1), (3, 2.5, 0.5), (1, 1.4, 2)], strict=True):
        for i in range(12):
            points = random.normal(size=(800, 3))
            points = np.abs(points / np.linalg.norm(points, axis=1, keepdims=True)) ** 2
            path = directory / label / ("test" if i < 4 else "train") / f"{i}.npy"
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, points * size * random.uniform(0.95, 1.05, 3))
    return directory


@pytest.mark.parametrize(
    "flags", [["vhog"], ["vhog", "--classifier", "network", "--grid", 20], ["any-pose"]], ids=str
)
def test_in_process_unary_and_streamed_verdicts_agree(shapes, tmp_path, flags):
    run("train", shapes, "--method", *flags, "--out", tmp_path / "shapes.anyview")
    files = sorted(shapes.glob("*/test/*"))
    verdicts = run_json("classify", *files, "--model", tmp_path / "shapes.anyview")
    assert [verdict["label"] for verdict in verdicts] == [file.parts[-3] for file in files]
    with Server(tmp_path) as server:
        assert run_json("classify", *files, "--server", server.address) == verdicts
        assert [
            v for v in run_json("stream", *files, "--server", server.address) if v["final"]
        ] == verdicts


def test_rotated_shapes_need_pose_normalization(shapes, tmp_path):
    arguments = ["evaluate", shapes, "--method", "vhog", "--grid", 10, "--rotate", "--repeats", 2]
    arguments += ["--sweep", "aligned=false,true", "--timing", "--report", tmp_path / "page.html"]
    normalized, aligned = run_json(*arguments, "--predictions", tmp_path / "labels.csv")
    assert normalized["accuracy"] == 1
    assert aligned["accuracy"] < 0.8
    with (tmp_path / "labels.csv").open() as file:
        assert len(list(csv.DictReader(file))) == 2 * 2 * 12
    assert f"{aligned['accuracy']:.3f}" in (tmp_path / "page.html").read_text()


def test_exported_descriptors_depend_only_on_the_seed(shapes, tmp_path):
    def export_descriptors(seed):
        layout = ["--grid", 8, "--cell", 4, "--polar-bins", 2, "--aligned"]
        run("evaluate", shapes, "--method", "vhog", *layout, "--rotate", "--seed", seed,
            "--descriptors", tmp_path / "d.npy")  # fmt: skip
        return np.load(tmp_path / "d.npy")

    first = export_descriptors(1)
    assert first.shape == (12, 8 * 2 * 4)
    assert np.linalg.norm(first, axis=1) == pytest.approx(1)
    assert np.array_equal(first, export_descriptors(1))
    assert not np.array_equal(first, export_descriptors(2))


@pytest.mark.parametrize(
    ("flags", "expected_message"),
    [(["--method", "vhog", "--cell", 7], "do not tile"), (["--grid", 20], "vhog"),
     (["--sweep", "colour=red"], "not a training option")],
)  # fmt: skip
def test_invalid_options_are_rejected_with_their_cause(shapes, flags, expected_message):
    assert expected_message in run("evaluate", shapes, *flags, ok=False).stderr
