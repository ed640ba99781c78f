import re

import grpc

from anyview.v1.verdict_pb2 import Error

_CODES_BY_NUMBER = {code.value[0]: code for code in grpc.StatusCode}
_RETRYABLE_CODES = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED)
# A stopping server cancels calls, a proxy that lost its backend resets them, and an overloaded
# server drops connections.
_TRANSPORT_FAILURE_CODES = (
    *_RETRYABLE_CODES,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
)
# "SERVER: " and "CLIENT: " are prefixes of gRPC's own messages, not reasons.
_REASON_PATTERN = re.compile(r"(?!SERVER: |CLIENT: )([A-Z_]+): (.*)", re.DOTALL)


class AnyviewError(Exception):
    """A failed call or session. `reason` is a stable name, such as "TOO_FEW_POINTS"."""

    def __init__(self, code: grpc.StatusCode, reason: str, message: str) -> None:
        super().__init__(code, reason, message)
        self.code = code
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"

    @property
    def retryable(self) -> bool:
        """Whether the same request may succeed later, or on another replica."""
        return self.code in _RETRYABLE_CODES


def convert_error_message(error: Error) -> AnyviewError:
    code = _CODES_BY_NUMBER.get(error.code, grpc.StatusCode.UNKNOWN)
    return AnyviewError(code, error.reason, error.message)


def make_connection_lost_error(address: str, cause: str) -> AnyviewError:
    message = f"no connection to the server at {address}: {cause}"
    return AnyviewError(grpc.StatusCode.UNAVAILABLE, "CONNECTION_LOST", message)


def convert_rpc_error(rpc_error: grpc.RpcError, address: str) -> AnyviewError:
    code, details = rpc_error.code(), rpc_error.details() or ""
    if match := _REASON_PATTERN.fullmatch(details):
        return AnyviewError(code, match[1], match[2])
    if code == grpc.StatusCode.RESOURCE_EXHAUSTED and "larger than max" in details:
        message = f"the message exceeds the server's --max-message-mib: {details}"
        return AnyviewError(grpc.StatusCode.OUT_OF_RANGE, "TOO_LARGE", message)
    if code in _TRANSPORT_FAILURE_CODES:
        return make_connection_lost_error(address, details)
    return AnyviewError(code, code.name, details)
