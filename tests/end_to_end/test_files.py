import json
import os
import struct

import numpy as np
import pytest
import sample_files as samples
from programs import run, run_json
from sample_files import (
    POINTS,
    TABLE,
    encode_las,
    encode_npy,
    encode_pcd,
    encode_ply,
    format_ply_vertices,
    format_rows,
)

CLOUDS = samples.make_clouds()
MESHES = samples.make_meshes()
XYZ = [(axis, 4, "F", 1) for axis in "xyz"]


@pytest.fixture
def write_file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def convert_to_array(path, *options, **run_options):
    """Returns the rows that `convert` writes: x, y and z in metres, and intensity if present."""
    output_path = path.parent / "read-back.csv"
    run("convert", path, output_path, *options, **run_options)
    return np.loadtxt(output_path, delimiter=",", skiprows=1, ndmin=2)


@pytest.mark.parametrize("name", CLOUDS)
def test_every_dialect_gives_the_same_points(write_file, name):
    table = convert_to_array(
        write_file(name, CLOUDS[name]), env=os.environ | {"LC_ALL": "de_DE.UTF-8"}
    )
    assert np.array_equal(table[:, :3], POINTS)
    if table.shape[1] == 4 and not name.endswith(".las"):
        assert np.array_equal(table, TABLE)


@pytest.mark.parametrize("name", MESHES)
def test_every_mesh_format_gives_the_same_surface(write_file, name):
    path = write_file(name, MESHES[name])
    [report] = run_json("inspect", path)
    assert (report["kind"], report["triangles"]) == ("mesh", 5)
    assert (report["min"], report["max"]) == ([0, 0, 0], [2, 2, 3])
    view = path.parent / "view.csv"
    run("simulate", path, "--up=z", "--elevation", 90, "--azimuth", 0, "--out", view)
    x, y, _ = np.loadtxt(view, delimiter=",", skiprows=1).T
    assert len(x) >= 300
    assert not np.any((x > 1.1) & (y > 1.1)), "the concave corner stays empty"


def test_gltf_is_y_up_and_applies_node_transforms(write_file):
    scene, data = samples.make_gltf_parts()
    scene["nodes"] = [
        {"children": [1, 2], "scale": [2, 2, 2]},
        {"mesh": 0},
        {"mesh": 0, "translation": [0, 5, 0]},
    ]
    scene["buffers"][0]["uri"] = write_file("external.bin", data).name
    path = write_file("scene.gltf", json.dumps(scene))
    [report] = run_json("inspect", path)
    assert (report["max"], report["up"], report["triangles"]) == ([4, 14, 6], "y", 10)
    run("simulate", path, "--elevation", 0, "--azimuth", 90, "--out", path.parent / "view.csv")
    assert convert_to_array(path.parent / "view.csv")[:, 2].max() == pytest.approx(14, abs=0.1)


@pytest.mark.parametrize(
    "name", ["plain.csv", "little.ply", "compressed.pcd", "1.4.las", "plain.npy", "kitti.bin"]
)
def test_standard_input(name):
    options = ["--format", "bin"] if name.endswith(".bin") else []
    assert run_json("inspect", "-", *options, input=CLOUDS[name])[0]["points"] == 24


@pytest.mark.parametrize("name", ["a.ply", "a.pcd", "a.csv"])
@pytest.mark.parametrize("options", [[], ["--ascii"]])
@pytest.mark.parametrize("offset", [0, 4320978.613])
def test_written_files_read_back_exactly(write_file, name, options, offset):
    table = TABLE + [offset, offset, 0, 0]
    source = write_file("source.npy", encode_npy(table))
    run("convert", source, source.parent / name, *options)
    assert np.array_equal(convert_to_array(source.parent / name), table)


@pytest.mark.parametrize("offset", [0.1, 4320978.613])
def test_pcd_is_float32_or_convert_warns(write_file, offset):
    source = write_file("source.npy", encode_npy(POINTS + offset))
    output_path = source.with_suffix(".pcd")
    has_warning = "PCL" in run("convert", source, output_path).stderr
    is_float32 = b"SIZE 4 4 4" in output_path.read_bytes()
    assert (is_float32, has_warning) == (offset < 1, offset > 1)


