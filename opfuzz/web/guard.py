"""Who may read and write."""

import base64
import hmac
import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

from opfuzz.actions.triaging import login_name
from opfuzz.web.local_users import user_of
from strategies.errors import InputError
from strategies.text import printable

SHORTEST_TOKEN = 16  # too long to guess, so tries need no limit
MAX_BODY = 256 << 10  # the longest note, with each character percent-encoded
LONGEST_NAME = 100
LOCAL_NAMES = ("localhost", "127.0.0.1", "[::1]")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@dataclass(frozen=True)
class Access:
    local: bool = True  # it listens on a loopback address
    token: str = ""
    private: bool = False
    names: tuple[str, ...] = ()
    owner_only: bool = False  # other users of this machine may not read the database's file

    def __post_init__(self) -> None:
        if self.private and not self.token:
            raise InputError("--private needs a token: set OPFUZZ_TOKEN.")
        if self.token and not (len(self.token) >= SHORTEST_TOKEN and self.token.isascii()):
            raise InputError(f"the token needs {SHORTEST_TOKEN} or more ASCII characters. Try `openssl rand -hex 16`.")

    @property
    def can_write(self) -> bool:
        return self.local or bool(self.token)

    def check(self, request: Request) -> None:
        writes = request.method not in ("GET", "HEAD", "OPTIONS")
        if self.local and not self.private:
            self._check_name(request)
        if writes:
            _check_origin(request)
            if not self.can_write:
                raise HTTPException(403, "this server only reads, because it has no token. Set OPFUZZ_TOKEN there.")
        is_guarded = request.scope["path"] != "/healthz"
        if (writes and self.token) or (self.private and is_guarded):
            self._check_token(request)
        elif (writes or (self.local and self.owner_only and is_guarded)) and not _is_the_servers_user(request):
            if not self.token:
                raise HTTPException(403, "only the user who started this server may do that. Others need OPFUZZ_TOKEN.")
            self._check_token(request)
        if writes:
            _check_size(request)

    def _check_name(self, request: Request) -> None:
        """Another site can point a name of its own at 127.0.0.1, and the browser then lets it read and write."""
        name = re.sub(r":\d*$", "", request.headers.get("host", "").lower())
        if name not in (*LOCAL_NAMES, *map(str.lower, self.names)):
            raise HTTPException(403, "this server answers only as localhost. Give it other names with --allow-host.")

    def _check_token(self, request: Request) -> None:
        """A browser asks for it as the password of any user."""
        _, secret = _credentials(request)
        if not hmac.compare_digest(secret, self.token.encode()):
            cause = "this needs the server's token, as a bearer token or as the password of any user."
            raise HTTPException(401, cause, {"WWW-Authenticate": 'Basic realm="opfuzz"'})


def name_of_user(request: Request) -> str:
    """As they gave it to their browser. Without a token, only the user who started the server can write."""
    if "authorization" not in request.headers:
        return login_name()
    return printable(_credentials(request)[0].decode(errors="replace").strip()[:LONGEST_NAME])


def _credentials(request: Request) -> tuple[bytes, bytes]:
    """A bearer token comes without a name."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    try:
        return (
            base64.b64decode(given).partition(b":")[::2] if scheme.lower() == "basic" else (b"", given.strip().encode())
        )
    except ValueError:
        return b"", b""


def _is_the_servers_user(request: Request) -> bool:
    client, server = request.scope.get("client"), request.scope.get("server")
    return bool(client and server) and user_of(request.scope["client"], request.scope["server"]) in (os.geteuid(), 0)


def _check_origin(request: Request) -> None:
    """A browser says where a request comes from. What sends neither header is no browser."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    try:
        elsewhere = origin is not None and urlsplit(origin).netloc != request.headers.get("host")
    except ValueError:
        elsewhere = True
    if site not in ("same-origin", "none") if site else elsewhere:
        raise HTTPException(403, "a write must come from this server's own pages.")


def _check_size(request: Request) -> None:
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "a write needs a Content-Length.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        raise HTTPException(413, f"a request's body may have at most {MAX_BODY:,} bytes.")
