"""The page of `anyview track --report`, in Chromium without a network."""

import json
import math
import os
import re

import numpy as np
import pytest
from browser import DESKTOP, PHONE, start_browser
from conftest import SHARED_DATA
from labelling import read_rows, read_sweep_points, read_sweep_rows, write_rows, write_sequence
from programs import run, run_json, wait_for
from sites import SITE

MARKUP = "</script><img src=x onerror=document.body.remove()><!--{{report}}\"'&amp;"
SCENE_PIXELS = "document.querySelector('#scene').toDataURL()"


def read_page_data(path):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', path.read_text())[1])


def count_scene_pixels(browser, color):
    return browser.evaluate(
        """((canvas, [red, green, blue]) => canvas.getContext("2d")
            .getImageData(0, 0, canvas.width, canvas.height).data
            .filter((value, i, data) => i % 4 == 0 && value == red && data[i + 1] == green &&
                                        data[i + 2] == blue).length)(...arguments)""",
        browser.find("#scene"),
        list(bytes.fromhex(color)),
    )


def get_scene_center(browser):
    size = browser.find("#scene").size
    return size["width"] // 2, size["height"] // 2


def save_site(browser):
    return json.loads(browser.download("#save-site", "site.json").read_text())


def measure_view(browser):
    """Returns the site's point at the view's centre and the pixels per metre, by drawing a line."""
    x, y = get_scene_center(browser)
    browser.find("#draw-lines").click()
    browser.drag("#scene", [(x, y), (x + 100, y)])
    line = save_site(browser)["lines"][-1]
    browser.find_all("#regions button")[-1].click()
    browser.evaluate("scrollTo(0, 0)")
    return line["start"]["x"], line["start"]["y"], 100 / (line["end"]["x"] - line["start"]["x"])


@pytest.fixture(scope="module")
def chromium(tool):
    if not os.environ.get("ANYVIEW_REQUIRE_TOOLS"):
        pytest.importorskip("selenium")
    with start_browser(tool("chromium"), tool("chromedriver")) as instance:
        yield instance


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.take_errors() == []


@pytest.fixture(scope="module")
def page(traffic, tmp_path_factory):
    """The page's path, and the JSON lines of its run, which has no site."""
    path = tmp_path_factory.mktemp("page") / "page.html"
    return path, run_json("track", traffic.directory, "--report", path)


def test_saved_line_is_counted_and_saved_labels_are_learned(browser, page, traffic, tmp_path):
    browser.open(page[0], tmp_path)
    center_x, center_y, scale = measure_view(browser)
    x, y = get_scene_center(browser)
    browser.find("#draw-lines").click()
    for end_y in (-13.5, 13.5):
        browser.tap("#scene", (x - center_x * scale, y - (end_y - center_y) * scale))
    browser.replace_text("#regions input", "gate")
    site_path = browser.download("#save-site", "site.json")

    browser.select("#track-filter", "pedestrian")
    ids = [row.get_attribute("id") for row in browser.find_all(".track")]
    browser.select(f"#{ids[0]} select", "new class")
    browser.find("#class-name").send_keys("worker\n")
    wait_for(lambda: browser.find("#save-labels").is_enabled())
    for row_id in ids[1:-1]:
        browser.select(f"#{row_id} select", "worker")
    browser.select(f"#{ids[-1]} select", "clutter")
    labels_path = browser.download("#save-labels", "labels.csv")
    assert len(read_rows(labels_path)) == len(ids) >= 3

    options = ["--labels", labels_path, "--export", tmp_path / "export", "--export-every", 8]
    recount = run_json("track", traffic.directory, "--site", site_path, *options)
    expected = run_json("track", traffic.directory, "--site", traffic.site_path)
    crossings = [
        {(line["track_id"], line["direction"]) for line in output if line.get("name") == name}
        for output, name in ((recount, "gate"), (expected, "x=0"))
    ]
    assert crossings[0] == crossings[1] != set()

    model = tmp_path / "site.anyview"
    quick_options = ["--no-detector", "--method", "separation"]
    run("train", tmp_path / "export", "--base", "road", *quick_options, "--out", model)
    [description] = run_json("models", model)
    labels = {item["label"] for item in description["classes"]}
    assert labels == {"car", "cyclist", "pedestrian", "truck", "worker"}


