"""Calls the server's methods with serialized messages, without the client library."""

import contextlib
import queue

import grpc

RECOGNIZE = "/anyview.v1.Recognizer/Recognize"
CLASSIFY = "/anyview.v1.Recognizer/Classify"
FIND_OBJECTS = "/anyview.v1.Recognizer/FindObjects"
TRACK = "/anyview.v1.Recognizer/Track"
LIST_MODELS = "/anyview.v1.Models/ListModels"
DESCRIBE_MODEL = "/anyview.v1.Models/DescribeModel"
HEALTH_CHECK = "/grpc.health.v1.Health/Check"
HEALTH_WATCH = "/grpc.health.v1.Health/Watch"
REFLECTION = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"
REFLECTION_ALPHA = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
METHODS = [
    RECOGNIZE, CLASSIFY, FIND_OBJECTS, TRACK, LIST_MODELS, DESCRIBE_MODEL,
    HEALTH_CHECK, HEALTH_WATCH, REFLECTION, REFLECTION_ALPHA,
]  # fmt: skip
SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


def open_channel(address, credentials=None, options=()):
    """Returns a channel with a connection of its own."""
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1), *options]
    if credentials:
        return grpc.secure_channel(address, credentials, options)
    return grpc.insecure_channel(address, options)


def make_metadata(token):
    return [("authorization", f"Bearer {token}")] if token else []


def call_method(channel, method, request=b"", token="", compression=None):
    """Sends one request. Returns OK and the first reply, or the status code's name and message."""
    replies = channel.unary_stream(method)(
        request, timeout=120, metadata=make_metadata(token), compression=compression
    )
    try:
        return "OK", next(replies)
    except grpc.RpcError as error:
        return error.code().name, error.details()
    finally:
        replies.cancel()


@contextlib.contextmanager
def open_stream(channel, method, token=""):
    """Yields a function that sends a request, and the iterator of replies."""
    requests = queue.SimpleQueue()
    replies = channel.stream_stream(method)(iter(requests.get, None), 120, make_metadata(token))
    try:
        yield requests.put, replies
    finally:
        replies.cancel()
        requests.put(None)
