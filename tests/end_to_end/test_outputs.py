"""No command loses data or lets a name drive the terminal."""

import json
import os
import resource
import shutil
import signal
import subprocess

import numpy as np
import pytest
from programs import BIN, Server, run, run_json, wait_for

FAST_METHOD = ["--method", "separation"]
TETRAHEDRON = "v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n"
# ESC, BEL, LF, DEL, the C1 control CSI and a right-to-left override.
CONTROL_CHARACTERS = "\x1b\x07\n\x7f\x9b\u202e"


def read_tree(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.fixture
def workspace(demo, model, tmp_path, monkeypatch):
    """The working directory, with one input of every kind."""
    monkeypatch.chdir(tmp_path)
    manifest = "path,label,split\n"
    for label in ("bus", "person"):
        (tmp_path / "data" / label).mkdir(parents=True)
        for i, split in enumerate(["train", "train", "validation", "test"]):
            shutil.copy(demo / f"scans/{label}/0{i}.ply", f"data/{label}/{i}.ply")
            manifest += f"data/{label}/{i}.ply,{label},{split}\n"
    (tmp_path / "data.csv").write_text(manifest)
    (tmp_path / "data.anyview").write_text(manifest)
    (tmp_path / "bg").mkdir()
    for name in ("street.ply", "street-found.ply", "bg/e.ply"):
        shutil.copy(demo / "street.ply", name)
    shutil.copy(model, "m.anyview")
    for name in ("mesh.obj", "mesh.json", "token.csv", "mesh data.bin"):
        (tmp_path / name).write_text(TETRAHEDRON)
    (tmp_path / "mesh.gltf").write_text(json.dumps({"buffers": [{"uri": "mesh%20data.bin"}]}))
    os.symlink("data.csv", "symlink.csv")
    os.link("data.csv", "hardlink.csv")
    os.symlink("data/bus", "bus")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "convert street.ply ./street.ply",
        "convert street.ply new/../street.ply",
        "train data.anyview --out data.anyview",
        "evaluate data.csv --predictions data.csv",
        "evaluate data.csv --predictions symlink.csv",
        "evaluate symlink.csv --predictions data.csv",
        "evaluate data.csv --predictions hardlink.csv",
        "evaluate data.csv --predictions new/../bus/../../data.csv",
        "evaluate data.csv --model m.anyview --report m.anyview",
        "evaluate data.csv --model m.anyview --descriptors data/bus/2.ply",
        "evaluate data --model m.anyview --predictions bus/0.ply",
        "evaluate data.csv --predictions same --report ./same",
        "find street.ply --background bg --out bg/e.ply",
        "find street.ply --background bg --out bg/e.png",
        "find street.ply --out street.png",
        "find street.ply street-found.ply --out .",
        "find street.ply --server 127.0.0.1:1 --token-file token.csv --out token.csv",
        "simulate mesh.obj --picture mesh.obj",
        "simulate street.ply --out view.ply --picture street.ply",
        "simulate data/bus/0.ply --out bus/0.ply",
        "simulate mesh.obj --out views --picture views/manifest.csv",
        "simulate mesh.gltf --picture mesh\xa0data.bin",
        "study sample:car mesh.json --format obj --out mesh.html",
    ],
)
def test_output_never_replaces_an_input_or_another_output(workspace, command):
    original_tree = read_tree(workspace)
    result = run(*(word.replace("\xa0", " ") for word in command.split(" ")), ok=False)
    assert "would replace the input" in result.stderr or "replace the output" in result.stderr
    assert read_tree(workspace) == original_tree


def test_output_never_replaces_standard_input(workspace):
    with open("street.ply", "rb") as stream:
        result = run("convert", "-", "street.ply", stdin=stream, ok=False)
    assert "would replace standard input" in result.stderr


def test_directory_is_rejected_as_an_output_file_before_training(workspace):
    result = run("evaluate", "data.csv", "--report", "bg", ok=False)
    assert "bg is a directory" in result.stderr and not result.stdout


@pytest.mark.parametrize(
    ("command", "side_file"),
    [
        ("find street.ply --out t.png", "t.ply"),
        ("find street.ply --out t.pcd", "t.png"),
        ("study sample:car mesh.obj --trials 1 --out t.html", "t.json"),
        ("study sample:car sample:van mesh.obj --paper --out t.html", "t-forks.html"),
    ],
)
def test_side_file_does_not_replace_an_unrelated_file(workspace, command, side_file):
    (workspace / side_file).write_text("unrelated")
    original_tree = read_tree(workspace)
    assert f"also writes {side_file}" in run(*command.split(), ok=False).stderr
    assert read_tree(workspace) == original_tree


