"""samesay download"""

from typing import Any

from samesay._cli.messages import say
from samesay._cli.scoring_flags import with_scoring_flags


@with_scoring_flags
def download(scoring: dict[str, Any]) -> None:
    """Fetch the models that `score` needs with these flags, to work offline later."""
    from samesay._checker import Checker
    from samesay._models.hub import hub_cache
    from samesay._printable import printable
    from samesay._recipe import stored_recipe

    checker = Checker(**scoring)
    checker.load()
    for role in scoring.keys() & {"splitter", "judge", "llm"}:
        scoring[role].load()  # fetches an hf: model, and does nothing for a served one
    parts = stored_recipe(checker.signature).parts()
    roles = [role for role in ("nli", "embedder", "encoder") if getattr(checker.options, role)]
    for role in roles:
        print(printable(f"{role}: {parts[role]}"))
    if roles:
        say(f"ready to work offline. For another machine, copy the models in {hub_cache()}")
    else:
        say("this set-up needs no NLI model and no embedder")
