"""The Track stream, on a server with the built-in model."""

import collections
import contextlib
import hashlib
import math
import os
import random
import re
import shutil
import sys
import time

import grpc
import numpy as np
import pytest
from fault_injection import TcpRelay
from programs import BIN, ROOT, Server, check_output, find_free_address, run, run_json, wait_for
from raw_calls import TRACK, call_method, open_channel, open_stream
from sites import (
    SITE,
    UNSUITABLE_MODEL,
    add_intensity,
    get_updates,
    open_site,
    send_sweeps,
    sum_series,
    track_sweeps,
)

import anyview
from anyview._compact import encode_compact_points
from anyview.v1.track_pb2 import TrackRequest, TrackResponse


@pytest.fixture(scope="module")
def server():
    with Server(None) as instance:
        yield instance


def get_reasons(replies):
    return [reply.error and reply.error.reason for reply in replies]


def test_reference_run_has_tracks_events_and_periodic_checkpoints(traffic, track_replies):
    assert [reply.timestamp for reply in track_replies] == [t for t, _ in traffic.sweeps]
    assert {event.type for reply in track_replies for event in reply.update.events} == {1, 2, 3}
    assert [i for i, reply in enumerate(track_replies) if reply.checkpoint] == [19, 39, 59, 79]


def test_sectors_give_same_result_as_whole_sweep(server, traffic, track_replies):
    sweeps = [
        (t, *(anyview.Cloud(part, pose=cloud.pose) for part in np.array_split(cloud.points, 5)))
        for t, cloud in traffic.sweeps[:15]
    ]
    assert get_updates(track_sweeps(server.address, sweeps)) == get_updates(track_replies[:15])


def test_compact_encoding_equals_exact_encoding_of_rounded_points(server, traffic):
    sweeps, rounded_sweeps = [], []
    for index, (timestamp, cloud) in enumerate(traffic.sweeps[:8]):
        points = cloud.points[index:].astype(np.float64)
        points[::50], points[1::50, 1], points[2] = 0, math.nan, (-9000, 9000, 300)
        sweeps.append((timestamp, anyview.Cloud(points, pose=cloud.pose)))
        rounded = np.rint(points * 100) * 0.01 + 0.0  # The sum turns -0 into 0.
        rounded_sweeps.append((timestamp, anyview.Cloud(rounded, pose=cloud.pose)))
    points[3] = 1e5  # The last sweep is sent exactly.
    rounded_sweeps[-1] = sweeps[-1]
    updates = get_updates(track_sweeps(server.address, sweeps, compact=True))
    assert updates == get_updates(track_sweeps(server.address, rounded_sweeps))
    assert updates[-1].tracks


def test_compact_encoding_of_real_sweeps_has_under_4_bytes_per_point(data, server):
    sweeps = [
        np.fromfile(path, "f4").reshape(-1, 4)[:, :3]
        for path in data.glob("kitti-sweeps/velodyne/*")
    ]
    path = min(data.glob("sydney/sweeps/*"))  # Its beams are interleaved, which compresses worst.
    sweeps.append(np.loadtxt(path, "f4", delimiter=",", usecols=(1, 2, 3)))
    assert max(encode_compact_points(xyz).ByteSize() / len(xyz) for xyz in sweeps) < 4
    flags = ["--track", "--compact", "--server", server.address, "--warm-up", 0, "--seconds", 0.01]
    [report] = run_json("load", data / "kitti-sweeps", *flags)
    assert report["bytes_per_second"] / report["points_per_second"] < 4


def test_new_stream_resumes_from_checkpoint(server, traffic, track_replies):
    checkpoint = track_replies[59].checkpoint
    replies = track_sweeps(
        server.address, traffic.sweeps[60:], checkpoint=checkpoint, site=traffic.site_path
    )
    assert get_updates(replies) == get_updates(track_replies[60:])


