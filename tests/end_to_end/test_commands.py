import shutil
import unicodedata

import numpy as np
import pytest
from programs import Server, run, run_json


def get_example_counts(report):
    return {c["label"]: c["examples"] for c in report["classes"]}


def test_demo_classifies_unseen_objects_and_settles_early(demo):
    output = (demo / "output.txt").read_text()
    assert "6 of 6 named correctly" in output
    assert "settled" in output


def test_in_process_unary_and_streamed_verdicts_are_equal(demo, model, server):
    files = sorted(demo.glob("unseen/*"))
    assert len(files) == 6
    options = [*files, "--pose", "5e6,-3,2,0,0,40"]
    local = run_json("classify", "--model", model, *options)
    assert [v["label"] for v in local] == [file.stem for file in files]
    remote = ["--server", server.address, "--model", "demo", *options]
    assert run_json("classify", *remote) == local
    streamed = run_json("stream", "--chunk", 7, *remote)
    assert [v for v in streamed if v["final"]] == local
    assert len(streamed) > 100


def test_bad_files_are_reported_and_the_others_are_classified(demo, model, server, tmp_path):
    (tmp_path / "few.xyz").write_text("1 2 3\n1 2 3\n")
    files = [
        demo / "unseen/car.ply",
        tmp_path / "missing.ply",
        tmp_path / "few.xyz",
        demo / "unseen/bus.ply",
    ]
    for command in (
        ["classify", "--model", model],
        ["classify", "--server", server.address],
        ["stream", "--chunks", 1, "--server", server.address],
    ):
        result = run(*command, *files, ok=False)
        assert [line.split()[1] for line in result.stdout.splitlines()] == ["car", "bus"]
        assert "missing.ply: cannot open the file" in result.stderr
        assert "few.xyz: too few distinct points" in result.stderr


def test_wrong_units_and_low_precision_are_rejected_by_every_command(demo, model, server, tmp_path):
    car, distant_car = demo / "unseen/car.ply", tmp_path / "far.npy"
    run("convert", car, tmp_path / "car.csv")
    np.save(
        distant_car,
        (np.loadtxt(tmp_path / "car.csv", delimiter=",", skiprows=1) + [5e5, 4e6, 0]).astype("f4"),
    )
    for command in (
        ["classify", "--model", model],
        ["classify", "--server", server.address],
        ["stream", "--server", server.address],
    ):
        assert "--units" in run(*command, car, "--units", "km", ok=False).stderr
        assert "float32" in run(*command, distant_car, ok=False).stderr


def test_train_accepts_scans_and_meshes_and_ignores_unrelated_files(demo, tmp_path):
    data = tmp_path / "data"
    for label, name in (("car", "Pkw größer"), ("person", "train")):
        for split, prefix in (("train", "0"), ("test", "1")):
            (data / name / split).mkdir(parents=True)
            for scan in (demo / "scans" / label).glob(f"{prefix}*"):
                shutil.copy(scan, data / name / split)
    (data / "box").mkdir()
    (data / "box/box.obj").write_text(
        "v 0 0 0\nv 3 0 0\nv 0 3 0\nv 0 0 3\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n"
    )
    for unrelated_name in (
        ".DS_Store",
        "README",
        "README.txt",
        "box.mtl",
        "._box.obj",
        "Thumbs.db",
    ):
        (data / "box" / unrelated_name).write_text("junk")
    (data / "train/train/few.xyz").write_text("1 2 3\n")
    output_path = tmp_path / "new/m.anyview"
    result = run("train", data, "--no-detector", "--out", output_path)
    assert "skipped" in result.stderr and "few.xyz" in result.stderr
    assert "length" in result.stdout
    assert get_example_counts(run_json("models", output_path)[0]) == {
        "Pkw größer": 10,
        "box": 1,
        "train": 10,
    }
    [report] = run_json("evaluate", data, "--model", output_path)
    assert (report["objects"], report["accuracy"], report["confusion"]) == (
        20,
        1,
        [[10, 0], [0, 10]],
    )

    (data / "box/truncated.ply").write_text("ply\n")
    assert (
        "truncated.ply"
        in run("train", data, "--out", output_path, "--method", "separation", ok=False).stderr
    )
    assert run_json("models", output_path)[0]["method"] == "separation"


MANIFEST_ENCODERS = {
    "plain": lambda text: text.encode(),
    "excel": lambda text: ("\ufeffsep=;\n" + text.replace(",", ";")).replace("\n", "\r\n").encode(),
    "unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "title": lambda text: (
        "My scans, 2024\n\n" + text.replace("path,label", '"PATH", Label ') + ",,,\n"
    ).encode(),
    "windows": lambda text: text.replace("/", "\\").encode(),
    "macos": lambda text: unicodedata.normalize("NFD", text).encode(),
}


