import json
import os
import queue
import shutil
import subprocess

import grpc
import pytest
from certificates import issue_certificate
from gateways import check_health, stream_object
from programs import BIN, Server, run, run_json, wait_for
from raw_calls import (
    CLASSIFY,
    HEALTH_CHECK,
    HEALTH_WATCH,
    METHODS,
    REFLECTION,
    SERVING,
    call_method,
    make_metadata,
    open_channel,
    open_stream,
)

import anyview

VALID, REVOKED, WRONG = "good-0123456789abcdef", "gone-0123456789abcdef", "good-0123456789abcdeX"
# A loopback address that the programs do not recognize as one.
NONLOCAL_HOST = "[::ffff:127.0.0.1]"


def call_recognize(address, credentials, points):
    result = stream_object(address, points, credentials=credentials, failover=0.2)
    if isinstance(result, anyview.AnyviewError):
        raise result
    return result


CALLS = {
    "Recognize": call_recognize,
    "Classify": lambda *arguments: anyview.Client(*arguments[:2]).classify(arguments[2]),
    "FindObjects": lambda *arguments: anyview.Client(*arguments[:2]).find_objects(arguments[2]),
    "ListModels": lambda *arguments: anyview.Client(*arguments[:2]).models(),
    "DescribeModel": lambda *arguments: anyview.Client(*arguments[:2]).describe(),
}


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    directory = tmp_path_factory.mktemp("keys")
    for name, authority in [
        ("ca", None), ("server", "ca"), ("client", "ca"),
        ("other-ca", None), ("other-server", "other-ca"), ("other-client", "other-ca"),
    ]:  # fmt: skip
        issue_certificate(directory, name, authority)
    return directory


def make_tls_flags(directory):
    return ["--tls-cert", directory / "server.crt", "--tls-key", directory / "server.key",
            "--tls-client-ca", directory / "ca.crt", "--poll-seconds", "0.05"]  # fmt: skip


def make_credentials(keys, name="client", authority="ca", **options):
    identity = {"certificate_file": keys / f"{name}.crt", "key_file": keys / f"{name}.key"}
    return anyview.Credentials(
        ca_file=keys / f"{authority}.crt", **(identity if name else {}), **options
    )


def can_connect(address, credentials):
    try:
        return anyview.Client(address, credentials).describe().name == "demo"
    except anyview.AnyviewError:
        return False


@pytest.fixture(scope="module")
def secured_server(demo, keys):
    """Mutual TLS and tokens, of which one has been revoked."""
    tokens = keys / "tokens"
    tokens.write_text(f"\ufeff# gates\r\nnorth {VALID}\r\n\r\nsouth\t{REVOKED}  # old\r\n")
    flags = [*make_tls_flags(keys), "--tokens", tokens, "--health-listen", "127.0.0.1:0"]
    with Server(demo / "models", *flags, "--log-format", "json") as server:
        assert can_connect(server.address, make_credentials(keys, token=REVOKED))
        tokens.write_text(f"north {VALID}\n{REVOKED}\n")
        wait_for(lambda: not can_connect(server.address, make_credentials(keys, token=REVOKED)))
        yield server


@pytest.mark.parametrize("call", CALLS)
def test_valid_credentials_are_accepted(secured_server, keys, objects, call):
    assert CALLS[call](secured_server.address, make_credentials(keys, token=VALID), objects["car"])


@pytest.mark.parametrize("token", [WRONG, "", REVOKED], ids=["wrong", "missing", "revoked"])
@pytest.mark.parametrize("call", CALLS)
def test_client_library_reports_invalid_token(secured_server, keys, objects, call, token):
    with pytest.raises(anyview.AnyviewError, match="^UNAUTHENTICATED"):
        CALLS[call](secured_server.address, make_credentials(keys, token=token), objects["car"])
    assert can_connect(secured_server.address, make_credentials(keys, token=VALID))


@pytest.mark.parametrize("token", [WRONG, "", REVOKED], ids=["wrong", "missing", "revoked"])
@pytest.mark.parametrize("method", [*METHODS, "/anyview.v1.Recognizer/Nonexistent"])
def test_every_method_with_invalid_token(secured_server, keys, method, token):
    pem = [(keys / name).read_bytes() for name in ("ca.crt", "client.key", "client.crt")]
    with open_channel(secured_server.address, grpc.ssl_channel_credentials(*pem)) as channel:
        code, reply = call_method(channel, method, token=token)
        if method in (HEALTH_CHECK, HEALTH_WATCH):
            assert (code, reply) == ("OK", SERVING)
        elif method in METHODS:
            assert (code, reply.partition(":")[0]) == ("UNAUTHENTICATED", "UNAUTHENTICATED")
        else:
            assert code == "UNIMPLEMENTED"
    assert can_connect(secured_server.address, make_credentials(keys, token=VALID))


