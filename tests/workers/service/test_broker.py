import subprocess

import pytest

from strategies.errors import InputError, UnavailableError
from tests.servers import PASSWORD, Redis, free_port
from workers.service.broker import Broker, make_app


@pytest.fixture
def encrypted(server_programs, tmp_path):
    """The port of a Redis whose certificate is for `localhost`, and is signed by nobody else."""
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    names = "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"
    files = "-keyout", key, "-out", certificate
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files], check=True)
    tls = "--tls-port", str(port), "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"
    server = Redis(tmp_path, ("redis-server", "--save", "", "--requirepass", PASSWORD, *tls))
    yield port
    server.stop()


def test_rediss_checks_the_certificate_and_the_name_unless_told_otherwise(encrypted, tmp_path):
    def check(host, query=""):
        with Broker(f"rediss://:{PASSWORD}@{host}:{encrypted}/0{query}") as broker:
            broker.check()

    trusted = f"?ssl_ca_certs={tmp_path}/certificate.pem"
    check("localhost", trusted)
    check("127.0.0.1", "?ssl_cert_reqs=CERT_NONE")
    with pytest.raises(UnavailableError, match="self-signed certificate"):
        check("localhost")
    with pytest.raises(UnavailableError, match="mismatch"):
        check("127.0.0.1", trusted)


def test_a_worker_checks_the_certificate_too():
    assert make_app("rediss://localhost/0").connection_for_read().ssl == {
        "ssl_cert_reqs": 2,
        "ssl_check_hostname": True,
    }
    with pytest.raises(InputError, match="Did you mean 'required'"):
        make_app("rediss://localhost/0?ssl_cert_reqs=require")
