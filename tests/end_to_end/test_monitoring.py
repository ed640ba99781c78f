import contextlib
import itertools
import json
import re
import shutil
import time
import urllib.error
import urllib.parse

import numpy as np
import pytest
import yaml
from programs import (
    NO_PROXY,
    ROOT,
    Server,
    check_output,
    find_free_address,
    run,
    run_in_background,
    run_json,
    wait_for,
)
from sites import UNSUITABLE_MODEL, add_intensity, open_site, track_sweeps

import anyview

ALERTS = ROOT / "deploy/monitoring/alerts.yml"
RULES = {rule["alert"]: rule for rule in yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]}
TOKEN = {"ANYVIEW_TOKEN": "0123456789abcdef"}

LATENCY_BUCKET = 'anyview_request_duration_seconds_bucket{{method="Recognize",le="{}"}}'
SOURCE = {"client": "north", "method": "FindObjects"}
SOURCE_LABELS = '{client="north",method="FindObjects",model="m"}'
SWEEPS, OBJECTS, BLIND, TILT_SUM, TILT_COUNT = (
    f"anyview_{name}{SOURCE_LABELS}"
    for name in ("sweeps_total", "sweep_objects_total", "blind_sweeps_total",
                 "ground_tilt_degrees_sum", "ground_tilt_degrees_count")
)  # fmt: skip
# For each alert: healthy input series, the overrides that trigger it, and its expected labels.
ALERT_CASES = {
    "AnyviewDown": ({"anyview_ready": "1x60"}, {"anyview_ready": "1x5 stale"}, {}),
    "AnyviewReplicaNotReady": ({"anyview_ready": "1x58 0 0"}, {"anyview_ready": "0x60"}, {}),
    "AnyviewUnloadableModel": (
        {"anyview_unloadable_models": "0x58 1 1"}, {"anyview_unloadable_models": "1x60"}, {}),
    "AnyviewModelVersionsDiffer": (
        {'anyview_model_info{model="m",version="1",instance="a"}': "1x60",
         'anyview_model_info{model="m",version="1",instance="b"}': "1x60"},
        {'anyview_model_info{model="m",version="2",instance="c"}': "1x60"}, {"model": "m"}),
    "AnyviewBadCredentials": (
        {"anyview_bad_credentials": "0x60"}, {"anyview_bad_credentials": "1x60"}, {}),
    "AnyviewRefusing": (
        {'anyview_errors_total{reason="TOO_FEW_POINTS"}': "0+9x60"},
        {'anyview_errors_total{reason="OUT_OF_MEMORY"}': "0+9x60"}, {"reason": "OUT_OF_MEMORY"}),
    "AnyviewMemoryNearLimit": (
        {"anyview_memory_bytes": "60x60", "anyview_memory_limit_bytes": "100x60"},
        {"anyview_memory_bytes": "75x60"}, {}),
    "AnyviewSlow": (
        {LATENCY_BUCKET.format("0.1"): "0+995x60", LATENCY_BUCKET.format("0.3"): "0+1000x60",
         LATENCY_BUCKET.format("+Inf"): "0+1000x60"},
        {LATENCY_BUCKET.format("0.1"): "0+980x60"}, {}),
    "AnyviewManyUnknown": (
        {'anyview_verdicts_total{model="m",class="c"}': "0+100x60",
         'anyview_unknown_verdicts_total{model="m"}': "0+10x60"},
        {'anyview_unknown_verdicts_total{model="m"}': "0+60x60"}, {"model": "m"}),
    "AnyviewSilentGateway": (
        {'anyview_client_info{client="north"}': "1x60",
         'anyview_client_requests_total{client="north",instance="a"}': "5x60",
         'anyview_client_requests_total{client="north",instance="b"}': "0+1x60"},
        {'anyview_client_requests_total{client="north",instance="b"}': "0+1x30 30x30"},
        {"client": "north"}),
    "AnyviewSkippingSweeps": (
        {'anyview_errors_total{reason="OVERLOADED"}': "0x57 9 9 9"},
        {'anyview_errors_total{reason="OVERLOADED"}': "0+9x60"}, {}),
    "AnyviewSensorBlind": (
        {SWEEPS: "0+60000x60", BLIND: "0+10x60"}, {BLIND: "0x45 0+600x14"}, SOURCE),
    "AnyviewSensorOutOfLevel": (
        {TILT_COUNT: "0+600x60", TILT_SUM: "0+6000x45 276600+6600x14"},
        {TILT_SUM: "0+6000x45 279000+9000x14"}, SOURCE),
    "AnyviewNoClassifiedObjects": (
        {SWEEPS: "0+600x60", OBJECTS: "0+900x40 36000x19"},
        {OBJECTS: "0+900x20 18000x39"}, SOURCE),
    "AnyviewFewerObjectsAfterModelSwap": (
        {SWEEPS: "0+600x60", OBJECTS: "0+900x45 40600+100x14",
         'anyview_model_info{model="m",version="1"}': "1x60"},
        {'anyview_model_info{model="m",version="1"}': "1x45 stale",
         'anyview_model_info{model="m",version="2"}': "_x46 1x14"},
        {"model": "m", "method": "FindObjects"}),
}  # fmt: skip