def test_playback_shows_points_and_boxes(browser, page, tmp_path):
    browser.open(page[0], tmp_path)
    ground_color, car_color = "3a4961", "4db5ff"
    assert count_scene_pixels(browser, ground_color) > 100
    assert count_scene_pixels(browser, car_color) > 20
    browser.find("#time").send_keys("\ue011")  # The Home key.
    assert browser.find("#clock-sweep").text == "sweep 0"
    first_image = browser.evaluate(SCENE_PIXELS)
    browser.find("#play").click()
    wait_for(lambda: browser.find("#clock-sweep").text != "sweep 0")
    browser.find("#play").click()
    assert browser.evaluate(SCENE_PIXELS) == browser.evaluate(SCENE_PIXELS)
    browser.find("#time").send_keys("\ue011")
    browser.find("#step-forward").click()
    assert browser.find("#clock-sweep").text == "sweep 1"
    assert browser.evaluate(SCENE_PIXELS) != first_image
    browser.find("#step-back").click()
    assert browser.evaluate(SCENE_PIXELS) == first_image
    browser.find("#time").click()
    assert browser.find("#clock-sweep").text in ("sweep 39", "sweep 40")


def test_page_has_the_tracks_of_each_sweep(page):
    path, lines = page
    data = read_page_data(path)
    sweeps_by_time = {frame["time"]: frame["sweep"] for frame in data["frames"]}
    for track in data["tracks"]:
        samples = np.reshape(track["path"], (-1, 8))
        times, x, y = samples[:, :3].cumsum(axis=0).T
        own_lines = [line for line in lines if line["track_id"] == track["id"]]
        sweeps = [line["sweep"] for line in own_lines]
        assert [sweeps_by_time[time] for time in times] == sweeps
        assert list(samples[1:, 7] >= 2) == list(np.diff(sweeps) > 1)
        centers = [line["estimated_box"]["centre"][:2] for line in own_lines]
        assert np.allclose(np.stack([x, y], axis=1) / 100, centers, atol=0.01)


def test_person_beside_the_robot_is_a_pedestrian(browser, tmp_path):
    recording = SHARED_DATA / "recordings/husky_benches.mcap"
    if not recording.exists():
        pytest.skip(f"{recording} is missing")
    run("track", recording, "--report", tmp_path / "page.html")
    browser.open(tmp_path / "page.html", tmp_path)
    assert " pedestrian " in browser.find(".track h3").text
    data = read_page_data(tmp_path / "page.html")
    track, sensor = max(data["tracks"], key=lambda item: item["viewCount"]), data["frames"][0]
    assert track["viewCount"] >= 55
    assert math.dist(np.divide(track["path"][1:3], 100), (sensor["x"], sensor["y"])) < 4


def test_thumbnail_jumps_to_its_track(browser, page, tmp_path):
    path, lines = page
    browser.open(path, tmp_path)
    assert len(browser.find_all(".track canvas")) == len({line["track_id"] for line in lines})
    row = browser.find_all(".track")[3]
    row.find_element("css selector", "button").click()
    key = (int(row.get_attribute("id").removeprefix("track-")), browser.find("#clock-sweep").text)
    [line] = [line for line in lines if (line["track_id"], f"sweep {line['sweep']}") == key]
    assert measure_view(browser)[:2] == pytest.approx(line["estimated_box"]["centre"][:2], abs=0.1)
    browser.find_all(".track button")[0].click()
    browser.tap("#scene", (200, 100))
    browser.tap("#scene", get_scene_center(browser))
    assert browser.find(".track[aria-current=true]") == browser.find_all(".track")[0]


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["mouse", "touch"])
def test_view_pans_and_zooms_and_zones_are_edited(browser, page, tmp_path, device):
    browser.open(page[0], tmp_path, device)
    assert browser.evaluate("document.documentElement.scrollWidth") == device["width"]
    x, y = get_scene_center(browser)
    center_x, center_y, scale = measure_view(browser)
    browser.drag("#scene", [(x, y), (x + 20, y), (x + 50, y + 30)])
    if device["mobile"]:
        browser.drag(
            "#scene", *([(x + sign * offset, y) for offset in (40, 50, 60)] for sign in (-1, 1))
        )
    else:
        browser.find("#zoom-in").click()
    expected = (center_x - 50 / scale, center_y + 30 / scale, 1.5 * scale)
    center_x, center_y, scale = measure_view(browser)
    assert (center_x, center_y, scale) == pytest.approx(expected, abs=0.3)

    browser.find("#draw-zones").click()
    for pixel in [(x, y), (x + 60, y), (x + 60, y + 60)]:
        browser.tap("#scene", pixel)
    browser.find("#finish-drawing").click()
    browser.drag("#scene", [(x + 60, y + 60), (x + 60, y + 80), (x + 60, y + 90)])
    [zone] = save_site(browser)["zones"]
    offsets = [((p["x"] - center_x) * scale, (center_y - p["y"]) * scale) for p in zone["polygon"]]
    assert offsets == [pytest.approx(offset, abs=1) for offset in [(0, 0), (60, 0), (60, 90)]]


