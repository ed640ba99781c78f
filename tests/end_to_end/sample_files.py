"""Encodes one small cloud, and one small mesh, in every format and dialect.

Run as a script, it writes them to a directory as the fuzzers' seed corpus.
"""

import base64
import gzip
import io
import json
import struct
import sys
from pathlib import Path

import numpy as np

# Multiples of 1/8 are exact in every number type and in three decimals.
POINTS = np.array([[3 + i / 8, (i * 7 % 11) / 4 - 1.125, (i * 5 % 13) / 8] for i in range(24)])
INTENSITY = np.arange(24) * 3 % 40
TABLE = np.column_stack([POINTS, INTENSITY])

# An L-shaped plate, whose one face is concave, and a vertical triangle on it.
VERTICES = np.array(
    [[2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0], [0, 0, 0], [2, 0, 0], [0, 0, 3]], dtype=float
)
FACES = [[0, 1, 2, 3, 4, 5], [4, 5, 6]]
TRIANGLES = [[4, 5, 0], [4, 0, 1], [4, 1, 2], [4, 2, 3], [4, 5, 6]]


def format_rows(table, delimiter=" ", end="\n", number="{:g}".format):
    return "".join(delimiter.join(number(value) for value in row) + end for row in table)


def format_with_comma(value):
    return f"{value:g}".replace(".", ",")


def make_records(fields, **values):
    array = np.zeros(len(POINTS), dtype=fields)
    columns = {"x": POINTS[:, 0], "y": POINTS[:, 1], "z": POINTS[:, 2], "intensity": INTENSITY}
    for name, column in (columns | values).items():
        if name in array.dtype.names:
            array[name] = column
    return array


def encode_ply(encoding, elements, body):
    header = f"ply\nformat {encoding} 1.0\ncomment made by a test\n{elements}end_header\n"
    return header.encode() + body


def format_ply_vertices(kind, count, extra=""):
    return f"element vertex {count}\n" + "".join(f"property {kind} {a}\n" for a in "xyz") + extra


def encode_pcd(fields, storage, body, count=24):
    names, sizes, types, counts = (" ".join(map(str, part)) for part in zip(*fields, strict=True))
    header = (
        f"# .PCD v0.7\nVERSION 0.7\nFIELDS {names}\nSIZE {sizes}\nTYPE {types}\nCOUNT {counts}\n"
        f"WIDTH {count // 2}\nHEIGHT 2\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {count}\nDATA {storage}\n"
    )
    return header.encode() + body


def encode_lzf(data):
    """Encodes `data` as literal runs only, which is valid LZF."""
    runs = (data[i : i + 32] for i in range(0, len(data), 32))
    packed = b"".join(bytes([len(run) - 1]) + run for run in runs)
    return struct.pack("<II", len(packed), len(data)) + packed


def encode_las(minor, points=POINTS, offset=(0, 0, 0), projection=None):
    header_size, stride = {4: (375, 30), 5: (393, 30)}.get(minor, (227, 20))
    record = b""
    if projection:
        record_id, body = projection
        record = struct.pack("<H16sHH32s", 0, b"LASF_Projection", record_id, len(body), b"") + body
    header = bytearray(header_size)
    header[:4] = b"LASF"
    header[24:26] = [1, minor]
    start, point_format = header_size + len(record), 6 if minor >= 4 else 0
    struct.pack_into("<HIIBH", header, 94, header_size, start, bool(record), point_format, stride)
    struct.pack_into("<Q" if minor >= 4 else "<I", header, 247 if minor >= 4 else 107, len(points))
    struct.pack_into("<6d", header, 131, *[1 / 1024] * 3, *offset)
    stored = np.round((points - offset) * 1024).astype(int)
    return (
        bytes(header)
        + record
        + b"".join(struct.pack("<3iH", *p, 7).ljust(stride, b"\0") for p in stored)
    )


def encode_npy(array):
    out = io.BytesIO()
    np.save(out, array)
    return out.getvalue()


def make_gltf_parts():
    data = VERTICES.astype("<f4").tobytes() + np.array(TRIANGLES, "<u4").tobytes()
    bounds = {"min": VERTICES.min(0).tolist(), "max": VERTICES.max(0).tolist()}
    scene = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{"byteLength": len(data)}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 84},
            {"buffer": 0, "byteOffset": 84, "byteLength": 60},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 7, "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5125, "count": 15, "type": "SCALAR"},
        ],
    }
    return scene, data