@pytest.mark.parametrize("method", [*METHODS, "/anyview.v1.Recognizer/Nonexistent"])
def test_every_method_without_client_certificate(secured_server, keys, method):
    tls = grpc.ssl_channel_credentials((keys / "ca.crt").read_bytes())
    with open_channel(secured_server.address, tls) as channel:
        assert call_method(channel, method, token=VALID)[0] == "UNAVAILABLE"
    assert can_connect(secured_server.address, make_credentials(keys, token=VALID))


@pytest.mark.parametrize("name", ["other-client", None, "plaintext"])
@pytest.mark.parametrize("call", CALLS)
def test_invalid_certificate_is_rejected(secured_server, keys, objects, call, name):
    plaintext = anyview.Credentials(token=VALID)
    credentials = plaintext if name == "plaintext" else make_credentials(keys, name, token=VALID)
    with pytest.raises(anyview.AnyviewError, match="^CONNECTION_LOST"):
        CALLS[call](secured_server.address, credentials, objects["car"])
    assert can_connect(secured_server.address, make_credentials(keys, token=VALID))


@pytest.mark.parametrize("token", [VALID, WRONG, "", REVOKED])
def test_grpcurl_reflection_needs_token(secured_server, keys, tool, token):
    command = [tool("grpcurl"), "-cacert", "ca.crt", "-cert", "client.crt", "-key", "client.key"]
    command += ["-H", f"authorization: Bearer {token}"] if token else []
    result = subprocess.run(
        [*command, secured_server.address, "list"], cwd=keys, capture_output=True
    )
    assert (b"anyview.v1.Models" in result.stdout) == (token == VALID)
    assert (b"Unauthenticated" in result.stderr) == (token != VALID)
    assert can_connect(secured_server.address, make_credentials(keys, token=VALID))


@pytest.mark.parametrize("command", ["classify", "stream", "find", "load", "models"])
def test_every_command_accepts_credentials(secured_server, keys, demo, command):
    arguments = [command, *([] if command == "models" else [demo / "unseen/car.ply"])]
    arguments += ["--seconds", 0.1, "--warm-up", 0] if command == "load" else []
    arguments += [
        "--server",
        secured_server.address,
        "--server-name",
        "anyview",
        "--ca",
        keys / "ca.crt",
    ]
    arguments += ["--cert", keys / "client.crt", "--key", keys / "client.key"]
    assert run(*arguments, env={"ANYVIEW_TOKEN": VALID}).stdout
    assert "needs a token" in run(*arguments, ok=False, env={}).stderr


def test_health_port_serves_only_health(secured_server, objects):
    assert (
        check_health(secured_server.health_address)
        == check_health(secured_server.health_address, "liveness")
        == "SERVING"
    )
    for call in CALLS.values():
        with pytest.raises(anyview.AnyviewError, match="^UNIMPLEMENTED"):
            call(secured_server.health_address, None, objects["car"])
    with open_channel(secured_server.health_address) as channel:
        for method in set(METHODS) - {HEALTH_CHECK, HEALTH_WATCH}:
            assert call_method(channel, method)[0] == "UNIMPLEMENTED"


def test_json_logs_and_metrics_contain_no_token(secured_server, keys):
    assert not can_connect(secured_server.address, make_credentials(keys, token=WRONG))
    wait_for(lambda: "line 2" in secured_server.log())
    assert all(json.loads(line)["message"] for line in secured_server.log().splitlines())
    assert "0123456789" not in secured_server.log() + "".join(secured_server.metrics())
    assert secured_server.metrics()['anyview_client_info{client="north"}'] == 1
    wait_for(lambda: secured_server.metrics()["anyview_bad_credentials"] == 1)


def test_revocation_ends_open_stream(demo, objects, tmp_path):
    (tokens := tmp_path / "tokens").write_text(f"north {VALID}\n")
    results = []
    with (
        Server(demo / "models", "--tokens", tokens, "--poll-seconds", "0.05") as server,
        anyview.RecognitionStream(
            server.address,
            lambda _, r: results.append(r),
            credentials=anyview.Credentials(token=VALID),
        ) as stream,
    ):
        stream.send("a", objects["car"])
        wait_for(lambda: results)
        tokens.write_text("")
        wait_for(lambda: len(results) == 2)
    assert results[1].reason == "UNAUTHENTICATED"


def test_revocation_ends_call_that_has_sent_no_request(demo, tmp_path):
    (tokens := tmp_path / "tokens").write_text(f"north {VALID}\n")
    requests = queue.SimpleQueue()
    flags = ["--tokens", tokens, "--poll-seconds", "0.05", "--max-streams", "1"]
    with (
        Server(demo / "models", *flags) as server,
        open_channel(server.address) as channel,
    ):
        method = channel.stream_unary(CLASSIFY)
        headers = make_metadata(VALID)
        calls = [method.future(iter(requests.get, None), 60, headers) for _ in range(2)]
        wait_for(lambda: any(call.done() for call in calls))  # The other one was admitted.
        tokens.write_text("")
        messages = sorted(call.details() for call in calls)
        for _ in calls:
            requests.put(None)
    assert messages[0].startswith("TOO_MANY_STREAMS")
    assert messages[1] == "UNAUTHENTICATED: the token has been revoked"


