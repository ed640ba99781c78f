"""The failover policy of every stream.

Only new progress resets the timeout and the backoff: a reply to a replayed request does not, or a
server that always fails at the same request would be retried for ever.
"""

import random

from anyview._errors import AnyviewError

# An idle session cannot make progress. It has recovered once a connection has acknowledged all of
# its requests and then stayed up for this long.
_MIN_STABLE_SECONDS = 1


def is_resumable(error: AnyviewError) -> bool:
    """Whether a stream that ended with `error` may be resumed on a new connection."""
    return error.retryable and error.reason != "IDLE"


class Backoff:
    """Exponential backoff from 10 ms to 1 s.

    Jitter keeps the clients of a failed replica from reconnecting simultaneously.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._delay_seconds = 0.01

    def get_next_delay(self) -> float:
        delay, self._delay_seconds = self._delay_seconds, min(1, 2 * self._delay_seconds)
        return delay * random.uniform(0.5, 1)


class FailoverTimer:
    """Limits the time from a session's first connection failure to its next progress."""

    def __init__(self) -> None:
        self._first_failure: float | None = None
        self._replay_end: float | None = None

    def record_progress(self) -> None:
        """A request was acknowledged for the first time."""
        self._first_failure = self._replay_end = None

    def record_replay_complete(self, now: float) -> None:
        """The current connection has acknowledged every request of the session."""
        self._replay_end = now

    def record_failure(self, now: float, timeout: float) -> bool:
        """Returns whether the session may be replayed: False once `timeout` has elapsed."""
        replay_end, self._replay_end = self._replay_end, None
        has_recovered = replay_end is not None and now - replay_end >= _MIN_STABLE_SECONDS
        if has_recovered or self._first_failure is None:
            self._first_failure = now
        return now - self._first_failure < timeout