@pytest.fixture
def manifest_text(demo, tmp_path):
    """Two folds, whose rows differ in units and up axis."""
    (tmp_path / "où ça").mkdir()
    text = "path,label,fold,units,up\n"
    for label, name in (("bus", "grand café"), ("person", "piéton")):
        for i in range(4):
            file = f"où ça/{label} {i}.pcd"
            run(
                "convert",
                demo / f"scans/{label}/0{i}.ply",
                tmp_path / file,
                *(["--units", "km", "--up=-z"] if i < 2 else []),
            )
            text += f"{file},{name},{i % 2},{'mm,-z' if i < 2 else ','}\n"
    return text


@pytest.mark.parametrize("form", MANIFEST_ENCODERS)
def test_manifest_is_read_in_each_saved_form(manifest_text, model, tmp_path, form):
    (tmp_path / "m.csv").write_bytes(MANIFEST_ENCODERS[form](manifest_text))
    [report] = run_json("evaluate", tmp_path / "m.csv", "--model", model, "--fold", 0)
    assert [c["label"] for c in report["classes"]] == ["bus", "grand café", "person", "piéton"]
    # The model has other labels for the same two classes.
    assert report["confusion"] == [[0, 0, 0, 0], [2, 0, 0, 0], [0, 0, 0, 0], [0, 0, 2, 0]]
    assert report["unknown_rate"] == 0


def test_non_utf8_manifest_error_names_the_encoding_option(manifest_text, tmp_path):
    train = ["train", tmp_path / "m.csv", "--out", tmp_path / "m.anyview", "--method", "separation"]
    # The first is invalid UTF-8, although its label and path concatenate to a valid sequence.
    for content in (b"path,label\n\x88a.ply,car\xc4\n", manifest_text.encode("cp1252")):
        (tmp_path / "m.csv").write_bytes(content)
        assert "--encoding" in run(*train, ok=False).stderr
    [report] = run_json(*train, "--encoding", "windows-1252", "--hold-out", 1)
    assert get_example_counts(report) == {"grand café": 2, "piéton": 2}


def test_evaluate_prints_class_metrics_and_confusion_matrix(demo):
    text = run("evaluate", demo / "scans", "--method", "separation", "--folds", 3).stdout
    for expected_text in (
        "precision",
        "recall",
        "F1",
        "confusion matrix",
        "cyclist",
        "fold 2",
        "mean",
    ):
        assert expected_text in text


def test_corrupt_model_is_reported_and_other_models_are_served(demo, model, tmp_path):
    shutil.copy(model, tmp_path / "good.anyview")
    content = bytearray(model.read_bytes())
    content[5000] ^= 1
    (tmp_path / "bad.anyview").write_bytes(content)
    car = demo / "unseen/car.ply"
    assert "checksum" in run("classify", car, "--model", tmp_path / "bad.anyview", ok=False).stderr
    with Server(tmp_path) as server:
        assert "bad.anyview: the model file is damaged" in server.log()
        assert (
            "checksum"
            in run("classify", car, "--server", server.address, "--model", "bad", ok=False).stderr
        )
        assert (
            "unknown model 'nope'"
            in run("stream", car, "--server", server.address, "--model", "nope", ok=False).stderr
        )
        assert (
            run_json("classify", car, "--server", server.address, "--model", "good")[0]["label"]
            == "car"
        )
        assert [m["name"] for m in run_json("models", "--server", server.address)] == ["good"]


@pytest.fixture
def dataset(demo, tmp_path):
    """A directory with bus/0.ply to bus/2.ply, and the same for person."""
    for label in ("bus", "person"):
        (tmp_path / "data" / label).mkdir(parents=True)
        for i in range(3):
            shutil.copy(demo / f"scans/{label}/0{i}.ply", tmp_path / f"data/{label}/{i}.ply")
    return tmp_path / "data"


def write_manifest(dataset, column, rows):
    path = dataset / "manifest.csv"
    path.write_text("\n".join([f"path,label,{column}", *rows]))
    return path


def assert_train_and_evaluate_fail(data, expected_text):
    model_path = data.parent / "rejected.anyview"
    for command in (["train", "--out", model_path], ["evaluate"]):
        result = run(*command, data, "--method", "separation", ok=False)
        assert expected_text in result.stderr and not result.stdout
    assert not model_path.exists()