def test_bad_sweeps_get_errors_and_leave_site_unchanged(server, traffic, track_replies):
    timestamp, cloud = traffic.sweeps[10]
    dot = anyview.Cloud([[1, 2, 3]], pose=cloud.pose)
    sensors = [anyview.Cloud([[1, 2, 3]], pose=anyview.Pose((10 * i, 0, 0))) for i in range(17)]
    bad_sweeps = [
        ("BAD_TIMESTAMP", traffic.sweeps[9]),
        ("BAD_TIMESTAMP", (timestamp - 0.5, cloud)),
        ("BAD_TIMESTAMP", (math.nan, cloud)),
        ("BAD_TIMESTAMP", (math.inf, cloud)),
        ("BAD_TIMESTAMP", (1.7e18, cloud)),
        ("BAD_POSE", (timestamp, cloud.points)),
        ("BAD_POSE", (timestamp, anyview.Cloud(cloud.points, origin=(math.nan, 0, 0)), cloud)),
        ("TOO_LARGE", (timestamp, *[dot] * 4097)),
        ("TOO_LARGE", (timestamp, *sensors)),
    ]
    replies = []
    with TcpRelay(server.address) as relay, open_site(relay.address, replies) as stream:
        send_sweeps(stream, traffic.sweeps[:10] + [sweep for _, sweep in bad_sweeps])
        wait_for(lambda: len(replies) == 10 + len(bad_sweeps))
        relay.close_connections()  # The replay must omit them.
        send_sweeps(stream, traffic.sweeps[10:15])
    assert get_reasons(replies[10:-5]) == [reason for reason, _ in bad_sweeps]
    assert get_updates(replies[:10] + replies[-5:]) == get_updates(track_replies[:15])


@pytest.mark.parametrize("jump_seconds", [3600, -3600])
def test_clock_jump_is_reported_and_tracks_continue(server, traffic, track_replies, jump_seconds):
    sweeps = [(t + jump_seconds, cloud) for t, cloud in traffic.sweeps[20:23]]
    replies = track_sweeps(server.address, sweeps, checkpoint=track_replies[19].checkpoint)
    assert [reply.update.clock_jumped for reply in replies] == [True, False, False]
    expected_ids = [track.id for track in track_replies[22].update.tracks]
    assert [track.id for track in replies[-1].update.tracks] == expected_ids != []


def test_empty_sweep_reports_blind_sensor(server):
    replies = track_sweeps(server.address, [(0,), (0.1, np.zeros((100, 3)))])
    assert [[sensor.blind for sensor in r.update.sensors] for r in replies] == [[True], [True]]


def append_checksum(content):
    return content + hashlib.sha256(content).digest()


@pytest.mark.parametrize(
    ("modify", "cause"),
    [
        (lambda c: c[:-1], "checksum"),
        (lambda c: c[:100] + bytes([c[100] ^ 1]) + c[101:], "checksum"),
        (lambda _: b"not a checkpoint", "not a checkpoint"),
        (lambda _: bytes(33 << 20), "the limit is"),
        (lambda c: append_checksum(c[:4] + b"\x63" + c[5:-32]), "format version 99"),
        (lambda c: append_checksum(c[: len(c) // 2]), "invalid"),
        (lambda c: append_checksum(c[:-32] + b"\0"), "invalid length"),
        (lambda c: append_checksum(c[:21] + b"\xff" * (len(c) - 53)), "invalid"),
    ],
)
def test_damaged_or_forged_checkpoint_is_rejected(server, traffic, track_replies, modify, cause):
    checkpoint = track_replies[19].checkpoint
    with pytest.raises(anyview.AnyviewError, match=f"^BAD_CHECKPOINT: .*{cause}"):
        track_sweeps(server.address, traffic.sweeps[20:21], checkpoint=modify(checkpoint))
    [reply] = track_sweeps(server.address, traffic.sweeps[20:21], checkpoint=checkpoint)
    assert reply.update == track_replies[20].update


def test_checkpoint_with_random_changes_and_valid_checksum_is_safe(server, traffic, track_replies):
    generator, reasons = random.Random(1), collections.Counter()
    for _ in range(20):
        content = bytearray(track_replies[39].checkpoint[:-32])
        for _ in range(8):
            content[generator.randrange(21, len(content))] = generator.randrange(256)
        try:
            checkpoint = append_checksum(bytes(content))
            track_sweeps(server.address, traffic.sweeps[40:41], checkpoint=checkpoint, failover=0)
        except anyview.AnyviewError as error:
            reasons[error.reason] += 1
    assert list(reasons) == ["BAD_CHECKPOINT"]


def test_checkpoint_of_another_site_is_rejected(server, track_replies):
    with pytest.raises(anyview.AnyviewError, match="^BAD_CHECKPOINT: .*other lines"):
        track_sweeps(server.address, [(0,)], site=None, checkpoint=track_replies[19].checkpoint)


def make_zones(zone_count, vertex_count):
    polygon = [{"x": i, "y": i * i} for i in range(vertex_count)]
    return {"zones": [{"name": str(i), "polygon": polygon} for i in range(zone_count)]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "other"}, "UNKNOWN_MODEL"),
        ({"version": "0"}, "UNKNOWN_VERSION"),
        ({"site": {"line": []}}, 'BAD_SITE: .*"line"'),
        ({"site": {"lines": SITE["lines"] * 2}}, "BAD_SITE: .*not unique"),
        ({"site": make_zones(257, 3)}, "TOO_LARGE: .*257 zones"),
        ({"site": make_zones(1, 1025)}, "TOO_LARGE: .*1025 vertices"),
        ({"site": make_zones(65, 1024)}, "TOO_LARGE: .*65536 objects or vertices"),
    ],
)
def test_bad_setup_fails_stream(server, options, message):
    with pytest.raises(anyview.AnyviewError, match=f"^{message}"):
        track_sweeps(server.address, [(0,)], **options)
    assert get_reasons(track_sweeps(server.address, [(0,)])) == [None]


