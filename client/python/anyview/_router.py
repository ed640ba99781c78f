import itertools
import threading
import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field

import grpc

from anyview._channel import Channel
from anyview._connection import Connection, ConnectionPool, Listener
from anyview._errors import AnyviewError, convert_error_message, make_connection_lost_error
from anyview._failover import FailoverTimer, is_resumable
from anyview._replay_log import ReplayLog
from anyview.v1.models_pb2 import DescribeModelRequest, DescribeModelResponse
from anyview.v1.recognizer_pb2 import RecognizeRequest, RecognizeResponse
from anyview.v1.verdict_pb2 import Verdict

_MAX_UNACKNOWLEDGED_CHUNKS = 64
_DESCRIBE_TIMEOUT_SECONDS = 2

Handler = Callable[[str, Verdict | AnyviewError], object]


@dataclass
class Session:
    name: str
    wire_id: str  # Never reused, so `name` can be reopened before its last reply arrives.
    connection: Connection
    log: ReplayLog = field(default_factory=ReplayLog)
    failover_timer: FailoverTimer = field(default_factory=FailoverTimer)
    is_cancelled: bool = False


@dataclass(kw_only=True, eq=False)
class SessionRouter:
    """The Recognize protocol over a ConnectionPool.

    It assigns each session to a connection, and replays it when that connection fails. One thread
    calls the public methods; the connections' reader threads deliver replies and replay.
    """

    open_channel: Callable[[], Channel]
    handler: Handler  # Must not raise.
    model: str
    version: str
    replay_bytes: int
    failover: float
    timeout: float | None

    def __post_init__(self) -> None:
        self._delivery_lock = threading.Lock()  # Serializes the handler's calls. Acquired first.
        self._condition = threading.Condition(threading.Lock())  # Guards the attributes below.
        listener = Listener(self._handle_reply, self._handle_end)
        self._pool = ConnectionPool(
            self.open_channel, "Recognizer/Recognize", self.timeout, listener
        )
        self._needs_intensity = weakref.WeakKeyDictionary[Connection, bool]()
        self._sessions: dict[str, Session] = {}
        self._ids = itertools.count()
        self._unacknowledged_count = 0
        self._logged_byte_count = 0

    def open_session(self, name: str) -> Session:
        with self._condition:
            session = Session(name, str(next(self._ids)), self._pool.acquire())
            self._sessions[session.wire_id] = session
            return session

    def needs_intensity(self, session: Session) -> bool:
        """Returns ModelInfo.needs_intensity, or True if DescribeModel fails or takes over 2 s."""
        with self._condition:
            connection = session.connection
            if connection in self._needs_intensity:
                return self._needs_intensity[connection]
            timeout = self._pool.clamp_to_deadline(_DESCRIBE_TIMEOUT_SECONDS)
        request = DescribeModelRequest(name=self.model).SerializeToString()
        try:
            needs_intensity = connection.channel.call_unary(
                "Models/DescribeModel", request, DescribeModelResponse, timeout
            ).model.needs_intensity
        except (AnyviewError, ValueError):  # A closed channel raises ValueError.
            needs_intensity = True
        with self._condition:
            return self._needs_intensity.setdefault(connection, needs_intensity)

    def write_chunk(self, session: Session, chunk: bytes) -> None:
        """Blocks under flow control. Does nothing if the session has ended."""
        with self._condition:
            while self._unacknowledged_count >= _MAX_UNACKNOWLEDGED_CHUNKS:
                self._condition.wait()
            if session.wire_id not in self._sessions:
                return
            old_byte_count = session.log.byte_count
            self._send_chunk(session, session.log.append(chunk), chunk)
            self._unacknowledged_count += 1
            self._logged_byte_count += session.log.byte_count - old_byte_count
            if self._logged_byte_count > self.replay_bytes:
                self._enforce_replay_limit()

    def finish(self) -> None:
        """Waits until every session has ended, and closes the connections."""
        with self._condition:
            self._condition.wait_for(lambda: not self._sessions)
        self._pool.close()

    def _send_chunk(self, session: Session, sequence: int, chunk: bytes) -> None:
        header = RecognizeRequest(session_id=session.wire_id, sequence=sequence)
        if sequence == 0:
            header.model, header.model_version = self.model, self.version
        session.connection.write(header.SerializeToString() + chunk)

    def _enforce_replay_limit(self) -> None:
        """Discards the logs that are already unreplayable first, and then the largest."""
        logs = [session.log for session in self._sessions.values()]
        logs.sort(key=lambda log: (not log.is_replayable, log.byte_count))
        # The low-water mark of 7/8 amortizes the sort.
        while self._logged_byte_count > self.replay_bytes * 7 // 8:
            self._logged_byte_count -= logs[-1].byte_count
            logs.pop().discard_chunks()

    def _release_window(self, chunk_count: int) -> None:
        self._unacknowledged_count -= chunk_count
        # Waking the caller for every reply would cost a context switch per chunk.
        if self._unacknowledged_count <= _MAX_UNACKNOWLEDGED_CHUNKS // 2:
            self._condition.notify()

    def _handle_reply(self, connection: Connection, serialized_reply: bytes) -> None:
        reply = RecognizeResponse.FromString(serialized_reply)
        outcome = reply.WhichOneof("outcome")
        with self._condition:
            if outcome == "drain":
                self._pool.drain(connection)
            if not (session := self._sessions.get(reply.session_id)):
                return
            if outcome == "error" and reply.error.reason == "MISSING_INTENSITY":
                self._needs_intensity[connection] = True  # The model has been replaced.
            log = session.log
            old_byte_count, old_ack_count = log.byte_count, log.ack_count
            is_new_reply = log.acknowledge(reply)
            self._logged_byte_count += log.byte_count - old_byte_count
            self._release_window(log.ack_count - old_ack_count)
            if is_new_reply:
                session.failover_timer.record_progress()
                self._pool.reset_backoff()
            elif log.is_fully_acknowledged:
                session.failover_timer.record_replay_complete(time.monotonic())
        if outcome == "verdict" and is_new_reply:
            self._deliver_result(session, reply.verdict)
        elif outcome == "error":
            self._deliver_result(session, convert_error_message(reply.error))

    def _handle_end(self, connection: Connection, end_error: AnyviewError) -> None:
        end_time = time.monotonic()
        with self._condition:
            self._pool.drain(connection)
            interrupted = [s for s in self._sessions.values() if s.connection is connection]
            delay = self._pool.get_next_delay() if interrupted and is_resumable(end_error) else 0
        time.sleep(delay)
        for session in interrupted:
            with self._condition:
                error = self._replay_session(session, end_error, end_time)
            if error:
                self._deliver_result(session, error)

    def _replay_session(
        self, session: Session, end_error: AnyviewError, end_time: float
    ) -> AnyviewError | None:
        """Returns the session's final error if it cannot be replayed."""
        if session.is_cancelled:
            message = "the client cancelled the session"
            return AnyviewError(grpc.StatusCode.CANCELLED, "CANCELLED", message)
        if not is_resumable(end_error):
            return end_error
        if not session.log.is_replayable:
            message = (
                "the session cannot be replayed: its chunks exceeded replay_bytes"
                f" ({self.replay_bytes}): {end_error.message}"
            )
            return AnyviewError(end_error.code, end_error.reason, message)
        if not session.failover_timer.record_failure(end_time, self.failover):
            return end_error
        try:
            session.connection = self._pool.acquire()
        except (OSError, ValueError) as error:
            return make_connection_lost_error(session.connection.channel.address, str(error))
        for sequence, chunk in enumerate(session.log.restart()):
            self._send_chunk(session, sequence, chunk)
        return None

    def _deliver_result(self, session: Session, result: Verdict | AnyviewError) -> None:
        with self._delivery_lock:
            if isinstance(result, AnyviewError) or result.final:
                with self._condition:
                    del self._sessions[session.wire_id]
                    self._logged_byte_count -= session.log.byte_count
                    self._pool.release(session.connection)
                    self._release_window(session.log.sent_count - session.log.ack_count)
            self.handler(session.name, result)