def test_find_replaces_its_own_files_but_no_cloud_that_was_not_named(workspace):
    for name in ("t.png", "t.png", "t.ply"):
        run("find", "street.ply", "--out", name)
    (workspace / "t.ply").write_text("edited")
    assert "pass --out t.ply" in run("find", "street.ply", "--out", "t.png", ok=False).stderr
    assert (workspace / "t.ply").read_text() == "edited"


def test_link_to_standard_output_is_written_to_and_not_replaced(workspace):
    os.symlink("/proc/self/fd/1", "stdout")
    command = ["evaluate", "data.csv", "--model", "m.anyview", "--predictions", "stdout"]
    with open("log.txt", "w") as log:
        subprocess.run([BIN / "anyview", *command], stdout=log, check=True)
    assert (workspace / "stdout").is_symlink()
    text = (workspace / "log.txt").read_text()
    assert "confusion matrix" in text and "path,label,predicted" in text


def signal_during_write(command, directory, signal_number):
    """Returns the exit status, or None if the write finished before it could be interrupted."""
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and not list(directory.glob(".*.part")):
            pass
        process.send_signal(signal.SIGSTOP)
        is_writing = bool(list(directory.glob(".*.part")))
        process.send_signal(signal_number)
        process.send_signal(signal.SIGCONT)
    return process.returncode if is_writing and process.returncode != 0 else None


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_leaves_no_temporary_file(tmp_path, signal_number):
    np.save(tmp_path / "in.npy", np.random.default_rng(0).random((2_000_000, 3)))
    command = [BIN / "anyview", "convert", tmp_path / "in.npy", tmp_path / "out.ply"]
    statuses = (signal_during_write(command, tmp_path, signal_number) for _ in range(20))
    assert next(filter(None, statuses)) == -signal_number
    assert not list(tmp_path.glob(".*"))


def test_signal_removes_the_temporary_directory_of_the_demo(tmp_path):
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([BIN / "anyview", "demo"], env=environment) as process:
        wait_for(lambda: list(tmp_path.glob("*/scans/*/*.ply")))
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_failed_write_keeps_the_previous_file(workspace):
    original_tree = read_tree(workspace)
    result = run(
        *["convert", "street.ply", "bg/e.ply"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        ok=False,
    )
    assert "cannot write bg/e.ply: File too large" in result.stderr
    assert read_tree(workspace) == original_tree


def run_with_broken_stdout(command, fault):
    def break_stdout():
        if fault == "closed":
            os.close(1)
        elif fault == "full":
            os.dup2(os.open("/dev/full", os.O_WRONLY), 1)
        else:
            read_end, write_end = os.pipe()
            os.close(read_end)
            os.dup2(write_end, 1)

    result = run(*command.split(), preexec_fn=break_stdout, ok=False)
    assert result.stderr.count("cannot write to standard output") == 1


@pytest.mark.parametrize("fault", ["full", "closed", "broken pipe"])
def test_broken_standard_output_is_reported(workspace, server, fault):
    for command in (
        "--version",
        "train --help",
        "demo",
        "inspect street.ply street.ply",
        "models m.anyview --json",
        "classify bus/0.ply --model m.anyview",
        f"stream bus/0.ply --server {server.address}",
        "find street.ply",
    ):
        run_with_broken_stdout(command, fault)
    run_with_broken_stdout("evaluate data.csv --model m.anyview --predictions p.csv", fault)
    assert len((workspace / "p.csv").read_text().splitlines()) == 3


def test_control_characters_reach_no_terminal_log_or_file_name(workspace):
    label = f"bus{CONTROL_CHARACTERS}é"
    model_path = f"models/{label}.anyview"
    os.rename("data/bus", f"data/{label}")
    os.rename("street.ply", f"{label}.ply")
    (workspace / f"data/{label}/few.xyz").write_text("1 2 3\n")
    results = [
        run("train", "data", *FAST_METHOD, "--unknown-rate", 0, "--out", model_path),
        run("evaluate", "data", "--model", model_path),
        run("find", f"{label}.ply", "--model", model_path, "--crops", "out", "--out", "out"),
        run("models", model_path, "--json"),
        run("inspect", label, ok=False),
        run("inspect", f"{label}.ply", "--units", label, ok=False),
    ]
    with Server("models") as server:
        results.append(run("models", "--server", server.address))
        texts = [server.log(), *(result.stdout + result.stderr for result in results)]
    for text in texts:
        assert "bus" in text and "\n\x7f" not in text
        assert not set(text) & set(CONTROL_CHARACTERS) - {"\n"}
    file_names = [path.name for path in (workspace / "out").iterdir()]
    assert any(name.endswith("-bus______é.ply") for name in file_names)
    assert not set("".join(file_names)) & set(CONTROL_CHARACTERS)
    # JSON escapes them, and so keeps the label's value.
    assert run_json("models", model_path)[0]["classes"][0]["label"] == label
