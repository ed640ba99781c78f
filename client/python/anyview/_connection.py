"""Connections for any bidirectional streaming method. Messages are serialized bytes."""

import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import grpc

from anyview._channel import Channel
from anyview._errors import AnyviewError, convert_rpc_error, make_connection_lost_error
from anyview._failover import Backoff


@dataclass(frozen=True)
class Listener:
    """Both callbacks run on the connection's reader thread. `on_end` runs once, last."""

    on_reply: Callable[["Connection", bytes], None]
    on_end: Callable[["Connection", AnyviewError], None]


class Connection:
    """One streaming call on its own channel, and the thread that reads its replies."""

    def __init__(
        self, channel: Channel, method: str, timeout: float | None, listener: Listener
    ) -> None:
        self.channel = channel
        self.session_count = 0
        self.accepts_sessions = True
        self._listener = listener
        self._write_queue: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._call = channel.grpc.stream_stream(f"/anyview.v1.{method}")(
            iter(self._write_queue.get, None), timeout=timeout, metadata=channel.metadata
        )
        self.reader = threading.Thread(target=self._read_replies, daemon=True)
        self.reader.start()

    def write(self, request: bytes) -> None:
        """Never blocks. A failure is reported through `on_end`."""
        self._write_queue.put(request)

    def close_writes(self) -> None:
        self._write_queue.put(None)

    def cancel(self) -> None:
        self._call.cancel()

    def _read_replies(self) -> None:
        error = make_connection_lost_error(self.channel.address, "the server closed the stream")
        try:
            for reply in self._call:
                self._listener.on_reply(self, reply)
        except grpc.RpcError as rpc_error:
            error = convert_rpc_error(rpc_error, self.channel.address)
        self.close_writes()
        self._listener.on_end(self, error)
        self.channel.grpc.close()


class ConnectionPool:
    """The connections of one logical stream.

    New sessions go to the newest connection. One that was drained or has failed is replaced on
    demand, and closed when its last session is released. The owner supplies the protocol: what a
    session is, and what it replays. It must call `drain` from `on_end`, and hold one lock around
    every method but `close`. Every call fails with DEADLINE_EXCEEDED after `timeout` seconds.
    """

    def __init__(
        self,
        open_channel: Callable[[], Channel],
        method: str,
        timeout: float | None,
        listener: Listener,
    ) -> None:
        self._open_channel = open_channel
        self._method = method
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._listener = listener
        self._backoff = Backoff()
        self._connections: list[Connection] = []  # Only the last may accept sessions.

    def acquire(self) -> Connection:
        """Adds a session to the current connection, and connects if there is none.

        Raises OSError or ValueError for unusable credentials. An unreachable server is reported
        through `on_end`.
        """
        if not (self._connections and self._connections[-1].accepts_sessions):
            self._connections = [each for each in self._connections if each.reader.is_alive()]
            channel = self._open_channel()
            timeout = None if self._deadline is None else self._deadline - time.monotonic()
            self._connections.append(Connection(channel, self._method, timeout, self._listener))
        self._connections[-1].session_count += 1
        return self._connections[-1]

    def release(self, connection: Connection) -> None:
        connection.session_count -= 1
        if not connection.accepts_sessions:
            self.drain(connection)

    def drain(self, connection: Connection) -> None:
        """Gives `connection` no further sessions, and half-closes it after its last."""
        connection.accepts_sessions = False
        if connection.session_count == 0:
            connection.close_writes()

    def reset_backoff(self) -> None:
        """Call it when a request is acknowledged for the first time."""
        self._backoff.reset()

    def get_next_delay(self) -> float:
        """Returns the seconds to sleep before a reconnection."""
        return self.clamp_to_deadline(self._backoff.get_next_delay())

    def clamp_to_deadline(self, seconds: float) -> float:
        if self._deadline is None:
            return seconds
        return max(0, min(seconds, self._deadline - time.monotonic()))

    def close(self) -> None:
        """Cancels every call and joins the reader threads. No session may remain."""
        connections, self._connections = self._connections, []
        for connection in connections:
            connection.cancel()
            connection.reader.join()
