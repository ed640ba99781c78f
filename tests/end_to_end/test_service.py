import json
import os
import shutil
import socket
import subprocess
import time

import pytest
from gateways import read_points
from programs import BIN, Server, check_output
from raw_calls import HEALTH_CHECK, HEALTH_WATCH, NOT_SERVING, SERVING, call_method, open_channel

import anyview


def test_grpcurl_needs_only_the_address(demo, server, tool, tmp_path):
    def run_grpcurl(method, *request):
        data = ["-d", json.dumps(request[0])] if request else []
        return check_output(tool("grpcurl"), "-plaintext", *data, server.address, method)

    assert {"anyview.v1.Recognizer", "anyview.v1.Models", "grpc.health.v1.Health"} <= set(
        run_grpcurl("list").split()
    )
    for service in ("", "anyview.v1.Recognizer"):
        assert (
            json.loads(run_grpcurl("grpc.health.v1.Health/Check", {"service": service}))["status"]
            == "SERVING"
        )
    xyz = [*read_points(demo / "unseen/car.ply", tmp_path).ravel(), "NaN", 1, 1]
    reply = json.loads(
        run_grpcurl(
            "anyview.v1.Recognizer/Classify", {"model": "demo", "objects": [{"xyz": xyz}, {}]}
        )
    )
    assert (
        reply["results"][0]["verdict"]["label"],
        reply["results"][0]["verdict"]["points_dropped"],
    ) == ("car", "1")
    assert reply["results"][1]["error"]["reason"] == "EMPTY_CLOUD"
    reply = json.loads(
        run_grpcurl(
            "anyview.v1.Recognizer/Recognize",
            {"session_id": "a", "points": {"xyz": xyz}, "last": True},
        )
    )
    assert reply["verdict"]["final"]


def test_health_check_and_watch_follow_models_and_shutdown(model, tmp_path):
    with (
        Server(tmp_path, "--poll-seconds", "0.05") as server,
        open_channel(server.address) as channel,
    ):
        updates = channel.unary_stream(HEALTH_WATCH)(b"", timeout=60)
        assert next(updates) == NOT_SERVING
        assert call_method(channel, HEALTH_CHECK) == ("OK", NOT_SERVING)
        (tmp_path / "late.anyview").symlink_to(model)
        assert next(updates) == SERVING
        assert call_method(channel, HEALTH_CHECK) == ("OK", SERVING)
        assert call_method(channel, HEALTH_CHECK, b"\n\x05other")[0] == "NOT_FOUND"
        server.stop()
        assert next(updates) == NOT_SERVING


def test_unloadable_files_do_not_affect_the_only_model(model, objects, tmp_path):
    shutil.copy(model, tmp_path)
    shutil.copy(model, tmp_path / os.fsdecode(b"caf\xe9.anyview"))
    (tmp_path / "truncated.anyview").write_bytes(model.read_bytes()[:1000])
    with Server(tmp_path) as server, anyview.Client(server.address) as client:
        assert [info.name for info in client.models()] == ["demo"]
        assert client.classify(objects["car"]).label == "car"
        assert server.metrics()["anyview_unloadable_models"] == 2


def test_sigterm_ends_startup_that_is_stalled_on_a_model(tmp_path):
    os.mkfifo(tmp_path / "slow.anyview")
    command = [BIN / "anyview-server", "--models", tmp_path, "--listen", "127.0.0.1:0"]
    # Opening the FIFO blocks until the server has opened it for reading.
    with subprocess.Popen(command) as process, (tmp_path / "slow.anyview").open("wb"):
        process.terminate()
        assert process.wait(timeout=60) == 0


def test_every_listener_accepts_ipv6_address(demo):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback address")
    flags = ["--listen", "[::1]:0", "--metrics-listen", "[::1]:0", "--health-listen", "[::1]:0"]
    with Server(demo / "models", *flags) as server:
        assert server.metrics_address.startswith("[::1]:")
        assert server.metrics()["anyview_ready"] == 1
        for address in (server.address, server.health_address):
            with open_channel(address) as channel:
                assert call_method(channel, HEALTH_CHECK) == ("OK", SERVING)


def test_pings_between_calls_keep_the_connection_open(server):
    options = [
        ("grpc.keepalive_time_ms", 1000),
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.max_pings_without_data", 0),
    ]
    with open_channel(server.address, options=options) as channel:
        assert call_method(channel, HEALTH_CHECK) == ("OK", SERVING)
        states = []
        channel.subscribe(states.append)
        time.sleep(7)  # The server would disconnect at the third rejected ping.
        assert [state.name for state in states] == ["READY"]


def test_example_gateway_prints_verdict(demo, server, tmp_path):
    lines = "".join(f"{x} {y} {z}\n" for x, y, z in read_points(demo / "unseen/van.ply", tmp_path))
    assert check_output(BIN / "example-gateway", server.address, "demo", input=lines).endswith(
        "track-1: van\n"
    )
