"""Replica restarts and model reloads under load."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import threading
import time

import pytest
from cluster import Cluster
from gateways import BusyGateway, check_health
from programs import (
    BIN,
    Server,
    run,
    run_json,
    wait_for,
)

import anyview


class CommandLineGateway(threading.Thread):
    """Runs `anyview stream`, the C++ client, repeatedly. A failure ends it early."""

    def __init__(self, address, files):
        super().__init__()
        self.arguments = ["stream", *files, "--server", address, "--model", "demo", "--chunk", 20]
        self.runs, self.stopping, self.failed = [], False, True

    def run(self):
        while not self.stopping:
            self.runs.append(run_json(*self.arguments))
        self.failed = False

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stopping = True
        self.join()


def test_three_replicas_behind_haproxy_lose_no_session(demo, server, objects, tool, tmp_path):
    files = sorted(demo.glob("unseen/*.ply"))
    expected_lines = run_json(*CommandLineGateway(server.address, files).arguments)
    expected = {name: anyview.Client(server.address).classify(p) for name, p in objects.items()}

    with Cluster(tool("haproxy"), tmp_path) as cluster:
        (empty_directory := tmp_path / "empty").mkdir()
        for i, models in enumerate([demo / "models", demo / "models", empty_directory]):
            cluster.start_replica(i, models)
        cluster.wait_for_states(["UP", "UP", "DOWN"])
        shutil.copy(demo / "models/demo.anyview", empty_directory)
        cluster.wait_for_states()

        with contextlib.ExitStack() as load:
            gateways = [load.enter_context(BusyGateway(cluster.address, objects)) for _ in range(4)]
            command_line = load.enter_context(CommandLineGateway(cluster.address, files))
            for i, kill in [(0, True), (1, False), (2, False), (1, True), (2, True)]:
                wait_for(lambda i=i: cluster.replicas[i].metrics()["anyview_open_sessions"] > 0)
                cluster.replicas[i].stop(kill=kill)
                cluster.start_replica(i, demo / "models")
                cluster.wait_for_states()

    for gateway in gateways:
        assert gateway.round_count > 0
        assert gateway.final_results == {
            name: [v] * gateway.round_count for name, v in expected.items()
        }
    assert not command_line.failed
    assert all(verdicts == expected_lines for verdicts in command_line.runs)


def test_100_reloads_under_load_fail_no_session(demo, model, objects, tmp_path):
    run("train", demo / "scans", "--method", "separation", "--out", tmp_path / "other.anyview")
    files = [model, tmp_path / "other.anyview"]
    versions = [run_json("models", file)[0]["version"] for file in files]
    directory = tmp_path / "models"
    for i, file in enumerate(files):
        (directory / f"..{i}").mkdir(parents=True)
        shutil.copy(file, directory / f"..{i}/demo.anyview")
    (directory / "..data").symlink_to("..0")
    (served_file := directory / "demo.anyview").symlink_to("..data/demo.anyview")

    with Server(directory, "--poll-seconds", "0.01") as server:
        client, expected = anyview.Client(server.address), {}
        with BusyGateway(server.address, objects) as gateway:
            for reload_index in range(1, 101):
                file_index = reload_index % 2
                if reload_index <= 50:  # As Kubernetes swaps a volume's content.
                    (directory / "..next").symlink_to(f"..{file_index}")
                    (directory / "..next").replace(directory / "..data")
                else:  # A non-atomic copy, interrupted halfway.
                    content = files[file_index].read_bytes()
                    served_file.write_bytes(content[: len(content) // 2])
                    wait_for(lambda: server.metrics()["anyview_unloadable_models"] == 1)
                    assert client.describe().version == versions[1 - file_index]
                    served_file.write_bytes(content)
                wait_for(
                    lambda file_index=file_index: client.describe().version == versions[file_index]
                )
                if reload_index <= 2:
                    expected |= {
                        (n, versions[file_index]): client.classify(objects[n]) for n in objects
                    }
        assert len(re.findall("serving model demo", server.log())) >= 101

    assert {name: len(e) for name, e in gateway.final_results.items()} == dict.fromkeys(
        objects, gateway.round_count
    )
    results = [(name, v) for name, finals in gateway.final_results.items() for v in finals]
    assert all(verdict == expected[name, verdict.model_version] for name, verdict in results)
    assert {verdict.model_version for _, verdict in results} == set(versions)


@pytest.mark.parametrize("phase", ["while training", "while writing"])
def test_interrupted_train_leaves_old_model_intact(demo, model, tmp_path, phase):
    out = shutil.copy(model, tmp_path)
    command = [BIN / "anyview", "train", demo / "scans", "--out", out]
    if phase == "while training":
        with subprocess.Popen(command, stderr=subprocess.PIPE) as training:
            assert training.stderr.readline()
            training.kill()
        assert training.returncode == -signal.SIGKILL
    else:  # The write fails when the file passes 1,000 bytes.
        command = ["prlimit", "--fsize=1000", "--core=0", *command, "--method", "separation"]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 1
        assert "File too large" in result.stderr
    assert (tmp_path / "demo.anyview").read_bytes() == model.read_bytes()
    assert [name for name in os.listdir(tmp_path) if name[0] != "."] == ["demo.anyview"]


def test_sigterm_reports_not_serving_and_drains_sessions(demo, objects):
    results = []
    flags = ["--health-listen", "127.0.0.1:0", "--drain-seconds", "1000"]
    with Server(demo / "models", *flags) as server:
        with anyview.RecognitionStream(server.address, lambda _, r: results.append(r)) as stream:
            stream.send("a", objects["car"])
            wait_for(lambda: results)
            server.process.terminate()
            wait_for(lambda: check_health(server.health_address) == "NOT_SERVING")
            time.sleep(1)
            assert check_health(server.health_address, "liveness") == "SERVING"
            stream.send("a", last=True)
        assert results[-1].final
        assert server.process.wait(timeout=60) == 0