@pytest.mark.parametrize("alias", ["bus/0.ply", "person/../bus/0.ply", "link.ply", "copy.ply"])
def test_file_in_training_and_test_split_of_a_manifest_is_rejected(dataset, alias):
    (dataset / "link.ply").symlink_to("bus/0.ply")
    shutil.copy(dataset / "bus/0.ply", dataset / "copy.ply")
    rows = ["bus/0.ply,bus,train", "person/0.ply,person,train", f"{alias},bus,test"]
    assert_train_and_evaluate_fail(write_manifest(dataset, "split", rows), "in the test split")


def test_file_in_training_and_test_directory_is_rejected(dataset):
    (dataset / "bus/test").mkdir()
    shutil.copy(dataset / "bus/0.ply", dataset / "bus/test")
    assert_train_and_evaluate_fail(dataset, "identical content")


@pytest.mark.parametrize("other_fold", ["b", ""])
def test_file_inside_and_outside_a_held_out_fold_is_rejected(dataset, other_fold):
    rows = ["bus/0.ply,bus,a", "person/0.ply,person,b", f"bus/0.ply,bus,{other_fold}"]
    manifest = write_manifest(dataset, "fold", rows)
    for command in (
        ["train", "--hold-out", "a", "--out", dataset / "m.anyview"],
        ["evaluate"],
        ["evaluate", "--fold", "a"],
    ):
        assert "are the same file" in run(*command, manifest, ok=False).stderr


def test_duplicate_in_two_random_folds_is_rejected(dataset):
    shutil.copy(dataset / "bus/0.ply", dataset / "bus/copy.ply")
    stderr = run("evaluate", dataset, "--folds", 4, ok=False).stderr
    assert "copy.ply in fold" in stderr and "identical content" in stderr


def test_labels_that_differ_only_by_case_are_rejected(dataset):
    rows = ["bus/0.ply,vélo,train", "person/0.ply,person,train", "bus/1.ply,VÉLO,test"]
    assert_train_and_evaluate_fail(write_manifest(dataset, "split", rows), "differ only by case")
    (dataset / "Bus").mkdir()
    (dataset / "bus/0.ply").rename(dataset / "Bus/0.ply")
    assert_train_and_evaluate_fail(dataset, "differ only by case")


def test_label_that_differs_from_the_model_only_by_case_is_rejected(dataset, tmp_path):
    model_path = tmp_path / "m.anyview"
    run("train", dataset, "--method", "separation", "--out", model_path)
    (dataset / "bus").rename(dataset / "Bus")
    for command in (
        ["evaluate", "--model", model_path],
        ["train", "--add-to", model_path, "--out", model_path],
    ):
        stderr = run(*command, dataset, ok=False).stderr
        assert "'Bus' (data set) and 'bus' (model) differ only by case" in stderr


@pytest.mark.parametrize(
    ("command", "expected_flags"),
    [
        ("inspect header.csv", "--columns"),
        ("inspect number.csv", "--decimal --columns"),
        ("inspect wide.npy", "--columns"),
        ("inspect odd.bin", "--stride"),
        ("inspect binary.dat", "--format --encoding"),
        ("inspect m.anyview", "--model"),
        ("classify data/bus/0.ply --model m.anyview --units km", "--units"),
        ("find data/bus/0.ply --units 1e6", "--units"),
        ("simulate mesh.obj --units km --out v.ply", "--units"),
        ("simulate mesh.obj --pixel 1 --beams 16 --out v.ply", "--pixel --beams"),
        ("evaluate data --units km", "--units --lattice"),
        ("evaluate data --intensity", "--intensity"),
        ("evaluate data --method range --intensity", "--intensity --method"),
        ("evaluate data --norm 1", "--norm --method"),
        ("evaluate data --decision jsd", "--decision --method"),
        ("evaluate data --grid 10", "--method"),
        ("evaluate data --aligned", "--aligned --method"),
        ("evaluate data --method vhog --lattice 1", "--lattice"),
        ("evaluate data --method separation --align-to-sensor", "--pose --sensor"),
        ("evaluate single.csv", "--model"),
    ],
)
def test_error_names_the_flags_that_resolve_it(dataset, model, command, expected_flags):
    directory = dataset.parent
    shutil.copy(model, directory / "m.anyview")
    np.save(directory / "wide.npy", np.ones((100, 100)))
    for name, content in {
        "header.csv": b"a,b,c,d\n1,2,3,4\n",
        "number.csv": b"x,y,z\n" + b"1.5,2.5,3.5\n" * 9 + b"1.5,two,3.5\n",
        "odd.bin": bytes(1001),
        "binary.dat": bytes(range(256)),
        "mesh.obj": b"v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n",
        "single.csv": b"path,label\ndata/bus/0.ply,bus\n",
    }.items():
        (directory / name).write_bytes(content)
    stderr = run(*command.split(), cwd=directory, ok=False).stderr
    for flag in expected_flags.split():
        assert flag in stderr
