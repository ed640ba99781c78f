import json
import signal
import subprocess
import time

import pytest
from programs import BIN, run, run_json, wait_for


@pytest.mark.parametrize(
    ("flags", "method", "objects_per_request"),
    [(["--chunk", 10**6], "Recognize", 1), (["--verdicts", "none"], "Recognize", 0),
     (["--batch", 3], "Classify", 3)],
)  # fmt: skip
def test_report_matches_server_metrics(server, flags, method, objects_per_request):
    rate_flags = ["--gateways", 4, "--rate", 50, "--seconds", 1, "--warm-up", 0]
    [report] = run_json("load", "--server", server.address, *rate_flags, *flags)
    metrics = server.metrics()
    assert report["requests"] == metrics[f'anyview_requests_total{{method="{method}"}}'] == 200
    points = metrics['anyview_points_total{model="demo"}']
    assert report["points_per_second"] * report["seconds"] == pytest.approx(points)
    assert report["objects_per_second"] * report["seconds"] == pytest.approx(
        200 * objects_per_request
    )


def test_latency_avoids_coordinated_omission(server):
    command = [BIN / "anyview", "load", "--server", server.address, "--json"]
    command += ["--rate", "200", "--seconds", "4", "--warm-up", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as load:
        wait_for(lambda: server.metrics()['anyview_requests_total{method="Recognize"}'])
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        server.process.send_signal(signal.SIGCONT)
        report = json.load(load.stdout)
    assert report["requests"] == 800
    assert report["latency_us"]["p90"] > 1e6


def test_error_replies_fail_run(server, tmp_path):
    (tmp_path / "dot.csv").write_text("1,2,3\n")
    result = run(
        "load", tmp_path / "dot.csv", "--server", server.address, "--seconds", 0.1, ok=False
    )
    assert "replies were TOO_FEW_POINTS" in result.stderr
