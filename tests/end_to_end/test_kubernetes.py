import contextlib
import json
import os
import shutil
import subprocess

import pytest
import yaml
from certificates import issue_certificate
from gateways import check_health
from programs import ROOT, check_output, find_free_address, run_in_background, run_json, wait_for

VARIANTS = {
    "defaults": {},
    "tokens and an image of models": {
        "models": {"image": "models:1"},
        "tls": {"mutual": False},
        "tokens": {"secret": "gates"},
        "autoscaler": {"enabled": False},
        "networkPolicy": {"gateways": []},
        "extraArgs": ["--idle-seconds=60"],
        "capture": {"enabled": True, "claim": "samples"},
    },
    "in a mesh": {
        "insecure": True,
        "tls": {"secret": ""},
        "bindAddress": "[::]",
        "models": {"volume": {"configMap": {"name": "small"}}},
    },
}


@pytest.fixture(scope="module")
def render(tool):
    def render_chart(values):
        command = [tool("helm"), "template", "yard", ROOT / "deploy/helm/anyview", "-f", "-"]
        return check_output(*command, input=json.dumps(values))

    return render_chart


def find_manifest(manifests, kind):
    return next(each for each in yaml.safe_load_all(manifests) if each and each["kind"] == kind)


@pytest.mark.parametrize(
    ("models", "expected_flags", "expected_volume"),
    [
        ({}, [], "emptyDir"),
        ({"claim": "site"}, ["--models=/models"], "persistentVolumeClaim"),
        ({"image": "m:1", "builtIn": True}, ["--models=/models", "--built-in-model"], "emptyDir"),
    ],
)
def test_chart_serves_built_in_model_by_default(render, models, expected_flags, expected_volume):
    pod = find_manifest(render({"models": models}), "Deployment")["spec"]["template"]["spec"]
    assert [flag for flag in pod["containers"][0]["args"] if "model" in flag] == expected_flags
    assert expected_volume in pod["volumes"][0]


@pytest.mark.parametrize(
    ("capture", "expected_volumes"),
    [
        ({}, []),
        ({"enabled": True}, [{"emptyDir": {}}]),
        ({"enabled": True, "claim": "a"}, [{"persistentVolumeClaim": {"claimName": "a"}}]),
    ],
)
def test_chart_mounts_writable_capture_volume_only_if_enabled(render, capture, expected_volumes):
    manifests = render({"capture": capture | {"maxObjects": 1000000}})
    pod = find_manifest(manifests, "Deployment")["spec"]["template"]["spec"]
    assert [volume for volume in pod["volumes"] if volume.pop("name") == "capture"] == (
        expected_volumes
    )
    [container] = pod["containers"]
    is_mounted = {"name": "capture", "mountPath": "/capture"} in container["volumeMounts"]
    has_flags = {"--capture=/capture", "--capture-max-objects=1000000"} <= set(container["args"])
    assert is_mounted == has_flags == bool(capture)


@pytest.fixture(scope="module")
def kubectl(tool, tmp_path_factory):
    """Runs kubectl on a real API server without nodes, under Pod Security `restricted`."""
    directory = tmp_path_factory.mktemp("cluster")
    issue_certificate(directory, "ca")
    issue_certificate(directory, "api", "ca")
    (directory / "tokens.csv").write_text("secret,admin,1,system:masters\n")
    etcd_url, peer, api = (
        f"http://{find_free_address()}",
        f"http://{find_free_address()}",
        find_free_address(),
    )
    etcd = [
        *(
            "--data-dir=etcd",
            f"--listen-client-urls={etcd_url}",
            f"--advertise-client-urls={etcd_url}",
        ),
        *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
        f"--initial-cluster=default={peer}",
    ]
    server = [
        *(
            f"--etcd-servers={etcd_url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
        ),
        *(f"--secure-port={api.split(':')[1]}", "--endpoint-reconciler-type=none"),
        *("--tls-cert-file=api.crt", "--tls-private-key-file=api.key"),
        *("--token-auth-file=tokens.csv", "--service-account-issuer=test"),
        *("--service-account-key-file=api.crt", "--service-account-signing-key-file=api.key"),
    ]

    def run_kubectl(*arguments, manifests=None):
        command = [tool("kubectl"), f"--server=https://{api}", "--certificate-authority=ca.crt"]
        command += ["--token=secret", "--namespace=yard", "--warnings-as-errors", *arguments]
        options = {"cwd": directory, "env": {"HOME": directory}, "timeout": 60}
        return subprocess.run(command, input=manifests, capture_output=True, text=True, **options)

    with (
        run_in_background(tool("etcd"), *etcd, cwd=directory),
        run_in_background(tool("kube-apiserver"), *server, cwd=directory),
    ):
        wait_for(lambda: run_kubectl("get", "--raw=/readyz").returncode == 0)
        run_kubectl("create", "namespace", "yard").check_returncode()
        levels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        run_kubectl("label", "namespace", "yard", *levels).check_returncode()
        yield run_kubectl