def run_rule_tests(tool, directory, tests, **settings):
    path = directory / "test.yml"
    path.write_text(json.dumps({"rule_files": [str(ALERTS)], "tests": tests, **settings}))
    assert "SUCCESS" in check_output(tool("promtool"), "test", "rules", path)


@pytest.mark.parametrize("alert", RULES)
def test_alert_fires_only_on_its_condition(tool, tmp_path, alert):
    healthy, overrides, labels = ALERT_CASES[alert]
    rule = RULES[alert]
    expected_alert = {"exp_labels": labels | rule["labels"], "exp_annotations": rule["annotations"]}
    tests = [
        {
            "interval": "1m",
            "input_series": [{"series": name, "values": v} for name, v in series.items()],
            "alert_rule_test": [{"eval_time": "1h", "alertname": alert, "exp_alerts": expected}],
        }
        for series, expected in [(healthy, []), (healthy | overrides, [expected_alert])]
    ]
    run_rule_tests(tool, tmp_path, tests)


def test_site_that_is_empty_every_night_raises_no_alert(tool, tmp_path):
    objects = "0x120 0+900x1200 1080000x239"  # Empty for the first 2 and the last 2 hours of a day.
    test = {
        "interval": "1m",
        "input_series": [
            {"series": SWEEPS, "values": "0+600x1560"},
            {"series": OBJECTS, "values": objects},
        ],
        "alert_rule_test": [{"eval_time": "25h", "alertname": "AnyviewNoClassifiedObjects"}],
    }
    run_rule_tests(tool, tmp_path, [test], evaluation_interval="10m")


@contextlib.contextmanager
def run_prometheus(tool, directory, server, rule_file):
    """Yields a function that returns the series of a PromQL expression."""
    address = find_free_address()

    def run_query(expression):
        try:
            url = f"http://{address}/api/v1/query?query={urllib.parse.quote(expression)}"
            return json.load(NO_PROXY.open(url))["data"]["result"]
        except urllib.error.URLError:
            return []

    job = {"job_name": "anyview", "scrape_interval": "200ms"}
    job["static_configs"] = [{"targets": [server.metrics_address]}]
    config = {"scrape_configs": [job], "rule_files": [str(rule_file)]}
    config["global"] = {"evaluation_interval": "200ms"}
    (directory / "prometheus.yml").write_text(json.dumps(config))
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    with run_in_background(
        tool("prometheus"), *flags, f"--web.listen-address={address}", cwd=directory
    ):
        wait_for(lambda: run_query("count_over_time(anyview_ready[1m]) > 2"))
        yield run_query


@pytest.fixture(scope="module")
def query(demo, tool, tmp_path_factory):
    """Evaluates PromQL on a Prometheus that scrapes a server after one call of each method."""
    directory = tmp_path_factory.mktemp("prometheus")
    (directory / "tokens").write_text(f"north {TOKEN['ANYVIEW_TOKEN']}")
    with Server(demo / "models", "--tokens", directory / "tokens") as server:
        server_flags = ["--server", server.address]
        run("stream", demo / "unseen/car.ply", "--chunks", 1, *server_flags, env=TOKEN)
        run("find", demo / "street.ply", *server_flags, env=TOKEN)
        run("models", "client-text", *server_flags, ok=False, env=TOKEN)
        credentials = anyview.Credentials(token=TOKEN["ANYVIEW_TOKEN"])
        track_sweeps(server.address, [(0,)], credentials=credentials)
        assert "client-text" not in "".join(server.metrics())
        with run_prometheus(tool, directory, server, ALERTS) as run_query:
            yield lambda expression: [float(series["value"][1]) for series in run_query(expression)]


