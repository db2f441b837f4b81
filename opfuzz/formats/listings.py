"""Lists of findings for other programs: CSV for a spreadsheet, and JUnit XML for a CI server."""

import csv
import io
from collections.abc import Mapping, Sequence
from datetime import datetime
from xml.etree import ElementTree

from msgspec.structs import astuple

from fuzzer.targets.location import Location
from storage.findings.queries import FindingSummary
from storage.findings.ranking import SETTLED, ranked
from strategies.text import printable, printable_lines

FORMULA_STARTS = ("=", "+", "-", "@")


def csv_listing(findings: Sequence[FindingSummary]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(FindingSummary.__struct_fields__)
    writer.writerows(map(_cell, astuple(finding)) for finding in ranked(findings))
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, list):
        value = "; ".join(str(Location(**each) if isinstance(each, dict) else each) for each in value)
    if not isinstance(value, str):
        return value
    text = printable_lines(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def junit_listing(
    findings: Sequence[FindingSummary],
    states: Mapping[int, str] | None = None,
    operators: Mapping[str, str] | None = None,
) -> bytes:
    """An open finding is a failed test, a fixed one has passed, and an intended one or a duplicate is skipped.

    A diff gives its own `states` by id, in place of the statuses. It skips what has only changed. Each of its
    other `operators` is a test too, with the reason to skip it if there is one.
    """
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="opfuzz")
    for finding in ranked(findings):
        # A CI server follows a test by its name, so that has nothing that a simpler case would change.
        names = {"classname": printable(f"opfuzz.{finding.op}"), "name": printable(f"{finding.kind} {finding.id}")}
        test = ElementTree.SubElement(suite, "testcase", names)
        state = states[finding.id] if states else finding.status
        if state not in (*SETTLED, "changed"):
            about = {"type": printable(finding.kind), "message": printable(finding.title)}
            ElementTree.SubElement(test, "failure", about).text = printable_lines(finding.call)
        elif state != "fixed":
            ElementTree.SubElement(test, "skipped", message=printable(f"{state}: {finding.title}"))
    # A CI server fails a report without any test.
    for op, why_skipped in (operators or ({} if findings else {"findings": "no finding is listed"})).items():
        test = ElementTree.SubElement(suite, "testcase", classname=printable(f"opfuzz.{op}"), name="cases")
        if why_skipped:
            ElementTree.SubElement(test, "skipped", message=why_skipped)
    failures, skipped = (len(suite.findall(f"*/{tag}")) for tag in ("failure", "skipped"))
    suite.attrib |= {"tests": str(len(suite)), "failures": str(failures), "errors": "0", "skipped": str(skipped)}
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
