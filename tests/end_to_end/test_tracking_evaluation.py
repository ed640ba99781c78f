"""`anyview evaluate --track`."""

import json
import shutil
import sys

import pytest
from programs import check_output, run, run_json
from test_sweep_evaluation import SHARED_TOOLS, update_rows


def score_with_reference(directory, output_directory, *options):
    if not (SHARED_TOOLS / "score-sweeps").exists():
        pytest.skip(f"the reference scorer is not in {SHARED_TOOLS}")
    pytest.importorskip("scipy")
    tracks = output_directory / "tracks.jsonl"
    tracks.write_text(run("track", directory, "--json").stdout)
    command = [sys.executable, SHARED_TOOLS / "score-sweeps", *options, directory, tracks]
    return json.loads(check_output(*command))


def assert_groups_agree(groups, expected, tolerance):
    assert groups.keys() == expected.keys()
    assert expected["vehicle"]["mota"] > 0.2
    for group, metrics in groups.items():
        del metrics["false_positives"]
        figures = {key: expected[group].get(key) or 0 for key in metrics}
        assert {key: metrics[key] or 0 for key in metrics} == pytest.approx(figures, abs=tolerance)


def test_agrees_with_the_reference_scorer_on_simulated_traffic(traffic, tmp_path):
    expected = score_with_reference(traffic.directory, tmp_path, "--world")
    # The reference scorer measures ranges in the world's horizontal plane, and rounds its figures.
    (result,) = run_json("evaluate", traffic.directory, "--track")
    assert_groups_agree(result["groups"], expected, 0.001)


@pytest.mark.parametrize(
    ("name", "options", "reference_options", "tolerance"),
    [
        ("nuscenes-0061", [], ["--world"], 0.001),
        # Without poses, the reference scorer does not level the boxes.
        ("kitti-tracking-0000", ["--labelled-azimuth=-38,38"], [], 0.02),
    ],
)
def test_agrees_with_the_reference_scorer(name, options, reference_options, tolerance, tmp_path):
    if not (SHARED_TOOLS / "unpack-sweeps").exists():
        pytest.skip(f"the public sequences are not beside {SHARED_TOOLS}")
    check_output(sys.executable, SHARED_TOOLS / "unpack-sweeps", tmp_path, name)
    expected = score_with_reference(tmp_path / name, tmp_path, *reference_options)
    (result,) = run_json("evaluate", tmp_path / name, "--track", *options)
    assert_groups_agree(result["groups"], expected, tolerance)


def test_sequences_are_pooled_and_switches_are_reported(traffic, tmp_path):
    # Giving all cars one identity makes every change of car an id switch.
    merged = shutil.copytree(traffic.directory, tmp_path / "merged")
    update_rows(merged / "boxes.csv", lambda row: {"track": "<b>"} if row["label"] == "car" else {})
    report = tmp_path / "report.html"
    (result,) = run_json("evaluate", traffic.directory, merged, "--track", "--report", report)
    first, second = (sequence["classes"]["car"] for sequence in result["sequences"])
    total = result["classes"]["car"]
    assert (result["tracked_sweeps"], total["targets"]) == (160, 2 * first["targets"])
    assert second["id_switches"] > first["id_switches"]
    assert second["idf1"] < first["idf1"]
    assert total["mota"] == pytest.approx((first["mota"] + second["mota"]) / 2)
    assert sum(row["label"] == "car" for row in result["id_switches"]) == total["id_switches"]
    page = report.read_text()
    assert f"{total['mota']:.3f}" in page
    assert "&lt;b&gt;" in page


def test_needs_timestamps_and_labelled_tracks(traffic, tmp_path):
    directory = shutil.copytree(traffic.directory, tmp_path / "sequence")
    expected = run("evaluate", directory, "--track").stdout
    assert "MOTA" in expected
    assert (
        "would replace"
        in run(
            "evaluate", directory, "--track", "--report", directory / "boxes.csv", ok=False
        ).stderr
    )
    update_rows(directory / "sweeps.csv", lambda _: {"timestamp": ""})
    assert "--rate" in run("evaluate", directory, "--track", ok=False).stderr
    assert run("evaluate", directory, "--track", "--rate", 10).stdout == expected
    update_rows(directory / "boxes.csv", lambda _: {"track": ""})
    errors = run("evaluate", directory, "--track", "--rate", 10, ok=False).stderr
    assert "boxes.csv needs a track column" in errors