def encode_glb(scene, data):
    text = json.dumps(scene).encode()
    text += b" " * (-len(text) % 4)
    body = (
        struct.pack("<I4s", len(text), b"JSON")
        + text
        + struct.pack("<I4s", len(data), b"BIN\0")
        + data
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def make_text_clouds():
    plain = "x,y,z,intensity\n" + format_rows(TABLE, ",")
    texts = {
        "plain.csv": plain,
        "bom-crlf.csv": "\ufeff" + plain.replace("\n", "\r\n"),
        "old-mac.csv": plain.replace("\n", "\r"),
        "no-final-newline.csv": plain.rstrip(),
        "blank-rows.csv": plain.replace("\n", "\n\n,,,\n"),
        "title.csv": "Site 7, gate 2, 2024\n\nExported by hand\n" + plain,
        "joined.csv": "x,y,z\n"
        + format_rows(POINTS[:9], ",")
        + "x,y,z\n"
        + format_rows(POINTS[9:], ","),
        "decimal-commas.csv": "sep=;\nX;Y;Z\n" + format_rows(POINTS, ";", number=format_with_comma),
        "quoted-commas.csv": "x,y,z\n"
        + format_rows(POINTS, ",", number=lambda v: f'"{format_with_comma(v)}"'),
        "three-decimals.csv": format_rows(
            POINTS, ";", number=lambda v: f"{v:.3f}".replace(".", ",")
        ),
        "reordered.csv": '"Intensity","Z","Y","X"\n' + format_rows(TABLE[:, ::-1], ","),
        "pandas.csv": "0,1,2\n" + format_rows(POINTS, ","),
        "pandas-index.csv": ",x,y,z\n" + format_rows(np.column_stack([np.arange(24), POINTS]), ","),
        "trailing-delimiter.csv": format_rows(POINTS, ",", ",\n"),
        "comma-space.csv": format_rows(POINTS, ", "),
        "cloudcompare.txt": "//X;Y;Z;Scalar_Intensity\n24\n" + format_rows(TABLE, ";"),
        "savetxt.txt": "# x y z\n" + format_rows(POINTS, number="{:.18e}".format),
        "tabs.txt": "X (m)\tY (m)\tZ (m)\n" + format_rows(POINTS, "\t"),
        "aligned.xyz": format_rows(POINTS, "", number="{:10.4f}".format),
        "spaces-commas.xyz": format_rows(POINTS, number=format_with_comma),
        "minus-sign.xyz": format_rows(POINTS).replace("-", "\u2212"),
        "counted.pts": "24\n" + format_rows(TABLE),
        "two-scans.pts": "9\n" + format_rows(TABLE[:9]) + "15\n" + format_rows(TABLE[9:]),
        "uncounted.pts": format_rows(TABLE),
    }
    return {name: text.encode() for name, text in texts.items()} | {
        "gzip.csv.gz": gzip.compress(plain.encode()),
        "utf-16.txt": plain.encode("utf-16"),
        "latin-title.csv": ("Straße\n" + plain).encode("cp1252"),
    }


def make_clouds():
    """Returns file contents by name. Each file contains POINTS."""
    xyz = [(axis, 4, "F", 1) for axis in "xyz"]
    padded = make_records(
        [("x", "<f4"), ("y", "<f4"), ("z", "<f4"), ("_", "u1", 4), ("intensity", "<u2")]
    )
    padded_fields = [*xyz, ("_", 1, "U", 4), ("intensity", 2, "U", 1)]
    mixed = make_records([("intensity", "u1"), ("z", ">f8"), ("y", ">f4"), ("x", ">f8")])
    mixed_properties = (
        "property uchar intensity\nproperty double z\nproperty float y\nproperty double x\n"
    )
    ascii_ply = encode_ply("ascii", format_ply_vertices("float", 24), format_rows(POINTS).encode())
    return make_text_clouds() | {
        "ascii.ply": ascii_ply,
        "windows.ply": b"\xef\xbb\xbf" + ascii_ply.replace(b"\n", b"\r\n"),
        "little.ply": encode_ply(
            "binary_little_endian", format_ply_vertices("float", 24), POINTS.astype("<f4").tobytes()
        ),
        "big.ply": encode_ply(
            "binary_big_endian",
            "element camera 1\nproperty int id\nelement vertex 24\n" + mixed_properties,
            bytes(4) + mixed.tobytes(),
        ),
        "lists.ply": encode_ply(
            "ascii",
            format_ply_vertices("double", 24, "property list uchar int seen_by\n"),
            format_rows(POINTS, end=" 2 5 6\n").encode(),
        ),
        "ascii.pcd": encode_pcd(
            xyz, "ascii", (format_rows(POINTS) + "nan nan nan\n" * 2).encode(), 26
        ),
        "unprinted-padding.pcd": encode_pcd(padded_fields, "ascii", format_rows(TABLE).encode()),
        "padded.pcd": encode_pcd(padded_fields, "binary", padded.tobytes() + bytes(100)),
        "doubles.pcd": encode_pcd(
            [(axis, 8, "F", 1) for axis in "XYZ"], "binary", POINTS.tobytes()
        ),
        "compressed.pcd": encode_pcd(
            xyz, "binary_compressed", encode_lzf(POINTS.T.astype("<f4").tobytes())
        ),
        "1.0.las": encode_las(0),
        "1.2.las": encode_las(
            2,
            offset=(100, -200, 5),
            projection=(34735, struct.pack("<8H", 1, 1, 0, 1, 3076, 0, 1, 9001)),
        ),
        "1.4.las": encode_las(
            4, projection=(2112, b'PROJCS["p",GEOGCS["g",UNIT["degree",0.01]],UNIT["metre",1]]')
        ),
        "1.5.las": encode_las(5),
        "integer-ring.bin": make_records(
            [(name, "<f4") for name in ("x", "y", "z", "intensity")] + [("ring", "<u4")],
            ring=np.arange(24) % 4,
        ).tobytes(),
        "kitti.bin": TABLE.astype("<f4").tobytes(),
        "nuscenes.pcd.bin": np.column_stack([TABLE, np.arange(24) % 4]).astype("<f4").tobytes(),
        "plain.npy": encode_npy(TABLE.astype("f4")),
        "fortran.npy": encode_npy(np.asfortranarray(POINTS)),
        "transposed.npy": encode_npy(np.ascontiguousarray(POINTS.T)),
        "organised.npy": encode_npy(POINTS.reshape(2, 12, 3).astype(">f8")),
        "structured.npy": encode_npy(
            make_records([("name", "U3"), ("rgb", "u1", 3), ("z", "f8"), ("x", "f4"), ("y", "f4")])
        ),
        "subarray.npy": encode_npy(make_records([("t", "u8"), ("xyz", "f4", 3)], xyz=POINTS)),
        "points.obj": "".join("v " + format_rows([p]) for p in POINTS).encode(),
    }


def make_meshes():
    """Returns file contents by name. Each file contains VERTICES and FACES."""
    counted = "".join(format_rows([[len(face), *face]]) for face in FACES)
    obj_vertices = "".join("v " + format_rows([v]) for v in VERTICES)
    obj_faces = "f 1/1/1 2//1 3 \\\n4 5 6\nf -3 -2 -1\n"
    face_element = "element face 2\nproperty list uchar int vertex_indices\n"
    packed = b"".join(struct.pack(f"<B{len(face)}i", len(face), *face) for face in FACES)
    facets = VERTICES[TRIANGLES]
    loops = ("".join("vertex " + format_rows([v]) for v in facet) for facet in facets)
    stl = "".join(f"facet normal 0 0 1\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    scene, data = make_gltf_parts()
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    return {
        "plain.off": f"OFF\n# a comment\n7 2 0\n{format_rows(VERTICES)}{counted}".encode(),
        "glued.off": f"OFF7 2 0\n{format_rows(VERTICES)}{counted}".encode(),
        "plain.obj": f"mtllib gone.mtl\n{obj_vertices}{obj_faces}".encode(),
        "mesh.ply": encode_ply(
            "ascii",
            format_ply_vertices("float", 7) + face_element,
            (format_rows(VERTICES) + counted).encode(),
        ),
        "faces-first.ply": encode_ply(
            "binary_little_endian",
            face_element + format_ply_vertices("double", 7),
            packed + VERTICES.tobytes(),
        ),
        "text.stl": f"solid plate\n{stl}endsolid plate\n".encode(),
        "binary.STL": b"solid, though binary".ljust(80, b"\0")
        + struct.pack("<I", 5)
        + b"".join(bytes(12) + facet.astype("<f4").tobytes() + bytes(2) for facet in facets),
        "embedded.gltf": json.dumps(
            scene | {"buffers": [{"byteLength": len(data), "uri": uri}]}
        ).encode(),
        "binary.glb": encode_glb(scene, data),
    }


def write_corpus(corpus):
    manifest = (
        b'Title\npath;label;split;fold;units;up;sensor\n"a ""b"".ply";car;test;1;mm;-y;1 2 3\n'
    )
    quantized, _ = make_gltf_parts()
    quantized["accessors"][0] |= {"componentType": 5122, "normalized": True}
    seeds = {
        "seed.manifest": manifest,
        "csv.sequence": b"path,timestamp,x,y,z,qx,qy,qz,qw,labelled\na.bin,1.5,1,2,3,0,0,0,1,1\n\f"
        b"path;label;x;y;z;length;width;height;yaw;track\na.bin;car;1,5;2;3;4;2;1;0;7\n",
        "kitti.sequence": b"P2: 600 0 600 0 0 600 180 0 0 0 1 0\nR0_rect: 1 0 0 0 1 0 0 0 1\n"
        b"Tr_velo_to_cam: 0 -1 0 0 0 0 -1 0 1 0 0 0\n\fCar 0 0 0 1 2 3 4 1.5 1.8 4.2 2 1 10 -1\n",
        "quantized.gltf": json.dumps(quantized).encode(),
    }
    for name, content in (make_clouds() | make_meshes() | seeds).items():
        extension = name.rsplit(".", 1)[1].lower()
        directory = corpus / ("pts" if extension in ("csv", "gz", "txt", "xyz") else extension)
        directory.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


if __name__ == "__main__":
    write_corpus(Path(sys.argv[1]))
