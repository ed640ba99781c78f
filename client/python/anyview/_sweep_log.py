from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from anyview.v1.track_pb2 import TrackRequest, TrackResponse

_LOSSLESS_FLAG = TrackRequest(lossless=True).SerializeToString()


class _Entry(NamedTuple):
    timestamp: float
    requests: list[bytes]


class SweepLog:
    """What a new connection needs to resume a site.

    That is the latest checkpoint, the sweeps that got an update since, and those without a reply.
    """

    def __init__(self, checkpoint: bytes) -> None:
        self.checkpoint = checkpoint
        self.byte_count = 0
        self._entries: deque[_Entry] = deque()
        self._applied_count = 0  # The prefix of _entries that got an update.
        self._reply_index = 0  # The entry that the current connection replies to next.

    @property
    def is_empty(self) -> bool:
        return not self._entries

    @property
    def pending_count(self) -> int:
        return len(self._entries) - self._applied_count

    @property
    def expects_reply(self) -> bool:
        return self._reply_index < len(self._entries)

    def append(self, timestamp: float, requests: list[bytes]) -> None:
        self._entries.append(_Entry(timestamp, requests))
        self.byte_count += sum(map(len, requests))

    def acknowledge(self, reply: TrackResponse) -> float | None:
        """Records the current connection's next update or error.

        Returns its sweep's timestamp, or None if that sweep had an update on an earlier connection.
        """
        is_new_reply = self._reply_index == self._applied_count
        timestamp = self._entries[self._reply_index].timestamp
        self._applied_count += is_new_reply
        if reply.HasField("error"):
            # It left no trace in the site's state, and might succeed if it were resent.
            self._erase_entry(self._reply_index)
            self._applied_count -= 1
        else:
            self._reply_index += 1
        if checkpoint := reply.checkpoint:
            for _ in range(self._reply_index):
                self._erase_entry(0)
            self._applied_count -= self._reply_index
            self._reply_index = 0
            self.checkpoint = checkpoint
        return timestamp if is_new_reply else None

    def restart(self) -> Iterator[bytes]:
        """Starts a new connection, and yields the requests to send on it."""
        self._reply_index = 0
        for index, (_, requests) in enumerate(self._entries):
            yield from requests[:-1]
            yield requests[-1] + (_LOSSLESS_FLAG if index < self._applied_count else b"")

    def _erase_entry(self, index: int) -> None:
        self.byte_count -= sum(map(len, self._entries[index].requests))
        del self._entries[index]
