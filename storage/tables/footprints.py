"""The code that campaigns ran: see `fuzzer.footprints`."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from storage.tables.base import Base, counter

EARLIER = 0  # in place of a campaign's id: all older campaigns on a build together


class OutlineRow(Base):
    __tablename__ = "outlines"

    key: Mapped[str] = mapped_column(primary_key=True)
    outline: Mapped[bytes] = mapped_column(deferred=True)  # packed


class FootprintRow(Base):
    __tablename__ = "footprints"

    campaign_id: Mapped[int] = mapped_column(primary_key=True)
    pair: Mapped[int] = mapped_column(primary_key=True)
    build_id: Mapped[int] = mapped_column(ForeignKey("builds.id"), primary_key=True)
    outline: Mapped[str] = mapped_column(primary_key=True)  # the key of the one that numbers its blocks
    op: Mapped[str] = mapped_column(primary_key=True)
    cases: Mapped[int] = counter()  # that were watched
    footprint: Mapped[bytes] = mapped_column(deferred=True)  # packed


class ChangedCodeRow(Base):
    """What a pair's subject has changed since the base, or since the build that was fuzzed before it."""

    __tablename__ = "changed_code"

    campaign_id: Mapped[int] = mapped_column(ForeignKey("campaigns.id"), primary_key=True)
    pair: Mapped[int] = mapped_column(primary_key=True)
    outline: Mapped[str] = mapped_column(primary_key=True)
    changes: Mapped[bytes] = mapped_column(deferred=True)  # packed
