import functools
from typing import Any

from anyview._channel import Channel, Credentials
from anyview._handler import DeferredHandler
from anyview._points import CloudLike, Points
from anyview._router import Handler, Session, SessionRouter
from anyview.v1.recognizer_pb2 import RecognizeRequest

_MAX_POINTS_PER_MESSAGE = 30_000  # Under 1 MB, the default limit of some proxies.


@functools.cache
def _serialize_flags(**flags: Any) -> bytes:
    serialized: bytes = RecognizeRequest(**flags).SerializeToString()
    return serialized


class RecognitionStream:
    """Streams many objects to a server at HOST:PORT, one session per object.

    It numbers and splits the chunks, omits intensity unless the model needs it, and handles
    `drain`. If the connection fails, it replays the open sessions on a new one, until `failover`
    seconds pass without a newly acknowledged chunk. It keeps up to `replay_bytes` of chunks; above
    that, the largest sessions fail if the connection does. With `timeout`, sessions that are
    unfinished that many seconds after construction fail with DEADLINE_EXCEEDED.

    `handler(session, result)` receives each session's interim verdicts in order, and then exactly
    one final verdict or AnyviewError. It runs on another thread, and must not call the stream. A
    later `send` or `close` re-raises its exceptions. Call the stream from one thread at a time.
    """

    def __init__(
        self,
        address: str,
        handler: Handler,
        *,
        model: str = "",
        version: str = "",
        credentials: Credentials | None = None,
        replay_bytes: int = 256 << 20,
        failover: float = 20,
        timeout: float | None = None,
    ) -> None:
        self._handler = DeferredHandler(handler)
        self._router = SessionRouter(
            open_channel=lambda: Channel(address, credentials or Credentials()),
            handler=self._handler,
            model=model,
            version=version,
            replay_bytes=replay_bytes,
            failover=failover,
            timeout=timeout,
        )
        self._open_sessions: dict[str, Session] = {}

    def __enter__(self) -> "RecognitionStream":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def send(
        self,
        session: str,
        cloud: CloudLike = (),
        *,
        end_view: bool = False,
        skip_verdict: bool = False,
        last: bool = False,
    ) -> None:
        """The first chunk under a name opens its session, and `last` frees the name.

        After an error, the session's remaining chunks are dropped, so a partial object never gets a
        final verdict. Blocks under flow control.
        """
        if session not in self._open_sessions:
            self._open_sessions[session] = self._router.open_session(session)
        state = self._open_sessions.pop(session) if last else self._open_sessions[session]
        try:
            points = Points(cloud)
        except (TypeError, ValueError):
            self._cancel_session(state)
            raise
        with_intensity = points.intensity is not None and self._router.needs_intensity(state)
        point_count = len(points.xyz)
        for first in range(0, max(point_count, 1), _MAX_POINTS_PER_MESSAGE):
            end = first + _MAX_POINTS_PER_MESSAGE
            flags = (
                _serialize_flags(end_view=end_view, skip_verdict=skip_verdict, last=last)
                if end >= point_count
                else _serialize_flags(skip_verdict=True)
            )
            field = RecognizeRequest.POINTS_FIELD_NUMBER
            chunk = flags + points.serialize_field(field, with_intensity, slice(first, end))
            self._router.write_chunk(state, chunk)
        self._handler.raise_exception()

    def cancel(self, session: str) -> None:
        """Ends a session without a verdict. The handler receives CANCELLED."""
        if session in self._open_sessions:
            self._cancel_session(self._open_sessions.pop(session))

    def close(self) -> None:
        """Cancels the unfinished sessions, and waits until the handler has every result."""
        for session in list(self._open_sessions):
            self.cancel(session)
        self._router.finish()
        self._handler.raise_exception()

    def _cancel_session(self, session: Session) -> None:
        session.is_cancelled = True
        self._router.write_chunk(session, _serialize_flags(cancel=True))