@pytest.mark.parametrize("variant", VARIANTS)
def test_api_server_accepts_chart_as_restricted(kubectl, render, variant):
    manifests = render(VARIANTS[variant])
    result = kubectl("apply", "--dry-run=server", "-f", "-", manifests=manifests)
    assert result.returncode == 0, result.stderr
    assert len(result.stdout.splitlines()) == manifests.count("\nkind: ") >= 5
    root_manifests = manifests.replace("runAsNonRoot: true", "runAsNonRoot: false")
    assert (
        "restricted"
        in kubectl("apply", "--dry-run=server", "-f", "-", manifests=root_manifests).stderr
    )


def test_service_monitor_selects_metrics_port(render):
    manifests = render({"serviceMonitor": {"enabled": True, "labels": {"release": "stack"}}})
    monitor = find_manifest(manifests, "ServiceMonitor")
    assert monitor["metadata"]["labels"]["release"] == "stack"
    assert [
        service["metadata"]["name"]
        for service in yaml.safe_load_all(manifests)
        if service and service["kind"] == "Service"
        if monitor["spec"]["selector"]["matchLabels"].items()
        <= service["metadata"]["labels"].items()
        if service["spec"]["ports"][0]["name"] == monitor["spec"]["endpoints"][0]["port"]
    ] == ["yard-anyview-metrics"]


@pytest.mark.parametrize(
    ("values", "allows_mesh"),
    [
        ({}, False),
        (VARIANTS["in a mesh"], True),
        ({"networkPolicy": {"mesh": {"enabled": True}}}, True),
        ({"insecure": True, "networkPolicy": {"mesh": {"enabled": False}}}, False),
        ({"insecure": True, "networkPolicy": {"mesh": None}}, False),
    ],
)
def test_network_policy_allows_mesh_traffic_only_in_mesh(render, values, allows_mesh):
    policy = find_manifest(render(values), "NetworkPolicy")["spec"]
    assert policy["policyTypes"] == ["Ingress", "Egress"]
    health_rule, gateway_rule, scraper_rule = policy["ingress"]
    assert health_rule == {"ports": [{"port": "health"}]}
    assert gateway_rule["from"] == [{"podSelector": {}}]
    ports = [[entry["port"] for entry in rule["ports"]] for rule in (gateway_rule, scraper_rule)]
    if allows_mesh:
        assert ports == [["grpc", 15008, 4143], ["metrics", 15020, 15090, 4191]]
        control_plane_rule, dns_rule = policy["egress"]
        [selector] = control_plane_rule["to"][0]["namespaceSelector"]["matchExpressions"]
        assert selector["values"] == ["istio-system", "linkerd"]
        assert {"port": 53, "protocol": "UDP"} in dns_rule["ports"]
    else:
        assert ports == [["grpc"], ["metrics"]]
        assert "egress" not in policy


def test_chart_rejects_unauthenticated_server(render):
    with pytest.raises(AssertionError, match="insecure=true"):
        render({"tls": {"mutual": False}})


