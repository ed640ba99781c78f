"""The scans and models that the benchmarks share, created on first use."""

import functools

import numpy as np
from programs import run
from timing import measure_median_seconds
from workspace import Workspace, list_files

METHODS = ["upright", "separation", "range", "vhog", "any-pose"]
# The `range` method needs the sensor's position.
SENSOR_FLAGS = ["--sensor", "0,0,1.8"]


class Inputs:
    """Without a `data_directory`, the scans are simulated."""

    def __init__(self, data_directory, temporary_directory):
        self.data_directory = data_directory
        self.temporary_directory = temporary_directory

    @functools.cached_property
    def demo_directory(self):
        directory = self.temporary_directory / "demo"
        run("demo", "--keep", directory, "--seed", 2)
        return directory

    @functools.cached_property
    def scan_directory(self):
        """Has one subdirectory of binary files for each class."""
        if not self.data_directory:
            return self.demo_directory / "scans"
        directory = self.temporary_directory / "scans"
        workspace = Workspace(self.data_directory, self.temporary_directory)
        for i, scan in enumerate(workspace.sydney_scans):
            path = directory / scan.label / f"{i:03}.npy"
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, np.load(scan.path)[:, :3].astype(np.float32))
        return directory

    @functools.cached_property
    def scan_paths(self):
        return list_files(self.scan_directory, "*/*")

    def get_model_path(self, method):
        """Trains the model of `method` on first use."""
        path = self.temporary_directory / f"models/{method}.anyview"
        if not path.exists():
            flags = [*SENSOR_FLAGS, "--method", method, "--out", path]
            seconds = measure_median_seconds(run, "train", self.scan_directory, *flags)
            print(f"train {method}: {seconds:.1f} s")
        return path

    @functools.cached_property
    def model_directory(self):
        """Has one model for each method, named after it."""
        for method in METHODS:
            path = self.get_model_path(method)
        return path.parent

    def read_points(self, path):
        """Returns an N x 3 float32 array."""
        if path.suffix == ".npy":
            return np.load(path)
        run("convert", path, csv_path := self.temporary_directory / "points.csv")
        return np.loadtxt(csv_path, np.float32, delimiter=",", skiprows=1, usecols=(0, 1, 2))
