"""The order of a library's versions."""

from typing import NamedTuple

from packaging.version import InvalidVersion, Version

UNVERSIONED = Version("0.0.0")  # what Paddle built from source calls itself


class Age(NamedTuple):
    """Orders versions. A build from source comes after every release."""

    from_source: bool
    version: Version


def age(version: str) -> Age:
    try:
        public = Version(Version(version).public)  # without "+cpu" and the like
    except InvalidVersion:
        public = UNVERSIONED
    return Age(public == UNVERSIONED, public)
