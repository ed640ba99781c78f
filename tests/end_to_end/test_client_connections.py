"""How both client libraries connect, time out and fail over. `anyview stream` is the C++ one."""

import contextlib
import glob
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
from certificates import issue_certificate
from fault_injection import FaultyServer, TcpRelay
from programs import ROOT, Server, check_output, find_free_address, run_json, wait_for

import anyview


def stream_views(address, views):
    """Returns every result of one session."""
    results = []
    with anyview.RecognitionStream(address, lambda _, result: results.append(result)) as stream:
        for view in views:
            stream.send("object", view, end_view=True)
        stream.send("object", last=True)
    return results


@pytest.mark.parametrize("chunk_count", [2, 1])
def test_failover_gives_up_on_server_that_always_resets_after_first_chunk(chunk_count):
    results = []
    with (
        FaultyServer() as server,
        anyview.RecognitionStream(
            server.address, lambda _, result: results.append(result), failover=0.3
        ) as stream,
    ):
        for _ in range(chunk_count):
            stream.send("a", [[1, 2, 3]])
        wait_for(lambda: results)
    assert [error.reason for error in results] == ["CONNECTION_LOST"]
    # Six delays take at least 315 ms. The first connection's progress can restart them once.
    assert 2 <= server.stream_count <= 9


def test_idle_session_survives_failures_further_apart_than_failover_timeout(server, objects):
    results = []
    with (
        TcpRelay(server.address) as relay,
        anyview.RecognitionStream(
            relay.address, lambda _, result: results.append(result), failover=0.5
        ) as stream,
    ):
        stream.send("a", objects["van"])
        wait_for(lambda: results)
        relay.close_connections()
        wait_for(lambda: server.metrics()['anyview_requests_total{method="Recognize"}'] == 2)
        time.sleep(2)
        relay.close_connections()
        stream.send("a", last=True)
    assert results[-1] == anyview.Client(server.address).classify(objects["van"])


@pytest.mark.parametrize("stall", [True, False])
def test_classify_applies_timeout_to_streamed_object(stall):
    with FaultyServer(stall=stall) as server, pytest.raises(anyview.AnyviewError) as raised:
        anyview.Client(server.address, timeout=0.5).classify(np.ones((2**20 + 1, 3), np.float32))
    assert raised.value.code == grpc.StatusCode.DEADLINE_EXCEEDED


@pytest.mark.parametrize(
    ("details", "expected_reason"),
    [
        ("SERVER: Received message larger than max (9 vs. 4)", "TOO_LARGE"),
        ("Received message larger than max (9 vs. 4)", "TOO_LARGE"),
        ("CLIENT: unrecognized failure", "CONNECTION_LOST"),
        ("A_FUTURE_REASON: text", "A_FUTURE_REASON"),
    ],
)
def test_grpc_prefix_is_not_parsed_as_reason(details, expected_reason):
    with FaultyServer(error=(grpc.StatusCode.RESOURCE_EXHAUSTED, details)) as server:
        with pytest.raises(anyview.AnyviewError) as raised:
            anyview.Client(server.address).classify([[1, 2, 3]])
        assert raised.value.reason == expected_reason


def test_message_limit_of_installed_grpc_version_is_reported_as_too_large():
    with FaultyServer(max_message_bytes=100) as server:
        [error] = stream_views(server.address, [np.ones((100, 3))])
    assert (error.reason, error.retryable) == ("TOO_LARGE", False)


def test_keepalive_detects_blackholed_connection(demo, server, objects):
    """Keepalive takes 20 s. Without grpc.http2.ping_timeout_ms, newer gRPC releases take 70 s."""
    views = [objects["van"]] * 40
    command = ["stream", demo / "unseen/van.ply", "--chunks", 40, "--server"]
    with (
        ThreadPoolExecutor() as executor,
        TcpRelay(server.address, [2000], blackhole=True) as python_relay,
        TcpRelay(server.address, [2000], blackhole=True) as cpp_relay,
    ):
        python_results = executor.submit(stream_views, python_relay.address, views)
        cpp_results = executor.submit(run_json, *command, cpp_relay.address)
        wait_for(lambda: python_results.done() and cpp_results.done(), seconds=50)
    assert python_relay.fault_count == cpp_relay.fault_count == 1
    assert python_results.result() == stream_views(server.address, views)
    assert cpp_results.result() == run_json(*command, server.address)


