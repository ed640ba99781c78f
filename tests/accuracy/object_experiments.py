"""Experiments on segmented objects. Each takes a Workspace and returns metrics by name."""

import collections

import numpy as np
from corruptions import CORRUPTIONS, FAR_OUTLIERS
from programs import Server, run, run_json
from scoring import (
    compute_auroc,
    compute_f1,
    compute_label_agreement,
    compute_unknown_rate,
    filter_by_label,
)
from workspace import SYDNEY_FOLDS, classify_scans

SHARED_LABELS = {"car", "pedestrian", "truck", "van"}
MESH_NAMES_BY_LABEL = {
    "car": ["car", "hatchback", "suv"],
    "bus": ["bus"],
    "truck": ["fire-truck", "ambulance"],
}
VEHICLE_NAMES = ["ambulance", "bus", "car", "fire-truck", "forklift", "hatchback", "suv"]


def shuffle_scans(scans, seed):
    return [scans[i] for i in np.random.default_rng(seed).permutation(len(scans))]


def take_per_label(scans, labels, count):
    return [scan for label in labels for scan in filter_by_label(scans, [label])[:count]]


def compute_accuracy(model, scans):
    pairs = zip(scans, classify_scans(model, scans), strict=True)
    return np.mean([verdict.get("label") == scan.label for scan, verdict in pairs])


def compute_macro_f1(model, scans):
    return compute_f1(scans, classify_scans(model, scans), weighted=False)


def measure_baseline(workspace):
    manifest = workspace.data_directory / "sydney/folds.csv"
    sydney = [manifest, "--columns", "_,intensity,_,x,y,z", "--up=-z"]
    [geometry] = run_json("evaluate", *sydney)
    [intensity] = run_json("evaluate", *sydney, "--intensity")
    [kitti] = run_json("evaluate", workspace.data_directory / "kitti-objects")
    return {
        "Sydney": geometry["weighted_f1"],
        "Sydney with intensity": intensity["weighted_f1"],
        "KITTI": kitti["macro_f1"],
        "calibration error": geometry["calibration_error"],
        "Sydney unknown rate": geometry["unknown_rate"],
        "KITTI unknown rate": kitti["unknown_rate"],
    }


def measure_streaming(workspace):
    """Also asserts that streamed, unary and in-process verdicts are equal."""
    scores = []
    with Server(workspace.fold_models[0][0].parent) as server:
        for model, scans in workspace.fold_models:
            paths = [scan.path for scan in scans]
            arguments = ["--server", server.address, "--model", model.stem, *paths]
            final = [v for v in run_json("stream", "--chunk", 100, *arguments) if v["final"]]
            assert final == run_json("classify", *arguments) == classify_scans(model, scans)
            scores.append(compute_f1(scans, final))
    translated = [
        verdict
        for model, scans in workspace.fold_models
        for verdict in classify_scans(model, scans, "--pose", "3000000.013,4000000.027,70.031")
    ]
    return {
        "Sydney in 100-point chunks": np.mean(scores),
        "label agreement after a 5,000 km translation": compute_label_agreement(
            workspace.cross_validate()[1], translated
        ),
    }


def measure_transfer(workspace):
    sydney = filter_by_label(workspace.sydney_scans, SHARED_LABELS)
    vehicles = filter_by_label(workspace.sydney_scans, MESH_NAMES_BY_LABEL)
    kitti_training, kitti_test = (
        filter_by_label(workspace.list_kitti_scans(split), SHARED_LABELS)
        for split in ("train", "test")
    )
    meshes = workspace.list_meshes(MESH_NAMES_BY_LABEL)
    mesh_verdicts = classify_scans(workspace.train_model(meshes), vehicles)
    mixed_results = []
    for seed in range(3):
        training = take_per_label(shuffle_scans(vehicles, seed), MESH_NAMES_BY_LABEL, 5)
        test = [scan for scan in vehicles if scan not in training]
        verdicts = classify_scans(workspace.train_model(meshes + training), test)
        mixed_results.append(
            (compute_f1(test, verdicts, weighted=False), compute_unknown_rate(verdicts))
        )
    mixed_f1, mixed_unknown_rate = np.mean(mixed_results, 0)
    return {
        "KITTI to Sydney": compute_macro_f1(workspace.train_model(kitti_training), sydney),
        "Sydney to KITTI": compute_macro_f1(workspace.train_model(sydney), kitti_test),
        "meshes to Sydney": compute_f1(vehicles, mesh_verdicts, weighted=False),
        "meshes: unknown rate": compute_unknown_rate(mesh_verdicts),
        "meshes and 5 scans per class": mixed_f1,
        "meshes and 5 scans per class: unknown rate": mixed_unknown_rate,
    }


