from anyview._channel import Channel, Credentials
from anyview._handler import DeferredHandler
from anyview._points import MAX_POINTS_PER_CALL, CloudLike, Points
from anyview._site import SiteLike, convert_site
from anyview._track_router import SiteRouter, TrackHandler
from anyview.v1.track_pb2 import TrackRequest, TrackSetup


class TrackStream:
    """Streams the sweeps of one site to a server at HOST:PORT.

    After a connection failure or a `drain`, it resumes on a new connection from the latest
    checkpoint, with the results of an unbroken stream. It gives up after `failover` seconds without
    a new reply. It requests a checkpoint whenever the sweeps kept for replay exceed `replay_bytes`.

    `site` is a Site, the path of a site file, or a dictionary of that file's form. `checkpoint` is
    TrackReply.checkpoint of an earlier stream with the same site. With `lossless` every sweep is
    processed, as for a recording; otherwise a server that has fallen behind the timestamps skips
    sweeps, with OVERLOADED, until it has caught up. `compact` rounds the points to centimetres, and
    sends 2 to 4 bytes for each instead of 12 or 24.

    `handler(reply)` receives exactly one TrackReply for each sweep, in order, unless the stream
    fails. It runs on another thread, and must not call the stream. A later `send` or `close`
    re-raises its exceptions. Call the stream from one thread at a time.
    """

    def __init__(
        self,
        address: str,
        handler: TrackHandler,
        *,
        site: SiteLike = None,
        model: str = "",
        version: str = "",
        credentials: Credentials | None = None,
        checkpoint: bytes = b"",
        lossless: bool = False,
        compact: bool = False,
        max_pending_sweeps: int = 4,
        replay_bytes: int = 64 << 20,
        failover: float = 20,
    ) -> None:
        self._lossless = lossless
        self._serialize = Points.serialize_compact_field if compact else Points.serialize_field
        self._handler = DeferredHandler(handler)
        self._router = SiteRouter(
            open_channel=lambda: Channel(address, credentials or Credentials()),
            handler=self._handler,
            setup=TrackSetup(
                model=model, model_version=version, site=convert_site(site), checkpoint=checkpoint
            ),
            max_pending_sweeps=max_pending_sweeps,
            replay_bytes=replay_bytes,
            failover=failover,
        )

    def __enter__(self) -> "TrackStream":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def send(self, timestamp: float, *chunks: CloudLike) -> None:
        """Sends one sweep: one cloud, or one for each sector or sensor. `timestamp` is in seconds.

        Blocks while `max_pending_sweeps` sweeps have no reply. Raises AnyviewError if the stream
        has failed for good; a sweep's own error goes to the handler.
        """
        ending = TrackRequest(end_sweep=True, timestamp=timestamp, lossless=self._lossless)
        clouds = [Points(chunk) for chunk in chunks]
        with_intensity = self._router.wait_until_writable()
        requests = [
            self._serialize(
                points,
                TrackRequest.POINTS_FIELD_NUMBER,
                with_intensity,
                slice(first, first + MAX_POINTS_PER_CALL),
            )
            for points in clouds
            for first in range(0, max(len(points.xyz), 1), MAX_POINTS_PER_CALL)
        ] or [b""]
        requests[-1] += ending.SerializeToString()
        self._router.write_sweep(ending.timestamp, requests)
        self._handler.raise_exception()

    def close(self) -> None:
        """Waits until the handler has every reply. Raises AnyviewError if the stream has failed."""
        self._router.finish()
        self._handler.raise_exception()
