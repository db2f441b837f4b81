"""All that a program can rely on, as one line for each promise. It uses only what is public, so any release can run it.

To record a release, run this in its checkout: python -m tests.releases.surface SCHEMA.sql > tests/releases/COMMIT.txt
"""

import inspect
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import typer.main

import opfuzz
from opfuzz import declare
from opfuzz.cli import app
from tests import commands
from tests.web import serving

# In this order, on a stored database. Each is given --json and --db.
COMMANDS = [
    "findings",
    "show 1",
    "show 5",
    "export 1 --out bugs",
    "ops --op cumprod",
    "ops --coverage --op cumprod",
    "intended",
    "campaign list",
    "campaign status 1",
    "campaign digest 1",
    "campaign stop 1",
    "doctor database",
    "triage 2 --status confirmed",
    "recheck 1",
    "bisect 1 --subject paddle:cpu",
    "run --ops cumprod --cases 100 --seed 1 --jobs 1",
    "check paddle.nothing(1) --jobs 1",
]
FORMATS = ["script", "unittest", "markdown", "config", "json"]
JSON_ROUTES = ["overview", "live", "findings", "findings/1", "coverage", "campaigns", "campaigns/1"]
OTHER_ROUTES = ["", "findings", "findings/1", "coverage", "campaigns", "campaigns/1", "api/", "healthz", "metrics"]
# Of each finding. The others are derived, and a later release may word or group them better.
STORED_KEYS = [
    "op",
    "kind",
    "status",
    "hits",
    "url",
    "signature",
    "first_seen",
    "case",
    "history",
    "changes",
    "replays",
]
HISTORY_KEYS = ["campaign", "subject", "subject_commit", "reference", "hits", "last_seen"]
LATER_KEYS_OF_A_CASE = ["upstream", "ulps", "steps", "only", "written"]


def options(command, name="opfuzz"):
    yield name
    for place, parameter in enumerate(each for each in command.params if each.param_type_name == "argument"):
        yield f"{name}: argument {place + 1}, {'repeated' if parameter.nargs < 0 else 'single'}"
    for parameter in command.params:
        if parameter.param_type_name == "option":
            takes = "" if parameter.is_flag else " VALUE"
            yield from (f"{name} {flag}{takes}" for flag in parameter.opts + parameter.secondary_opts)
    for child, each in getattr(command, "commands", {}).items():
        yield from options(each, f"{name} {child}")


def keys(value, path):
    """The path of each key, with the type of what is no list, no object and not null."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from keys(member, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path}[]"
        for member in value:
            yield from keys(member, f"{path}[]")
    else:
        yield path
        if value is not None:
            yield f"{path} is {'a number' if type(value) in (int, float) else type(value).__name__}"


def python_api():
    for module in (opfuzz, declare):
        for name in module.__all__:
            yield (full := f"{module.__name__}.{name}")
            is_a_struct = hasattr(named := getattr(module, name), "__struct_fields__")
            yield from (f"{full}.{each}" for each in dir(named) if is_a_struct and not each.startswith("_"))
            if inspect.isfunction(function := getattr(module, name)):
                for place, each in enumerate(inspect.signature(function).parameters.values()):
                    if each.kind is each.POSITIONAL_OR_KEYWORD:
                        yield f"{full}: {each.name} is argument {place + 1}"
                    if each.default is not each.empty:
                        yield f"{full}: {each.name} is optional"


def routes(db):
    with serving(db) as client:
        for path, methods in client.get("/openapi.json").json()["paths"].items():
            for method, route in methods.items():
                yield f"{method} {path}"
                yield from (f"{method} {path} takes {each['name']}" for each in route.get("parameters", ()))
        for path in JSON_ROUTES:
            yield from keys(client.get(f"/api/{path}").json(), f"get /api/{path} ")
        for path in [*OTHER_ROUTES, *(f"api/findings/1/exports/{each}" for each in FORMATS)]:
            answer = client.get(f"/{path}")
            yield f"get /{path} gives {answer.status_code} {answer.headers['content-type'].partition(';')[0]}"
        yield from (line for line in client.get("/metrics").text.splitlines() if line.startswith("# TYPE"))
        for finding in opfuzz.findings(db=db):
            shown = client.get(f"/api/findings/{finding.id}").json()
            shown["history"] = [{key: each[key] for key in HISTORY_KEYS} for each in shown["history"]]
            shown["case"] = {key: value for key, value in shown["case"].items() if key not in LATER_KEYS_OF_A_CASE}
            yield from (f"finding {finding.id} has {key} {json.dumps(shown[key])}" for key in STORED_KEYS)


def surface(dump, folder):
    with closing(sqlite3.connect(db := folder / "stored.db")) as connection:
        connection.executescript(dump.read_text())
    found = {*options(typer.main.get_command(app)), *python_api(), *routes(db)}
    for command in COMMANDS:
        done = commands.opfuzz(*command.split(), "--json", "--db", db, cwd=folder)
        found |= {f"opfuzz {command} exits with {done.returncode}"}
        found |= set(keys(json.loads(done.stdout or "null"), f"opfuzz {command} --json "))
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(*sorted(surface(Path(sys.argv[1]), Path(name))), sep="\n")