@pytest.fixture
def buildah(tool, tmp_path):
    """The buildah command with a private image store, in which `base` is a minimal Debian 12."""
    if os.geteuid() != 0:
        pytest.skip("debootstrap needs root")
    command = [tool("buildah"), "--storage-driver=vfs", f"--root={tmp_path}/store"]
    command += [f"--runroot={tmp_path}/run"]
    check_output(tool("debootstrap"), "--variant=minbase", "bookworm", tmp_path / "debian")
    empty = check_output(*command, "from", "scratch").strip()
    check_output(*command, "add", empty, tmp_path / "debian", "/")
    check_output(*command, "commit", "--rm", empty, "base")
    yield command
    for directory in ("store", "debian"):
        shutil.rmtree(tmp_path / directory)


@pytest.mark.slow
def test_image_runs_with_chart_arguments(buildah, render, demo, model, tmp_path):
    build = [*buildah, "bud", "--isolation=chroot", "--pull-never"]
    check_output(*build, "--build-arg=BASE=base", "-t", "anyview:0.2.0", ROOT)
    container_name = check_output(*buildah, "from", "--pull-never", "anyview:0.2.0").strip()
    required_paths = ["/models", "/etc/ssl/certs/ca-certificates.crt"]
    check_output(*buildah, "run", "--isolation=chroot", container_name, "--", "ls", *required_paths)
    (tmp_path / "Dockerfile").write_text("FROM anyview:0.2.0\nCOPY *.anyview /models/\n")
    check_output(*build, "-t", "models:1", "-f", tmp_path / "Dockerfile", model.parent)

    ports = {name: int(find_free_address().split(":")[1]) for name in ("grpc", "health", "metrics")}
    values = {"bindAddress": "127.0.0.1", "ports": ports, "models": {"image": "models:1"}}
    pod = find_manifest(render(values), "Deployment")["spec"]["template"]["spec"]
    for volume in pod["volumes"]:
        (tmp_path / volume["name"]).mkdir()
        os.chown(tmp_path / volume["name"], pod["securityContext"]["runAsUser"], 0)
    keys = tmp_path / "tls"
    for name, authority in [("ca", None), ("tls", "ca"), ("client", "ca")]:
        issue_certificate(keys, name, authority)
    os.chown(keys / "tls.key", 0, pod["securityContext"]["fsGroup"])
    (keys / "tls.key").chmod(pod["volumes"][1]["secret"]["defaultMode"])

    def make_run_command(container):
        image = json.loads(check_output(*buildah, "inspect", container["image"]))["OCIv1"]["config"]
        assert image["User"] == "65532:65532"
        mounts = [
            f"--volume={tmp_path / m['name']}:{m['mountPath']}"
            + (":ro" if m.get("readOnly") else "")
            for m in container["volumeMounts"]
        ]
        name = check_output(*buildah, "from", "--pull-never", container["image"]).strip()
        arguments = container.get("command", image["Entrypoint"]) + container.get("args", [])
        return [*buildah, "run", "--isolation=chroot", *mounts, name, "--", *arguments]

    def probe_succeeds(probe):
        with contextlib.suppress(Exception):
            return check_health(f"127.0.0.1:{probe['port']}", probe.get("service", "")) == "SERVING"

    check_output(*make_run_command(pod["initContainers"][0]))
    [container] = pod["containers"]
    with run_in_background(*make_run_command(container)):
        for kind in ("startupProbe", "livenessProbe", "readinessProbe"):
            wait_for(lambda kind=kind: probe_succeeds(container[kind]["grpc"]))
        command = ["classify", demo / "unseen/car.ply", "--server", f"127.0.0.1:{ports['grpc']}"]
        command += ["--ca", keys / "ca.crt"]
        assert run_json(*command, ok=False) == []
        [verdict] = run_json(*command, "--cert", keys / "client.crt", "--key", keys / "client.key")
        assert verdict["label"] == "car"
