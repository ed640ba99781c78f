"""The installed programs, libraries and packages work without the checkout."""

import re
import shutil
import subprocess
import sys

import pytest
from markers import release_only
from programs import BIN, ROOT, check_output, run_json

import anyview

PROJECT_PREAMBLE = """cmake_minimum_required(VERSION 3.25)
project(site LANGUAGES C CXX)
"""

HIDE_GRPC_FLAGS = ["-DCMAKE_DISABLE_FIND_PACKAGE_gRPC=ON"]

PLUGIN_PROJECT = """find_package(anyview 0.2 REQUIRED COMPONENTS core)
add_library(plugin SHARED plugin.cc)
target_link_libraries(plugin PRIVATE anyview::core)
target_link_options(plugin PRIVATE -Wl,--no-undefined)
"""

PLUGIN_SOURCE = """#include <cstdio>

#include "core/anyview.h"

extern "C" void PrintResults(const char* model_path) {
  anyview::PointCloud cloud;
  for (anyview::Vec3 p; std::scanf("%lf %lf %lf", &p.x, &p.y, &p.z) == 3;)
    cloud.points.push_back(p);
  const auto model = anyview::LoadModel(model_path).value();
  std::puts(anyview::Classify(model, cloud).value().label().c_str());
  anyview::Session session(model);
  if (session.Add(cloud).ok()) std::puts(session.Finish().value().label().c_str());
  std::printf("%zu\\n", anyview::FindObjects(model, cloud).value().verdicts.size());
}
"""

GATEWAY_TARGET = """add_executable(gateway gateway.cc)
target_link_libraries(gateway PRIVATE anyview::client)
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that was moved after `cmake --install`."""
    directory = tmp_path_factory.mktemp("installation")
    check_output("cmake", "--install", BIN.parent, "--prefix", directory / "original")
    return (directory / "original").rename(directory / "moved")


def configure_project(directory, commands, *flags):
    (directory / "CMakeLists.txt").write_text(PROJECT_PREAMBLE + commands)
    check_output("cmake", "-GNinja", "-B", "build", *flags, cwd=directory)


def build_project(directory, commands, prefix, *flags):
    configure_project(directory, commands, f"-DCMAKE_PREFIX_PATH={prefix}", *flags)
    check_output("cmake", "--build", "build", cwd=directory)


def format_points(points):
    return "".join(f"{x} {y} {z}\n" for x, y, z in points)


@release_only
def test_installation_is_relocatable(prefix, server):
    assert "demo" in check_output(prefix / "bin/anyview", "models", "--server", server.address)
    cmake_files = list(prefix.rglob("*.cmake"))
    assert cmake_files
    assert [path for path in cmake_files if str(ROOT) in path.read_text()] == []


@release_only
def test_gateway_builds_against_installed_client(prefix, server, objects, tmp_path):
    shutil.copy(ROOT / "client/examples/gateway.cc", tmp_path)
    build_project(tmp_path, "find_package(anyview 0.2 REQUIRED)\n" + GATEWAY_TARGET, prefix)
    points = format_points(objects["van"])
    output = check_output(tmp_path / "build/gateway", server.address, "demo", input=points)
    assert output.endswith("track-1: van\n")


@release_only
def test_shared_library_classifies_without_grpc(prefix, model, objects, tmp_path):
    (tmp_path / "plugin.cc").write_text(PLUGIN_SOURCE)
    build_project(tmp_path, PLUGIN_PROJECT, prefix, *HIDE_GRPC_FLAGS)
    plugin = tmp_path / "build/libplugin.so"
    assert "libgrpc" not in (tmp_path / "build/build.ninja").read_text()
    assert "libgrpc" not in check_output("ldd", plugin)
    script = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).PrintResults(sys.argv[2].encode())"
    points = format_points(objects["van"])
    output = check_output(sys.executable, "-c", script, plugin, model, input=points)
    (tmp_path / "van.xyz").write_text(points)
    object_count = len(run_json("find", tmp_path / "van.xyz", "--model", model))
    assert output.split() == ["van", "van", str(object_count)]


