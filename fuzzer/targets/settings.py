"""Settings change how a target runs: `+FLAGS_use_stride_kernel=0`, `+amp=bfloat16`, `+threads=4`, `+onednn`.

They also come from the database, so none can name a path or a program. A plain word or a number could be the name of a
file in the working folder, so a flag that takes a path is refused whatever its value.
"""

import contextlib
import re
from collections.abc import Callable, Collection, Mapping

from strategies.errors import InputError, unknown

Settings = tuple[tuple[str, str], ...]  # names and values, each in its one spelling, sorted

FLAG = "FLAGS_"  # among a back end's settings, this stands for all flags
MOST_SETTINGS, MOST_THREADS = 32, 64
AUTOCAST_DTYPES = {"bfloat16": "bfloat16", "bf16": "bfloat16", "float16": "float16", "fp16": "float16"}
DETERMINISTIC = "deterministic"
SWITCHES = ("onednn", "prim", "sot", "cinn", "bare", DETERMINISTIC)  # they take no value
COMPILER_BACKENDS = ("inductor", "aot_eager", "eager")
TRUTHS = dict.fromkeys(("true", "on", "yes"), "1") | dict.fromkeys(("false", "off", "no"), "0")

_FLAG_NAME = re.compile(rf"{FLAG}[a-z][a-z0-9_]{{0,99}}")
_INTEGER = re.compile(r"-?[0-9]{1,20}")
_NUMBER = re.compile(r"-?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([eE]-?[0-9]{1,3})?")
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
# Flags that are about this machine: where its files are, and which of its devices to use.
_OF_THE_MACHINE = re.compile(r"_(dirs?|path|filepath|fname|config|extends|engine)$|^FLAGS_selected_")
_TAKES_A_WORD = re.compile(r"_(strategy|mode|type|(black)?list|ops(_on|_off)?)$")
# By the Python type of a flag's default: what it takes, and that in words.
_FLAG_TYPES = {
    "bool": (re.compile("[01]"), "0 or 1"),
    "int": (_INTEGER, "a whole number"),
    "float": (_NUMBER, "a number"),
}


def parse_settings(typed: Collection[str], offered: Collection[str], framework: str) -> Settings:
    """Each of `typed` is NAME=VALUE. `offered` has the names that the framework takes."""
    if len(typed) > MOST_SETTINGS:
        raise InputError(f"a target takes at most {MOST_SETTINGS} settings.")
    found: dict[str, str] = {}
    for text in typed:
        name, value = _setting(text, offered, framework)
        if found.setdefault(name, value) != value:
            raise InputError(f"the setting {name} is given twice.")
    return tuple(sorted(found.items()))


def written(settings: Settings) -> str:
    return "".join(f"+{name}={value}" if value else f"+{name}" for name, value in settings)


def flags_among(settings: Settings) -> dict[str, str]:
    return {name: value for name, value in settings if name.startswith(FLAG)}


def flags_of_the_shell(environment: Mapping[str, str]) -> dict[str, str]:
    """Those that can be settings. The others, such as a library's folder, are part of how the machine is set up."""
    found = {}
    for name in filter(_FLAG_NAME.fullmatch, environment):
        with contextlib.suppress(InputError):
            found[name] = _flag_value(name, environment[name])
    return found


def is_understood(name: str, value: str, types: Mapping[str, str]) -> bool:
    """`types` has each flag of a build, with the Python type of its default."""
    return name in types and bool(types[name] not in _FLAG_TYPES or _FLAG_TYPES[types[name]][0].fullmatch(value))


def refuse_unknown_flags(settings: Settings, types: Mapping[str, str], build: str) -> None:
    """Paddle would ignore a flag that it lacks, and a value that it cannot read."""
    for name, value in flags_among(settings).items():
        if name not in types:
            raise unknown("flag", name, types, f"{build} has no such flag.")
        if not is_understood(name, value, types):
            raise InputError(f"the flag {name} takes {_FLAG_TYPES[types[name]][1]}, not {value!r}.")


def _setting(text: str, offered: Collection[str], framework: str) -> tuple[str, str]:
    name, equals, value = (part.strip() for part in text.partition("="))
    is_flag = name.upper().startswith(FLAG)
    name = FLAG + name[len(FLAG) :].lower() if is_flag else name.lower()
    if (FLAG if is_flag else name) not in offered:
        takes = ", ".join(f"{each}NAME" if each == FLAG else each for each in offered) or "none"
        if is_flag or name in (*_PARSERS, *SWITCHES):
            raise InputError(f"{framework} does not take the setting {name[:100]!r}. It takes {takes}.")
        raise unknown("setting", name, set(offered) - {FLAG}, f"{framework} takes {takes}.")
    if is_flag and not _FLAG_NAME.fullmatch(name):
        raise InputError(f"{name[:100]!r} is no name of a flag.")
    if name in SWITCHES:
        if equals:
            raise InputError(f"the setting {name} takes no value. Write +{name}, or leave it out.")
        return name, ""
    if not (equals and value):
        example = {"amp": "bfloat16", "backend": "aot_eager"}.get(name, 1)
        raise InputError(f"the setting {name} needs a value, as in +{name}={example}.")
    return name, _flag_value(name, value) if is_flag else _PARSERS[name](value)


def _flag_value(name: str, value: str) -> str:
    if _OF_THE_MACHINE.search(name):
        raise InputError(
            f"a setting cannot name a path, a program or a device, as {name} does. Export it in the shell."
        )
    value = TRUTHS.get(value.lower(), value)
    if _NUMBER.fullmatch(value) or (_WORD.fullmatch(value) and _TAKES_A_WORD.search(name)):
        return value
    takes = "a number, a truth value or a plain word" if _TAKES_A_WORD.search(name) else "a number or a truth value"
    raise InputError(f"the flag {name} takes {takes}, not {value[:100]!r}.")


def _autocast_dtype(value: str) -> str:
    if value.lower() not in AUTOCAST_DTYPES:
        raise unknown("dtype for amp", value, dict.fromkeys(AUTOCAST_DTYPES.values()))
    return AUTOCAST_DTYPES[value.lower()]


def _threads(value: str) -> str:
    if not (_INTEGER.fullmatch(value) and 1 <= int(value) <= MOST_THREADS):
        raise InputError(f"the number of threads must be from 1 to {MOST_THREADS}, not {value[:100]!r}.")
    return str(int(value))


def _compiler_backend(value: str) -> str:
    if value.lower() not in COMPILER_BACKENDS:
        raise unknown("backend", value, COMPILER_BACKENDS)
    return value.lower()


_PARSERS: dict[str, Callable[[str], str]] = {"amp": _autocast_dtype, "threads": _threads, "backend": _compiler_backend}
