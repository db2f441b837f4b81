"""A finding in each format that it can be exported in."""

import re

import msgspec

from fuzzer.export.script import script
from fuzzer.export.unit_test import has_regression_test, regression_test
from fuzzer.findings.facts import VALUE_PHRASES, facts
from fuzzer.frameworks import FRAMEWORKS, framework_named
from opfuzz.actions.details import Details
from opfuzz.formats.bug_report import bug_report
from strategies.errors import InputError
from strategies.traced.binding import as_call, signatures
from strategies.traced.syntax import TensorSpec, write_call

OWN_FORMATS = {name: format for each in FRAMEWORKS for name, format in framework_named(each).formats.items()}
SUFFIXES = {"script": ".py", "unittest": ".py", "markdown": ".md", "config": ".txt", "json": ".json"}
SUFFIXES |= {name: format.suffix for name, format in OWN_FORMATS.items()}
NOT_IN_A_LINE = {*VALUE_PHRASES, "view", "frozen", "second_order", "broken:index", "negative_index"} - {"fraction"}


def formats_of(details: Details) -> list[str]:
    lacks = {"unittest": not has_regression_test(details.finding), "config": details.op.name not in signatures()}
    lacks |= dict.fromkeys(OWN_FORMATS.keys() - details.finding.target(details.finding.side).kind.formats.keys(), True)
    return [format for format in SUFFIXES if not lacks.get(format)]


def file_name(details: Details, format: str) -> str:
    name = re.sub(r"\W", "_", f"finding_{details.summary.id}_{details.op.name}_{details.finding.kind}", flags=re.ASCII)
    return f"{'test_' * (format == 'unittest')}{name}{SUFFIXES[format]}"


def exported(details: Details, format: str) -> str:
    if format == "json":
        return msgspec.json.format(msgspec.json.encode(details.as_json())).decode() + "\n"
    if format == "config":
        return _config_line(details)
    if format == "markdown":
        return bug_report(details)
    if format in OWN_FORMATS and format not in formats_of(details):
        blamed = details.finding.target(details.finding.side).framework
        raise InputError(f"finding {details.summary.id} blames {blamed}, which has no {format}. Export a script.")
    write = OWN_FORMATS[format].write if format in OWN_FORMATS else regression_test if format == "unittest" else script
    return write(details.op, details.finding, details.summary.id, details.last_build)


def lost_in_a_line(details: Details) -> list[str]:
    """What the finding needs, and the format `config` cannot say."""
    return [phrase for key, phrase in facts(details.op, details.finding.case).items() if key in NOT_IN_A_LINE]


def _config_line(details: Details) -> str:
    finding, trial = details.finding, details.finding.failure.trial
    results = [TensorSpec(array.shape, array.dtype) for array in trial.subject.outputs or trial.reference.outputs]
    out = tuple(results) if len(results) > 1 else next(iter(results), TensorSpec((), finding.case.dtype))
    return write_call(as_call(details.op, finding.case, out)) + "\n"