def test_site_file_may_have_byte_order_mark(server, traffic, track_replies, tmp_path):
    (path := tmp_path / "site.json").write_text(traffic.site_path.read_text(), "utf-8-sig")
    checkpoint = track_replies[19].checkpoint  # It is valid only for the same site.
    assert track_sweeps(server.address, [(2,)], site=str(path), checkpoint=checkpoint)[0].update


def test_plain_stub_needs_exactly_one_setup(server):
    setup = TrackRequest(setup={}).SerializeToString()
    with open_channel(server.address) as channel:
        assert call_method(channel, TRACK)[1].startswith("BAD_REQUEST: the first request")
        with open_stream(channel, TRACK) as (send, replies):
            send(setup)
            assert TrackResponse.FromString(next(replies)).opened.model == "road"
            send(TrackRequest(points={"xyz": [1, 2]}).SerializeToString())
            send(TrackRequest(points={"xyz": [1, 2, 3]}, end_sweep=True).SerializeToString())
            assert TrackResponse.FromString(next(replies)).error.reason == "BAD_LAYOUT"
            send(setup)
            with pytest.raises(grpc.RpcError, match="BAD_REQUEST"):
                next(replies)


def test_gateway_that_outruns_server_is_told_and_results_stay_consistent(traffic):
    # No machine tracks a sweep in the 0.2 ms between these timestamps.
    sweeps = [(i * 2e-4, cloud) for i, (_, cloud) in enumerate(traffic.sweeps[:15])]
    sweeps += [(4 + timestamp, cloud) for timestamp, cloud in traffic.sweeps[15:16]]
    replies = []
    with Server(None, "--max-lag-seconds", "0.001") as server, TcpRelay(server.address) as relay:
        with open_site(relay.address, replies, lossless=False) as stream:
            send_sweeps(stream, sweeps)
            wait_for(lambda: len(replies) == len(sweeps))
            relay.close_connections()
            stream.send(*(last_sweep := (9.0, traffic.sweeps[16][1])))
        skipped = [reply for reply in replies if reply.error]
        assert set(get_reasons(skipped)) == {"OVERLOADED"}
        assert all(reply.lag_seconds > 0.001 for reply in skipped)
        assert replies[-2].update  # The server has caught up.
        assert server.metrics()['anyview_errors_total{reason="OVERLOADED"}'] == len(skipped)
        accepted = [s for s, r in zip([*sweeps, last_sweep], replies, strict=True) if r.update]
        expected = get_updates(track_sweeps(server.address, accepted))
        assert [reply.update for reply in replies if reply.update] == expected
        assert set(get_reasons(track_sweeps(server.address, sweeps))) == {None}


