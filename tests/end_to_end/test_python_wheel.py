"""The package with its native module installs, and works outside the checkout."""

import os
import re
import shutil
import sys

import pytest
from markers import release_only
from programs import BIN, ROOT, check_output

pytestmark = release_only

PIP = [sys.executable, "-m", "pip"]
OFFLINE_FLAGS = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
REUSE_BUILD = {"ANYVIEW_BUILD_DIRECTORY": str(BIN.parent)}
SCRIPT = """
import anyview, numpy as np
points = np.random.default_rng(0).random((100, 3))
print(anyview.Model.builtin().classify(points).model, anyview.Tracker().update(7, points).timestamp)
"""


@pytest.fixture
def repository(tmp_path, tool):
    """A git repository with the checkout's current sources."""
    pytest.importorskip("wheel")
    directory = tmp_path / "repository"
    paths = check_output(tool("git"), "ls-files", "-z", ":!tests", ":!docs", cwd=ROOT)
    for path in paths.split("\0")[:-1]:
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, directory / path)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Add the sources"]):
        check_output("git", *arguments, cwd=directory)
    return directory


def assert_package_works(directory):
    assert check_output(sys.executable, "-c", SCRIPT, cwd=directory) == "road 7.0\n"
    assert {"py.typed", "_native.pyi"} <= {path.name for path in directory.glob("anyview/*")}
    [module] = directory.glob("anyview/_native.*.so")
    assert str(ROOT) not in check_output("ldd", module)
    [metadata] = directory.glob("*.dist-info/METADATA")
    version = check_output(BIN / "anyview", "--version").strip()
    assert f"Version: {version}+native\n" in metadata.read_text()
    assert "Requires-Dist: numpy" in metadata.read_text()


def test_wheel_works_outside_checkout(repository, tmp_path):
    options = {"cwd": tmp_path, "env": os.environ | REUSE_BUILD}
    check_output(*PIP, "wheel", *OFFLINE_FLAGS, repository, **options)
    shutil.rmtree(repository)
    [wheel] = tmp_path.glob("anyview-*-linux_*.whl")
    check_output(*PIP, "install", *OFFLINE_FLAGS, "--target", tmp_path / "site", wheel)
    assert_package_works(tmp_path / "site")


@pytest.mark.parametrize(
    "environment",
    [REUSE_BUILD, pytest.param({}, marks=pytest.mark.slow)],
    ids=["reused", "compiled"],
)
def test_pip_installs_from_git_url(repository, tmp_path, environment):
    arguments = [*OFFLINE_FLAGS, "--target", tmp_path / "site", f"git+{repository.as_uri()}"]
    check_output(*PIP, "install", *arguments, env=os.environ | environment)
    shutil.rmtree(repository)
    assert_package_works(tmp_path / "site")


def test_source_distribution_builds_only_inference_libraries(repository, tmp_path):
    """Configures as setup.py does, and reads the commands instead of running them."""
    script = f"from setuptools import build_meta; build_meta.build_sdist({str(tmp_path)!r})"
    check_output(sys.executable, "-c", script, cwd=repository)
    [archive] = tmp_path.glob("*.tar.gz")
    shutil.unpack_archive(archive, tmp_path / "unpacked")
    [source] = (tmp_path / "unpacked").iterdir()
    check_output("cmake", "-GNinja", "-B", "build", "-DANYVIEW_PYTHON_ONLY=ON", cwd=source)
    excluded = r"grpc|assimp|svm|utf8proc|spdlog|prometheus|anyview_(train|fit|simulate|cloud_file)"
    cache = (source / "build/CMakeCache.txt").read_text()
    commands = check_output("ninja", "-t", "commands", "anyview_python", cwd=source / "build")
    assert "anyview_track" in commands
    text = (cache + commands).replace(str(tmp_path), "").replace(sys.prefix, "")
    assert re.findall(excluded, text, re.IGNORECASE) == []
    check_output("ninja", "-n", "anyview_python", cwd=source / "build")