def test_survey_coordinates_keep_their_precision(write_file):
    survey = POINTS + [289814.15, 4320978.61, 170]
    text = format_rows(survey, number="{:.3f}".format)
    files = {
        "a.xyz": text,
        "a.pcd": encode_pcd(XYZ, "ascii", text.encode()),
        "a.las": encode_las(4, survey, (289000, 4320000, 0)),
    }
    for name, content in files.items():
        assert np.abs(convert_to_array(write_file(name, content))[:, :3] - survey).max() < 1e-3, (
            name
        )


def test_a_float32_mesh_at_survey_coordinates_is_refused(write_file, model):
    facet = np.array([[0, 0, 0], [4, 0, 0], [0, 2, 2]]) + [5e5, 4e6, 0]
    path = write_file(
        "far.stl",
        bytes(80) + struct.pack("<I", 1) + bytes(12) + facet.astype("<f4").tobytes() + bytes(2),
    )
    assert "float32" in run("classify", path, "--model", model, ok=False).stderr


def test_units_up_and_pose_apply_in_that_order(write_file):
    path = write_file("a.xyz", "1000 2000 3000\n")
    assert convert_to_array(path, "--units", "mm", "--up=-z").tolist() == [[1, -2, -3]]
    assert convert_to_array(path, "--units", "mm", "--up", "y").tolist() == [[1, -3, 2]]
    assert convert_to_array(path, "--units", "mm", "--pose", "10,0,0,0,0,90")[0] == pytest.approx(
        [8, 1, 3]
    )


def test_units_that_a_file_declares_are_applied(write_file):
    assert np.allclose(
        convert_to_array(
            write_file("a.csv", "X (mm),Y (mm),Z (mm)\n" + format_rows(POINTS * 1000, ","))
        ),
        POINTS,
    )
    keys = struct.pack("<12H", 1, 1, 0, 2, 3076, 0, 1, 9002, 4099, 0, 1, 9001)
    assert np.allclose(
        convert_to_array(write_file("a.las", encode_las(2, projection=(34735, keys))))[:, :3],
        POINTS * [0.3048, 0.3048, 1],
    )
    wkt = b'PROJCS["p",UNIT["metre",1]],VERT_CS["v",UNIT["foot",1.0]]'
    assert np.allclose(
        convert_to_array(write_file("b.las", encode_las(4, projection=(2112, wkt))))[:, :3],
        POINTS * [1, 1, 0.3048],
    )


def test_no_returns_are_dropped_and_counted(write_file, model):
    path = write_file("a.csv", "x,y,z\n" + format_rows(POINTS, ",") + "0,0,0\nnan,nan,nan\n1,,2\n")
    [report], [verdict] = run_json("inspect", path), run_json("classify", path, "--model", model)
    assert (report["points"], report["non_finite"], report["zeros"]) == (25, 2, 1)
    assert (verdict["points_used"], verdict["points_dropped"]) == (24, 3)


ROW_INDICES = np.arange(24)
AMBIGUOUS_FILES = {
    "row-numbers.csv": (
        format_rows(np.column_stack([ROW_INDICES, POINTS]), ","),
        ["--columns", "_,x,y,z"],
    ),
    "stamps.csv": (
        "".join("20111104T0134," + format_rows([p], ",") for p in POINTS),
        ["--columns", "_,x,y,z"],
    ),
    "lasers.xyz": (
        format_rows(np.column_stack([ROW_INDICES % 5, POINTS])),
        ["--columns", "_,x,y,z"],
    ),
    "other-names.csv": ("a,b,c,d\n" + format_rows(TABLE, ","), ["--columns", "x,y,z"]),
    "thousands.csv": (
        format_rows(POINTS * 1000, ";", number="{:,.0f}".format),
        ["--decimal", ".", "--units", "mm"],
    ),
    "vertical-unit.las": (
        encode_las(
            2, POINTS * 2, projection=(34735, struct.pack("<8H", 1, 1, 0, 1, 4099, 0, 1, 9002))
        ),
        ["--units", 0.5],
    ),
    "three-floats.bin": (POINTS.astype("<f4").tobytes(), ["--stride", 12]),
    "six-floats.bin": (np.hstack([POINTS, -POINTS / 9]).astype("<f4").tobytes(), ["--stride", 24]),
}


@pytest.mark.parametrize("name", AMBIGUOUS_FILES)
def test_an_ambiguous_file_is_refused_with_the_option_that_resolves_it(write_file, name):
    content, options = AMBIGUOUS_FILES[name]
    path = write_file(name, content)
    assert options[0] in run("inspect", path, ok=False).stderr
    assert np.allclose(convert_to_array(path, *options)[:, :3], POINTS)


