"""`anyview track`: its inputs, its printed results and its events file."""

import collections
import json
import math
import subprocess

import numpy as np
import pytest
from labelling import (
    read_rows,
    read_sweep_points,
    read_sweep_rows,
    read_world_boxes,
    write_sequence,
)
from programs import BIN, Server, find_free_address, run, run_json
from sites import SITE

TRACK_KEYS = ["file", "sweep", "timestamp", "track_id", "label", "confidence", "detection_score"]
TRACK_KEYS += ["unknown", "estimated_box", "velocity"]
EVENT_KEYS = ["event", "name", "track_id", "label", "timestamp"]


def parse_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def select_events(lines, *types):
    return [line for line in lines if line.get("event") in types]


@pytest.fixture(scope="module")
def result(traffic):
    return run("track", traffic.directory, "--site", traffic.site_path, "--json")


@pytest.fixture
def rows(traffic):
    return read_sweep_rows(traffic.directory)


def test_json_lines_have_the_documented_keys(result, rows):
    expected_keys = {
        None: TRACK_KEYS,
        "line_crossed": [*EVENT_KEYS, "speed", "direction"],
        "zone_entered": EVENT_KEYS,
        "zone_exited": [*EVENT_KEYS, "dwell_seconds"],
    }
    lines = parse_lines(result)
    assert {line.get("event") for line in lines} == set(expected_keys)
    for line in lines:
        assert list(line) == expected_keys[line.get("event")]
    for line in select_events(lines, None):
        row = rows[line["sweep"]]
        assert (line["file"], line["timestamp"]) == (str(row["path"]), float(row["timestamp"]))
        assert list(line["estimated_box"]) == ["centre", "size", "heading"]


def test_crossings_match_the_simulation(result, traffic):
    paths = collections.defaultdict(list)
    for boxes in read_world_boxes(traffic.directory):
        for box in boxes:
            paths[box["track"]].append(box["xy"][0])
    true_counts = collections.Counter(
        (line["name"], "left_to_right" if path[-1] > path[0] else "right_to_left")
        for line in SITE["lines"]
        for path in paths.values()
        if min(path) < line["start"]["x"] < max(path)
    )
    crossings = select_events(parse_lines(result), "line_crossed")
    counts = collections.Counter((event["name"], event["direction"]) for event in crossings)
    # An object that starts or ends on a line is within the hysteresis.
    assert (counts & true_counts).total() >= 0.7 * true_counts.total() >= 7
    assert (counts - true_counts).total() <= 1


def test_summary_counts_the_events(result):
    lines = parse_lines(result)
    summary = [line.split() for line in result.stderr.splitlines()]
    assert result.stderr.startswith("80 sweeps over 7.9 s; tracks: ")
    events = select_events(lines, "line_crossed", "zone_entered", "zone_exited")
    counts = collections.Counter(
        (event["name"], event["label"], event.get("direction", event["event"])) for event in events
    )
    for name, label, _ in counts:
        is_zone = name == "road"
        columns = ("zone_entered", "zone_exited") if is_zone else ("left_to_right", "right_to_left")
        expected = [name, label, *(str(counts[name, label, column]) for column in columns)]
        assert expected in [row[:4] for row in summary]


def test_results_are_causal(result, rows, traffic, tmp_path):
    sequence = write_sequence(tmp_path / "prefix", rows[:25])
    lines = run_json("track", sequence, "--site", traffic.site_path)
    assert lines[-1].get("sweep", 24) == 24
    assert parse_lines(result)[: len(lines)] == lines


def test_server_gives_the_same_results_and_page(rows, traffic, tmp_path):
    rows[9]["timestamp"] = rows[8]["timestamp"]
    command = ["track", write_sequence(tmp_path / "input", rows[:30]), "--json"]
    command += ["--site", traffic.site_path, "--report"]
    local = run(*command, tmp_path / "local.html", ok=False)
    with Server(None) as server:
        remote = run(*command, tmp_path / "remote.html", "--server", server.address, ok=False)
        unknown_model = run(
            "track", traffic.directory, "--server", server.address, "--model", "x", ok=False
        )
    assert (remote.stdout, remote.stderr) == (local.stdout, local.stderr)
    assert "sweep 9: " in local.stderr and "29 sweeps" in local.stderr
    assert (tmp_path / "remote.html").read_bytes() == (tmp_path / "local.html").read_bytes()
    assert "'x'" in unknown_model.stderr and not unknown_model.stdout


def test_compact_encoding_gives_nearly_the_same_tracks(rows, tmp_path):
    sequence = write_sequence(tmp_path / "input", rows[:6])
    with Server(None) as server:
        compact = run_json("track", sequence, "--server", server.address, "--compact")
    exact = run_json("track", sequence)
    assert compact != exact and len(compact) == pytest.approx(len(exact), rel=0.15)


@pytest.mark.slow  # The client retries for 20 s.
def test_results_are_saved_after_the_server_is_lost(rows, traffic, tmp_path):
    repeated = [rows[i % len(rows)] | {"timestamp": i / 10} for i in range(2000)]
    command = [BIN / "anyview", "track", write_sequence(tmp_path / "input", repeated)]
    command += ["--site", traffic.site_path, "--events", tmp_path / "events.csv", "--server"]
    with Server(None) as server:
        process = subprocess.Popen([*command, server.address], stdout=subprocess.PIPE, text=True)
        output = process.stdout.readline()
        server.stop(kill=True)
    with process:
        output += process.stdout.read()
    assert process.returncode == 1
    event_lines, _, summary = output.partition(" over ")
    assert summary and len(read_rows(tmp_path / "events.csv")) == event_lines.count("\n") > 0


