"""Real Redis and PostgreSQL servers on loopback, and opfuzz's own service processes."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil
import psycopg
import redis

from storage.database import Database
from tests.commands import OPFUZZ, opfuzz

ROOT = Path(__file__).parent.parent
PASSWORD = "pass-of-the-tests"


def find_program(name):
    """Debian keeps PostgreSQL's server programs off the path."""
    folders = [os.environ["PATH"], *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]
    return shutil.which(name, path=os.pathsep.join(folders))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return result


def family(pid):
    with suppress(psutil.NoSuchProcess):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Redis:
    """Without a `command` it keeps nothing on disk, so each start is an empty one."""

    def __init__(self, folder, command=("redis-server", "--save", "", "--requirepass", PASSWORD)):
        self.port = free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"
        self._command = [*command, "--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(folder)]
        self.start()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_until(self._answers)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return client.ping()


class PostgreSQL:
    def __init__(self, user="opfuzz", password=PASSWORD, options=()):
        self.port, self._user, self._password, self._options = free_port(), user, password, options
        self.folder = Path(tempfile.mkdtemp(prefix="opfuzz-postgresql-"))
        (self.folder / "password").write_text(password)
        self._owner = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._owner:
            shutil.chown(self.folder, self._owner)
        self._call("initdb", "-U", user, "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync")
        self.start()

    def start(self):
        options = [f"-p {self.port} -h 127.0.0.1 -k {self.folder}", *self._options]
        self._call("pg_ctl", "start", "-l", "log", "-o", " ".join(options))

    def stop(self):
        """As in a power cut: connections break, and the next start recovers."""
        self._call("pg_ctl", "stop", "-m", "immediate")

    def remove(self):
        with suppress(subprocess.CalledProcessError):
            self.stop()
        shutil.rmtree(self.folder)

    def url(self, name):
        return f"postgresql://{self._user}:{quote(self._password, safe='')}@127.0.0.1:{self.port}/{name}"

    def new_database(self, name=None):
        name = name or f"db_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _call(self, program, *args):
        command = [find_program(program), *args, "-D", "data"]
        subprocess.run(command, cwd=self.folder, user=self._owner, check=True, stdout=subprocess.DEVNULL)


class Processes:
    """Starts commands with one environment, logs each to a file, and ends them all."""

    def __init__(self, folder, environment):
        self.folder, self.environment, self._started = folder, os.environ | environment, []

    def start(self, command, **environment):
        path = self.folder / f"process-{len(self._started)}.log"
        with path.open("wb") as log:
            process = subprocess.Popen(
                list(map(str, command)), stdout=log, stderr=log, env=self.environment | environment, cwd=self.folder
            )
        process.log = lambda: path.read_text()
        self._started.append(process)
        return process

    def start_worker(self, *options, command=(*OPFUZZ, "worker"), **environment):
        process = self.start([*command, *options], **environment)
        wait_until(lambda: " is ready: " in process.log() or process.poll() is not None)
        assert process.poll() is None, process.log()
        return process

    def call(self, *args):
        return opfuzz(*args, env=self.environment, cwd=self.folder)

    def json(self, *args):
        done = self.call(*args, "--json")
        assert done.returncode == 0, done.stderr + self.logs()
        return json.loads(done.stdout)

    def database(self):
        return Database(self.environment["OPFUZZ_DB"])

    def logs(self):
        return "".join(process.log() for process in self._started)

    def close(self):
        everyone = [each for process in self._started if process.poll() is None for each in family(process.pid)]
        for process in self._started:
            process.kill()
            process.wait()
        wait_until(lambda: not any(map(is_alive, everyone)), 30)