HUGE_COUNT = 10**18
INVALID_FILES = {
    "truncated.ply": (CLOUDS["little.ply"][:-20], "expected 24 points, found 22"),
    "truncated-ascii.ply": (CLOUDS["ascii.ply"][:-8], "expected 24 points, found 23"),
    "truncated.pcd": (CLOUDS["doubles.pcd"][:-1], "expected 24 points, found 23"),
    "truncated-compressed.pcd": (
        CLOUDS["compressed.pcd"][:-9],
        "expected 297 compressed bytes for 24 points, found 288",
    ),
    "truncated.las": (CLOUDS["1.4.las"][:-31], "expected 24 points, found 22"),
    "truncated.npy": (CLOUDS["plain.npy"][:-1], "expected 24 points, found 23"),
    "truncated.pts": ("30\n" + format_rows(TABLE), "expected 30 points, found 24"),
    "truncated.csv": (format_rows(TABLE, ",")[:-9], "expected 4 values on line 24"),
    "truncated.bin": (
        np.tile(TABLE, (3, 1)).astype("<f4").tobytes()[:-6],
        "expected 1152 bytes for 72 points",
    ),
    "truncated.off": (MESHES["plain.off"][:-8], "expected 2 faces, found 1"),
    "truncated.stl": (MESHES["binary.STL"][:-10], "expected 5 triangles, found 4"),
    "truncated-text.stl": (MESHES["text.stl"][:-60], "truncated"),
    "truncated.glb": (MESHES["binary.glb"][:-10], "truncated"),
    "version.glb": (
        b"glTF" + struct.pack("<4I", 0x904443, 1, 0x48007A00, 0) + bytes(80),
        "export it as glTF 2",
    ),
    "chunk.glb": (
        b"glTF" + struct.pack("<3I", 2, 100, 1 << 30) + b"JSON" + bytes(80),
        "chunks do not fit",
    ),
    "yard.anyview": (b"ANYVIEW" + bytes(57), "is a model, not points (pass it as --model"),
    "truncated.obj": (b"v 1 2 3\nv 1 2", "line 2"),
    "huge.ply": (
        encode_ply("binary_little_endian", format_ply_vertices("float", HUGE_COUNT), bytes(12)),
        f"expected {HUGE_COUNT} points, found 1",
    ),
    "huge-ascii.ply": (
        encode_ply("ascii", format_ply_vertices("float", HUGE_COUNT), b"1 2 3\n"),
        f"expected {HUGE_COUNT} points, found 1",
    ),
    "huge.pcd": (
        encode_pcd(XYZ, "binary", bytes(12), HUGE_COUNT),
        f"expected {HUGE_COUNT} points, found 1",
    ),
    "huge-compressed.pcd": (
        encode_pcd(XYZ, "binary_compressed", struct.pack("<III", 4, 12 * 10**8, 0), 10**8),
        "cannot hold",
    ),
    "huge.off": (
        f"OFF\n{HUGE_COUNT} {HUGE_COUNT} 0\n1 2 3\n",
        f"expected {HUGE_COUNT} points, found 1",
    ),
    "long.pcd": (encode_pcd(XYZ, "ascii", format_rows(POINTS).encode(), 20), "more rows"),
    "bad-face.obj": ("v 1 2 3\nf 1 2 3\n", "vertex"),
    "bad-cell.csv": ("1.5,oops,3\n" + format_rows(POINTS, ","), "line 1"),
    "commas-twice.csv": (
        "x,y,z\n" + format_rows(POINTS + 0.01, ",", number=samples.format_with_comma),
        "decimal commas",
    ),
    "doubles.bin": ((TABLE / 3).tobytes(), "not float32"),
    "half.npy": (encode_npy(POINTS.astype("f2")), "float32 or float64"),
    "part.step": ("ISO-10303-21;", "export it from your CAD tool as STL"),
    "scan.e57": ("ASTM-E57", "export it as LAS"),
    "empty.ply": ("", "empty"),
    "photo.jpg": (b"\xff\xd8\xff\xe0\0\x10JFIF", "not text (set the format with --format"),
}


@pytest.mark.parametrize("name", INVALID_FILES)
def test_a_bad_file_is_refused_with_its_cause(write_file, name):
    content, expected_message = INVALID_FILES[name]
    assert expected_message in run("inspect", write_file(name, content), ok=False).stderr
