"""Experiments on whole sweeps. Each takes a Workspace and returns metrics by name."""

import collections

import numpy as np
from programs import run_json
from workspace import list_files

MIN_POINT_COUNT = 50


def find_objects(sweep_path, model):
    detections = run_json("find", sweep_path, "--model", model)
    return [detection | {"rows": set(detection["rows"])} for detection in detections]


def find_match(rows, detections):
    """Returns the detection whose point-set IoU with `rows` is at least 0.5, or {}."""
    for detection in detections:
        overlap = len(rows & detection["rows"])
        if 2 * overlap >= len(rows) + len(detection["rows"]) - overlap:
            return detection
    return {}


def is_classified_as(detection, label):
    return detection.get("label") == label and not detection["unknown"]


def find_nearest_rows(object_points, sweep_points, x_order):
    """Returns each object point's nearest sweep row, and the median Chebyshev distance.

    The row column of Sydney's objects is wrong in some sweeps, so points are matched by position,
    among the 120 nearest in x. `x_order` sorts the sweep by x.
    """
    ranks = np.searchsorted(sweep_points[x_order, 0], object_points[:, 0])
    candidates = x_order[(ranks[:, None] + np.arange(-60, 60)).clip(0, len(x_order) - 1)]
    distances = np.abs(sweep_points[candidates] - object_points[:, None]).max(axis=2)
    rows = candidates[np.arange(len(object_points)), distances.argmin(axis=1)]
    return set(rows.tolist()), np.median(distances.min(axis=1))


def iterate_sydney_sweeps(workspace):
    """Yields each sweep's points, a model trained without its objects, and their rows by scan."""
    paths = list_files(workspace.data_directory, "sydney/sweeps/scan.*.csv")
    scans, sweep_numbers = workspace.sydney_scans, workspace.sweep_numbers
    for fold in range(3):
        paths_by_number = {path.name.split(".")[1]: path for path in paths[fold::3]}
        model = workspace.train_model(
            [scan for scan in scans if sweep_numbers[scan] not in paths_by_number],
            with_detector=True,
        )
        for number, path in paths_by_number.items():
            points = np.loadtxt(path, delimiter=",", usecols=(1, 2, 3)) * [1, -1, -1]
            x_order = np.argsort(points[:, 0])
            rows_by_scan = {}
            for scan in (scan for scan in scans if sweep_numbers[scan] == number):
                object_points = np.load(scan.path)[:, :3]
                rows, median_distance = find_nearest_rows(object_points, points, x_order)
                if median_distance > 0.02:
                    print(f"skipped a {scan.label} whose points are not in {path.name}")
                elif len(object_points) >= MIN_POINT_COUNT:
                    rows_by_scan[scan] = rows
            yield points, model, rows_by_scan


def crop_with_ground(points, rows):
    """Returns the points in the bounding box of `rows`, grown by 0.7 m sideways and 0.5 m down."""
    object_points = points[list(rows)]
    low, high = object_points.min(0) - [0.7, 0.7, 0.5], object_points.max(0) + [0.7, 0.7, 0]
    return points[((points > low) & (points < high)).all(axis=1)]


def measure_sydney_sweeps(workspace):
    cosine, sine = np.cos(np.radians(20)), np.sin(np.radians(20))
    rotation = np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]])
    outcomes = collections.defaultdict(list)
    for points, model, rows_by_scan in iterate_sydney_sweeps(workspace):
        for pose, sweep in [("level", points), ("tilted", (points - [0, 0, 6]) @ rotation)]:
            detections = find_objects(workspace.save_scan(sweep).path, model)
            for scan, rows in rows_by_scan.items():
                match = find_match(rows, detections)
                outcomes[f"{pose}: recovered"].append(bool(match))
                outcomes[f"{pose}: top label correct"].append(match.get("label") == scan.label)
                outcomes[f"{pose}: classified"].append(is_classified_as(match, scan.label))
        for scan, rows in rows_by_scan.items():
            loose_crop = workspace.save_scan(crop_with_ground(points, rows))
            for crop, path in [("exact crop", scan.path), ("loose crop", loose_crop.path)]:
                for suffix, flags in [("", []), (", ground removed", ["--strip-ground"])]:
                    verdicts = run_json("classify", path, "--model", model, *flags, ok=None)
                    outcomes[crop + suffix].append([v["label"] for v in verdicts] == [scan.label])
    rates = {name: np.mean(values) for name, values in outcomes.items()}
    return {"objects": len(outcomes["exact crop"])} | rates
