"""The smallest gateway: it streams each file, of rows "x y z", as one object.

usage: gateway.py HOST:PORT MODEL FILE...
"""

import sys

import numpy as np

import anyview


def print_result(track: str, result: anyview.Verdict | anyview.AnyviewError) -> None:
    if isinstance(result, anyview.AnyviewError):
        raise result
    if result.settled:
        name = "unknown" if result.unknown else result.label
        print(f"{track}: {name}" if result.final else f"{track}: {name} so far")


address, model, *files = sys.argv[1:]
with anyview.RecognitionStream(address, print_result, model=model) as stream:
    for file in files:
        points = np.loadtxt(file, ndmin=2)
        for first in range(0, len(points), 100):
            stream.send(file, points[first : first + 100])
        stream.send(file, last=True)
