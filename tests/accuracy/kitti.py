#!/usr/bin/python3
"""Extracts the labelled objects of KITTI's 3D object benchmark."""

import argparse
from pathlib import Path

import numpy as np

LABELS = {"Car", "Cyclist", "Pedestrian", "Truck", "Van"}
FIRST_TEST_FRAME = 3750
FRAME_COUNT = 5000
MIN_POINT_COUNT = 10


def read_sweep(path):
    return np.fromfile(path, np.float32).reshape(-1, 4)


def read_labelled_objects(sweep_path):
    """Yields each box's line index, label, rows in the sweep, and bottom centre in its frame."""
    root, frame = sweep_path.parents[1], sweep_path.stem
    lines = (line.split() for line in (root / f"calib/{frame}.txt").read_text().splitlines())
    calibration = {tokens[0]: np.array(tokens[1:], float) for tokens in lines if tokens}
    to_camera = calibration["R0_rect:"].reshape(3, 3) @ calibration["Tr_velo_to_cam:"].reshape(3, 4)
    rotation, translation = to_camera[:, :3], to_camera[:, 3]
    camera_points = read_sweep(sweep_path)[:, :3] @ rotation.T + translation
    for index, line in enumerate((root / f"label_2/{frame}.txt").read_text().splitlines()):
        label, *values = line.split()
        height, width, length, *bottom_center, yaw = map(float, values[7:14])
        x, y, z = (camera_points - bottom_center).T  # The camera's y axis points down.
        longitudinal = x * np.cos(yaw) - z * np.sin(yaw)
        lateral = x * np.sin(yaw) + z * np.cos(yaw)
        is_inside = (
            (abs(longitudinal) < length / 2) & (abs(lateral) < width / 2) & (-height < y) & (y < 0)
        )
        origin = np.linalg.solve(rotation, bottom_center - translation)
        yield index, label, np.flatnonzero(is_inside), origin


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path, help="directory with velodyne/, label_2/ and calib/")
    parser.add_argument("output", type=Path, help="receives CLASS/{train,test}/FRAME_Class_N.bin")
    arguments = parser.parse_args()
    paths = sorted(arguments.training.glob("velodyne/*.bin"))[:FRAME_COUNT]
    if not paths:
        parser.error(f"no file in {arguments.training} matches velodyne/*.bin")
    for path in paths:
        frame = int(path.stem)
        split = "train" if frame < FIRST_TEST_FRAME else "test"
        for index, label, rows, origin in read_labelled_objects(path):
            if label in LABELS and len(rows) >= MIN_POINT_COUNT:
                directory = arguments.output / label.lower() / split
                directory.mkdir(parents=True, exist_ok=True)
                points = read_sweep(path)[rows] - [*origin, 0]
                points.astype(np.float32).tofile(directory / f"{frame}_{label}_{index}.bin")


if __name__ == "__main__":
    main()
