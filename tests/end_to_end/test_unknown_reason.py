"""`unknown_reason` reaches JSON output, through the API, and the server's metrics."""

import numpy as np
from programs import ROOT, Server, run_json

STORED_MODELS = ROOT / "tests/stored_models/format-1"


def test_only_unknown_verdicts_have_a_reason(tmp_path):
    np.save(tmp_path / "noise.npy", np.random.default_rng(1).uniform(1, 9, (500, 3)))
    files = [STORED_MODELS / "van.ply", tmp_path / "noise.npy"]
    van, noise = run_json("classify", *files, "--model", STORED_MODELS / "separation.anyview")
    assert not van["unknown"]
    assert "unknown_reason" not in van
    assert (noise["unknown"], noise["unknown_reason"]) == (True, "unfamiliar")

    with Server(STORED_MODELS) as server:
        remote = run_json("classify", *files, "--model", "separation", "--server", server.address)
        metrics = server.metrics()
    assert remote == [van, noise]
    assert metrics['anyview_unknown_verdicts_total{model="separation",reason="unfamiliar"}'] == 1
    assert metrics['anyview_found_unknown_total{model="separation",reason="clutter"}'] == 0
