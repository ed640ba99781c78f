import threading
import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass

from anyview._channel import Channel
from anyview._connection import Connection, ConnectionPool, Listener
from anyview._errors import AnyviewError, convert_error_message, make_connection_lost_error
from anyview._failover import FailoverTimer
from anyview._sweep_log import SweepLog
from anyview.v1.track_pb2 import TrackOpened, TrackRequest, TrackResponse, TrackSetup, TrackUpdate

# During a rollout, another replica may still have the site's model version.
_MAX_UNKNOWN_VERSION_RETRY_COUNT = 3
_CHECKPOINT_FLAG = TrackRequest(request_checkpoint=True).SerializeToString()


@dataclass(frozen=True, kw_only=True)
class TrackReply:
    """The reply to one sweep. It has either `update` or `error`.

    After an error the site continues as if the sweep had not been sent. `model_version` changes
    only if no replica has this version any more, and the stream has no `version`. The tracks then
    keep their ids and motion, and are classified anew.
    """

    timestamp: float  # As sent.
    update: TrackUpdate | None
    error: AnyviewError | None
    lag_seconds: float  # How far the server had fallen behind the timestamps.
    model_version: str
    checkpoint: bytes  # The state after this sweep. Empty in most replies.


TrackHandler = Callable[[TrackReply], object]