def score_out_of_distribution(model, known_scans, novel_scans):
    """Returns the AUROC, and the unknown rate of `novel_scans`."""
    novel = classify_scans(model, novel_scans)
    return compute_auroc(classify_scans(model, known_scans), novel), compute_unknown_rate(novel)


def score_leave_one_class_out(workspace, scans, splits):
    """Averages score_out_of_distribution over held-out classes, using `splits` round-robin."""
    results = []
    for i, label in enumerate(sorted({scan.label for scan in scans})):
        training, test = (
            [scan for scan in subset if scan.label != label] for subset in splits[i % len(splits)]
        )
        model = workspace.train_model(training)
        results.append(score_out_of_distribution(model, test, filter_by_label(scans, [label])))
    return np.mean(results, 0)


def measure_out_of_distribution(workspace):
    sydney, kitti_test = workspace.sydney_scans, workspace.list_kitti_scans("test")
    other_classes = workspace.load_sydney("other-classes.csv")
    results = {
        "Sydney": score_leave_one_class_out(
            workspace, sydney, [workspace.split_sydney(fold) for fold in SYDNEY_FOLDS]
        ),
        "KITTI": score_leave_one_class_out(
            workspace, kitti_test, [(workspace.list_kitti_scans("train"), kitti_test)]
        ),
        "other classes": np.mean(
            [score_out_of_distribution(*fold, other_classes) for fold in workspace.fold_models], 0
        ),
    }
    metrics = {}
    for name, (auroc, unknown_rate) in results.items():
        metrics |= {f"{name}: AUROC": auroc, f"{name}: unknown rate": unknown_rate}

    random = np.random.default_rng(0)
    synthetic_scans = [
        workspace.save_scan(random.uniform(0, [3, 3, height], (count, 3)))
        for height in (3, 0.02)
        for count in (100, 500, 5000)
    ] + [
        workspace.save_scan(np.load(car.path)[:, :3] * 10)
        for car in take_per_label(sydney, ["car"], 20)
    ]
    metrics["noise, planes and scaled cars: unknown rate"] = np.mean(
        [
            compute_unknown_rate(classify_scans(workspace.train_model(scans), synthetic_scans))
            for scans in (
                workspace.list_meshes(MESH_NAMES_BY_LABEL),
                filter_by_label(sydney, MESH_NAMES_BY_LABEL),
            )
        ]
    )
    return metrics


def compute_elevation_tangents(points):
    return points[:, 2] / np.hypot(points[:, 0], points[:, 1])


def measure_early_stopping(workspace):
    random = np.random.default_rng(0)
    arrival_orders = {
        "scan order": lambda points, _: np.arange(len(points)),
        "random order": lambda points, _: random.permutation(len(points)),
        "beam order": lambda _, laser_indices: np.argsort(laser_indices, kind="stable"),
        "top down": lambda points, _: np.argsort(-compute_elevation_tangents(points)),
        "bottom up": lambda points, _: np.argsort(compute_elevation_tangents(points)),
    }
    metrics = {}
    with Server(workspace.fold_models[0][0].parent) as server:
        for name, compute_order in arrival_orders.items():
            verdicts_by_path = collections.defaultdict(list)
            for model, scans in workspace.fold_models:
                paths = []
                for scan in scans:
                    points = np.load(scan.path)
                    order = compute_order(points, workspace.laser_indices[scan])
                    paths.append(workspace.save_scan(points[order]).path)
                flags = ["--chunks", 10, "--server", server.address, "--model", model.stem]
                for verdict in run_json("stream", *flags, *paths):
                    verdicts_by_path[verdict["file"]].append(verdict)
            pairs = [
                (next(verdict for verdict in verdicts if verdict["settled"]), verdicts[-1])
                for verdicts in verdicts_by_path.values()
            ]
            metrics[f"{name}: agreement"] = np.mean(
                [first["label"] == final["label"] for first, final in pairs if not first["final"]]
            )
            metrics[f"{name}: settled by half"] = np.mean(
                [2 * first["points_used"] <= final["points_used"] + 1 for first, final in pairs]
            )
    return metrics


