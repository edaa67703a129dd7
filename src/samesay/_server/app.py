"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from samesay._checker import Checker
from samesay._report import paste_page
from samesay._server import schema
from samesay._server.checking import ProxySettings
from samesay._server.dialects import DIALECTS, Dialect
from samesay._server.job import Refusal
from samesay._server.metrics import Metrics
from samesay._server.middleware import Admission, Guard
from samesay._server.proxy import Proxy
from samesay._server.row_log import RowLog
from samesay._server.rows import score_body
from samesay._server.scorer import Scorer
from samesay._server.settings import Settings
from samesay._version import __version__

_PASSED = {
    "embeddings": "POST",
    "moderations": "POST",
    "messages/count_tokens": "POST",
    "responses/input_tokens": "POST",
    "models": "GET",
}
_PROXIED = {f"/v1/{path}" for path in (*_PASSED, *(dialect.path for dialect in DIALECTS))}


def build_app(checker: Checker, settings: Settings, proxying: ProxySettings | None) -> FastAPI:
    app = FastAPI(
        title="samesay",
        summary="Scores an LLM's answer, and each claim in it, against samples or documents.",
        version=__version__,
        # These two pages load their scripts from other sites.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=_lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={HTTPException: _no_route, Exception: _crashed},
    )
    metrics = Metrics()
    scorer = app.state.scorer = Scorer(checker, metrics, settings.workers)
    _add_own_routes(app, metrics)
    log = RowLog(settings.log, metrics) if settings.log else None

    @app.post("/v1/score", operation_id="score", openapi_extra=schema.SCORE)
    async def score(request: Request) -> Response:
        """Score a row, or a list of rows. Each comes back with a `samesay` key."""
        keep, for_page = log.add_lines if log else None, "layouts" in request.query_params
        return await score_body(request.state.job, scorer, keep, for_page=for_page)

    if proxying:
        _add_proxy_routes(app, Proxy(scorer, metrics, log, settings, proxying))

    routes = [route for route in app.routes if isinstance(route, Route)]
    # In shadow mode the queue is for the checks, and no reply is refused for their sake.
    queued = "/v1/score" if proxying and proxying.shadow else "/v1/"
    app.add_middleware(Admission, settings, metrics, checker.limits.bytes, queued)
    app.add_middleware(Guard, settings, metrics, routes)
    schema.complete(app.openapi(), has_token=settings.token is not None)
    return app


def _add_proxy_routes(app: FastAPI, proxy: Proxy) -> None:
    """The list is fixed, so that the server's key opens nothing else upstream."""
    app.state.shadow = proxy.shadow

    def checked(dialect: Dialect) -> None:
        described = schema.CHECKED[dialect.name]

        @app.post(f"/v1/{dialect.path}", operation_id=dialect.name, openapi_extra=described)
        async def answer(request: Request) -> Response:
            """The upstream's reply, with a `samesay` field. A stream has it in its last event."""
            return await proxy.answer(request, dialect)

    def passed(method: str, path: str) -> None:
        described, name = schema.PASSED[method], path.rpartition("/")[2]

        @app.api_route(f"/v1/{path}", methods=[method], operation_id=name, openapi_extra=described)
        async def unchecked(request: Request) -> Response:
            """The upstream's reply, untouched."""
            return await proxy.pass_through(request, path)

    for dialect in DIALECTS:
        checked(dialect)
    for path, method in _PASSED.items():
        passed(method, path)

    @app.get("/v1/models/{name:path}", operation_id="model", openapi_extra=schema.MODEL)
    async def model(request: Request) -> Response:
        """The upstream's description of one model."""
        return await proxy.model(request, request.path_params["name"])


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    if shadow := getattr(app.state, "shadow", None):
        await shadow.finish()


def _add_own_routes(app: FastAPI, metrics: Metrics) -> None:
    page = paste_page()

    @app.get("/", operation_id="page", response_class=HTMLResponse)
    async def paste() -> Response:
        """A page to paste answers into."""
        return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'none'"})

    @app.get("/healthz", operation_id="health")
    async def health() -> Response:
        """Answers once the models are loaded, however full the queue."""
        return JSONResponse({"status": "ok"})

    @app.get("/metrics", operation_id="metrics", response_class=PlainTextResponse)
    async def prometheus() -> Response:
        """Prometheus metrics."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)


async def _no_route(request: Request, error: HTTPException) -> Response:
    message = f"{error.detail}: /openapi.json lists what this server offers"
    if error.status_code == 404 and request.scope["path"] in _PROXIED:
        message = "this server is not a proxy: start it with --upstream URL"
    return Refusal(error.status_code, "no-route", message, error.headers).response(request.scope)


async def _crashed(request: Request, error: Exception) -> Response:
    return Refusal(500, "internal", "the server failed: see its log").response(request.scope)
