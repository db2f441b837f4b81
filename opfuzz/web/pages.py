"""The pages as HTML. They know their links only through `Site`, so the server and the static report share them."""

import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from sqlalchemy import func, select

from fuzzer.explanation.rank import Rank
from fuzzer.oracle.kinds import KINDS
from fuzzer.targets.target import DEVICES
from opfuzz.actions.details import Details, load_details
from opfuzz.actions.triaging import MAX_NOTE, URL
from opfuzz.formats import compat_tasks
from opfuzz.formats.bug_report import prefilled_report
from opfuzz.formats.code_coverage import first_lines, kernel_rows, summary
from opfuzz.formats.distances import in_ulps, share
from opfuzz.formats.exports import exported, file_name, formats_of, lost_in_a_line
from opfuzz.inputs.parsing import parse_choice, split_names
from opfuzz.web.campaigns import load_campaign, load_campaigns
from opfuzz.web.charts import line_chart
from opfuzz.web.elements import compare
from opfuzz.web.queries import FAMILIES, Filtering, TypedListing, only_the_operator
from storage.campaigns.news import news_of, worth_counting
from storage.database import Database
from storage.findings.decisions import MOST_AT_ONCE, load_decision
from storage.findings.paging import DECIDED, fingerprint, line_of
from storage.findings.queries import summaries, with_ids
from storage.findings.ranking import SETTLED, in_a_mix
from storage.findings.undoing import reversible
from storage.reports.alignment import load_alignment
from storage.reports.code_coverage import CodeCoverage, load_code_coverage
from storage.reports.compat import load_compat
from storage.reports.heat_map import Heat, load_heat_map
from storage.reports.overview import first_pages, load_live, load_overview
from storage.tables.base import now
from storage.tables.findings import STATUSES, FindingRow
from strategies.catalogue import BUILT_IN
from strategies.errors import NotFoundError
from strategies.model.dtypes import ALL_DTYPES, DTYPES
from strategies.text import and_more, counted, printable_lines

MOST_ROWS, CAMPAIGN_LINES = 50, 25
SHOWN_ROWS: dict[str, Callable[[Heat], bool]] = {  # of the map
    "all": lambda _: True,
    "findings": lambda heat: heat.has_findings,
    "gaps": lambda heat: "untried" in heat.dtypes.values(),
}


def _is_meant(typed: str, op: str, family: str) -> bool:
    """By a family, or by a pattern or a part of a name."""
    names = f"paddle.{op}".lower(), op.replace("nn.functional.", "F.").lower()
    wanted = [each.lower() for each in split_names(typed)] or [""]
    return family in wanted or any(fnmatchcase(name, f"*{each}*") for name in names for each in wanted)


def duration(seconds: float) -> str:
    minutes, hours = round(seconds / 60), round(seconds / 60) // 60
    return (
        f"{seconds:.0f} s" if seconds < 100 else f"{minutes} min" if minutes < 100 else f"{hours} h {minutes % 60} min"
    )


