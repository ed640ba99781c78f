import os
import shutil
import tarfile
from pathlib import Path

import pytest
from gateways import read_points
from programs import ROOT, Server, assert_servers_alive, run
from sites import simulate_traffic, track_sweeps

SHARED_DATA = Path(os.environ.get("ANYVIEW_DATA", ROOT.parent / "shared/data"))


@pytest.fixture(autouse=True)
def _fail_if_a_server_died():
    """Attributes a crash to the test that caused it, also if the server's fixture is shared."""
    yield
    assert_servers_alive()


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's directory: scans/CLASS/*, unseen/CLASS.ply, models/demo.anyview, street.ply,
    crossing.pcd, output.txt."""
    directory = tmp_path_factory.mktemp("demo")
    output = run("demo", "--keep", directory).stdout
    (directory / "output.txt").write_text(output)
    return directory


@pytest.fixture(scope="session")
def model(demo):
    return demo / "models/demo.anyview"


@pytest.fixture(scope="session")
def objects(demo, tmp_path_factory):
    """The points of the demo's unseen scans, by label."""
    directory = tmp_path_factory.mktemp("objects")
    return {scan.stem: read_points(scan, directory) for scan in sorted(demo.glob("unseen/*.ply"))}


@pytest.fixture
def server(demo):
    with Server(demo / "models") as instance:
        yield instance


@pytest.fixture(scope="session")
def traffic(tmp_path_factory):
    return simulate_traffic(tmp_path_factory.mktemp("traffic"))


@pytest.fixture(scope="session")
def track_replies(traffic):
    """The replies to `traffic` on one unbroken Track stream, with the built-in model."""
    with Server(None) as instance:
        return track_sweeps(instance.address, traffic.sweeps, failover=0)


@pytest.fixture(scope="session")
def tool():
    """Finds a program that the README's test command doesn't install."""

    def find_tool(name):
        path = shutil.which(name)
        if not path:
            (pytest.fail if os.environ.get("ANYVIEW_REQUIRE_TOOLS") else pytest.skip)(
                f"{name} is not installed"
            )
        return path

    return find_tool


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """The public data sets, unpacked."""
    archives = [
        SHARED_DATA / f"{name}.tar.xz" for name in ("formats", "kitti", "sydney", "vehicles")
    ]
    if not all(archive.exists() for archive in archives):
        pytest.skip(f"the public data sets are not in {SHARED_DATA}")
    directory = tmp_path_factory.mktemp("data")
    for archive in archives:
        with tarfile.open(archive) as tar:
            tar.extractall(directory)
    yield directory
    shutil.rmtree(directory)
