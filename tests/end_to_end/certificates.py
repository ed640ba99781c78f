"""Certificates for tests, generated with the openssl command."""

import subprocess


def issue_certificate(directory, name, authority=None):
    """Writes NAME.crt and NAME.key: a self-signed CA, or a leaf signed by `authority`."""
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-noenc", "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
    if authority:
        command += ["-CA", f"{authority}.crt", "-CAkey", f"{authority}.key"]
        command += ["-addext", "subjectAltName=IP:127.0.0.1,DNS:anyview"]
        command += ["-addext", "basicConstraints=CA:FALSE"]
    subprocess.run(command, cwd=directory, capture_output=True, check=True)
