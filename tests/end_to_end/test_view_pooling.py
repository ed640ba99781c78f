"""Sparse and degenerate views do not change a session's result, with or without failover."""

import numpy as np
import pytest
from fault_injection import TcpRelay
from programs import ROOT, Server, run, run_json

import anyview

STORED_MODELS = ROOT / "tests/stored_models/format-1"
MODEL = "separation"  # Of cars and vans.
COLUMN = np.array([[5 + 0.02 * (i % 2), 1, 0.3 * i] for i in range(6)])
# The numbers of reply bytes after which the relay closes a connection, one connection each.
REPLY_BYTE_LIMITS = (2500, 5000, 7000)


@pytest.fixture(scope="module")
def stored_model_server():
    with Server(STORED_MODELS) as server:
        yield server


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    """30 dense views of a van with sparse ones between them, then 16 views of 12 points."""
    table = tmp_path_factory.mktemp("van") / "van.csv"
    run("convert", STORED_MODELS / "van.ply", table)
    van, random = np.loadtxt(table, delimiter=",", skiprows=1)[:, :3], np.random.default_rng(1)
    sizes = [size for i in range(30) for size in (900 - 20 * i, random.integers(5, 100))]
    return [random.permutation(van)[:size] for size in sizes + [12] * 16]


def stream_views(address, views):
    """Returns the final verdict or the error, from the Python client."""
    results = []
    with anyview.RecognitionStream(address, lambda _, r: results.append(r), model=MODEL) as stream:
        for view in views:
            stream.send("van", view, end_view=True)
        stream.send("van", last=True)
    return results[-1]


def test_weak_views_do_not_change_the_verdict(stored_model_server, views):
    dense_views = [view for view in views if len(view) > 300]
    expected = stream_views(stored_model_server.address, dense_views)
    verdict = stream_views(stored_model_server.address, [*views, COLUMN])
    assert (verdict.label, verdict.unknown, verdict.views) == ("van", False, 16)
    assert (verdict.confidence, verdict.familiarity) == (expected.confidence, expected.familiarity)


def test_a_single_view_in_wrong_units_fails(stored_model_server, views):
    for view in (views[0] * 1000, COLUMN):
        assert stream_views(stored_model_server.address, [view]).reason == "WRONG_SCALE"


def test_python_client_gets_the_same_verdict_after_failover(stored_model_server, views):
    views = [*views, COLUMN]
    with TcpRelay(stored_model_server.address, REPLY_BYTE_LIMITS) as relay:
        verdict = stream_views(relay.address, views)
    assert relay.fault_count >= 2
    assert verdict.final
    assert verdict == stream_views(stored_model_server.address, views)


def test_cpp_client_gets_the_same_verdict_after_failover(stored_model_server, views, tmp_path):
    files = [tmp_path / f"{i:02}.npy" for i in range(len(views) + 1)]
    for file, view in zip(files, [*views, COLUMN], strict=True):
        np.save(file, view)
    command = ["stream", *files, "--views", "--chunks", 1, "--model", MODEL, "--server"]
    with TcpRelay(stored_model_server.address, REPLY_BYTE_LIMITS) as relay:
        verdict = run_json(*command, relay.address)[-1]
    assert relay.fault_count >= 2
    assert verdict["final"]
    assert verdict == run_json(*command, stored_model_server.address)[-1]