def test_unreachable_server_is_named(traffic):
    address = find_free_address()
    assert address in run("track", traffic.directory, "--server", address, ok=False).stderr


def test_events_file_keeps_names_as_text(rows, result, tmp_path):
    name = '=HYPERLINK("x");ä,b'
    site = {"lines": [line | {"name": name + line["name"]} for line in SITE["lines"]]}
    (tmp_path / "site.json").write_text(json.dumps(site, indent=1), "utf-16", newline="\r\n")
    sequence = write_sequence(tmp_path / "input", rows[:40])
    options = ["--site", tmp_path / "site.json", "--events", tmp_path / "events.csv"]
    output = run("track", sequence, *options).stdout
    saved = read_rows(tmp_path / "events.csv")
    assert saved and output.count(f" crossed {name}") == len(saved)
    for row, event in zip(saved, select_events(parse_lines(result), "line_crossed"), strict=False):
        assert row.pop("name") == f"'{name}{event['name']}"
        assert row.pop("dwell_seconds") == ""
        for key in ("timestamp", "speed"):
            assert float(row.pop(key)) == pytest.approx(event[key], abs=1e-3)
        assert row == {key: str(event[key]) for key in ("event", "track_id", "label", "direction")}


def test_files_need_a_rate(rows):
    files = [row["path"] for row in rows[:8]]
    [error] = run("track", *files, ok=False).stderr.splitlines()
    assert "--rate" in error
    lines = run_json("track", *files, "--rate", 5)
    assert lines and all(line["timestamp"] == line["sweep"] / 5 for line in lines)
    # Without poses, the ground is at z = 0.
    boxes = [line["estimated_box"] for line in lines]
    assert abs(np.median([box["centre"][2] - box["size"][2] / 2 for box in boxes])) < 0.3


def test_run_continues_after_bad_sweeps(rows, tmp_path):
    rows[0]["timestamp"] = ""
    rows[6]["path"] = tmp_path / "damaged.pcd"
    rows[6]["path"].write_text("VERSION 0.7\nFIELDS x y")
    rows[8]["timestamp"] = rows[5]["timestamp"]
    result = run("track", write_sequence(tmp_path / "input", rows[:12]), "--json", ok=False)
    missing, damaged, backwards, summary = result.stderr.splitlines()
    assert "line 2: the sweep has no timestamp" in missing
    assert "damaged.pcd" in damaged
    assert "sweep 8: " in backwards and "timestamp" in backwards
    assert summary.startswith("9 sweeps")
    assert {line["sweep"] for line in parse_lines(result)} - {1, 2, 3, 4} == {5, 7, 9, 10, 11}


def test_conditions_are_warned_of_once(rows, tmp_path):
    for row in rows[3:]:
        row["timestamp"] = float(row["timestamp"]) + 3600
    covered = read_sweep_points(rows[0]["path"])[:50]
    covered.tofile(tmp_path / "covered.bin")
    for row in rows[6:9]:
        row["path"] = tmp_path / "covered.bin"
    sine, cosine = math.sin(math.radians(5)), math.cos(math.radians(5))
    for index, row in enumerate(rows[45:], 45):
        points = read_sweep_points(row["path"])
        points[:, 1:3] = points[:, 1:3] @ [[cosine, sine], [-sine, cosine]]
        row["path"] = tmp_path / f"tilted-{index}.bin"
        points.tofile(row["path"])
    result = run("track", write_sequence(tmp_path / "input", rows), "--stride", 16)
    jump, blind, tilted = result.stderr.splitlines()
    assert "sweep 3: warning: the clock jumped" in jump
    assert "sweep 6: warning: the sensor is blind" in blind
    assert "tilted-" in tilted and "out of level" in tilted
    assert result.stdout.startswith("80 sweeps over 7.9 s")


def test_bad_arguments_fail_before_tracking(traffic, tmp_path):
    (misspelled := tmp_path / "misspelled.json").write_text('{"line": []}')
    (labels := tmp_path / "labels.csv").write_text("track_id,label\n")
    for options, message in (
        (["--site", misspelled], "misspelled.json"),
        (["--site", tmp_path / "missing.json"], "missing.json"),
        (["--site", traffic.site_path, "--report", traffic.site_path], "would replace"),
        (["--events", traffic.directory / "sweeps.csv"], "would replace"),
        (["--labels", labels, "--tracks", labels], "would replace"),
        (["--export", tmp_path / "new", "--events", tmp_path / "new/boxes.csv"], "would replace"),
        (["--export", tmp_path], "new or empty directory"),
        (["--labels", labels], "--labels requires"),
        (["--rate", 0], "--rate"),
    ):
        result = run("track", traffic.directory, "--json", *options, ok=False)
        assert message in result.stderr and not result.stdout
    assert {path.name for path in tmp_path.iterdir()} == {"misspelled.json", "labels.csv"}


def test_demo_ends_with_counts_and_a_page(demo):
    output = (demo / "output.txt").read_text()
    assert output.count(" crossed street from ") >= 5
    assert str(demo / "traffic.html") in output.splitlines()[-1]
    assert "Crossings: street" in (demo / "traffic.html").read_text()
