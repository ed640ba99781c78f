"""Loopback servers that fail in controlled ways."""

import contextlib
import itertools
import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc

from anyview.v1.recognizer_pb2 import Pending, RecognizeRequest, RecognizeResponse


class FaultyServer:
    """Recognize acknowledges chunk 0 of a stream. It then resets it, or reads on if `stall`.

    It returns the status `error` for Classify, and accepts messages of up to `max_message_bytes`.
    """

    def __init__(self, *, stall=False, error=None, max_message_bytes=-1):
        self.stream_count = 0
        self._stall = stall
        methods = {
            "Recognize": grpc.stream_stream_rpc_method_handler(
                self._recognize, RecognizeRequest.FromString, RecognizeResponse.SerializeToString
            ),
            "Classify": grpc.unary_unary_rpc_method_handler(lambda _, call: call.abort(*error)),
        }
        self._server = grpc.server(
            ThreadPoolExecutor(4),
            [grpc.method_handlers_generic_handler("anyview.v1.Recognizer", methods)],
            options=[("grpc.max_receive_message_length", max_message_bytes)],
        )
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"

    def _recognize(self, chunks, call):
        self.stream_count += 1
        if self.stream_count > 100:  # Ends a client that would otherwise loop for ever.
            call.abort(grpc.StatusCode.ABORTED, "over 100 streams")
        for chunk in itertools.islice(chunks, 1):
            yield RecognizeResponse(session_id=chunk.session_id, pending=Pending())
        for _ in chunks if self._stall else ():
            pass
        call.abort(grpc.StatusCode.UNAVAILABLE, "reset")

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *exception):
        self._server.stop(0).wait()


class TcpRelay:
    """Forwards connections to `backend`, and injects one fault for each of `reply_byte_limits`.

    The first connection whose replies exceed the next limit is closed; or with `blackhole`, it
    stays open and discards all traffic. `fault_count` counts the faults so far.
    """

    def __init__(self, backend, reply_byte_limits=(), *, blackhole=False):
        host, port = backend.split(":")
        self._backend, self._blackhole = (host, int(port)), blackhole
        self._limits = [*reply_byte_limits, float("inf")]
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._clients = []
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.fault_count = 0

    def close_connections(self):
        for client in self._clients:
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def _accept_connections(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self._clients.append(client)
                threading.Thread(target=self._forward, args=[client], daemon=True).start()

    def _forward(self, client):
        with (
            contextlib.suppress(OSError),
            client,
            socket.create_connection(self._backend) as server,
        ):
            reply_byte_count = 0
            while reply_byte_count <= self._limits[self.fault_count]:
                # Replies go first, so that a fast writer cannot delay them.
                source = select.select([server, client], [], [])[0][0]
                if not (data := source.recv(256 if source is server else 4096)):
                    return
                (client if source is server else server).sendall(data)
                reply_byte_count += len(data) if source is server else 0
            self.fault_count += 1
            while self._blackhole and client.recv(65536):
                pass

    def __enter__(self):
        threading.Thread(target=self._accept_connections, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.close_connections()
