"""What users mostly do, with the installed `samesay` command, in the current folder.

check_install.py runs it in a clean environment. With --extras it also uses each light extra.
"""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMESAY = Path(sys.executable).with_name("samesay")
sys.path.append(str(ROOT / "tests"))

# Model-written, as are the other rows here.
GROUNDED = {
    "response": "Delivery takes five days. Refunds are given within 60 days.",
    "context": ["Delivery takes five days.", "Refunds are given within 30 days."],
}
TABLE = [
    {
        "prompt": prompt,
        "response": response,
        "samples": json.dumps([sample] * 10, ensure_ascii=False),
    }
    for prompt, response, sample in (
        ("Où se trouve le château de la forêt, à côté de la rivière ?", "À Orléans", "À Orléans"),
        ("Quel été fut le plus chaud, d’après les élèves du lycée ?", "1976", "2003"),
    )
]


def samesay(line, *more):
    command = [SAMESAY, *line.split(), *more]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def read(name):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def write(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def score_with_the_default_models():
    write("grounded.jsonl", [GROUNDED])
    samesay("score examples/answers.jsonl examples/chat.jsonl grounded.jsonl -o scored.jsonl")
    *examples, grounded = read("scored.jsonl")
    risks = {row["id"]: row["samesay"]["risk"] for row in examples}
    assert risks["moons"] < 0.5 < risks["capital"], risks
    statuses = [claim["status"] for claim in grounded["samesay"]["claims"]]
    assert statuses == ["supported", "contradicted"], statuses
    samesay("report scored.jsonl -o report.html")
    assert "Refunds are given within 30 days." in Path("report.html").read_text(encoding="utf-8")


def score_table(name):
    samesay(f"score {name} --preset fast -o {name}.jsonl")
    steady, unsteady = rows = read(f"{name}.jsonl")
    assert [row["prompt"] for row in rows] == [row["prompt"] for row in TABLE], rows
    assert steady["samesay"]["risk"] < 0.5 < unsteady["samesay"]["risk"], rows


def score_a_windows_csv():
    with Path("table.csv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([TABLE[0], *(row.values() for row in TABLE)])
    score_table("table.csv")


def calibrate_and_decide():
    samesay("score examples/labelled.jsonl --preset fast -o labelled.jsonl")
    samesay("calibrate labelled.jsonl --max-error 0.2 --fit -o policy.json")
    samesay("score table.csv --policy policy.json -o decided.jsonl")
    actions = [row["samesay"]["decision"]["action"] for row in read("decided.jsonl")]
    assert actions == ["answer", "abstain"], actions


def draw_answers():
    from mock_chat import MockChat

    write("prompts.jsonl", [{"prompt": "Who built the mill?"}])
    with MockChat("Ada Quill") as server:
        model = f"--model mock --base-url {server.url} -n 3"
        asked = json.loads(samesay(f"ask {model} --preset fast --json", "Who built the dam?"))
        samesay(f"sample prompts.jsonl {model} -o sampled.jsonl")
    assert asked["samples"] == read("sampled.jsonl")[0]["samples"] == ["Ada Quill"] * 3


def use_parquet():
    from pyarrow import parquet

    samesay("score table.csv --preset fast -o table.parquet")
    assert parquet.read_table("table.parquet")["samesay.form"].to_pylist() == ["short"] * 2
    score_table("table.parquet")


def use_excel():
    from openpyxl import Workbook

    book = Workbook()
    for cells in (TABLE[0], *(row.values() for row in TABLE)):
        book.active.append(list(cells))
    book.save("table.xlsx")
    score_table("table.xlsx")


def evaluate_with_plots():
    samesay("evaluate labelled.jsonl --draws 20 --plots plots -o evaluation.json")
    assert any(Path("plots").iterdir())


def label_by_meteor():
    answers = ("The bridges were built of stone", "Nobody knows")
    write(
        "open.jsonl", [{"response": a, "references": ["A bridge built of stone"]} for a in answers]
    )
    samesay("label open.jsonl --by meteor -o judged.jsonl")
    assert [row["correct"] for row in read("judged.jsonl")] == [1, 0]


def serve():
    from mock_chat import MockChat
    from serving import serving

    chat = {"model": "mock", "messages": [{"role": "user", "content": "Who built the mill?"}]}
    with MockChat("Ada Quill") as upstream, serving("--upstream", upstream.url) as server:
        assert server.score(GROUNDED).json()["samesay"] == read("scored.jsonl")[-1]["samesay"]
        assert server.client.post("/v1/chat/completions", json=chat).json()["samesay"]["risk"] < 0.5
        for page in ("/", "/openapi.json", "/metrics"):
            server.client.get(page).raise_for_status()
        assert server.client.get("/nowhere").status_code == 404


if __name__ == "__main__":
    shutil.copytree(ROOT / "examples", "examples")
    score_with_the_default_models()
    score_a_windows_csv()
    calibrate_and_decide()
    draw_answers()
    if "--extras" in sys.argv:
        use_parquet()
        use_excel()
        evaluate_with_plots()
        label_by_meteor()
        serve()
