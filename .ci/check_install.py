"""Installs samesay into a clean environment outside the checkout, and runs the main job there."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LARGEST_MB = 700


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="install from the git URL, not a wheel")
    parser.add_argument("--python", default=sys.executable)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = f"git+{ROOT.as_uri()}" if given.git else build_wheel(folder)
        subprocess.run([given.python, "-m", "venv", folder / "env"], check=True)
        subprocess.run([folder / "env/bin/pip", "install", "--quiet", source], check=True)
        files = (path for path in (folder / "env").rglob("*") if not path.is_symlink())
        megabytes = sum(path.stat().st_size for path in files) / 1e6
        score_examples(folder)
    print(f"installed size: {megabytes:.0f} MB; the examples score")
    if megabytes > LARGEST_MB:
        sys.exit(f"the installation is larger than {LARGEST_MB} MB")


def build_wheel(folder: Path) -> Path:
    command = [sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return next((folder / "dist").glob("*.whl"))


def score_examples(folder: Path) -> None:
    shutil.copy(ROOT / "examples/answers.jsonl", folder)
    samesay = folder / "env/bin/samesay"
    for arguments in (
        "score answers.jsonl -o out.jsonl --no-cache",
        "report out.jsonl -o out.html",
    ):
        subprocess.run([samesay, *arguments.split()], check=True, cwd=folder)
    lines = (folder / "out.jsonl").read_text(encoding="utf-8").splitlines()
    risks = {row["id"]: row["samesay"]["risk"] for row in map(json.loads, lines)}
    if not risks["moons"] < 0.5 < risks["capital"]:
        sys.exit(f"the installed samesay gave wrong risks: {risks}")


if __name__ == "__main__":
    main()
