import inspect

import msgspec
import pytest
import typer.main

import opfuzz
from opfuzz.cli import app
from opfuzz.inputs.campaign_options import RUN, flag, overridden
from opfuzz.inputs.campaigns_file import TYPES
from opfuzz.inputs.plans import local_plan, service_plan
from storage.tables.spec import Big, Diff, Fuzz
from strategies.errors import InputError

DEFAULT_PAIR = [(None, None)]


def test_each_option_of_a_run_is_a_flag_a_key_and_a_keyword():
    commands = typer.main.get_command(app).commands
    for command in (commands["run"], commands["campaign"].commands["start"]):
        assert {each.opts[0] for each in command.params} >= set(map(flag, RUN))
    assert TYPES.keys() >= RUN.keys()
    assert inspect.signature(opfuzz.run).parameters.keys() >= RUN.keys()


@pytest.mark.parametrize(
    ("given", "spec"),
    [
        ({}, Fuzz(seed=1, time=60, recheck=True)),
        ({"cases": 5, "recheck": False}, Fuzz(seed=1, cases=5)),
        ({"only": "0-size", "ulps": 0, "time": "2m"}, Fuzz(seed=1, time=120, only=("empty",), ulps=0, recheck=True)),
        ({"big": "4GB"}, Big(seed=1, time=60, big=4 << 30, recheck=True)),
        ({"base": "paddle:cpu@stable"}, Diff(seed=1, time=60, reference="torch:cpu")),
    ],
)
def test_the_options_decide_the_spec(given, spec):
    assert service_plan({"ops": "cumsum", "seed": 1} | given, DEFAULT_PAIR).spec == spec


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"cases": "many"}, "'cases' must be a whole number"),
        ({"cases": 0}, "the number of cases must be from 1 to"),
        ({"sead": 1}, "Did you mean 'seed'"),
        ({"big": "4GB", "only": "empty", "ulps": 1}, "so it takes no --only or --ulps"),
        ({"big": "4GB", "base": "paddle:cpu@stable"}, "a diff .* takes no --big"),
    ],
)
def test_a_mistake_is_named(given, cause):
    with pytest.raises(InputError, match=cause):
        service_plan(given, DEFAULT_PAIR)


def test_names_may_come_from_any_iterable():
    assert local_plan({"ops": iter(["cumsum"])}, None, None).operators == ["cumsum"]


def test_either_way_to_choose_operators_replaces_both():
    assert overridden({"ops": "cumsum", "seed": 1}, {"family": "loss", "seed": None}) == {"family": "loss", "seed": 1}


def test_the_webhook_is_no_part_of_the_spec():
    plan = service_plan({"ops": "cumsum", "webhook": "https://chat.example.com/SECRET"}, DEFAULT_PAIR)
    assert "SECRET" in plan.webhook
    assert b"SECRET" not in msgspec.json.encode(plan.spec)