PYTHON_STREAM_SCRIPT = """
import sys, anyview, numpy
address, ca_file, certificate_file, key_file = sys.argv[1:]
credentials = anyview.Credentials(
    ca_file=ca_file, certificate_file=certificate_file, key_file=key_file)
for _ in range(24):
    with anyview.RecognitionStream(
        address, lambda _, verdict: print(verdict.final), credentials=credentials
    ) as stream:
        stream.send("a", numpy.random.rand(500, 3) + 1, last=True)
"""


@pytest.mark.parametrize("language", ["python", "c++"])
def test_streams_spread_over_addresses_of_one_name(demo, tool, tmp_path, language):
    """TLS verifies the name. Nothing listens on two of its addresses, one of which is IPv6."""
    libraries = glob.glob("/usr/lib/*/libnss_wrapper.so")
    preload = libraries[0] if libraries else tool("libnss_wrapper.so")
    port = find_free_address().split(":")[1]
    hosts = ["127.0.0.2", "127.0.0.3", "127.0.0.4", "::1"]
    (tmp_path / "hosts").write_text("".join(f"{host} anyview\n" for host in hosts))
    environment = os.environ | {
        "LD_PRELOAD": preload,
        "NSS_WRAPPER_HOSTS": str(tmp_path / "hosts"),
        "NSS_WRAPPER_DISABLE_DEEPBIND": "1",
        "ASAN_OPTIONS": "verify_asan_link_order=0",
        "PYTHONPATH": str(ROOT / "client/python"),
    }
    issue_certificate(tmp_path, "ca")
    issue_certificate(tmp_path, "leaf", "ca")
    ca, certificate, key = (tmp_path / name for name in ("ca.crt", "leaf.crt", "leaf.key"))
    tls_flags = ["--tls-cert", certificate, "--tls-key", key, "--tls-client-ca", ca]

    with contextlib.ExitStack() as stack:
        replicas = [
            stack.enter_context(Server(demo / "models", "--listen", f"{host}:{port}", *tls_flags))
            for host in hosts[:2]
        ]
        if language == "python":
            command = [sys.executable, "-c", PYTHON_STREAM_SCRIPT, f"anyview:{port}"]
            assert check_output(*command, ca, certificate, key, env=environment) == "True\n" * 24
        else:
            command = ["stream", demo / "unseen/van.ply", "--server", f"anyview:{port}"]
            command += ["--ca", ca, "--cert", certificate, "--key", key]
            for _ in range(24):
                assert run_json(*command, env=environment)[-1]["label"] == "van"
        for replica in replicas:
            assert replica.metrics()['anyview_requests_total{method="Recognize"}'] > 0


@pytest.fixture(params=["leaving", "passing twice"])
def fading_views(request, objects):
    """Strong views of a van, followed by weak ones: a thin column, and views of 12 points."""
    van, random = objects["van"], np.random.default_rng(1)
    strong = [van[random.random(len(van)) < 0.8] for _ in range(30)]
    column = van[0] + [[0.004 * i, 0, 0.3 * i] for i in range(6)]
    weak = [column, *(random.choice(van, 12, replace=False) for _ in range(20))]
    return strong + weak if request.param == "leaving" else weak[1:] + (strong[:9] + weak) * 2


def test_python_failover_after_any_view_keeps_final_verdict(server, fading_views):
    expected = stream_views(server.address, fading_views)[-1]
    assert (expected.label, expected.unknown, expected.final) == ("van", False, True)
    results = []
    with (
        TcpRelay(server.address) as relay,
        anyview.RecognitionStream(relay.address, lambda _, r: results.append(r)) as stream,
    ):
        for index, view in enumerate(fading_views):
            stream.send("object", view, end_view=True)
            wait_for(lambda index=index: len(results) > index)
            relay.close_connections()
        stream.send("object", last=True)
    assert results[-1] == expected


def test_cpp_failover_keeps_final_verdict_with_weak_views(server, fading_views, tmp_path):
    files = [tmp_path / f"{index}.npy" for index in range(len(fading_views))]
    for file, view in zip(files, fading_views, strict=True):
        np.save(file, view)
    command = ["stream", *files, "--views", "--chunks", 1, "--server"]
    expected = run_json(*command, server.address)[-1]
    assert (expected["label"], expected["unknown"], expected["final"]) == ("van", False, True)
    for reply_byte_limit in range(1500, 7000, 1300):
        with TcpRelay(server.address, [reply_byte_limit, 2000]) as relay:
            assert run_json(*command, relay.address)[-1] == expected
        assert relay.fault_count >= 1