def test_stalled_model_read_blocks_neither_revocation_nor_shutdown(model, tmp_path):
    (tokens := tmp_path / "tokens").write_text(f"north {VALID}\n")
    shutil.copy(model, tmp_path)
    with (
        Server(tmp_path, "--tokens", tokens, "--poll-seconds", "0.05") as server,
        open_channel(server.address) as channel,
        open_stream(channel, REFLECTION, VALID) as (send, replies),
    ):
        send(b"")
        next(replies)
        os.mkfifo(tmp_path / "slow.anyview")
        wait_for(lambda: server.metrics()["anyview_unloadable_models"] == 1)
        tokens.write_text("")
        assert replies.details() == "UNAUTHENTICATED: the token has been revoked"
        server.stop()


def test_revocation_resumes_after_stalled_token_file_is_replaced(demo, tmp_path):
    (tokens := tmp_path / "tokens").write_text(f"north {VALID}\n")
    credentials = anyview.Credentials(token=VALID)
    with Server(demo / "models", "--tokens", tokens, "--poll-seconds", "0.05") as server:
        os.mkfifo(tmp_path / "fifo")
        (tmp_path / "fifo").replace(tokens)
        wait_for(lambda: "timed out" in server.log())
        assert can_connect(server.address, credentials)
        tokens.unlink()
        tokens.write_text("")
        wait_for(lambda: not can_connect(server.address, credentials))


@pytest.mark.parametrize("name", ["server.crt", "server.key", "ca.crt"])
def test_last_valid_tls_files_keep_serving(demo, keys, tmp_path, name):
    for file_name in ("server.crt", "server.key", "ca.crt"):
        shutil.copy(keys / file_name, tmp_path)
    valid = (keys / name).read_bytes()
    invalid_contents = [b"", valid[: len(valid) // 2], valid + valid[:8], bytes(len(valid))]
    if name != "server.key":
        invalid_contents.append(valid + valid[: len(valid) // 2])
    if name != "ca.crt":
        invalid_contents.append((keys / f"other-{name}").read_bytes())
    with Server(demo / "models", *make_tls_flags(tmp_path)) as server:
        for contents in invalid_contents:
            (tmp_path / name).write_bytes(contents)
            wait_for(lambda: server.metrics()["anyview_bad_credentials"] == 1)
            assert can_connect(server.address, make_credentials(keys))
            (tmp_path / name).write_bytes(valid)
            wait_for(lambda: server.metrics()["anyview_bad_credentials"] == 0)
        assert not can_connect(server.address, make_credentials(keys, "other-client"))
        assert f"cannot use {tmp_path / name}" in server.log()


def test_certificates_and_authorities_are_reloaded(demo, keys, tmp_path):
    for name in ("server.crt", "server.key", "ca.crt"):
        shutil.copy(keys / name, tmp_path)
    with Server(demo / "models", *make_tls_flags(tmp_path)) as server:
        assert can_connect(server.address, make_credentials(keys))
        for name in ("server.crt", "server.key", "ca.crt"):
            shutil.copy(keys / f"other-{name}", tmp_path / name)
        wait_for(
            lambda: can_connect(server.address, make_credentials(keys, "other-client", "other-ca"))
        )
        assert not can_connect(server.address, make_credentials(keys, "client", "other-ca"))
        assert not can_connect(server.address, make_credentials(keys, "other-client", "ca"))


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], "--insecure"),
        (["--tls-cert", "server.crt", "--tls-key", "server.key"], "needs authentication"),
        (["--tokens", "tokens"], "needs TLS"),
        (
            ["--tls-cert", "server.crt", "--tls-key", "ca.key", "--tls-client-ca", "ca.crt"],
            "ca.key",
        ),
        (["--tokens", ""], "name is empty"),
    ],
)
def test_server_does_not_start_with_incomplete_security(demo, keys, flags, expected):
    command = [
        BIN / "anyview-server",
        "--models",
        demo / "models",
        "--listen",
        f"{NONLOCAL_HOST}:0",
    ]
    command += flags
    result = subprocess.run(command, cwd=keys, capture_output=True, text=True, timeout=60)
    assert result.returncode > 0
    assert expected in result.stderr


def test_client_sends_plaintext_token_only_to_loopback(demo, tmp_path):
    with Server(demo / "models") as server:
        address = server.address.replace("127.0.0.1", NONLOCAL_HOST)
        with pytest.raises(ValueError, match="plain text"):
            anyview.Client(address, anyview.Credentials(token=VALID))
        (token := tmp_path / "token").write_text(f"{VALID}\n")
        arguments = ["models", "--server", address, "--token-file", token]
        assert "plain text" in run(*arguments, ok=False).stderr
        assert run_json(*arguments, "--insecure", env={})[0]["name"] == "demo"
