"""Unit tests of the Python client's replay log and failover policy. They need no server."""

from anyview._failover import Backoff, FailoverTimer
from anyview._replay_log import ReplayLog
from anyview.v1.recognizer_pb2 import RecognizeResponse


def make_log(chunks):
    log = ReplayLog()
    assert [log.append(chunk) for chunk in chunks] == list(range(len(chunks)))
    return log


def make_reply(sequence, forgotten_count=0):
    """Every chunk counts as 10 used points and 1 dropped point."""

    def count_points(chunk_count):
        return {"points_used": 10 * chunk_count, "points_dropped": chunk_count}

    forgotten = {"chunks": forgotten_count, **count_points(forgotten_count)}
    return RecognizeResponse(
        sequence=sequence,
        verdict=count_points(sequence + 1),
        forgotten=forgotten if forgotten_count else None,
    )


def test_each_reply_is_new_once():
    log = make_log([b"a", b"b", b"c"])
    assert [log.acknowledge(make_reply(i)) for i in range(2)] == [True, True]
    assert log.restart() == [b"a", b"b", b"c"]
    assert not log.is_fully_acknowledged
    assert [log.acknowledge(make_reply(i)) for i in range(3)] == [False, False, True]
    assert log.is_fully_acknowledged


def test_replay_omits_forgotten_prefix_and_restores_its_point_counts():
    log = make_log([b"a", b"b", b"c", b"d"])
    full_byte_count = log.byte_count
    log.acknowledge(make_reply(2, forgotten_count=2))
    assert log.byte_count == full_byte_count / 2
    assert log.restart() == [b"c", b"d"]
    assert log.append(b"e") == 2
    log.acknowledge(make_reply(1, forgotten_count=1))
    assert log.restart() == [b"d", b"e"]
    assert log.acknowledge(reply := make_reply(1))
    assert (reply.verdict.points_used, reply.verdict.points_dropped) == (50, 5)


def test_log_is_replayable_again_once_discarded_chunks_are_forgotten():
    log = make_log([b"a", b"b"])
    log.discard_chunks()
    assert log.byte_count == 0
    log.append(b"c")
    assert not log.is_replayable
    log.acknowledge(make_reply(2, forgotten_count=2))
    assert log.is_replayable
    assert log.restart() == [b"c"]


def test_failover_timer_restarts_only_after_progress_or_stable_connection():
    timer = FailoverTimer()
    assert [timer.record_failure(now, timeout=20) for now in (0, 19, 20)] == [True, True, False]
    timer.record_progress()
    assert timer.record_failure(30, timeout=20)
    timer.record_replay_complete(31)
    assert timer.record_failure(60, timeout=20)
    timer.record_replay_complete(80)
    assert not timer.record_failure(80.01, timeout=20)


def test_backoff_doubles_up_to_one_second_until_reset():
    backoff = Backoff()
    for max_delay in (0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1, 1):
        assert max_delay / 2 <= backoff.get_next_delay() <= max_delay
    backoff.reset()
    assert backoff.get_next_delay() <= 0.01
