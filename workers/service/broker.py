"""Redis, through Celery. A message is two numbers that name a shard, and is never needed: a lost one is sent again."""

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

from strategies.errors import InputError, UnavailableError, unknown
from workers.planning.dispatch import Message

TASK = "opfuzz.shard"
TIMEOUT_SECONDS = 4
CERTIFICATE_CHECKS = ("required", "optional", "none")
# A slot that is stuck for this long is killed, and its shard tried again. Shards take seconds.
SHARD_LIMIT_SECONDS = 1800

# Stricter than a URL parser, whose errors quote a password that is not escaped.
_URL = re.compile(
    r"(?P<scheme>rediss?://)(?:[^\s/?#@\[\]]*@)?"
    r"(?P<place>(?:[\w.-]+|\[[0-9a-f:]+\])(?::(?P<port>[0-9]{1,5}))?(?:/[0-9]{0,4})?)(?:\?ssl_[^\s@]*)?",
    re.IGNORECASE,
)


def broker_name(url: str) -> str:
    """The URL without its secrets. It is refused unless it is Redis's."""
    match = _URL.fullmatch(url)
    if match is None or int(match["port"] or 0) > 65535:
        raise InputError(
            "the broker is not a URL such as redis://:PASSWORD@localhost:6379/0. "
            "In a password, write any of / ? # @ [ ] with a percent sign, as in %40."
        )
    return match["scheme"] + match["place"]


def _verifying(url: str) -> str:
    """kombu takes any certificate, unless the URL asks it to check."""
    if not broker_name(url).lower().startswith("rediss:"):
        return url
    place, _, query = url.partition("?")
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(query))
    wanted = options["ssl_cert_reqs"] = options["ssl_cert_reqs"].lower().removeprefix("cert_")
    if wanted not in CERTIFICATE_CHECKS:
        raise unknown("ssl_cert_reqs", wanted, CERTIFICATE_CHECKS)
    return f"{place}?{urlencode({'ssl_check_hostname': wanted != 'none'} | options)}"


def make_app(url: str) -> Celery:
    app = Celery("opfuzz", broker=_verifying(url), set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        task_time_limit=SHARD_LIMIT_SECONDS,
        task_publish_retry=False,
        # Together: a slot holds no message but the one it works on, so none waits behind a long shard.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_prefetch_count_reduction=False,
        worker_proc_alive_timeout=60,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={"socket_connect_timeout": TIMEOUT_SECONDS, "socket_keepalive": True},
    )
    return app


class Broker:
    """Sends messages, from any thread."""

    def __init__(self, url: str) -> None:
        self.name, self._url, self._app = broker_name(url), _verifying(url), make_app(url)
        self._lock = threading.Lock()
        self._connection: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check(self) -> None:
        with self._connected() as connection:
            connection.default_channel.client.ping()

    def send(self, messages: Iterable[Message]) -> None:
        for queue, *shard in messages:
            with self._connected() as connection:
                self._app.send_task(TASK, shard, queue=queue, connection=connection)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(KombuError, RedisError, OSError):
                connection.release()

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        with self._lock:
            try:
                if self._connection is None:
                    options = {"socket_timeout": TIMEOUT_SECONDS, "max_retries": 0}
                    self._connection = self._app.connection_for_write(self._url, transport_options=options)
                yield self._connection
            except (KombuError, RedisError, OSError) as error:
                self.close()
                raise UnavailableError(f"broker {self.name}: {error}") from None
