"""Sites move between three replicas behind HAProxy: one is killed, and the others are drained."""

import collections
import contextlib
import json
import subprocess
import threading
import time

import pytest
from cluster import Cluster
from programs import BIN, run_json, wait_for
from sites import get_updates, open_site, sum_series


@pytest.fixture
def cluster(tool, tmp_path):
    with Cluster(tool("haproxy"), tmp_path) as instance:
        for index in range(3):
            instance.start_replica(index, None)
        instance.wait_for_states()
        yield instance


def find_serving_replica(cluster, candidates):
    """Waits until the site is on one of `candidates`, and removes that index from them."""
    [index] = wait_for(
        lambda: [i for i in candidates if cluster.replicas[i].metrics()["anyview_open_sites"]]
    )
    candidates.remove(index)
    return index


@contextlib.contextmanager
def drain_in_background(replica):
    thread = threading.Thread(target=replica.stop)
    thread.start()
    yield
    thread.join()
    assert replica.process.returncode == 0


def disrupt_replicas(cluster, advance):
    """`advance(n)` lets the gateway run until about sweep n."""
    remaining = [0, 1, 2]
    advance(15)
    killed = find_serving_replica(cluster, remaining)
    cluster.replicas[killed].stop(kill=True)
    for first in (25, 48):
        advance(first)
        serving = find_serving_replica(cluster, remaining)
        if not remaining:
            cluster.start_replica(killed, None)
        with drain_in_background(cluster.replicas[serving]):
            for sweep_index in range(first, first + 13):
                advance(sweep_index)
                time.sleep(0.05)
    advance(79)
    assert sum_series(cluster.replicas[killed], "anyview_sweeps_total") > 0


def test_python_client_gets_results_of_unbroken_stream(cluster, traffic, track_replies):
    replies, unsent = [], collections.deque(traffic.sweeps)

    def advance(sweep_index):
        while len(traffic.sweeps) - len(unsent) <= sweep_index:
            stream.send(*unsent.popleft())

    with open_site(cluster.address, replies) as stream:
        disrupt_replicas(cluster, advance)
    assert get_updates(replies) == get_updates(track_replies)


def test_cpp_client_gets_results_of_run_in_process(cluster, traffic, track_replies):
    arguments = ["track", traffic.directory, "--site", traffic.site_path]
    lines = []

    def advance(sweep_index):
        while not lines or lines[-1].get("sweep", -1) < sweep_index:
            lines.append(json.loads(process.stdout.readline()))

    # The small pipe blocks the command within a few sweeps of the line that was read last.
    command = [BIN / "anyview", *arguments, "--json", "--server", cluster.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0, pipesize=4096) as process:
        disrupt_replicas(cluster, advance)
        lines += map(json.loads, process.stdout)
    assert process.returncode == 0
    assert lines == run_json(*arguments)
    # The Python client's results are those of the same run.
    updates = get_updates(track_replies)
    assert [(line["track_id"], line["name"]) for line in lines if "event" in line] == [
        (event.track_id, event.name) for update in updates for event in update.events
    ]
    assert [(line["track_id"], line["label"]) for line in lines if "event" not in line] == [
        (track.id, track.label) for update in updates for track in update.tracks
    ]
