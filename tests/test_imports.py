"""What imports what: never in a circle, and on a rerun nothing that only scoring needs."""

import json
import subprocess
import sys
from graphlib import TopologicalSorter
from uuid import uuid4

import grimp


def test_imports_have_no_cycle():
    """Not even for types, or inside a function."""
    graph = grimp.build_graph("samesay", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert "samesay._scoring.pipeline" in imports["samesay._checker"]
    # Raises CycleError, which names the modules.
    TopologicalSorter(imports).prepare()


# What only a row that is not in the cache needs, or another command or format.
NOT_FOR_A_RERUN = (
    *("numpy", "scipy", "onnx", "onnxruntime", "tokenizers", "huggingface_hub", "joblib", "torch"),
    *("rich", "jinja2", "httpx2", "asyncio", "chardet", "markdown_it", "sqlglot"),
    *(f"samesay._{name}" for name in ("reading", "values", "evidence", "risk", "recipe1", "llm")),
)
LIST_MODULES = """
import atexit, sys
from samesay._cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""


def run_command(*arguments):
    """The command's output, and the modules that it imported."""
    command = [sys.executable, "-c", LIST_MODULES, *map(str, arguments)]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    return run.stdout, set(run.stderr.splitlines()[-1].split())


def test_a_rerun_imports_nothing_that_scores(tmp_path):
    # The tests' cache may be kept between runs, and the first run must miss it.
    rows = [
        {"prompt": f"Capital of France? {uuid4()}", "response": "Paris", "samples": ["Lyon"]},
        {"response": "It opened in 1889.", "context": "The tower opened in 1889."},
    ]
    source = tmp_path / "rows.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    call = ("score", source, "--column", "response=response", "--preset", "default", "--cache")
    (first, cold), (again, warm) = run_command(*call), run_command(*call)
    assert again == first and len(first.splitlines()) == 2
    assert {"numpy", "onnxruntime", "samesay._reading"} <= cold
    assert not warm.intersection(NOT_FOR_A_RERUN)


def test_loading_a_checker_imports_what_its_rows_need():
    """Rows run on threads, where two imports of one package can meet half-way."""
    program = """
import sys, samesay
checker = samesay.Checker(preset="fast", method="all")
checker.load()
loaded = set(sys.modules)
checker.score("Paris", ["Paris", "Lyon"], context="Paris is the capital.")
print(*(name for name in set(sys.modules) - loaded if name.startswith("samesay._")))
"""
    late = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not [name for name in late if not name.startswith("samesay._files")]
