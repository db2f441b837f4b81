"""What a user hears, at the end of a campaign, of operators that were never compared."""

from fuzzer.search.reasons import untested
from storage.campaigns.silence import silent_operators
from storage.database import Database
from strategies.catalogue import BUILT_IN


def refuse_silent_plugins(database: Database, campaign: int) -> None:
    """A release may lack one of the catalogue's operators. A user's own that cannot run is a mistake in the set-up."""
    for silent in database.read(silent_operators, [campaign])[campaign]:
        if silent.op not in BUILT_IN:
            raise untested(silent.op, silent.reason, silent.example)