@release_only
@pytest.mark.parametrize(
    ("component", "message"), [("client", "gRPC"), ("server", "no component 'server'")]
)
def test_unavailable_component_is_reported(prefix, tmp_path, component, message):
    commands = f"find_package(anyview REQUIRED COMPONENTS {component})\n"
    (tmp_path / "CMakeLists.txt").write_text(PROJECT_PREAMBLE + commands)
    command = ["cmake", "-GNinja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", *HIDE_GRPC_FLAGS]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert message in result.stderr


@release_only
def test_each_installed_header_compiles_alone(prefix, tmp_path):
    include_directory = prefix / "include/anyview"
    headers = [path.relative_to(include_directory) for path in include_directory.rglob("*.h")]
    assert "core/anyview.h" in map(str, headers)
    commands = "find_package(anyview REQUIRED COMPONENTS core client)\n"
    for index, header in enumerate(headers):
        assert not re.search(r"kernels/|/fit/|internal/|-inl\.h|status_macros", str(header))
        text = (include_directory / header).read_text()
        assert not re.search(r"#include <(hwy|Eigen)/", text), header
        component = "core" if header.parts[0] == "core" else "client"
        assert component == "client" or "#include <grpc" not in text, header
        (tmp_path / f"header{index}.cc").write_text(f'#include "{header}"\n')
        commands += f"add_library(header{index} OBJECT header{index}.cc)\n"
        commands += f"target_link_libraries(header{index} PRIVATE anyview::{component})\n"
    build_project(tmp_path, commands, prefix)


def test_add_subdirectory_defines_targets_without_changing_parent(tmp_path):
    """Compiles only the parent's source: the libraries are those of the main build."""
    shutil.copy(ROOT / "client/examples/gateway.cc", tmp_path)
    commands = f"add_subdirectory({ROOT} anyview)\n{GATEWAY_TARGET}"
    commands += "target_link_libraries(gateway PRIVATE anyview::core)\n"
    configure_project(tmp_path, commands)
    # A unity build, which must not leak from the subdirectory, would have no such object file.
    compile_commands = check_output("ninja", "-C", tmp_path / "build", "-t", "commands", "gateway")
    [command] = re.findall(r".* -o CMakeFiles/gateway\.dir/gateway\.cc\.o .*", compile_commands)
    (tmp_path / "build/CMakeFiles/gateway.dir").mkdir(parents=True, exist_ok=True)
    check_output("sh", "-c", command, cwd=tmp_path / "build")


@release_only
def test_debian_packages_contain_working_programs(demo, model, tool, tmp_path):
    tool("dpkg-shlibdeps")
    check_output("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", tmp_path)
    [programs], [library] = tmp_path.glob("anyview_*.deb"), tmp_path.glob("libanyview-dev_*.deb")
    assert "libgrpc++" in check_output("dpkg-deb", "--field", programs, "Depends")
    assert "anyview-config.cmake" in check_output("dpkg-deb", "--contents", library)
    check_output("dpkg-deb", "--extract", programs, tmp_path / "root")
    installed = tmp_path / "root/usr/bin/anyview"
    assert str(ROOT) not in check_output("ldd", installed)
    assert ": car" in check_output(installed, "classify", demo / "unseen/car.ply", "--model", model)
    empty_directory = tmp_path / "empty"
    empty_directory.mkdir()
    assert " car " in check_output(installed, "find", demo / "crossing.pcd", cwd=empty_directory)


def test_pip_installs_python_package(server, tmp_path):
    pytest.importorskip("wheel")
    source = shutil.copytree(ROOT / "client/python", tmp_path / "source")
    offline_flags = ["--no-index", "--no-deps", "--no-build-isolation"]
    check_output(
        sys.executable,
        "-m",
        "pip",
        "install",
        *offline_flags,
        "--target",
        tmp_path / "site",
        source,
    )
    assert (tmp_path / "site/anyview/py.typed").exists()
    script = f"import anyview; print(anyview.Client('{server.address}').describe().version)"
    version = anyview.Client(server.address).describe().version
    assert check_output(sys.executable, "-c", script, cwd=tmp_path / "site") == f"{version}\n"
    [metadata] = tmp_path.glob("site/*.dist-info/METADATA")
    assert f"Version: {check_output(BIN / 'anyview', '--version')}" in metadata.read_text()
