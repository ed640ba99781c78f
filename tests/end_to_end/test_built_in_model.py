"""The model `road`, which is compiled into the programs. No test depends on its exact scores."""

import shutil
import subprocess

from programs import BIN, ROOT, Server, run, run_json

ROAD_MODEL = ROOT / "models/road.anyview"


def list_served_models(server):
    return {
        report["name"]: report["version"]
        for report in run_json("models", "--server", server.address)
    }


def test_is_the_committed_file():
    [report] = run_json("models", "road")
    assert [report] == run_json("models", ROAD_MODEL)
    assert [item["label"] for item in report["classes"]] == [
        "car",
        "cyclist",
        "pedestrian",
        "truck",
    ]
    assert report["has_detector"]


def test_is_the_default_of_find_classify_and_the_server(demo, tmp_path):
    with Server(None) as server:
        for command in (["find", demo / "crossing.pcd"], ["classify", demo / "unseen/car.ply"]):
            results = run_json(*command, cwd=tmp_path)
            assert "car" in [item["label"] for item in results if not item["unknown"]]
            for options in (
                ["--model", ROAD_MODEL],
                ["--model=road"],
                ["--server", server.address],
            ):
                assert run_json(*command, *options, cwd=tmp_path) == results


def test_a_file_named_road_takes_precedence_but_no_directory(demo, model, tmp_path):
    command = ["classify", demo / "unseen/bus.ply", "--model", "road"]
    (tmp_path / "road").mkdir()
    assert len(run_json(*command, cwd=tmp_path)[0]["ranking"]) == 4
    (tmp_path / "road").rmdir()
    shutil.copy(model, tmp_path / "road")
    assert run_json(*command, cwd=tmp_path)[0]["label"] == "bus"
    result = run("classify", demo / "unseen/bus.ply", "--model-version", "0", ok=False)
    assert "road has version" in result.stderr


def test_server_with_model_directory_serves_it_only_on_request(demo, model, server, tmp_path):
    assert list_served_models(server).keys() == {"demo"}
    with Server(demo / "models", "--built-in-model") as both:
        versions = list_served_models(both)
    assert versions.keys() == {"demo", "road"}
    shutil.copy(model, tmp_path / "road.anyview")
    with Server(tmp_path, "--built-in-model") as overridden:
        assert list_served_models(overridden) == {"road": versions["demo"]}


def test_server_refuses_empty_model_directory_name():
    command = [BIN / "anyview-server", "--models", "", "--listen", "127.0.0.1:0"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert result.returncode != 0 and "--models: the file name is empty" in result.stderr


def test_demo_detects_objects_before_it_trains(demo):
    first_result, _ = (demo / "output.txt").read_text().split("2. Scanning")
    assert "built-in model" in first_result and " car " in first_result
