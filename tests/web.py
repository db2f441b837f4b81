"""A real `opfuzz serve`, on a free port of this machine."""

import os
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.commands import OPFUZZ
from tests.servers import wait_until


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
        assert (server.returncode, "Traceback" in read()) == (0, False), read()
