import pytest
from hypothesis import given
from hypothesis import strategies as st

from opfuzz.inputs.campaigns_file import TYPES, read_config
from opfuzz.inputs.plans import with_sides
from storage.tables.spec import Fuzz
from strategies.errors import InputError
from tests.servers import ROOT

CLEAN = """\
timezone = "Asia/Shanghai"
time = "8h"

[[campaign]]
name = "nightly"
schedule = "0 0 * * *"
ops = ["cumsum", "cumprod"]
seed = 7
pairs = [["paddle:cpu", "torch:cpu"], ["paddle:cuda@nightly", "torch:cpu"]]
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def entries(content):
        path = tmp_path_factory.getbasetemp() / "campaigns.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_config(str(path))

    return entries


def meaning(entries):
    return [(each.schedule.make_plan(), each.schedule.cron, each.schedule.zone.key) for each in entries]


def test_the_clean_file(read):
    [(plan, cron, zone)] = meaning(read(CLEAN))
    assert plan.spec == Fuzz(time=28800, seed=7, recheck=True)
    assert (plan.name, plan.operators) == ("nightly", ["cumsum", "cumprod"])
    assert [tuple(map(str, pair)) for pair in plan.pairs] == [
        ("paddle:cpu", "torch:cpu"),
        ("paddle:cuda@nightly", "torch:cpu"),
    ]
    assert (cron, zone) == ("0 0 * * *", "Asia/Shanghai")


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("[[campaign]]", "[Campaign]").replace("seed", "Seed").replace("Asia/Shanghai", "asia/shanghai"),
        CLEAN.replace("[[campaign]]", ""),
        CLEAN.replace('[[campaign]]\nname = "nightly"', "[campaigns.nightly]"),
        CLEAN.replace("ops", "operators").replace("time ", "duration ").replace("schedule", "cron"),
        CLEAN.replace('["cumsum", "cumprod"]', '"CumSum, cumprod"').replace('"8h"', "28800").replace("7", '"7"'),
        CLEAN.replace("0 0 * * *", "@Daily"),
        CLEAN.partition("pairs")[0] + 'pairs = [{}, {subject = "Paddle:CUDA@Nightly"}]',
    ],
)
def test_a_file_as_people_save_and_type_it(read, content):
    assert meaning(read(content)) == meaning(read(CLEAN))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "describes no campaign"),
        ("Our campaigns\n" + CLEAN, r"not valid TOML: .*line 1"),
        (CLEAN.encode("utf-16"), "not saved as UTF-8"),
        (CLEAN.replace("seed", "sead"), "Did you mean 'seed'"),
        (CLEAN.replace("7", "[7]"), "'seed' must be a whole number"),
        (CLEAN.replace("7", "true"), "'seed' must be a whole number"),
        (CLEAN.replace('"8h"', "08:00:00"), "'time' must be a duration"),
        (CLEAN.replace('"8h"', "nan"), "must be above zero"),
        (CLEAN.replace("cumsum", "cumsun"), "Did you mean 'cumsum'"),
        (CLEAN.replace("Asia/Shanghai", "Shanghai"), "Asia/Shanghai"),
        (CLEAN.replace("Asia/Shanghai", "../../etc/passwd"), "unknown time zone"),
        (CLEAN.replace("0 0 * * *", "22:00"), "five fields"),
        (CLEAN.replace("0 0 * * *", "0 25 * * *"), "bad hour"),
        (CLEAN.replace("0 0 * * *", "0 0 30 2 *"), "cannot read the schedule"),
        (CLEAN.replace('name = "nightly"', ""), "needs a name"),
        (CLEAN.replace('"nightly"', '"2026"'), "is no number"),
        (CLEAN.replace("@nightly", "@/bin/sh"), "cannot name a program"),
        (CLEAN + '[[campaign]]\nname = "nightly"', "a name of its own"),
        (CLEAN + 'webhook = "file:///etc/passwd"', "webhook is not a URL"),
        (CLEAN + 'duration = "1h"\ntime = "2h"', "given twice"),
        pytest.param("ops = " + "[" * 9999, "nest", id="nested"),
        pytest.param("#" * 300_000, "larger than 256 KiB", id="large"),
    ],
)
def test_a_mistake_is_named(read, content, cause):
    with pytest.raises(InputError, match=rf"campaigns\.toml: .*{cause}"):
        read(content)


VALUES = [
    '""',
    '"a"',
    "0",
    "-1",
    "1e400",
    "true",
    "[]",
    "[[]]",
    "[{}]",
    "{}",
    "[1]",
    '[["a", "b"]]',
    "1979-05-27",
    '"\\u0000"',
]


@given(st.dictionaries(st.sampled_from([*TYPES, "campaign"]), st.sampled_from(VALUES), max_size=2))
def test_any_file_is_read_or_refused_in_words(read, settings):
    try:
        entries = read("\n".join(f"{key} = {value}" for key, value in settings.items()))
    except InputError as error:
        entries = str(error)
    assert entries


@pytest.mark.parametrize(
    ("subjects", "references", "pairs"),
    [
        ([], [], ["a1", "b2"]),
        (["x"], [], ["x1", "x2"]),
        ([], ["9"], ["a9", "b9"]),
        (["x", "y", "z"], ["9"], ["x9", "y9", "z9"]),
        (["x", "y"], ["8", "9"], ["x8", "y9"]),
    ],
)
def test_targets_on_the_command_line_replace_their_side_of_the_files_pairs(subjects, references, pairs):
    stored = [("a", "1"), ("b", "2")]
    assert ["".join(pair) for pair in with_sides(stored, subjects, references)] == pairs


def test_each_night_has_its_own_seed():
    entry, *_ = read_config(str(ROOT / "deploy" / "campaigns.toml"))
    assert len({entry.schedule.make_plan().spec.seed for _ in range(3)}) == 3
