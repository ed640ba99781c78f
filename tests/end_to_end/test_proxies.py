"""The configurations in deploy/, run by the real HAProxy and nginx."""

import contextlib
import queue
import re
import socket
import socketserver
import struct
import threading
import time

import grpc
import numpy as np
import pytest
from gateways import open_raw_stream, stream_object
from programs import ROOT, Server, find_free_address, run_in_background, wait_for

import anyview
from anyview.v1.recognizer_pb2 import RecognizeRequest

REPLICA_PATTERN = r"replica-\d\.example\.com"


def accepts_connections(address):
    host, port = address.split(":")
    with contextlib.suppress(OSError), socket.create_connection((host, int(port))):
        return True


@contextlib.contextmanager
def run_dns_server(records):
    """Answers A queries from the dictionary `records`, and yields its address."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            query, connection = self.request
            question = query[12 : query.index(0, 12) + 5]
            host = records.get(question[1 : 1 + question[0]].decode())  # By the first label.
            answer = b""
            if host and question[-4:-2] == b"\0\1":
                answer = struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(host)
            header = query[:2] + struct.pack("!5H", 0x8180, 1, bool(answer), 0, 0)
            connection.sendto(header + question + answer, self.client_address)

    with socketserver.UDPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def test_haproxy_follows_replica_to_new_address(demo, objects, tool, tmp_path):
    frontend, records = find_free_address(), {}
    api_port, health_port = (find_free_address().split(":")[1] for _ in range(2))
    with run_dns_server(records) as dns_address:
        config = (ROOT / "deploy/haproxy.cfg").read_text()
        for old, new in {
            "127.0.0.1:50050": frontend,
            ":50051 port 50052": f":{api_port} port {health_port}",
            # Both keep the lookups away from the system's name servers.
            "parse-resolv-conf": f"nameserver test {dns_address}",
            "last,libc,none": "none",
        }.items():
            assert old in config
            config = config.replace(old, new)
        (tmp_path / "haproxy.cfg").write_text(config)
        with run_in_background(tool("haproxy"), "-db", "-f", tmp_path / "haproxy.cfg"):
            for host in ("127.0.0.2", "127.0.0.3"):
                flags = ["--listen", f"{host}:{api_port}"]
                with Server(demo / "models", *flags, "--health-listen", f"{host}:{health_port}"):
                    records["replica-1"] = host
                    assert stream_object(frontend, objects["van"], failover=40).label == "van"


@contextlib.contextmanager
def run_nginx(tool, directory, backend, default_timeout, removed_directive=None):
    """Yields the address of deploy/nginx.conf, with nginx's 60 s defaults set as given."""
    frontend = find_free_address()
    config = (ROOT / "deploy/nginx.conf").read_text().replace("127.0.0.1:50050", frontend)
    config = re.sub(f"{REPLICA_PATTERN}:50051", backend, config)
    config = re.sub(f"{removed_directive} .*;", "", config)
    timeouts = ["client_body", "client_header", "grpc_read", "grpc_send", "keepalive", "send"]
    defaults = [f"{name}_timeout {default_timeout}s;" for name in timeouts]
    modules = ["client_body", "fastcgi", "proxy", "scgi", "uwsgi"]
    defaults += [f"{name}_temp_path {directory};" for name in modules]
    (directory / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {' '.join(defaults)}\n{config} }}"
    )
    with run_in_background(tool("nginx"), "-p", directory, "-c", "nginx.conf", "-e", "stderr"):
        wait_for(lambda: accepts_connections(frontend))
        yield frontend


def finish_session_after_pause(address, points, pause_seconds):
    """Uses a plain stub, because the client libraries would hide a reset by failing over."""
    requests = queue.SimpleQueue()
    channel, replies = open_raw_stream(address, iter(requests.get, None))
    with channel:
        try:
            first_chunk = RecognizeRequest(session_id="a", points={"xyz": points.ravel()})
            requests.put(first_chunk.SerializeToString())
            assert next(replies).HasField("verdict")
            time.sleep(pause_seconds)
            requests.put(
                RecognizeRequest(session_id="a", sequence=1, last=True).SerializeToString()
            )
            return next(replies).verdict
        finally:
            requests.put(None)


@pytest.mark.parametrize("default_timeout", [1, pytest.param(60, marks=pytest.mark.slow)])
def test_nginx_keeps_idle_stream_open(server, objects, tool, tmp_path, default_timeout):
    with run_nginx(tool, tmp_path, server.address, default_timeout) as frontend:
        verdict = finish_session_after_pause(frontend, objects["van"], default_timeout + 2)
    assert (verdict.label, verdict.final) == ("van", True)


@pytest.mark.parametrize("directive", ["client_body_timeout", "grpc_read_timeout"])
def test_nginx_resets_idle_stream_without_directive(server, objects, tool, tmp_path, directive):
    with (
        run_nginx(tool, tmp_path, server.address, 1, directive) as frontend,
        pytest.raises(grpc.RpcError) as raised,
    ):
        finish_session_after_pause(frontend, objects["van"], 2)
    assert raised.value.code() in (grpc.StatusCode.INTERNAL, grpc.StatusCode.UNAVAILABLE)


def test_nginx_passes_stream_above_default_body_limit(server, objects, tool, tmp_path):
    points = np.tile(objects["van"], (200_000 // len(objects["van"]), 1))
    with run_nginx(tool, tmp_path, server.address, 60) as frontend:
        verdict = stream_object(frontend, points, failover=0)
    assert verdict == anyview.Client(server.address).classify(points)
