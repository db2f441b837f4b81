"""The web application: pages, API, health and metrics, behind one guard."""

import logging
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import text
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from opfuzz.web.api import SCHEMAS, Problem, api_router, json_response, status_of
from opfuzz.web.forms import form_router
from opfuzz.web.guard import HEADERS, Access
from opfuzz.web.metrics import Metrics
from opfuzz.web.pages import Site
from opfuzz.web.routes import page_router, seen_from, server_link
from storage.database import Database
from strategies.errors import OpfuzzError, UnavailableError
from strategies.text import printable, without_passwords

log = logging.getLogger("opfuzz")


def make_app(database: Database, access: Access) -> FastAPI:
    # FastAPI's own pages for the API load their scripts from the network.
    app = FastAPI(title="opfuzz", version=version("opfuzz"), docs_url=None, redoc_url=None)
    site = Site(
        database,
        partial(server_link, ""),
        served=True,
        can_write=access.can_write,
        asks_for_token=bool(access.token) and not access.private,
    )
    app.include_router(api_router(database))
    app.include_router(page_router(site))
    app.include_router(form_router(site))
    app.mount("/static", StaticFiles(packages=[("opfuzz.web", "static")]))

    def refuse(request: Request, error: Exception) -> Response:
        status, cause = _status_and_cause(error)
        response = json_response(Problem(cause), status)
        if "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/api/"):
            response = HTMLResponse(seen_from(site, request).render("problem", status=status, problem=cause), status)
        response.headers.update(getattr(error, "headers", None) or {})
        return response

    for kind in (OpfuzzError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, refuse)
    app.add_middleware(GZipMiddleware, compresslevel=3)

    def guard(app: ASGIApp) -> ASGIApp:  # older Starlettes pass it by this name
        """Plain ASGI, because FastAPI's `middleware` raises where a browser leaves before its answer has begun."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                return await app(scope, receive, send)
            request, answer = Request(scope), app
            try:
                access.check(request)
            except HTTPException as error:
                answer = refuse(request, error)
            with suppress(ClientDisconnect):
                await answer(scope, receive, partial(_send_with_headers, send, seen_from(site, request)))

        return guarded

    app.add_middleware(guard)

    @app.get("/healthz", summary="Answers 200 while the database does, and 503 otherwise.")
    def healthz() -> Response:
        database.read(lambda session: session.execute(text("SELECT 1")))
        return json_response({"status": "ok"})

    @app.get("/metrics", response_class=Response, summary="For Prometheus.")
    def metrics() -> Response:
        return Response(generate_latest(Metrics(database)), media_type=CONTENT_TYPE_LATEST)

    @app.get("/api/", include_in_schema=False)
    def routes(request: Request) -> HTMLResponse:
        return HTMLResponse(seen_from(site, request).render("api", paths=schema["paths"]))

    @app.get("/api/openapi.json", include_in_schema=False)
    def openapi() -> Response:
        return json_response(schema)

    schema: dict[str, Any] = app.openapi()
    schema.setdefault("components", {}).setdefault("schemas", {}).update(SCHEMAS)
    return app


async def _send_with_headers(send: Send, site: Site, message: Message) -> None:
    if message["type"] == "http.response.start":
        headers = MutableHeaders(scope=message)
        headers.update(HEADERS)
        if headers.get("content-type", "").startswith("text/html"):  # or Back shows it as it once was
            headers["Cache-Control"] = "no-store"
        if message["status"] == 307:  # a slash too many or too few. Starlette's address lacks a proxy's prefix.
            path = "/" + urlsplit(headers["location"])._replace(scheme="", netloc="").geturl().lstrip("/")
            headers["Location"] = site.link("path", path=path)
    await send(message)


def _status_and_cause(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, UnavailableError):  # its text names the database's host and user, which is for the log alone
        log.warning("%s", without_passwords(str(error)))
        return 503, "the database is unavailable. The server's log says why."
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return 400, printable(f"{str(first['loc'][-1])[:100]}: {first['msg']}.")
    return status_of(error), printable(str(error))
