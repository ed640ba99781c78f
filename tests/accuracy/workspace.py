"""Loads the public data sets, and trains and classifies through the command line."""

import csv
import functools

import numpy as np
from programs import run, run_json
from scoring import Scan, compute_f1

SYDNEY_FOLDS = "0123"


def list_files(directory, pattern):
    """Returns the sorted matches of a glob pattern. Raises FileNotFoundError if there is none."""
    paths = sorted(directory.glob(pattern))
    if not paths:
        raise FileNotFoundError(f"no file in {directory} matches {pattern}")
    return paths


def classify_scans(model, scans, *flags):
    """Returns one verdict for each scan, or {} where the scan was rejected."""
    paths = [scan.path for scan in scans]
    verdicts = run_json("classify", "--model", model, *flags, *paths, ok=None)
    verdicts_by_path = {verdict["file"]: verdict for verdict in verdicts}
    return [verdicts_by_path.get(str(path), {}) for path in paths]


class Workspace:
    """A data directory laid out as in docs/accuracy.md, and a directory for derived files."""

    def __init__(self, data_directory, temporary_directory):
        self.data_directory = data_directory.resolve()
        self._temporary_directory = temporary_directory
        self._path_count = 0
        # For each loaded Sydney scan: each point's laser index, and the number of its sweep.
        self.laser_indices = {}
        self.sweep_numbers = {}

    def make_path(self, suffix=""):
        self._path_count += 1
        return self._temporary_directory / f"{self._path_count}{suffix}"

    def save_scan(self, points, label="", fold=""):
        path = self.make_path(".npy")
        np.save(path, points)
        return Scan(path, label, fold)

    def load_sydney(self, manifest_name):
        """Converts a manifest's objects to .npy files of x, y, z and intensity, with z up."""
        directory = self.data_directory / "sydney"
        with (directory / manifest_name).open() as file:
            rows = list(csv.DictReader(file))
        scans = []
        for row in rows:
            table = np.loadtxt(directory / row["path"], delimiter=",", usecols=(3, 4, 5, 1, 2))
            scan = self.save_scan(table[:, :4] * [1, -1, -1, 1], row["label"], row.get("fold"))
            self.laser_indices[scan] = table[:, 4]
            self.sweep_numbers[scan] = row["path"].split(".")[-2]
            scans.append(scan)
        return scans

    @functools.cached_property
    def sydney_scans(self):
        return self.load_sydney("folds.csv")

    def split_sydney(self, fold):
        """Returns the training and test scans of `fold`."""
        return (
            [scan for scan in self.sydney_scans if scan.fold != fold],
            [scan for scan in self.sydney_scans if scan.fold == fold],
        )

    def list_kitti_scans(self, split):
        paths = list_files(self.data_directory, f"kitti-objects/*/{split}/*.bin")
        return [Scan(path, path.parts[-3]) for path in paths]

    def list_meshes(self, names_by_label):
        return [
            Scan(self.data_directory / f"vehicles/{name}.obj", label)
            for label, names in names_by_label.items()
            for name in names
        ]

    def simulate_scans(self, mesh_paths, *flags):
        directory = self.make_path()
        run("simulate", *mesh_paths, "--out", directory, *flags)
        return [Scan(path, path.parent.name) for path in list_files(directory, "*/*.ply")]

    def train_model(self, scans, *flags, with_detector=False):
        """Returns the model's path. All models share one directory."""
        manifest, model = self.make_path(".csv"), self.make_path(".anyview")
        with manifest.open("w") as file:
            csv.writer(file).writerows([("path", "label"), *(scan[:2] for scan in scans)])
        run(
            "train", manifest, "--out", model, *flags, *([] if with_detector else ["--no-detector"])
        )
        return model

    @functools.cached_property
    def fold_models(self):
        """The model and the test scans of each Sydney fold."""
        splits = map(self.split_sydney, SYDNEY_FOLDS)
        return [(self.train_model(training), test) for training, test in splits]

    def cross_validate(self, transform=lambda scan: scan):
        """Returns Sydney's mean weighted F1 on the transformed test scans, and all verdicts."""
        scores, all_verdicts = [], []
        for model, test_scans in self.fold_models:
            verdicts = classify_scans(model, [transform(scan) for scan in test_scans])
            scores.append(compute_f1(test_scans, verdicts))
            all_verdicts += verdicts
        return np.mean(scores), all_verdicts