def test_lag_carries_over_to_next_connection(server, traffic):
    replies, cloud = [], traffic.sweeps[0][1]
    with (
        TcpRelay(server.address) as relay,
        open_site(relay.address, replies, replay_bytes=0) as stream,
    ):
        send_sweeps(stream, [(0, cloud), (1e-6, cloud)])
        wait_for(lambda: len(replies) == 2)
        relay.close_connections()
        stream.send(2e-6, cloud)
    assert replies[2].lag_seconds == replies[1].lag_seconds > 0


def test_sweep_above_memory_limit_is_rejected_and_site_continues(traffic, track_replies):
    timestamp, cloud = traffic.sweeps[1]
    medium, large = (anyview.Cloud(np.ones((n, 3), "f4"), pose=cloud.pose) for n in (10**5, 10**6))
    sweeps = [traffic.sweeps[0], (timestamp, *[medium] * 8), (timestamp, large), traffic.sweeps[1]]
    with Server(None, "--max-memory-mib", "128") as server:
        replies = track_sweeps(server.address, sweeps)
        wait_for(lambda: server.metrics()["anyview_memory_bytes"] == 0)
    assert get_reasons(replies) == [None, "TOO_LARGE", "TOO_LARGE", None]
    assert replies[3].update == track_replies[1].update


def test_sites_count_against_stream_limit():
    with Server(None, "--max-streams", "1") as server:
        with open_site(server.address, []) as stream:
            stream.send(0)
            with pytest.raises(anyview.AnyviewError, match="^TOO_MANY_STREAMS"):
                track_sweeps(server.address, [(0,)], failover=0)
        assert get_reasons(track_sweeps(server.address, [(0,)])) == [None]


def test_site_resumes_after_idle_timeout(traffic, track_replies):
    replies = []
    with Server(None, "--idle-seconds", "0.3") as server:
        with open_site(server.address, replies) as stream:
            send_sweeps(stream, traffic.sweeps[:5])
            wait_for(lambda: server.metrics().get('anyview_errors_total{reason="IDLE"}'))
            wait_for(lambda: server.metrics()["anyview_open_sites"] == 0)
            send_sweeps(stream, traffic.sweeps[5:10])
        assert get_updates(replies) == get_updates(track_replies[:10])


def test_drain_moves_site_without_resending(traffic, track_replies):
    replies, sweeps = [], iter(traffic.sweeps)
    with Server(None, "--stream-seconds", "0.01") as server:
        with open_site(server.address, replies) as stream:
            # Each stream gets `drain` at the server's next tick. A setup is a request too.
            while sum_series(server, 'anyview_requests_total{method="Track"') < len(replies) + 3:
                stream.send(*next(sweeps))
                time.sleep(0.05)
        assert sum_series(server, "anyview_sweeps_total") == len(replies)
    assert get_updates(replies) == get_updates(track_replies[: len(replies)])


def test_replay_limit_requests_checkpoints(server, traffic):
    limit = int(2.5 * traffic.sweeps[0][1].points.nbytes)
    replies = track_sweeps(
        server.address, traffic.sweeps[:9], replay_bytes=limit, max_pending_sweeps=1
    )
    assert [i for i, reply in enumerate(replies) if reply.checkpoint] == [2, 5, 8]


def test_unreachable_server_fails_after_failover_timeout():
    with pytest.raises(anyview.AnyviewError, match="^CONNECTION_LOST"):
        track_sweeps(find_free_address(), [(0,)], failover=0.1)


def test_handler_exception_is_raised_in_caller(server):
    with (
        pytest.raises(ZeroDivisionError),
        anyview.TrackStream(server.address, lambda _: 1 / 0) as stream,
    ):
        stream.send(0)


