"""Limits on what one request or one client can consume."""

import contextlib
import re
import shutil
from pathlib import Path

import grpc
import pytest
from programs import Server, wait_for
from raw_calls import (
    CLASSIFY,
    HEALTH_CHECK,
    METHODS,
    RECOGNIZE,
    SERVING,
    call_method,
    open_channel,
    open_stream,
)

from anyview.v1.recognizer_pb2 import (
    ClassifyRequest,
    ClassifyResponse,
    RecognizeRequest,
    RecognizeResponse,
)

NORTH, SOUTH = "north-0123456789", "south-0123456789"
EMPTY_OBJECT = b"\x1a\x00"
UNKNOWN_VARINT = b"\x78\x00"


@pytest.fixture
def models(model, tmp_path):
    shutil.copy(model, tmp_path)
    return tmp_path


def read_peak_mib(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10


@contextlib.contextmanager
def connect_with_memory_check(models):
    """Yields a channel to a server that must stay within its memory limit, and keep serving."""
    with (
        Server(models, "--max-memory-mib", "128") as server,
        open_channel(server.address) as channel,
    ):
        initial_mib = read_peak_mib(server)
        yield channel
        assert read_peak_mib(server) - initial_mib < 128
        assert call_method(channel, HEALTH_CHECK) == ("OK", SERVING)
        wait_for(lambda: server.metrics()["anyview_memory_bytes"] == 0)
        assert 'anyview_errors_total{reason=""}' not in server.metrics()


def get_error_reason(method, code, reply):
    if method == RECOGNIZE and code == "OK":
        return RecognizeResponse.FromString(reply).error.reason
    assert code != "OK"
    return reply.partition(":")[0]


@pytest.mark.parametrize("method", METHODS)
def test_request_that_expands_when_parsed_is_rejected(models, method):
    request = (EMPTY_OBJECT if method == CLASSIFY else UNKNOWN_VARINT) * (4 << 20)
    with connect_with_memory_check(models) as channel:
        assert get_error_reason(method, *call_method(channel, method, request)) == "TOO_LARGE"


@pytest.mark.parametrize("method", [CLASSIFY, RECOGNIZE, HEALTH_CHECK])
def test_request_that_expands_when_decompressed_is_rejected(models, method):
    with connect_with_memory_check(models) as channel:
        code, message = call_method(
            channel, method, bytes(200 << 20), compression=grpc.Compression.Gzip
        )
        assert code == "OUT_OF_RANGE"
        assert message.startswith("TOO_LARGE: the uncompressed request exceeds")


@pytest.mark.parametrize("method", METHODS)
def test_malformed_request_is_rejected_with_reason(models, method):
    with connect_with_memory_check(models) as channel:
        code, message = call_method(channel, method, b"\xff" * 100)
        assert (code, message.partition(":")[0]) == ("INVALID_ARGUMENT", "BAD_REQUEST")


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_compressed_request_gets_same_reply(models, compression):
    xyz = [value / 10 for i in range(20_000) for value in (i % 41, i % 17, i % 13)]
    request = ClassifyRequest(objects=[{"xyz": xyz}]).SerializeToString()
    with connect_with_memory_check(models) as channel:
        code, reply = call_method(channel, CLASSIFY, request, compression=compression)
        assert (code, reply) == call_method(channel, CLASSIFY, request)
    assert ClassifyResponse.FromString(reply).results[0].verdict.points_used > 19_000


def test_reply_over_default_receive_limit_arrives_once_limit_is_raised(models):
    xyz = [value for i in range(8) for value in (i % 2, i // 2 % 2, 1 + i // 4)]
    request = ClassifyRequest(objects=[{"xyz": xyz}]).SerializeToString() * 32_000
    unlimited = [("grpc.max_receive_message_length", -1)]
    with Server(models) as server, open_channel(server.address, options=unlimited) as channel:
        reply = call_method(channel, CLASSIFY, request)[1]
    assert len(reply) > 4 << 20
    results = ClassifyResponse.FromString(reply).results
    assert len(results) == 32_000
    assert results[-1].HasField("verdict")


def open_streams_until_rejected(stack, channel, token):
    for count in range(100):
        send, replies = stack.enter_context(open_stream(channel, RECOGNIZE, token))
        send(b"")
        try:
            next(replies)
        except grpc.RpcError as error:
            return count, error.details()


def open_sessions_until_rejected(stack, channel, token):
    send, replies = stack.enter_context(open_stream(channel, RECOGNIZE, token))
    xyz = [value / 10 for i in range(2000) for value in (i % 41, i % 17, i % 13)]
    points = RecognizeRequest(points={"xyz": xyz}, skip_verdict=True).SerializeToString()
    for count in range(10_000):
        send(RecognizeRequest(session_id=str(count)).SerializeToString() + points)
        if (error := RecognizeResponse.FromString(next(replies)).error).reason:
            return count, f"{error.reason}: {error.message}"


@pytest.mark.parametrize(
    ("flag", "open_until_rejected", "reason"),
    [
        ("--max-streams", open_streams_until_rejected, "TOO_MANY_STREAMS"),
        ("--max-sessions", open_sessions_until_rejected, "TOO_MANY_SESSIONS"),
        ("--max-memory-mib", open_sessions_until_rejected, "OUT_OF_MEMORY"),
    ],
)
def test_token_gets_whole_limit_only_if_it_is_alone(models, flag, open_until_rejected, reason):
    def exhaust_limit(tokens):
        (models / "tokens").write_text("".join(f"{token[:5]} {token}\n" for token in tokens))
        with (
            Server(models, "--tokens", models / "tokens", flag, "32") as server,
            open_channel(server.address) as channel,
            contextlib.ExitStack() as stack,
        ):
            return [open_until_rejected(stack, channel, token) for token in tokens]

    [(capacity, message)] = exhaust_limit([NORTH])
    assert message.startswith(f"{reason}: the server's limit")
    (north_count, message), (south_count, _) = exhaust_limit([NORTH, SOUTH])
    assert re.match(f"{reason}: .* client 'north' .*{flag}", message)
    assert north_count == pytest.approx(0.75 * capacity, abs=1)
    assert north_count + south_count == capacity