def test_prometheus_scrapes_request_counters(demo, model, query):
    points = sum(
        r["points"] for r in run_json("inspect", demo / "unseen/car.ply", demo / "street.ply")
    )
    assert query('anyview_verdicts_total{model="demo",class="car"}') == [1]
    assert query('anyview_found_total{class="car"}') == [1]
    assert query("anyview_points_total") == [points]
    assert query('anyview_client_points_total{client="north"}') == [points]
    assert query('anyview_errors_total{reason="UNKNOWN_MODEL"}') == [1]
    assert query('anyview_request_duration_seconds_count{method="Recognize"}') == [1]
    assert query("anyview_open_sessions") == query("anyview_memory_bytes") == [0]
    assert query(f'anyview_model_info{{version="{run_json("models", model)[0]["version"]}"}}') == [
        1
    ]


def test_every_panel_has_data_and_every_alert_names_real_metrics(query):
    panels = json.loads((ROOT / "deploy/monitoring/dashboard.json").read_text())["panels"]
    expressions = [target["expr"] for panel in panels for target in panel["targets"]]
    assert len(expressions) > 10
    for expression in expressions:
        assert query(expression.replace("$__rate_interval", "1m")), expression
    for name in re.findall(r"anyview_\w+", str(expressions) + ALERTS.read_text()):
        assert query(name), name


def accelerate_rules(directory):
    """Returns a copy of the alert rules in which a minute lasts 200 ms."""

    def convert_duration(match):
        return f"{int(match[1]) * {'m': 1, 'h': 60, 'd': 1440}[match[2]] * 200}ms"

    path = directory / "alerts.yml"
    path.write_text(re.sub(r"\b(\d+)([mhd])\b", convert_duration, ALERTS.read_text()))
    return path


def test_sensor_faults_and_bad_model_swap_fire_alerts(traffic, tool, tmp_path):
    methods = ("FindObjects", "Track")
    healthy = traffic.sweeps[0][1].points
    clouds = dict.fromkeys(("healthy", "covered", "tilted"), healthy)
    (tmp_path / "tokens").write_text("".join(f"{name} {name:-<16}\n" for name in clouds))
    (models := tmp_path / "models").mkdir()
    flags = ["--built-in-model", "--tokens", tmp_path / "tokens", "--poll-seconds", "0.1"]
    timestamps = itertools.count(step=0.1)
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(Server(models, *flags, "--stream-seconds", "2"))
        run_query = stack.enter_context(
            run_prometheus(tool, tmp_path, server, accelerate_rules(tmp_path))
        )
        gateways = {}
        for name in clouds:
            credentials = anyview.Credentials(token=f"{name:-<16}")
            gateways[name] = (
                stack.enter_context(anyview.Client(server.address, credentials)),
                stack.enter_context(open_site(server.address, [], credentials=credentials)),
            )

        def send_and_get_alerts():
            """Returns the name, client and method of each sensor alert that has fired so far."""
            timestamp = next(timestamps)
            for name, points in clouds.items():
                gateways[name][0].find_objects(add_intensity(points))
                gateways[name][1].send(timestamp, add_intensity(points))
            time.sleep(0.1)
            series = run_query('count_over_time(ALERTS{alertstate="firing",method!=""}[10m])')
            labels = [each["metric"] for each in series]
            return {(each["alertname"], each.get("client"), each["method"]) for each in labels}

        def wait_for_alerts(*alerts):
            expected = {(name, client, method) for name, client in alerts for method in methods}
            return wait_for(lambda: (fired := send_and_get_alerts()) >= expected and fired)

        for _ in range(40):
            assert send_and_get_alerts() == set()

        cosine, sine = np.cos(np.radians(8)), np.sin(np.radians(8))
        clouds["tilted"] = healthy @ np.float32([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]])
        clouds["covered"] = healthy / np.linalg.norm(healthy, axis=1, keepdims=True) * 0.3
        fired = wait_for_alerts(
            ("AnyviewSensorBlind", "covered"), ("AnyviewSensorOutOfLevel", "tilted")
        )
        assert {client for _, client, _ in fired} == {"covered", "tilted"}

        del clouds["covered"], clouds["tilted"]
        shutil.copy(UNSUITABLE_MODEL, models / "road.anyview")
        wait_for_alerts(
            ("AnyviewFewerObjectsAfterModelSwap", None), ("AnyviewNoClassifiedObjects", "healthy")
        )
