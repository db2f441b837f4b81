"""A real `opfuzz serve`, on a free port of this machine."""

import os
import re
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

from tests.commands import OPFUZZ
from tests.servers import wait_until

TOKEN = "a-token-of-the-tests"


@contextmanager
def serving(db, *options, **environment):
    """Gives a client. The server must end cleanly, and never print a traceback."""
    command = [*OPFUZZ, "serve", "--db", str(db), "--port", "0", *options]
    with tempfile.NamedTemporaryFile() as log:
        read = Path(log.name).read_text
        with subprocess.Popen(command, stderr=log, env=os.environ | {"OPFUZZ_TOKEN": ""} | environment) as server:
            try:
                wait_until(lambda: re.search(r":\d+\n", read()) or server.poll() is not None)
                assert server.poll() is None, read()
                port = re.search(r":(\d+)\n", read())[1]
                with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
                    yield client
            finally:
                server.terminate()
        assert server.returncode == 0, read()
        assert "Traceback" not in read(), read()


@contextmanager
def listening(handler):
    """Gives the address of a server in this process."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def proxying(client, prefix):
    """As a plain proxy does, it takes the prefix off and rewrites nothing. It has no other page."""

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith(f"{prefix}/"):
                self.send_error(404)
                return
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = client.request(self.command, self.path[len(prefix) :], headers=dict(self.headers), content=body)
            self.send_response(answer.status_code)
            for name in answer.headers.keys() - {"content-encoding", "content-length", "transfer-encoding"}:
                self.send_header(name, answer.headers[name])
            self.end_headers()
            self.wfile.write(answer.content)

        do_POST = do_GET

    with listening(Proxy) as address:
        yield address + prefix
