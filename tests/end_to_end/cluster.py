"""Three replicas behind the real HAProxy, with deploy/haproxy.cfg."""

import contextlib
import socket

from programs import ROOT, Server, find_free_address, run_in_background, wait_for


class Cluster(contextlib.ExitStack):
    """Gateways connect to `address`. Each replica runs from its start_replica to the exit."""

    def __init__(self, haproxy, directory):
        super().__init__()
        self.address = find_free_address()
        self.replicas = {}
        self._haproxy, self._directory = haproxy, directory
        self._addresses = [(find_free_address(), find_free_address()) for _ in range(3)]

    def __enter__(self):
        config = (ROOT / "deploy/haproxy.cfg").read_text().replace("127.0.0.1:50050", self.address)
        for index, (api, health) in enumerate(self._addresses):
            config = config.replace(
                f"replica-{index + 1}.example.com:50051 port 50052",
                f"{api} port {health.split(':')[1]}",
            )
        config = config.replace("inter 1s", "inter 100ms")
        path = self._directory / "haproxy.cfg"
        path.write_text(f"global\n  stats socket {self._directory / 'stats.sock'}\n{config}")
        self.enter_context(run_in_background(self._haproxy, "-db", "-f", path))
        return self

    def start_replica(self, index, models):
        api, health = self._addresses[index]
        flags = ["--listen", api, "--health-listen", health, "--unready-seconds", "0.3"]
        self.replicas[index] = self.enter_context(Server(models, *flags))

    def wait_for_states(self, expected=("UP", "UP", "UP")):
        wait_for(lambda: self._read_states() == list(expected))

    def _read_states(self):
        with socket.socket(socket.AF_UNIX) as connection, contextlib.suppress(OSError):
            connection.connect(str(self._directory / "stats.sock"))
            connection.sendall(b"show stat\n")
            rows = [line.split(",") for line in connection.makefile()]
            return [row[17] for row in rows if row[0] == "replicas" and row[1] != "BACKEND"]
