"""Posts each digest to its campaign's webhook, at least once if the receiver can be reached."""

import logging
from datetime import timedelta

import httpx
import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from storage.campaigns.digest import Digest, load_digest
from storage.database import Database
from storage.tables.base import clock
from storage.tables.campaigns import CampaignRow
from strategies.errors import InputError
from workers.digests.markdown import digest_markdown

TIMEOUT_SECONDS = 10
# Before each further try. The first is longer than a try can take, so that two keepers never post at once.
PAUSES = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 30, 120))
MAX_URL = 2000

log = logging.getLogger("opfuzz")
logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs each URL, and a webhook's is its password


def check_webhook(url: str) -> str:
    try:
        parsed = httpx.URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host and len(url) <= MAX_URL:
            return url.strip()
    except (httpx.InvalidURL, ValueError):
        pass
    raise InputError("the webhook is not a URL such as https://chat.example.com/hooks/KEY.")


def post_due_digests(database: Database) -> None:
    while database.read(_next_due) and (taken := database.write(_take)):
        url, digest = taken
        error = _post(url, digest)
        if error:
            log.warning("The digest of campaign %d was not posted: %s", digest.campaign, error)
        database.write(_note, digest.campaign, error)


def _next_due(session: Session) -> CampaignRow | None:
    return session.scalar(select(CampaignRow).where(CampaignRow.webhook_due <= clock(session)).limit(1))


def _take(session: Session) -> tuple[str, Digest] | None:
    """Plans the next try before this one is made, in case this process dies in it."""
    if (row := _next_due(session)) is None:
        return None
    url, last = row.webhook or "", row.webhook_tries >= len(PAUSES)
    row.webhook, row.webhook_due = (None, None) if last else (url, clock(session) + PAUSES[row.webhook_tries])
    row.webhook_tries += 1
    return url, load_digest(session, row.id)


def _post(url: str, digest: Digest) -> str | None:
    """Gives the trouble, if any, without the URL. `text` is the key that chat services show."""
    body = msgspec.to_builtins(digest) | {"text": digest_markdown(digest)}
    try:
        with httpx.stream("POST", url, json=body, timeout=TIMEOUT_SECONDS) as response:
            return None if response.is_success else f"the webhook answered {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        return f"the webhook did not answer ({type(error).__name__})"


def _note(session: Session, campaign: int, error: str | None) -> None:
    row = session.get_one(CampaignRow, campaign)
    row.webhook_error = error
    if error is None:
        row.webhook = row.webhook_due = None
