"""Posts each digest to its campaign's webhook, at least once if the receiver can be reached."""

import logging
import re
from datetime import timedelta
from typing import Any

import httpx
import msgspec
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from storage.campaigns.digest import Digest, load_digest
from storage.database import Database
from storage.tables.base import clock
from storage.tables.campaigns import CampaignRow
from storage.tables.locks import locking
from strategies.errors import InputError
from strategies.text import printable
from workers.digests.chats import Chat, chat_at
from workers.digests.markdown import LISTED, digest_markdown

TIMEOUT_SECONDS = 10
# Before each further try. The first is longer than a try can take, so that two keepers never post at once.
PAUSES = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 30, 120))
MAX_URL, LONGEST_ANSWER, QUOTED = 2000, 4000, 200
TEST = "# opfuzz test\n\nThe digests of campaigns will arrive here.\n"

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
    while database.read(lambda session: session.scalar(_due(session))) and (taken := database.write(_take)):
        url, digest = taken
        error = post_digest(url, digest)
        if error:
            log.warning("The digest of campaign %d was not posted: %s", digest.campaign, error)
        database.write(_note, digest.campaign, error)


def _due(session: Session) -> Select[CampaignRow]:
    return select(CampaignRow).where(CampaignRow.webhook_due <= clock(session)).limit(1)


def _take(session: Session) -> tuple[str, Digest] | None:
    """Plans the next try before this one is made, in case this process dies in it."""
    if (row := session.scalar(locking(_due(session), CampaignRow, skip_locked=True))) is None:
        return None
    url, last = row.webhook or "", row.webhook_tries >= len(PAUSES)
    row.webhook, row.webhook_due = (None, None) if last else (url, clock(session) + PAUSES[row.webhook_tries])
    row.webhook_tries += 1
    return url, load_digest(session, row.id)


def post_digest(url: str, digest: Digest) -> str | None:
    """Gives the trouble, if any. A chat gets as much of each list as fits, and any other receiver the JSON."""
    if (chat := chat_at(httpx.URL(url).path)) is None:
        return _post(url, msgspec.to_builtins(digest) | {"text": digest_markdown(digest)}, None)
    texts = (digest_markdown(digest, listed) for listed in range(LISTED, -1, -1))
    heading = digest_markdown(digest).partition("\n")[0]
    fitting = (text for text in texts if len(msgspec.json.encode(chat.body(text))) <= chat.most_bytes)
    return _post(url, chat.body(next(fitting, heading)), chat)


def post_a_test(url: str) -> tuple[str, str | None]:
    """Gives whom it was for, and the trouble."""
    chat = chat_at(httpx.URL(url).path)
    return chat.name if chat else "the receiver", _post(url, chat.body(TEST) if chat else {"text": TEST}, chat)


def _post(url: str, body: dict[str, Any], chat: Chat | None) -> str | None:
    """The trouble never has the URL, which is a password."""
    content, headers = (
        msgspec.json.encode(body),
        {"Content-Type": "application/json; charset=utf-8" if chat else "application/json"},
    )
    try:
        with httpx.stream("POST", url, content=content, headers=headers, timeout=TIMEOUT_SECONDS) as response:
            answer = next(response.iter_text(LONGEST_ANSWER), "").strip() if chat else ""
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        return f"the webhook did not answer ({type(error).__name__})"
    if not response.is_success:
        return f"the webhook answered {response.status_code}" + (f": {_quoted(answer, url)}" if answer else "")
    refusal = chat and chat.refusal(answer)
    return f"{chat.name} refused it: {_quoted(refusal, url)}" if chat and refusal else None


def _quoted(answer: str, url: str) -> str:
    for secret in re.findall(r"[\w-]{8,}", httpx.URL(url).raw_path.decode()):
        answer = answer.replace(secret, "***")
    return printable(answer)[:QUOTED]


def _note(session: Session, campaign: int, error: str | None) -> None:
    row = session.get_one(CampaignRow, campaign)
    row.webhook_error = error
    if error is None:
        row.webhook = row.webhook_due = None
