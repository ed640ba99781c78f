"""Helpers for the tests of `track`: sequences, their ground truth, and a new kind of vehicle."""

import collections
import csv
import itertools

import numpy as np
from programs import run, run_json

# The minimum and maximum corners of each part, in metres.
BOOM_LIFT_PARTS = [
    ((-1.3, -0.55, 0.25), (1.3, 0.55, 0.8)),  # The chassis, and its wheels.
    *(((x, y, 0), (x + 0.7, y + 0.3, 0.7)) for x in (-1.3, 0.6) for y in (-0.85, 0.55)),
    ((-1.4, -0.7, 0.85), (0.3, 0.7, 1.5)),  # The turret.
    ((-1.2, -0.15, 1.5), (-0.85, 0.15, 2.0)),  # The pivot, the boom and the jib.
    ((-1.4, -0.15, 2.0), (1.7, 0.15, 2.3)),
    ((1.55, -0.1, 0.5), (1.75, 0.1, 2.0)),
    ((1.75, -0.7, 0.4), (2.5, 0.7, 0.6)),  # The basket's floor, rails and posts.
    *(((1.75, y, 1.45), (2.5, y + 0.06, 1.51)) for y in (-0.7, 0.64)),
    *(((x, y, 0.6), (x + 0.06, y + 0.06, 1.45)) for x in (1.75, 2.44) for y in (-0.7, 0.64)),
]
CUBOID_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def write_boom_lift_mesh(path):
    lines = []
    for index, corners in enumerate(BOOM_LIFT_PARTS):
        lines += [f"v {x} {y} {z}" for x, y, z in itertools.product(*zip(*corners, strict=True))]
        lines += ["f " + " ".join(str(8 * index + i + 1) for i in face) for face in CUBOID_FACES]
    path.write_text("\n".join(lines) + "\n")
    return path


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_sweep_rows(sequence):
    """Returns the rows of sweeps.csv with absolute paths, for write_sequence."""
    return [row | {"path": sequence / row["path"]} for row in read_rows(sequence / "sweeps.csv")]


def write_sequence(directory, rows):
    directory.mkdir()
    return write_rows(directory / "sweeps.csv", rows).parent


def read_sweep_points(path):
    """Reads x, y, z and intensity from a simulated .bin file, or from its export as PLY."""
    data = path.read_bytes()
    if path.suffix == ".ply":
        data = data.partition(b"end_header\n")[2]
    return np.frombuffer(data, np.float32).reshape(-1, 4).copy()


def read_world_boxes(sequence):
    """Returns each sweep's boxes, with `xy` in the world's frame. The poses must be level."""
    boxes = collections.defaultdict(list)
    for box in read_rows(sequence / "boxes.csv"):
        boxes[box["path"]].append(box)
    sweeps = read_rows(sequence / "sweeps.csv")
    for sweep in sweeps:
        rotation = complex(float(sweep["qw"]), float(sweep["qz"])) ** 2
        position = complex(float(sweep["x"]), float(sweep["y"]))
        for box in boxes[sweep["path"]]:
            xy = position + rotation * complex(float(box["x"]), float(box["y"]))
            box["xy"] = np.array([xy.real, xy.imag])
    return [boxes[sweep["path"]] for sweep in sweeps]


def find_true_labels(sequence, lines):
    """Returns the label of the true object that each track of `track --json` is most often on, or
    "clutter". The tracks with the most lines come first."""
    boxes = read_world_boxes(sequence)
    votes = collections.defaultdict(collections.Counter)
    for line in lines:
        if "event" in line:
            continue
        center = line["estimated_box"]["centre"][:2]
        matches = [
            (distance, box["label"])
            for box in boxes[line["sweep"]]
            if (distance := np.linalg.norm(box["xy"] - center)) < float(box["length"]) / 2 + 0.5
        ]
        votes[line["track_id"]][min(matches, default=(0, "clutter"))[1]] += 1
    ordered = sorted(votes, key=lambda track_id: -votes[track_id].total())
    return {track_id: votes[track_id].most_common(1)[0][0] for track_id in ordered}


def export_with_true_labels(sequence, directory, max_decision_count, *options):
    """Corrects the longest mislabelled tracks from the ground truth, and exports to `directory`.
    Returns the decisions by track id."""
    tracks_path = directory.with_suffix(".tracks.csv")
    true_labels = find_true_labels(sequence, run_json("track", sequence, "--tracks", tracks_path))
    labels = {int(row["track_id"]): row["label"] for row in read_rows(tracks_path)}
    corrections = [item for item in true_labels.items() if labels[item[0]] != item[1]]
    decisions = dict(corrections[:max_decision_count])
    rows = [{"track_id": track_id, "label": label} for track_id, label in decisions.items()]
    labels_path = write_rows(directory.with_suffix(".labels.csv"), rows)
    run("track", sequence, "--labels", labels_path, "--export", directory, *options)
    return decisions
