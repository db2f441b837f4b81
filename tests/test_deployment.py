"""The compose file, as Docker Compose reads it. No engine is needed: its commands run here as local processes.

With $TESTED_IMAGE, which `make test-image` sets, they run in that image instead, as its own user.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.conftest import missing
from tests.servers import PASSWORD, ROOT, PostgreSQL, Processes, Redis, find_program, free_port, wait_until

pytestmark = pytest.mark.slow

SECRETS = {"POSTGRES_PASSWORD": "p@ss/w:rd of the tests", "REDIS_PASSWORD": PASSWORD}


@pytest.fixture(scope="module")
def compose():
    candidates = ([str(ROOT / ".venv-compose/bin/docker-compose")], ["docker", "compose"], ["docker-compose"])
    working = (
        c
        for c in candidates
        if find_program(c[0]) and not subprocess.run([*c, "version"], capture_output=True).returncode
    )
    program = next(working, None) or missing("needs Docker Compose")

    def config(**environment):
        command = [*program, "--env-file", os.devnull, "--profile", "gpu", "config", "--format", "json"]
        inherited = {name: value for name, value in os.environ.items() if name not in SECRETS}
        return subprocess.run(command, cwd=ROOT, env=inherited | environment, capture_output=True, text=True)

    return config


@pytest.fixture(scope="module")
def services(compose):
    done = compose(**SECRETS)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("name", SECRETS)
def test_there_is_no_default_password(compose, name):
    done = compose(**{other: value for other, value in SECRETS.items() if other != name})
    assert done.returncode > 0
    assert name in done.stderr


def test_nothing_is_open_beyond_localhost_or_runs_as_root(services):
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}
    stages = re.split(r"^FROM .* AS (\w+)$", (ROOT / "Dockerfile").read_text(), flags=re.MULTILINE)[1:]
    users = {
        name: ["root", *re.findall(r"^USER (\w+)", text, re.MULTILINE)][-1]
        for name, text in zip(stages[::2], stages[1::2], strict=True)
    }
    running_as = {service.get("user") or users[service["build"]["target"]] for service in services.values()}
    assert running_as == {"opfuzz", "postgres", "redis"}


def test_data_is_on_volumes_and_the_gpu_is_optional(services):
    assert [services[name]["volumes"][0]["type"] for name in ("postgres", "redis")] == ["volume", "volume"]
    assert [name for name, service in services.items() if service.get("profiles")] == ["gpu-worker"]
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["migrate"]


def test_the_images_name_their_platform_and_one_generation_of_cuda(services):
    assert {service["platform"] for service in services.values() if "build" in service} == {"linux/amd64"}
    indexes = re.findall(r"ARG \w+_CUDA_INDEX=(\S+)", (ROOT / "Dockerfile").read_text())
    assert (["$CUDA" in each for each in indexes], list(services["gpu-worker"]["build"]["args"])) == (
        [True] * 2,
        ["CUDA"],
    )


def test_no_stage_fetches_a_framework_after_the_source_is_copied():
    stages = re.findall(r"^FROM (\S+) AS (\w+)$(.*?)(?=^FROM|\Z)", (ROOT / "Dockerfile").read_text(), re.M | re.S)
    with_source = {name: text for _, name, text in stages if "COPY . " in text}
    assert set(with_source) == {"cpu", "gpu"}
    assert not {base for base, _, _ in stages} & set(with_source)
    assert not re.search("torch|paddle", "".join(with_source.values()))


def test_the_options_of_the_logs_name_their_driver(services):
    assert {service["logging"]["driver"] for service in services.values() if "logging" in service} == {"json-file"}


@pytest.fixture
def container():
    """What runs a command in a container of the image, if there is one to test."""
    if not (image := os.environ.get("TESTED_IMAGE")):
        yield None
        return
    buildah = ["buildah", "--storage-driver", "vfs"]
    name = subprocess.check_output([*buildah, "from", "--pull-never", image], text=True).strip()
    yield lambda *options: [*buildah, "run", "--isolation", "chroot", "--cap-drop", "ALL", *options, name, "--"]
    subprocess.run([*buildah, "rm", name], check=True, capture_output=True)


@pytest.fixture
def servers(services, server_programs, tmp_path):
    settings = services["postgres"]["environment"]
    postgresql = PostgreSQL(
        settings["POSTGRES_USER"], settings["POSTGRES_PASSWORD"], services["postgres"]["command"][1:]
    )
    redis = Redis(tmp_path, services["redis"]["command"])
    postgresql.new_database(settings["POSTGRES_DB"])
    yield postgresql, redis
    redis.stop()
    postgresql.remove()


def test_its_own_commands_and_environment_run_a_campaign(services, servers, container, tmp_path):
    postgresql, redis = servers
    [mount] = services["beat"]["volumes"]
    places = {"postgres:5432": f"127.0.0.1:{postgresql.port}", "redis:6379": f"127.0.0.1:{redis.port}"}
    places |= {"5432": postgresql.port, "6379": redis.port, "8000": free_port()}
    places |= {} if container else {mount["target"]: mount["source"]}

    def local(text):
        return re.sub("|".join(places), lambda match: str(places[match[0]]), text)

    def start(name, command=None):
        program, *args = command or services[name]["command"]
        environment = {key: local(value) for key, value in services[name]["environment"].items()}
        if container and "build" in services[name]:
            variables = (f"--env={key}={value}" for key, value in environment.items())
            inside = container(f"--volume={mount['source']}:{mount['target']}:ro", *variables)
            return processes.start([*inside, program, *map(local, args)])
        program = Path(sys.executable).with_name(program) if program in ("opfuzz", "python") else find_program(program)
        return processes.start([program, *map(local, args)], **environment)

    def is_healthy(name):
        return start(name, services[name]["healthcheck"]["test"][1:]).wait() == 0

    processes = Processes(tmp_path, {})
    try:
        assert is_healthy("postgres")
        assert is_healthy("redis")
        assert start("migrate").wait() == 0
        assert list(filter(is_healthy, ("worker", "beat", "web"))) == []
        running = [start("worker"), start("web")]
        wait_until(lambda: is_healthy("worker") and is_healthy("web"))
        options = ["--config", f"{mount['target']}/campaigns.toml", "--name", "nightly"]
        options += ["--subject", "paddle:cpu", "--ops", "cumprod", "--cases", "1200", "--seed", "1"]
        by_hand = start("beat", ["opfuzz", "campaign", "start", *options, "--fail-on", "new"])
        assert by_hand.wait() == 1, by_hand.log()
        assert "(nightly) finished" in by_hand.log(), by_hand.log()
        digest = start("beat", ["opfuzz", "campaign", "digest", "nightly"])
        assert (digest.wait(), "int32 stays int32" in digest.log()) == (0, True), digest.log()
        assert not container or start("worker", ["sh", "-c", "test $(id -un) = opfuzz"]).wait() == 0
        running.append(start("beat"))  # only now, or at 22:00 it would take the name first
        wait_until(lambda: is_healthy("beat"))
        start("beat", ["opfuzz", "campaign", "stop", "nightly"]).wait()
        assert start("beat", ["opfuzz", "doctor"]).wait() == 0
        for process in running:
            # buildah would kill the command, where Docker hands the signal on.
            family = psutil.Process(process.pid).children(recursive=True)
            inside = (each for each in family if "buildah" not in each.cmdline()[0])
            (next(inside) if container else process).terminate()
        assert [process.wait(60) for process in running] == [0, 0, 0]
    finally:
        processes.close()
    assert not any(secret in processes.logs() for secret in SECRETS.values())
    assert list(tmp_path.glob("appendonly*"))
