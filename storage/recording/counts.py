"""Adds what a shard has run to its operator's share."""

from collections import Counter

from sqlalchemy.orm import Session

from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from storage.tables.campaigns import DistancesRow, ShareRow


def add_counts(session: Session, share: ShareRow, tally: Tally, support: Support) -> None:
    for name, counts in vars(support).items():
        if counts:
            setattr(share, name, dict(Counter(getattr(share, name)) + counts))
    if tally.uncompared:
        share.uncompared = dict(Counter(share.uncompared) + tally.uncompared)
        share.examples = tally.examples | share.examples
    for name in ("cases", "compared", "valid", "valid_compared", "skipped", "unconfirmed", "rechecked"):
        setattr(share, name, getattr(share, name) + getattr(tally, name))
    for (dtype, backward), measured in tally.distances.items():
        key = {
            "campaign_id": share.campaign_id,
            "pair": share.pair,
            "op": share.op,
            "dtype": dtype,
            "backward": backward,
        }
        if (row := session.get(DistancesRow, key)) is None:
            session.add(DistancesRow(**key, **vars(measured)))
            continue
        for name, value in vars(measured).items():
            setattr(row, name, max(row.worst, value) if name == "worst" else getattr(row, name) + value)