@dataclass(kw_only=True, eq=False)
class SiteRouter:
    """The Track protocol over a ConnectionPool.

    It keeps the site on one connection, and resumes it on another after a failure or a drain. One
    thread calls the public methods; the connections' reader threads deliver replies and resume. A
    site with no pending sweep reconnects at its next sweep.
    """

    open_channel: Callable[[], Channel]
    handler: TrackHandler  # Must not raise.
    setup: TrackSetup
    max_pending_sweeps: int
    replay_bytes: int
    failover: float

    def __post_init__(self) -> None:
        self._condition = threading.Condition(threading.Lock())  # Guards the attributes below.
        listener = Listener(self._handle_reply, self._handle_end)
        self._pool = ConnectionPool(self.open_channel, "Recognizer/Track", None, listener)
        self._connection: Connection | None = None
        # For each drained connection, whether its final checkpoint has been requested.
        self._draining = weakref.WeakKeyDictionary[Connection, bool]()
        self._log = SweepLog(self.setup.checkpoint)
        self._opened: TrackOpened | None = None
        self._undelivered_count = 0
        self._lag_seconds = 0.0
        self._failure: AnyviewError | None = None
        self._failover_timer = FailoverTimer()
        self._unknown_version_count = 0
        # The new version may reject a resent sweep, as when it needs intensity.
        self._is_changing_version = False

    def wait_until_writable(self) -> bool:
        """Opens the site on the first call. Returns whether the model needs intensity."""
        with self._condition:
            if not (self._opened or self._connection or self._failure):
                self._connect()
            # One more sweep fetches a checkpoint first, so that nothing has to be resent.
            is_moving = (
                self._connection is not None
                and self._connection in self._draining
                and (self._log.is_empty or self._draining[self._connection])
            )
            self._wait_for_replies(0 if is_moving else max(self.max_pending_sweeps, 1) - 1)
            if is_moving:
                self._disconnect()
            return self._opened is not None and self._opened.needs_intensity

    def write_sweep(self, timestamp: float, requests: list[bytes]) -> None:
        with self._condition:
            if self._failure:
                raise self._failure
            connection = self._connection or self._connect()
            if is_draining := connection in self._draining:
                self._draining[connection] = True
            if is_draining or self._log.byte_count + sum(map(len, requests)) > self.replay_bytes:
                requests[-1] += _CHECKPOINT_FLAG
            self._log.append(timestamp, requests)
            self._undelivered_count += 1
            for request in requests:
                connection.write(request)

    def finish(self) -> None:
        """Waits for every reply, and closes the connections."""
        try:
            with self._condition:
                try:
                    self._wait_for_replies(0)
                finally:
                    self._disconnect()
        finally:
            self._pool.close()

    def _wait_for_replies(self, count: int) -> None:
        """Waits until the site has opened and at most `count` replies are undelivered."""
        while not self._failure and (
            (self._connection and not self._opened) or self._undelivered_count > count
        ):
            self._condition.wait()
        if self._failure:
            raise self._failure

    def _connect(self) -> Connection:
        """Opens the site on a new connection, and sends the logged sweeps there."""
        connection = self._connection = self._pool.acquire()
        opening = TrackRequest(setup=self.setup)
        opening.setup.checkpoint = self._log.checkpoint
        opening.setup.lag_seconds = self._lag_seconds
        if self._opened:
            opening.setup.model = self._opened.model
            opening.setup.model_version = self._opened.model_version
        connection.write(opening.SerializeToString())
        for request in self._log.restart():
            connection.write(request)
        return connection

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            self._pool.drain(connection)
            self._pool.release(connection)

    def _handle_reply(self, connection: Connection, serialized_response: bytes) -> None:
        response = TrackResponse.FromString(serialized_response)
        outcome = response.WhichOneof("outcome")
        reply = None
        with self._condition:
            if outcome == "drain":
                self._draining.setdefault(connection, False)
            if connection is not self._connection or self._failure:
                return
            if outcome == "opened":
                self._opened = response.opened
                self._unknown_version_count = 0
            elif outcome in ("update", "error") and self._log.expects_reply:
                reply = self._record_reply(response)
            if not reply:
                self._condition.notify()
                return
        self.handler(reply)
        with self._condition:
            self._undelivered_count -= 1
            self._condition.notify()

    def _record_reply(self, response: TrackResponse) -> TrackReply | None:
        """Returns the reply for the handler, unless the sweep already had one."""
        timestamp = self._log.acknowledge(response)
        error = convert_error_message(response.error) if response.HasField("error") else None
        if timestamp is None:
            if error and not self._is_changing_version:
                message = f"a resent sweep was rejected: {error.message}"
                self._failure = AnyviewError(error.code, error.reason, message)
            return None
        self._is_changing_version = False
        self._lag_seconds = response.lag_seconds
        self._failover_timer.record_progress()
        self._pool.reset_backoff()
        return TrackReply(
            timestamp=timestamp,
            update=None if error else response.update,
            error=error,
            lag_seconds=response.lag_seconds,
            model_version=self._opened.model_version if self._opened else "",
            checkpoint=response.checkpoint,
        )

    def _handle_end(self, connection: Connection, error: AnyviewError) -> None:
        with self._condition:
            self._pool.drain(connection)
            if connection is not self._connection:
                return
            # IDLE is retryable too: a checkpoint outlasts any pause.
            can_wait = self._opened and self._log.pending_count == 0 and error.retryable
            if not can_wait and not self._prepare_to_resume(error):
                self._failure = self._failure or error
            if can_wait or self._failure:
                self._connection = None
                self._condition.notify()
                return
            delay = self._pool.get_next_delay()
        time.sleep(delay)
        with self._condition:
            try:
                if connection is self._connection:
                    self._connect()
            except (OSError, ValueError) as cause:
                self._failure = make_connection_lost_error(connection.channel.address, str(cause))
                self._condition.notify()

    def _prepare_to_resume(self, error: AnyviewError) -> bool:
        """Returns whether the site can continue after its connection ended with `error`."""
        if error.reason != "UNKNOWN_VERSION" or not self._opened:
            return error.retryable and self._failover_timer.record_failure(
                time.monotonic(), self.failover
            )
        self._unknown_version_count += 1
        if self._unknown_version_count <= _MAX_UNKNOWN_VERSION_RETRY_COUNT:
            return True
        if self.setup.model_version or not self._opened.model_version:
            return False
        self._opened.model_version = ""
        self._is_changing_version = True
        return True