@pytest.mark.parametrize("is_pinned", [False, True])
def test_model_swap_applies_at_next_connection(traffic, track_replies, tmp_path, is_pinned):
    old_version, replies = track_replies[0].model_version, []
    with (
        Server(tmp_path, "--built-in-model", "--poll-seconds", "0.02") as server,
        TcpRelay(server.address) as relay,
    ):
        stream = open_site(relay.address, replies, version=old_version if is_pinned else "")
        send_sweeps(stream, traffic.sweeps[:2])
        shutil.copy(UNSUITABLE_MODEL, tmp_path / "road.anyview")
        wait_for(lambda: anyview.Client(server.address).describe().version != old_version)
        stream.send(*traffic.sweeps[2])
        wait_for(lambda: len(replies) == 3)
        assert get_updates(replies) == get_updates(track_replies[:3])
        relay.close_connections()
        expectation = pytest.raises(anyview.AnyviewError, match="^UNKNOWN_VERSION")
        with expectation if is_pinned else contextlib.nullcontext(), stream:
            stream.send(*traffic.sweeps[3])
            # Only the new version needs intensity, so it rejects the sweeps up to here.
            wait_for(lambda: is_pinned or len(replies) == 4)
            timestamp, cloud = traffic.sweeps[4]
            stream.send(timestamp, add_intensity(cloud.points, cloud.pose))
    assert get_reasons(replies[3:]) == ([] if is_pinned else ["MISSING_INTENSITY", None])
    assert old_version not in [reply.model_version for reply in replies[3:]]


def test_compact_encoding_carries_intensity(traffic, tmp_path):
    shutil.copy(UNSUITABLE_MODEL, tmp_path)
    points = traffic.sweeps[0][1].points
    with Server(tmp_path) as server:
        replies = track_sweeps(
            server.address, [(0, points), (1, add_intensity(points))], compact=True
        )
    assert get_reasons(replies) == ["MISSING_INTENSITY", None]


def test_metrics_match_replies_and_have_no_label_from_site(traffic):
    with Server(None) as server:
        with open_site(server.address, replies := []) as stream:
            send_sweeps(stream, traffic.sweeps[:40])
            wait_for(lambda: len(replies) == 40)
            ids = [[t.id for t in reply.update.tracks if not t.unknown] for reply in replies]
            assert server.metrics()["anyview_open_sites"] == 1
            assert server.metrics()["anyview_open_tracks"] == len(ids[-1]) > 0
        events = [event for reply in replies for event in reply.update.events]
        assert sum_series(server, "anyview_track_events_total") == len(events) > 0
        assert sum_series(server, "anyview_sweep_objects_total") == sum(map(len, ids))
        assert sum_series(server, "anyview_tracks_total") == len(set().union(*ids))
        assert "x=0" not in "".join(server.metrics())
        wait_for(lambda: server.metrics()["anyview_open_sites"] == 0)
        assert server.metrics()["anyview_open_tracks"] == 0


def test_load_reports_sweeps_that_server_counted(traffic):
    with Server(None, "--max-lag-seconds", "1000") as server:
        flags = ["--track", "--server", server.address, "--warm-up", 0]
        [report] = run_json(
            "load", traffic.directory, *flags, "--gateways", 2, "--rate", 10, "--seconds", 0.5
        )
        assert report["requests"] == sum_series(server, "anyview_sweeps_total") == 10
        assert report["sweeps_per_second"] * report["seconds"] == pytest.approx(10)
        assert report["objects_per_second"] > 0
        assert report["latency_us"]["p99"] > 0
        assert re.search(r"^[\d.]+ sweeps, ", run("load", *flags, "--seconds", 0.1).stdout)


def test_examples_print_same_crossings(server, traffic, tmp_path):
    paths = [tmp_path / f"{index}.txt" for index in range(25)]
    for path, (_, cloud) in zip(paths, traffic.sweeps, strict=False):
        np.savetxt(path, cloud.points[:, [1, 0, 2]] * [-1, 1, 1], "%.2f")  # The road is along x.
    output = check_output(BIN / "example-counter", server.address, *paths)
    assert re.search(r"^car \d+ crossed gate$", output, re.MULTILINE)
    script = ROOT / "client/python/examples/counter.py"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "client/python")}
    assert check_output(sys.executable, script, server.address, *paths, env=environment) == output
