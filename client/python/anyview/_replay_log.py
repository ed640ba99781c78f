from collections import deque

from anyview.v1.recognizer_pb2 import Forgotten, RecognizeResponse

_OVERHEAD_BYTES = 64  # A bytes object and its slot in the deque.


class ReplayLog:
    """The chunks that one Recognize session needs in order to restart on another connection.

    Chunk indices count from the session's first chunk; sequence numbers restart at 0 on each
    connection.
    """

    def __init__(self) -> None:
        self.byte_count = 0
        self.sent_count = 0
        self.ack_count = 0  # The maximum over all connections.
        self._chunks: deque[bytes] = deque()
        self._connection_ack_count = 0  # Includes _connection_start.
        self._replay_start = Forgotten()  # What a replay would omit.
        self._connection_start = Forgotten()  # What the current connection's replay omitted.

    @property
    def is_replayable(self) -> bool:
        return self.sent_count - len(self._chunks) <= self._replay_start.chunks

    @property
    def is_fully_acknowledged(self) -> bool:
        """Whether the current connection has acknowledged every chunk appended so far."""
        return self._connection_ack_count == self.sent_count

    def append(self, chunk: bytes) -> int:
        """Stores the chunk, and returns its sequence number."""
        self._chunks.append(chunk)
        self.byte_count += len(chunk) + _OVERHEAD_BYTES
        self.sent_count += 1
        return self.sent_count - 1 - self._connection_start.chunks

    def acknowledge(self, reply: RecognizeResponse) -> bool:
        """Returns False if an earlier connection already acknowledged this chunk.

        Discards the prefix that `reply.forgotten` names, and adds the point counts of the prefix
        that the current connection never received to `reply.verdict`.
        """
        start = self._connection_start
        if reply.HasField("forgotten"):
            self._replay_start = Forgotten(
                chunks=start.chunks + reply.forgotten.chunks,
                points_used=start.points_used + reply.forgotten.points_used,
                points_dropped=start.points_dropped + reply.forgotten.points_dropped,
            )
            self._discard_before(self._replay_start.chunks)
        if start.chunks and reply.HasField("verdict"):
            reply.verdict.points_used += start.points_used
            reply.verdict.points_dropped += start.points_dropped
        self._connection_ack_count = start.chunks + reply.sequence + 1
        is_new_reply = self._connection_ack_count > self.ack_count
        self.ack_count = max(self.ack_count, self._connection_ack_count)
        return is_new_reply

    def restart(self) -> list[bytes]:
        """Returns the chunks to replay, from sequence 0. Requires `is_replayable`."""
        self._connection_start = self._replay_start
        self._connection_ack_count = self._connection_start.chunks
        return list(self._chunks)

    def discard_chunks(self) -> None:
        """Frees all chunks. The log is replayable again once the server reports them forgotten."""
        self._discard_before(self.sent_count)

    def _discard_before(self, index: int) -> None:
        while self._chunks and self.sent_count - len(self._chunks) < index:
            self.byte_count -= len(self._chunks.popleft()) + _OVERHEAD_BYTES
