import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import grpc
from google.protobuf.message import Message

from anyview._errors import convert_rpc_error
from anyview._target import is_loopback, select_target

_File = str | os.PathLike[str] | None
Reply = TypeVar("Reply", bound=Message)


@dataclass(frozen=True, kw_only=True)
class Credentials:
    """The files are read for each new connection. Any of the TLS settings enables TLS."""

    tls: bool = False
    ca_file: _File = None  # The CA of the server's certificate. None selects gRPC's public CAs.
    certificate_file: _File = None
    key_file: _File = None
    server_name: str | None = None  # The name in that certificate, if not the address's host.
    token: str = field(default="", repr=False)
    token_file: _File = None
    insecure: bool = False  # Allows sending the token to a remote address without TLS.


def _read_token(credentials: Credentials) -> str:
    file = credentials.token_file
    token = (Path(file).read_text("utf-8-sig") if file else credentials.token).strip()
    # gRPC's own error message would contain the token.
    if not re.fullmatch("[!-~]*", token):
        raise ValueError("the token must be one word of printable ASCII, without its name")
    return token


def _read_tls_credentials(credentials: Credentials) -> grpc.ChannelCredentials | None:
    files = (credentials.ca_file, credentials.key_file, credentials.certificate_file)
    if not (credentials.tls or credentials.server_name or any(files)):
        return None
    root_certificates, key, certificate = (
        Path(file).read_bytes() if file else None for file in files
    )
    if bool(key) != bool(certificate):
        raise ValueError("the client certificate and its key must both be set")
    # An empty file would make gRPC trust the public CAs instead.
    if root_certificates is not None and b"-----BEGIN" not in root_certificates:
        raise ValueError(f"{credentials.ca_file} contains no PEM certificate")
    return grpc.ssl_channel_credentials(root_certificates, key, certificate)


class Channel:
    """A gRPC channel that shares no connection, so each new one can reach a different replica."""

    def __init__(self, address: str, credentials: Credentials) -> None:
        token, tls = _read_token(credentials), _read_tls_credentials(credentials)
        if token and not (tls or credentials.insecure or is_loopback(address)):
            raise ValueError(
                f"the token would be sent to {address} in plain text: use TLS, or set"
                " insecure=True if the network is trusted"
            )
        target = select_target(address)
        options: dict[str, int | str] = {
            "grpc.use_local_subchannel_pool": 1,
            "grpc.keepalive_time_ms": 10_000,
            "grpc.keepalive_timeout_ms": 10_000,
            # Newer gRPC releases time keepalive pings out by this instead, after 60 s by default.
            "grpc.http2.ping_timeout_ms": 10_000,
            "grpc.http2.max_pings_without_data": 0,
            "grpc.enable_retries": 0,
            "grpc.max_receive_message_length": -1,
            "grpc.enable_http_proxy": int(not target.bypass_proxy),
        }
        if credentials.server_name:
            options["grpc.ssl_target_name_override"] = credentials.server_name
        elif target.authority:
            options["grpc.default_authority"] = target.authority
        self.address = address
        self.metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self.grpc = (
            grpc.secure_channel(target.uri, tls, options.items())
            if tls
            else grpc.insecure_channel(target.uri, options.items())
        )

    def call_unary(
        self, method: str, request: bytes, reply_type: type[Reply], timeout: float
    ) -> Reply:
        stub = self.grpc.unary_unary(f"/anyview.v1.{method}")
        try:
            return reply_type.FromString(stub(request, timeout=timeout, metadata=self.metadata))
        except grpc.RpcError as rpc_error:
            raise convert_rpc_error(rpc_error, self.address) from None
