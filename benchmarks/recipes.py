"""Runs the commands of docs/reproducing.md on a few prompts, with models that fit a laptop."""

import argparse
import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from benchmarks.data import DATA, OUT, ROOT, load

# The papers use stock NLI models, as recipe 1 does.
_STOCK = ("--recipe", "1")
GENERATOR = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
LABELLER = "hf:google/flan-t5-base"
NATIVE = DATA / "native"


@cache
def known_facts() -> dict[str, str]:
    """For each entity, the facts that FActScore's annotators found supported by Wikipedia."""
    facts: dict[str, list[str]] = {}
    for row in load("claims_factscore_chatgpt"):
        labelled = zip(row["claims"], row["claim_labels"], strict=True)
        facts.setdefault(row["entity"], []).extend(c for c, label in labelled if label == "S")
    return {entity: " ".join(claims[:12]) for entity, claims in facts.items() if claims}


def samesay(*arguments: object) -> str:
    command = [sys.executable, "-m", "samesay", *map(str, arguments)]
    print("samesay", *command[3:], file=sys.stderr)
    environment = {**os.environ, "SAMESAY_STORE": str(OUT / "recipes" / "store")}
    done = subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True)
    if done.returncode > 1:
        raise SystemExit(done.returncode)
    return done.stdout


def write(source: str, target: Path, *arguments: object) -> Path:
    samesay(source, *arguments, "-o", target, "--overwrite")
    return target


def css(folder: Path, prompts: int, samples: int) -> str:
    files = [NATIVE / "triviaqa_web-train.json", NATIVE / "coqa-dev-v1.0.json", folder / "nq.jsonl"]
    questions = (NATIVE / "NQ-open.dev.jsonl").read_text(encoding="utf-8").splitlines()
    files[2].write_text("\n".join(questions[:prompts]), encoding="utf-8")
    sampling = ["--model", GENERATOR, "-n", samples, "--max-tokens", 12, "--seed", 0, "--logprobs"]
    sampling += ["--system", "Answer in a few words.", "--extra-body", '{"stop": ["\\n"]}']
    rows = write("sample", folder / "css-sampled.jsonl", *files, *sampling)
    rows = write("label", folder / "css-labelled.jsonl", rows, "--by", "rouge-l")
    rows = write(
        "score", folder / "css-scored.jsonl", rows, *_STOCK, "--form", "short", "--method", "all"
    )
    return samesay("evaluate", rows, "--against", "samples", "--format", "markdown")


def gauss(folder: Path, prompts: int, samples: int) -> str:
    names = (NATIVE / "factscore_prompt_entities.txt").read_text(encoding="utf-8").splitlines()
    known = [{"entity": n, "references": [known_facts()[n]]} for n in names if n in known_facts()]
    entities = folder / "prompt_entities.jsonl"
    entities.write_text("\n".join(map(json.dumps, known[:prompts])))
    sampling = ["--model", GENERATOR, "-n", samples, "--max-tokens", 40, "--seed", 0]
    rows = write("sample", folder / "gauss-sampled.jsonl", entities, *sampling)
    labelling = ["--by", "llm-claims", "--model", LABELLER]
    rows = write("label", folder / "gauss-labelled.jsonl", rows, *labelling)
    scoring = ["--preset", "gauss-paper", "--method", "gauss,gauss-atomic,luq-atomic,centrality"]
    rows = write("score", folder / "gauss-scored.jsonl", rows, *_STOCK, *scoring)
    return samesay("evaluate", rows, "--format", "markdown")


def main() -> None:
    recipes = {"css": css, "gauss": gauss}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=recipes)
    parser.add_argument("--prompts", type=int, default=24, help="NQ questions, and entities")
    parser.add_argument("--samples", type=int, default=3)
    options = parser.parse_args()
    folder = OUT / "recipes"
    folder.mkdir(parents=True, exist_ok=True)
    for name in [options.only] if options.only else recipes:
        print(recipes[name](folder, options.prompts, options.samples))


if __name__ == "__main__":
    main()
