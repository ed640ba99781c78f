"""Each directory includes only itself and the layers before it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# In dependency order. A file belongs to the layer with the longest matching prefix.
LAYERS = [
    "core/base/",
    "core/cloud/",
    "core/kernels/",
    "core/ml/",
    "core/methods/",
    "core/recognize/",
    "core/detect/",
    "core/track/",
    "core/simulate/",
    # Only training links the fitting code, so no layer above may include it.
    "core/ml/fit/",
    "core/train/",
    "core/evaluate/",
    "core/io/",
    "core/anyview.h",
    "wire/",
    "server/",
    "client/",
    "client/examples/",
    "client/cli/",
]
# Files that belong to another layer than their directory's, by regular expression.
LAYER_OVERRIDES = {
    # A method's directory also holds its trainer.
    r"core/methods/.*_(trainer|train_options)\.(cc|h)": "core/train/",
    # Header-only Eigen adapters, which the regression in core/ml also uses.
    r"core/ml/fit/matrix\.h": "core/ml/",
    # String utilities and their error reasons. Training normalizes labels with them.
    r"core/io/(text|reasons)\.(cc|h)": "core/base/",
}
# Pairs of a layer and an earlier one that it must not include either.
FORBIDDEN_DEPENDENCIES = {("client/", "server/")}
SERVICE_HEADERS = re.compile(r"grpc|prometheus|CLI/|spdlog")


def find_layer(path):
    for pattern, layer in LAYER_OVERRIDES.items():
        if re.fullmatch(pattern, path):
            return layer
    layers = [layer for layer in LAYERS if path.startswith(layer)]
    assert layers, f"{path} is in no layer: add its directory to LAYERS"
    return max(layers, key=len)


def list_includes(directory):
    """Returns (including file, included header) for all C++ files under `directory`."""
    paths = [path for path in (ROOT / directory).rglob("*") if path.suffix in (".cc", ".h")]
    assert paths, f"{directory} has no C++ files"
    return [
        (str(path.relative_to(ROOT)), header)
        for path in paths
        for header in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', path.read_text(), re.MULTILINE)
    ]


def is_allowed(path, header):
    layer, header_layer = find_layer(path), find_layer(header)
    is_ordered = LAYERS.index(header_layer) <= LAYERS.index(layer)
    return is_ordered and (layer, header_layer) not in FORBIDDEN_DEPENDENCIES


@pytest.mark.parametrize("directory", ["core", "wire", "server", "client"])
def test_includes_only_earlier_layers(directory):
    violations = [
        f"{path} includes {header}"
        for path, header in list_includes(directory)
        if (ROOT / header).is_file() and not is_allowed(path, header)
    ]
    assert violations == []


def test_core_includes_no_service_library():
    assert [pair for pair in list_includes("core") if SERVICE_HEADERS.search(pair[1])] == []


def test_every_method_directory_is_registered():
    registry = (ROOT / "core/methods/registry.h").read_text()
    registered_names = set(re.findall(r"^ +METHOD\((\w+)\)", registry, re.MULTILINE))
    directories = [path for path in (ROOT / "core/methods").iterdir() if path.is_dir()]
    assert directories
    for directory in set(directories) - {ROOT / "core/methods/common"}:
        source = "".join(path.read_text() for path in directory.glob("*.cc"))
        defined_names = set(re.findall(r"MethodRegistration k(\w+)Registration", source))
        assert defined_names, f"{directory} defines no MethodRegistration"
        assert defined_names <= registered_names


@pytest.mark.parametrize(
    ("path", "header"),
    [
        ("core/cloud/pose.cc", "core/kernels/gemm.h"),
        ("core/recognize/session.cc", "core/ml/fit/pca.h"),
        ("core/methods/vhog/vhog_method.cc", "core/methods/common/whole_shape_trainer.h"),
        ("core/io/files.cc", "wire/address.h"),
        ("client/client.cc", "server/server.h"),
    ],
)
def test_layer_violation_is_detected(path, header):
    assert not is_allowed(path, header)
