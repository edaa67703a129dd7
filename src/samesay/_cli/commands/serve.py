"""`samesay serve`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from samesay._cli.llm_flags import parse_extra_body
from samesay._cli.scoring_flags import with_scoring_flags
from samesay._errors import SetupError, require_extra
from samesay._server.settings import Settings

if TYPE_CHECKING:
    from samesay._server.checking import ProxySettings


@with_scoring_flags
def serve(
    *,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8080,
    token: Annotated[
        str | None,
        Option(
            envvar="SAMESAY_TOKEN",
            metavar="SECRET",
            help="What callers must send as `Authorization: Bearer`.",
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name to accept in the Host header.")
    ] = None,
    queue: Annotated[
        int, Option(min=1, metavar="N", help="Requests accepted at once. More get a 503.")
    ] = 64,
    deadline: Annotated[
        float, Option(metavar="SECONDS", help="When a request's work is cancelled.")
    ] = 300,
    workers: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help="Scoring processes. 0 scores in the server's own. Default: by the cores.",
        ),
    ] = None,
    upstream: Annotated[
        str | None,
        Option(metavar="URL", help="Also be a proxy for this OpenAI-compatible server."),
    ] = None,
    samples: Annotated[
        int | None,
        Option(
            "--samples",
            "-n",
            min=0,
            metavar="N",
            help="Proxy: samples for each answer. Default: the policy's, or 10. With "
            "--context-from it may be 0.",
        ),
    ] = None,
    temperature: Annotated[
        float | None, Option(metavar="T", help="Proxy: the samples' temperature. Default: 1.")
    ] = None,
    extra_body: Annotated[
        str | None, Option(metavar="JSON", help="Proxy: more fields for the samples' requests.")
    ] = None,
    scoring: dict[str, Any],
) -> None:
    """Score over HTTP, and check chat completions as a proxy."""
    settings = Settings(
        host=host,
        port=port,
        allowed_hosts=tuple(allow_host or ()),
        token=token,
        queue=queue,
        deadline=deadline,
        workers=workers,
    )
    require_extra("serve", "`samesay serve`", "fastapi", "uvicorn", "prometheus_client", "httpx2")
    proxy = _proxy_settings(upstream, samples, temperature, extra_body)

    from samesay._checker import Checker
    from samesay._server.run import run

    run(Checker(**scoring), settings, proxy)


def _proxy_settings(
    upstream: str | None, samples: int | None, temperature: float | None, extra_body: str | None
) -> "ProxySettings | None":
    if upstream is None:
        if (samples, temperature, extra_body) != (None, None, None):
            raise SetupError("-n, --temperature and --extra-body need --upstream", "bad-option")
        return None
    from samesay._server.checking import ProxySettings

    fields = parse_extra_body(extra_body or "{}")
    return ProxySettings(upstream, samples, 1.0 if temperature is None else temperature, fields)
