"""The routes."""

from fastapi import FastAPI, Request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from samesay._checker import Checker
from samesay._report import paste_page
from samesay._server import schema
from samesay._server.checking import ProxySettings
from samesay._server.job import Refusal
from samesay._server.metrics import Metrics
from samesay._server.middleware import Admission, Guard
from samesay._server.proxy import Proxy
from samesay._server.rows import score_body
from samesay._server.scorer import Scorer
from samesay._server.settings import Settings
from samesay._version import __version__

_CHAT = "/v1/chat/completions"


def build_app(checker: Checker, settings: Settings, proxying: ProxySettings | None) -> FastAPI:
    app = FastAPI(
        title="samesay",
        summary="Scores an LLM's answer, and each claim in it, against samples or documents.",
        version=__version__,
        # These two pages load their scripts from other sites.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={HTTPException: _no_route, Exception: _crashed},
    )
    metrics = Metrics()
    scorer = app.state.scorer = Scorer(checker, metrics, settings.workers)
    _add_own_routes(app, metrics)

    @app.post("/v1/score", operation_id="score", openapi_extra=schema.SCORE)
    async def score(request: Request) -> Response:
        """Score a row, or a list of rows. Each comes back with a `samesay` key."""
        return await score_body(request.state.job, scorer)

    if proxying:
        proxy = Proxy(scorer, proxying, callers_bring_keys=settings.token is None)

        @app.post(_CHAT, operation_id="chat", openapi_extra=schema.CHAT)
        async def chat(request: Request) -> Response:
            """The upstream's reply, with a `samesay` field. A stream has it in its last chunk."""
            return await proxy.complete(request)

        @app.get("/v1/models", operation_id="models", openapi_extra=schema.MODELS)
        async def models(request: Request) -> Response:
            """The upstream's list of models."""
            return await proxy.models(request)

    routes = [route for route in app.routes if isinstance(route, Route)]
    app.add_middleware(Admission, settings, metrics, checker.limits.bytes)
    app.add_middleware(Guard, settings, metrics, routes)
    schema.complete(app.openapi(), has_token=settings.token is not None)
    return app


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
    if error.status_code == 404 and request.scope["path"] == _CHAT:
        message = "this server is not a proxy: start it with --upstream URL"
    return Refusal(error.status_code, "no-route", message, error.headers).response(request.scope)


async def _crashed(request: Request, error: Exception) -> Response:
    return Refusal(500, "internal", "the server failed: see its log").response(request.scope)
