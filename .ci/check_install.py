"""Installs samesay into a clean environment outside the checkout, and runs the main job there."""

import argparse
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LARGEST_MB = 700
LIGHT_EXTRAS = ("serve", "parquet", "excel", "plot", "meteor")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="install from the git URL, not a wheel")
    parser.add_argument(
        "--lowest",
        action="store_true",
        help="add the light extras, and take the lowest versions that pyproject.toml allows",
    )
    parser.add_argument("--python", default=sys.executable)
    given = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ |= {"SAMESAY_CACHE": f"{folder}/cache", "SAMESAY_STORE": f"{folder}/store"}
        source = f"git+{ROOT.as_uri()}" if given.git else build_wheel(folder)
        subprocess.run([given.python, "-m", "venv", folder / "env"], check=True)
        (check_lowest if given.lowest else check_core)(source, folder)


def check_core(source: str | Path, folder: Path) -> None:
    run_python(folder, "-m", "pip", "install", "--quiet", source)
    files = (path for path in (folder / "env").rglob("*") if not path.is_symlink())
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    run_python(folder, ROOT / ".ci/main_job.py")
    print(f"installed size: {megabytes:.0f} MB; the main job runs")
    if megabytes > LARGEST_MB:
        sys.exit(f"the installation is larger than {LARGEST_MB} MB")


def check_lowest(source: str | Path, folder: Path) -> None:
    wanted = [source, *lowest_versions(), "pytest", "hypothesis"]
    run_python(folder, "-m", "pip", "install", "--quiet", "--no-compile", *wanted)
    run_python(folder, ROOT / ".ci/main_job.py", "--extras")
    # An old parser may run well and still read a text otherwise, which would void policies.
    recipes = ROOT / "tests/release/test_recipes.py"
    run_python(
        folder, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", "fast or int8", recipes
    )
    print("the lowest versions run the main job, and give the recorded numbers")


def run_python(folder: Path, *arguments: str | Path) -> None:
    subprocess.run([folder / "env/bin/python", *arguments], check=True, cwd=folder)


def lowest_versions() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = (line for name in LIGHT_EXTRAS for line in project["optional-dependencies"][name])
    pairs = [line.partition(";") for line in (*project["dependencies"], *extras)]
    if unbounded := [package for package, _, _ in pairs if ">=" not in package]:
        sys.exit(f"pyproject.toml gives no minimum for {', '.join(unbounded)}")
    return [
        package.replace(">=", "==") + semicolon + marker for package, semicolon, marker in pairs
    ]


def build_wheel(folder: Path) -> Path:
    """By way of the sdist. Both must hold the whole package, its licences, and nothing else."""
    command = [sys.executable, "-m", "build", "--quiet", "--outdir", folder / "dist", ROOT]
    subprocess.run(command, check=True)
    [path], [sdist_path] = (folder.glob(f"dist/*.{suffix}") for suffix in ("whl", "tar.gz"))
    with zipfile.ZipFile(path) as wheel, tarfile.open(sdist_path) as sdist:
        in_wheel = {re.sub(r".*\.dist-info/(licenses/)?", "", name) for name in wheel.namelist()}
        in_sdist = {name.partition("/")[2].removeprefix("src/") for name in sdist.getnames()}
    files = (file for file in (ROOT / "src/samesay").rglob("[!.]*.*") if file.suffix != ".pyc")
    package = {file.relative_to(ROOT / "src").as_posix() for file in files}
    package |= {"LICENSE", "LICENSES/Apache-2.0.txt"}
    for held, others in (
        (in_wheel, "METADATA WHEEL RECORD entry_points.txt"),
        (in_sdist, "PKG-INFO pyproject.toml README.md .gitignore"),
    ):
        if wrong := held ^ {*package, *others.split()}:
            sys.exit(f"missing from a distribution, or out of place in it: {sorted(wrong)}")
    return path


if __name__ == "__main__":
    main()
