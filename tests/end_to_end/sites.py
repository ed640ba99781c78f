"""Simulated traffic, and helpers that send it on Track streams."""

import csv
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from programs import ROOT, run

import anyview

SITE = {
    "lines": [
        {"name": f"x={x}", "start": {"x": x, "y": -13.5}, "end": {"x": x, "y": 13.5}}
        for x in (-12, -6, 0, 6)
    ],
    "zones": [
        {
            "name": "road",
            "polygon": [{"x": x, "y": y} for x, y in [(-9, -9), (3, -9), (3, 9), (-9, 9)]],
        }
    ],
}
# It needs intensity, and every object of the traffic is unknown to it.
UNSUITABLE_MODEL = ROOT / "tests/stored_models/format-1/upright.anyview"


class Traffic(NamedTuple):
    directory: Path
    site_path: Path
    sweeps: list  # Pairs of a timestamp and a Cloud.


def simulate_traffic(directory):
    """Returns 8 s of a 32-beam sensor over a street."""
    sensor = ["--beams", 32, "--angular-step", 0.6, "--lowest-beam=-35", "--highest-beam", 0]
    run("simulate", "--traffic", "--sweeps", 80, *sensor, "--out", directory / "traffic")
    (site_path := directory / "site.json").write_text(json.dumps(SITE))
    sweeps = []
    for row in csv.DictReader((directory / "traffic/sweeps.csv").read_text().splitlines()):
        points = np.fromfile(directory / "traffic" / row["path"], np.float32).reshape(-1, 4)
        x, y, z, *orientation = (float(row[key]) for key in ("x", "y", "z", "qx", "qy", "qz", "qw"))
        cloud = anyview.Cloud(points[:, :3], pose=anyview.Pose((x, y, z), orientation))
        sweeps.append((float(row["timestamp"]), cloud))
    return Traffic(directory / "traffic", site_path, sweeps)


def add_intensity(points, pose=None):
    return anyview.Cloud(points, np.zeros(len(points)), pose=pose)


def open_site(address, replies, **options):
    """Returns a lossless stream for SITE that appends to `replies`."""
    return anyview.TrackStream(
        address, replies.append, **{"site": SITE, "lossless": True} | options
    )


def send_sweeps(stream, sweeps):
    for timestamp, *chunks in sweeps:
        stream.send(timestamp, *chunks)


def track_sweeps(address, sweeps, **options):
    """Returns the replies of one stream."""
    replies = []
    with open_site(address, replies, **options) as stream:
        send_sweeps(stream, sweeps)
    return replies


def get_updates(replies):
    return [reply.update for reply in replies]


def sum_series(server, name):
    """Sums the series of a metric, or those whose labels start as `name` continues."""
    prefix = name if "{" in name else name + "{"
    return sum(value for key, value in server.metrics().items() if (key + "{").startswith(prefix))
