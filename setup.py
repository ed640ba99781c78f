"""Builds the package of client/python together with anyview._native. See docs/python.md."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.config.pyprojecttoml import read_configuration
from setuptools.errors import SetupError

ROOT = Path(__file__).resolve().parent


def run_cmake(*arguments: str | Path) -> None:
    # pip builds in a new directory each time, so ccache must hash relative paths.
    environment = {"CCACHE_BASEDIR": str(ROOT), **os.environ}
    try:
        subprocess.run(["cmake", *arguments], env=environment, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SetupError(
            f"cannot build anyview._native: {error}\ndocs/python.md lists its dependencies. The"
            " client alone needs no compiler: `pip install ./client/python`."
        ) from error


def configure_build() -> Path:
    """Returns a configured CMake build directory."""
    if existing_directory := os.environ.get("ANYVIEW_BUILD_DIRECTORY"):
        return Path(existing_directory)
    directory = ROOT / "build/wheel"
    # --fresh discards the cached paths of another interpreter, but keeps the object files.
    run_cmake(
        *("--fresh", "-G", "Ninja", "-S", ROOT, "-B", directory),
        *("-DCMAKE_BUILD_TYPE=Release", "-DANYVIEW_PYTHON_ONLY=ON"),
        f"-DPython_EXECUTABLE={sys.executable}",
        *shlex.split(os.environ.get("CMAKE_ARGS", "")),
    )
    return directory


class BuildWithCMake(build_ext):
    def build_extension(self, extension: Extension) -> None:
        directory = configure_build()
        run_cmake("--build", directory, "--target", "anyview_python")
        destination = Path(self.get_ext_fullpath(extension.name))
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(directory / "python" / destination.name, destination)


client = read_configuration(ROOT / "client/python/pyproject.toml")
setup(
    name=client["project"]["name"],
    # With a version of its own, pip replaces an installed client by this package, and vice versa.
    version=client["project"]["version"] + "+native",
    description="Classifies and tracks the objects in lidar point clouds",
    python_requires=client["project"]["requires-python"],
    install_requires=client["project"]["dependencies"],
    package_dir={"": "client/python"},
    packages=client["tool"]["setuptools"]["packages"],
    package_data=client["tool"]["setuptools"]["package-data"],
    ext_modules=[Extension("anyview._native", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
)
