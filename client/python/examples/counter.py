"""A gateway that prints what crosses the line x = 0.

Each file is one sweep of a 10 Hz sensor, in rows of "x y z".

usage: counter.py HOST:PORT FILE...
"""

import sys

import numpy as np

import anyview

SITE = {"lines": [{"name": "gate", "start": {"x": 0, "y": -30}, "end": {"x": 0, "y": 30}}]}


def print_events(reply: anyview.TrackReply) -> None:
    if reply.update is None:
        print(f"{reply.timestamp}: {reply.error}", file=sys.stderr)
        return
    for event in reply.update.events:
        print(f"{event.label} {event.track_id} crossed {event.name}")


address, *files = sys.argv[1:]
# Omit `lossless` for a live sensor.
with anyview.TrackStream(address, print_events, site=SITE, lossless=True) as stream:
    for index, file in enumerate(files):
        stream.send(index / 10, np.loadtxt(file, ndmin=2))