def test_names_stay_text(browser, traffic, tmp_path):
    name = "<img src=x onerror=document.body.remove()>"
    sequence = write_sequence(tmp_path / name, read_sweep_rows(traffic.directory)[:8])
    site = {
        "lines": [SITE["lines"][2] | {"name": MARKUP}, SITE["lines"][0]],
        "zones": [SITE["zones"][0] | {"name": MARKUP}],
        "masks": [
            {"name": "", "polygon": [{"x": x, "y": y} for x, y in [(0, 90), (0, 99), (9, 99)]]}
        ],
    }
    (tmp_path / "input.json").write_text(json.dumps(site))
    write_rows(tmp_path / "input.csv", [{"track_id": 1, "label": f"={MARKUP}"}])
    options = ["--site", tmp_path / "input.json", "--labels", tmp_path / "input.csv"]
    run("track", sequence, *options, "--report", tmp_path / "page.html")
    browser.open(tmp_path / "page.html", tmp_path, PHONE)
    assert browser.find_all("img") == []
    assert browser.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert browser.find("h1").text == name
    assert browser.find("td").text == MARKUP
    assert browser.find("#track-1 select").get_property("value") == f"={MARKUP}"
    [row] = read_rows(browser.download("#save-labels", "labels.csv"))
    assert (row["track_id"], row["label"]) == ("1", f"'={MARKUP}")
    assert save_site(browser) == site
    browser.replace_text("#regions input", SITE["lines"][0]["name"])
    assert "Another line" in browser.find("#regions input").get_property("validationMessage")


def test_long_sequence_keeps_evenly_spaced_sweeps(browser, traffic, tmp_path):
    sweep = read_sweep_rows(traffic.directory)[0]
    read_sweep_points(sweep["path"])[::400].tofile(tmp_path / "sparse.bin")
    rows = [sweep | {"path": tmp_path / "sparse.bin", "timestamp": 2 * i} for i in range(2100)]
    path = tmp_path / "page.html"
    run("track", write_sequence(tmp_path / "long", rows), "--stride", 16, "--report", path)
    assert [frame["sweep"] for frame in read_page_data(path)["frames"]] == list(range(0, 2100, 4))
    browser.open(path, tmp_path)
    assert "2,100 sweeps in 1:09:58" in browser.find("#subtitle").text
    browser.find("#step-forward").click()
    assert browser.find("#clock-sweep").text == "sweep 4"


@pytest.mark.slow
def test_page_is_bounded_for_many_points_and_tracks(browser, traffic, tmp_path):
    # The sensor jumps by 1 km after every few sweeps, so that all its tracks are new.
    cycle = read_sweep_rows(traffic.directory)[:3]
    rows = [
        cycle[i % 3] | {"timestamp": i / 2, "x": float(cycle[0]["x"]) + i // 3 * 1000}
        for i in range(750)
    ]
    path = tmp_path / "page.html"
    run("track", write_sequence(tmp_path / "long", rows), "--report", path)
    data = read_page_data(path)
    assert data["sweepCount"] == 750 and data["trackCount"] > 2000 >= len(data["tracks"])
    assert [frame["sweep"] for frame in data["frames"]] == list(range(0, 750, data["frameStride"]))
    assert data["frameStride"] > 1 and path.stat().st_size < 20e6
    browser.open(path, tmp_path)
    assert "Not on this page" in browser.find("#track-note").text
    browser.find("#more-tracks").click()
    assert len(browser.find_all(".track")) == 120