def _moment(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.filters.update(count="{:,}".format, counted=counted, duration=duration, moment=_moment, text=printable_lines)
_templates.filters.update(share=share, ulps=in_ulps, mix=in_a_mix, alone=only_the_operator)
_templates.filters.update(first_lines=first_lines, and_more=and_more)
_templates.tests["web_address"] = lambda text: bool(text and URL.fullmatch(text))
_templates.globals.update(KINDS=KINDS, STATUSES=STATUSES, SETTLED=SETTLED, DEVICES=DEVICES)
_templates.globals.update(DTYPES=DTYPES, ALL_DTYPES=ALL_DTYPES, MOST_ROWS=MOST_ROWS, worth_counting=worth_counting)
_templates.globals.update(RANKS={rank.value: rank.name.lower().replace("_", " ") for rank in Rank}, MAX_NOTE=MAX_NOTE)
_templates.globals.update(FAMILIES=FAMILIES, new_key=secrets.token_hex)


@dataclass(frozen=True)
class Site:
    """Each page is a method, and `link` takes that method's name and arguments."""

    database: Database
    link: Callable[..., str]
    served: bool  # not a report: forms work
    can_write: bool = False
    asks_for_token: bool = False  # only once someone writes

    def overview(self, after: int | None = None, read_at: datetime | None = None) -> str:
        loaded, found = now(), self.database.read(load_overview, after, read_at)
        nights, counts = found.nights, {"open": [each.open for each in found.nights]}

        def night(number: float) -> str:
            return f"{nights[0].night + timedelta(number):%b %-d}"

        chart = line_chart("Open findings by night", range(len(nights)), counts, night) if nights else None
        about = {"after": after, "read_at": read_at, "loaded": loaded}
        return self.render("overview", overview=found, live=found.live, chart=chart, **about)

    def live(self) -> str:
        return self.render("live", live=self.database.read(load_live))

    def findings(self, **query: Any) -> str:
        return self.listed(TypedListing(**query))

    def listed(
        self,
        listing: TypedListing,
        problem: str = "",
        typed: dict[str, str] | None = None,
        ticked: Sequence[str] = (),
        *,
        decision: int | None = None,
        ignored: Sequence[str] = (),
        has_lines: bool = True,
    ) -> str:
        """After a triage it has the `decision`, or else its `problem` with what was `typed` and `ticked`.

        A tick names its line and how that was, so it is not put back on a line that has changed.
        """
        with self.database.reading() as session:
            newest, page = session.scalar(select(func.max(FindingRow.id))), listing.load(session) if has_lines else None
            decided = None if decision is None else load_decision(session, decision)
            may_choose_all = page and self.can_write and page.total_findings <= MOST_AT_ONCE
            matching = select(*DECIDED).where(*listing.filters(session).conditions()) if may_choose_all else None
            seen = "" if matching is None else fingerprint(session.execute(matching))
        form: dict[str, Any] = {"typed": typed or {}, "ticked": ticked, "newest": newest, "decision": decided}
        form["all_seen"] = seen
        form["tasks"] = {name: text for name, text in listing.given().items() if name in Filtering.model_fields}
        about = {"problem": problem, "ignored": [name for name in ignored if not name.startswith("utm_")]}
        return self.render("findings", listing=listing, given=listing.given(), page=page, **form, **about)

    def finding(
        self, id: int, problem: str = "", typed: dict[str, str] | None = None, decision: int | None = None
    ) -> str:
        """`decision` is one that the reader has just made or taken back."""
        details = self.details(id)
        exports = [(each, file_name(details, each), exported(details, each)) for each in formats_of(details)]
        about: dict[str, Any] = {"comparison": compare(details), "exports": exports}
        about["lost"] = lost_in_a_line(details) if details.installed_op else []
        last = next((each.decision for each in reversed(details.changes) if each.decision), None)
        about["tracker"] = details.installed_op and prefilled_report(details, exported(details, "markdown"))
        about["decision"] = (
            self.can_write and (decision or last) and self.database.read(load_decision, decision or last or 0)
        )
        about["alike"] = alike = [each for each in details.kin if line_of(each) == line_of(details.summary)]
        about["prints"] = fingerprint([details.summary]), fingerprint([details.summary, *alike])
        about["is_fresh"] = decision is not None
        return self.render("finding", details=details, problem=problem, typed=typed or {}, **about)

    def decision(self, id: int, back: dict[str, Any]) -> str:
        """It asks whether to take that back, or to make it again."""
        with self.database.reading() as session:
            made = load_decision(session, id)
            action = "undo" if made.undone is None else "redo"
            changes = reversible(session, id, action)
            shown = summaries(session, with_ids(sorted(changes)[:MOST_ROWS]))
        return self.render("decision", decision=made, action=action, changes=changes, shown=shown, back=back)

    def coverage(self, subject: str | None = None, reference: str | None = None, op: str = "", show: str = "") -> str:
        heat_map = self.database.read(load_heat_map, subject, reference)
        is_shown = SHOWN_ROWS[parse_choice(show or "all", "sort of row", list(SHOWN_ROWS))]
        families: dict[str, dict[str, Heat]] = {}
        never_ran: dict[str, list[str]] = {}
        for name in dict.fromkeys([*BUILT_IN, *heat_map.operators]):
            family, heat = BUILT_IN[name].family if name in BUILT_IN else "other", heat_map.operators.get(name)
            if heat and is_shown(heat) and _is_meant(op, name, family):
                families.setdefault(family, {})[name] = heat
            if not (heat and heat.cases):
                never_ran.setdefault(family, []).append(name)
        totals = Counter(state for heat in heat_map.operators.values() for state in heat.dtypes.values())
        code = CodeCoverage()
        with suppress(NotFoundError):  # only checks ran on that subject
            code = self.database.read(load_code_coverage, None, heat_map.pair.subject) if heat_map.pair else code
        about: dict[str, Any] = {"code": code, "code_summary": summary(code.kernels, code.python)}
        about["kernel_rows"] = [each for each in kernel_rows(code.kernels) if each.missed]
        about["python_rows"] = [each for each in code.python if 0 < len(each.missed) < each.lines]
        about |= {"families": families, "never_ran": never_ran, "totals": totals, "op": op, "show": show or "all"}
        return self.render("coverage", heat_map=heat_map, **about)

    def alignment(self, campaign: int | None = None, table: int = 0) -> str:
        """`table` counts among the pairs."""
        tables = self.database.read(load_alignment, campaign)
        if tables and not 0 <= table < len(tables):
            raise NotFoundError(f"no table {table}. They are numbered 0 to {len(tables) - 1}.")
        shown, chart = tables[table] if tables else None, None
        if shown and len(nights := shown.nights) > 1:
            percents = {"identical": [round(100 * each.identical / each.results) for each in nights]}
            chart = line_chart(
                "Identical results in percent",
                range(len(nights)),
                percents,
                lambda n: f"campaign {nights[int(n)].campaign}",
            )
        chosen = {} if campaign is None else {"campaign": campaign}
        return self.render("alignment", tables=tables, shown=shown, chart=chart, chosen=chosen)

    def compat(self, state: str = "") -> str:
        return self.render("compat", compat=self.database.read(load_compat), state=state, words=compat_tasks)

    def campaigns(self, page: int = 1) -> str:
        return self.render("campaigns", page=self.database.read(load_campaigns, page))

    def campaign(self, id: int) -> str:
        campaign = self.database.read(load_campaign, id)
        seconds = [each.seconds for each in campaign.samples]
        cases, met, new = ([getattr(s, n) for s in campaign.samples] for n in ("cases", "findings", "new_findings"))
        charts = [
            line_chart("Cases", seconds, {"cases": cases}, duration),
            line_chart("Distinct findings", seconds, {"met": met, "new": new}, duration),
        ]
        lists = self.database.read(lambda session: first_pages(session, news_of(session, id), CAMPAIGN_LINES))
        return self.render("campaign", campaign=campaign, charts=charts, lists=lists)

    def details(self, id: int) -> Details:
        return load_details(self.database, id)

    def render(self, template: str, **context: Any) -> str:
        shared = {"site": self, "link": self.link, "here": template, "now": datetime.now().astimezone()}
        return _templates.get_template(f"{template}.html").render(**shared, **context)
