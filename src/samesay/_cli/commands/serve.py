"""`samesay serve`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from samesay._cli.llm_flags import parse_extra_body, read_headers
from samesay._cli.scoring_flags import with_scoring_flags
from samesay._errors import SetupError, require_extra
from samesay._server.settings import Settings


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
        Option(
            metavar="URL", help="Also be a proxy for this server of OpenAI's or Anthropic's API."
        ),
    ] = None,
    # Not named `header`, which the scoring flags would pass to the server of a judge.
    upstream_header: Annotated[
        list[str] | None,
        Option(
            "--header",
            metavar="'NAME: VALUE'",
            help="Proxy: a header for every request to the upstream. May be repeated.",
        ),
    ] = None,
    samples: Annotated[
        int | None,
        Option(
            "--samples",
            "-n",
            min=0,
            metavar="N",
            help="Proxy: samples for each answer. Default: the policy's, or 10. 0 "
            "checks against documents alone.",
        ),
    ] = None,
    temperature: Annotated[
        float | None, Option(metavar="T", help="Proxy: the samples' temperature. Default: 1.")
    ] = None,
    extra_body: Annotated[
        str | None, Option(metavar="JSON", help="Proxy: more fields for the samples' requests.")
    ] = None,
    samples_after: Annotated[
        bool,
        Option(
            "--samples-after",
            help="Proxy: draw the samples after the answer, not beside it, for prompt caching.",
        ),
    ] = False,
    shadow: Annotated[
        bool, Option("--shadow", help="Proxy: send each reply untouched, and check it afterwards.")
    ] = False,
    share: Annotated[
        float | None, Option(metavar="0..1", help="Proxy: the share of answers to check.")
    ] = None,
    log: Annotated[
        Path | None,
        Option(metavar="FILE", help="Append each scored row, with its text, as JSON Lines."),
    ] = None,
    scoring: dict[str, Any],
) -> None:
    """Score over HTTP, and check a model's answers as a proxy."""
    settings = Settings(
        host=host,
        port=port,
        allowed_hosts=tuple(allow_host or ()),
        token=token,
        queue=queue,
        deadline=deadline,
        workers=workers,
        log=log,
    )
    require_extra("serve", "`samesay serve`", "fastapi", "uvicorn", "prometheus_client", "httpx2")
    of_proxy = {
        "--header": upstream_header or None,
        "-n": samples,
        "--temperature": temperature,
        "--extra-body": extra_body,
        "--samples-after": samples_after or None,
        "--shadow": shadow or None,
        "--share": share,
    }
    given = [flag for flag, value in of_proxy.items() if value is not None]
    if given and upstream is None:
        raise SetupError(f"flags of the proxy need --upstream: {', '.join(given)}", "bad-option")

    from samesay._checker import Checker
    from samesay._server.checking import ProxySettings
    from samesay._server.run import run

    proxy = None
    if upstream is not None:
        proxy = ProxySettings(
            upstream,
            samples,
            1.0 if temperature is None else temperature,
            parse_extra_body(extra_body or "{}"),
            headers=read_headers(upstream_header) or {},
            samples_after=samples_after,
            shadow=shadow,
            share=1.0 if share is None else share,
        )
    run(Checker(**scoring), settings, proxy)