def cross_validate_corrupted(workspace, corrupt):
    random = np.random.default_rng(0)

    def corrupt_scan(scan):
        points = np.load(scan.path)[:, :3]
        return workspace.save_scan(corrupt(points, workspace.laser_indices[scan], random))

    return workspace.cross_validate(corrupt_scan)


def measure_corruption(workspace):
    results = {"clean": workspace.cross_validate()} | {
        name: cross_validate_corrupted(workspace, corrupt) for name, corrupt in CORRUPTIONS.items()
    }
    agreement = compute_label_agreement(results["clean"][1], results[FAR_OUTLIERS][1])
    return {name: f1 for name, (f1, _) in results.items()} | {
        f"{FAR_OUTLIERS}: label agreement": agreement
    }


def measure_few_shot(workspace):
    metrics = {}
    for count in (1, 5, 20):
        scores = []
        for fold in SYDNEY_FOLDS:
            training, test = workspace.split_sydney(fold)
            labels = sorted({scan.label for scan in training})
            subset = take_per_label(shuffle_scans(training, int(fold)), labels, count)
            scores.append(compute_f1(test, classify_scans(workspace.train_model(subset), test)))
        metrics[f"{count} per class"] = np.mean(scores)
    return metrics


def read_obj_faces(path):
    """Returns each face as a tuple of vertex coordinates."""
    lines = [line.split() for line in path.read_text().splitlines() if line]
    vertices = [tuple(map(float, line[1:4])) for line in lines if line[0] == "v"]
    return [
        tuple(vertices[int(token.split("/")[0]) - 1] for token in line[1:])
        for line in lines
        if line[0] == "f"
    ]


def write_forklift_with_raised_forks(workspace):
    """Raises by 1 m the faces that forklift-without-forks.obj lacks. Returns the mesh's path."""
    vehicles = workspace.data_directory / "vehicles"
    body_faces = set(read_obj_faces(vehicles / "forklift-without-forks.obj"))
    text = ""
    for face in read_obj_faces(vehicles / "forklift.obj"):
        text += "".join(f"v {x} {y} {z + (face not in body_faces)}\n" for x, y, z in face)
        text += f"f {' '.join(str(-1 - i) for i in range(len(face)))}\n"
    path = workspace.make_path() / "forklift.obj"
    path.parent.mkdir()
    path.write_text(text)
    return path


def measure_view_pooling(workspace, model, scans):
    """`scans` holds a multiple of 3 consecutive 20-point views of each class."""
    with Server(model.parent) as server:

        def pool_views(views):
            flags = ["--views", "--server", server.address, "--model", model.stem]
            return run_json("stream", *flags, *(view.path for view in views))[-1]

        pooled_errors = [
            pool_views(scans[i : i + 3])["label"] != scans[i].label for i in range(0, len(scans), 3)
        ]
        random, confidences = np.random.default_rng(0), []
        pairs = zip(scans, classify_scans(model, scans), strict=True)
        for scan in [scan for scan, verdict in pairs if verdict.get("confidence", 1) < 0.6][:30]:
            run("convert", scan.path, csv_path := workspace.make_path(".csv"))
            points = np.loadtxt(csv_path, delimiter=",", skiprows=1)
            noisy_copies = [
                workspace.save_scan(points + random.normal(0, 0.02, points.shape))
                for _ in range(100)
            ]
            confidences.append(pool_views(noisy_copies)["confidence"])
    return {
        "error rate of 1 view": 1 - compute_accuracy(model, scans),
        "error rate of 3 views": np.mean(pooled_errors),
        "maximum confidence after 100 repeats of a low-confidence view": max(confidences),
    }


def measure_vehicles(workspace):
    meshes = workspace.list_meshes({name: [name] for name in VEHICLE_NAMES})
    model, mesh_paths = workspace.train_model(meshes), [mesh.path for mesh in meshes]
    metrics = {}
    for elevation in (0, 17, 40, 60):
        flags = ["--views", 100, "--elevation", elevation, "--seed", elevation]
        for suffix, subsampling_flags in (("", []), (", 100 points", ["--thin", 100])):
            scans = workspace.simulate_scans(mesh_paths, *flags, *subsampling_flags)
            metrics[f"{elevation} degrees{suffix}"] = compute_accuracy(model, scans)
    raised = workspace.simulate_scans([write_forklift_with_raised_forks(workspace)], "--views", 100)
    metrics["forks raised by 1 m"] = compute_accuracy(model, raised)
    sparse_scans = workspace.simulate_scans(mesh_paths, "--views", 90, "--thin", 20)
    return metrics | measure_view_pooling(workspace, model, sparse_scans)
