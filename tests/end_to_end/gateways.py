"""Test clients: gateways built on the Python client, and plain gRPC stubs."""

import collections
import itertools
import threading
import time

import grpc
import numpy as np
from programs import run

import anyview
from anyview.v1.recognizer_pb2 import RecognizeResponse


def read_points(scan, directory):
    run("convert", scan, directory / "points.csv")
    return np.loadtxt(directory / "points.csv", delimiter=",", skiprows=1)


def check_health(address, service=""):
    request = bytes([10, len(service)]) + service.encode()
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        reply = channel.unary_unary("/grpc.health.v1.Health/Check")(request, timeout=20)
    return {b"\x08\x01": "SERVING", b"\x08\x02": "NOT_SERVING"}[reply]


def open_raw_stream(address, requests):
    """Returns the channel, and the replies to serialized requests."""
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    channel = grpc.insecure_channel(address, options)
    method = channel.stream_stream(
        "/anyview.v1.Recognizer/Recognize", response_deserializer=RecognizeResponse.FromString
    )
    return channel, method(requests)


def stream_object(address, points, **options):
    """Streams `points` as one session, and returns its final verdict or error."""
    results = []
    with anyview.RecognitionStream(address, lambda _, r: results.append(r), **options) as stream:
        stream.send("object", points, last=True)
    return results[-1]


class BusyGateway(threading.Thread):
    """Streams all objects in interleaved sessions, repeatedly, until its `with` block exits."""

    def __init__(self, address, objects):
        super().__init__()
        self.address, self.objects = address, objects
        self.final_results = collections.defaultdict(list)
        self.round_count = 0
        self._stopping = threading.Event()

    def _record_result(self, name, result):
        if isinstance(result, anyview.AnyviewError) or result.final:
            self.final_results[name].append(result)

    def run(self):
        with anyview.RecognitionStream(self.address, self._record_result, model="demo") as stream:
            while not self._stopping.is_set():
                for chunk_index, (name, points) in itertools.product(
                    range(8), self.objects.items()
                ):
                    stream.send(name, points[chunk_index::8], last=chunk_index == 7)
                    time.sleep(0.001)
                self.round_count += 1

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self._stopping.set()
        self.join()
