"""Selects the gRPC target of a new channel."""

import contextlib
import ipaddress
import os
import random
import socket
import threading
from dataclasses import dataclass

_RESOLUTION_TIMEOUT_SECONDS = 1
_PROXY_VARIABLES = ("grpc_proxy", "https_proxy", "http_proxy")
_RANDOM = random.SystemRandom()  # Gateways that call random.seed must still differ.


@dataclass(frozen=True)
class Target:
    uri: str
    authority: str | None = None  # The name for TLS and :authority. None means gRPC's default.
    bypass_proxy: bool = False


def is_loopback(address: str) -> bool:
    """Whether the host of HOST:PORT is localhost or a loopback address. Resolves no name."""
    host = address.rpartition(":")[0].strip("[]")
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _resolve_host(host: str) -> list[str]:
    """Returns the addresses of `host` in the resolver's order, or none on failure or timeout."""
    hosts: list[str] = []

    def resolve() -> None:
        with contextlib.suppress(OSError, UnicodeError):
            results = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            hosts.extend([str(result[4][0]) for result in results])

    # getaddrinfo cannot be cancelled, so it runs on a thread that may outlive the call.
    thread = threading.Thread(target=resolve, daemon=True)
    thread.start()
    thread.join(_RESOLUTION_TIMEOUT_SECONDS)
    return list(hosts)


def _make_shuffled_uri(hosts: list[str], port: str) -> str:
    """The address family that the resolver prefers stays first: the other may be unreachable."""
    prefer_ipv6 = ":" in hosts[0]
    hosts = sorted(_RANDOM.sample(hosts, len(hosts)), key=lambda host: (":" in host) != prefer_ipv6)
    if not any(":" in host for host in hosts):
        return "ipv4:" + ",".join(f"{host}:{port}" for host in hosts)
    ipv6_hosts = (host if ":" in host else f"::ffff:{host}" for host in hosts)
    return "ipv6:" + ",".join(f"[{host}]:{port}" for host in ipv6_hosts)


def select_target(address: str) -> Target:
    """Shuffles the addresses of HOST:PORT, dns:///HOST:PORT, or an ipv4: or ipv6: list.

    gRPC connects to the first reachable address, and 1.51 cannot shuffle them itself. `address` is
    unchanged if it has one address, if resolution fails, or if an HTTP proxy is configured for a
    remote name.
    """
    # gRPC would send even loopback traffic through $https_proxy.
    if is_loopback(address):
        return Target(address, bypass_proxy=True)
    if address.startswith(("ipv4:", "ipv6:")) and "," in address:
        addresses = address[5:].removeprefix("///").split(",")
        _RANDOM.shuffle(addresses)
        return Target(address[:5] + ",".join(addresses), bypass_proxy=True)
    name = address.removeprefix("dns:///")
    host, _, port = name.partition(":")
    hosts = _resolve_host(host) if port.isdigit() else []
    is_remote = not all(is_loopback(f"{each}:{port}") for each in hosts)
    if len(hosts) < 2 or (is_remote and any(map(os.environ.get, _PROXY_VARIABLES))):
        return Target(address)
    return Target(_make_shuffled_uri(hosts, port), authority=name, bypass_proxy=True)
