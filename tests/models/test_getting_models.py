"""Downloads, against a hub on loopback, and models that cannot be had."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import run_samesay, write_jsonl

from samesay._errors import SetupError
from samesay._models import Runtime, open_embedder
from samesay._models.hub import is_cached_or_absent
from samesay._options import STOCK_EMBEDDER

CPU = Runtime(device="cpu", cache=False)
COMMIT = "c0ffee" + "0" * 34


@pytest.fixture(scope="module")
def minilm():
    return open_embedder(STOCK_EMBEDDER, CPU)._checkpoint.folder


@pytest.fixture
def hub(minilm, tmp_path):
    """Offers the default embedder as `someone/copy`, beside files that must not be fetched."""
    files = {p.relative_to(minilm).as_posix(): p for p in minilm.rglob("*") if p.is_file()}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.partition("/resolve/")[2].partition("/")[2]
            server.asked.add(name)
            if self.path.startswith("/api/models/someone/copy/tree/"):
                tree = [{"type": "file", "path": n, "size": 1, "oid": "0"} for n in server.listed]
                body = json.dumps(tree).encode()
            elif self.path.startswith("/api/models/someone/copy"):
                siblings = [{"rfilename": name} for name in server.listed]
                info = {"id": "someone/copy", "sha": COMMIT, "siblings": siblings}
                body = json.dumps(info).encode()
            else:
                body = files[name].read_bytes() if name in files.keys() - server.withheld else b""
            self.send_response(200 if body else 404)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(name.encode()).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.withheld = set(), set()
        server.listed = [*files, "pytorch_model.bin", "modeling.py", "onnx/model.onnx"]
        server.env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        }
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_a_broken_download_is_finished_and_then_works_offline(hub, tmp_path):
    flags = ["--preset", "fast", "--embedder", "someone/copy", "--device", "cpu"]
    hub.withheld.add("model.safetensors")
    assert run_samesay("download", *flags, env=hub.env).returncode == 2
    hub.withheld.clear()
    run = run_samesay("download", *flags, env=hub.env)
    assert (run.returncode, run.stdout) == (0, "embedder: someone/copy@c0ffee0\n"), run.stderr
    assert "Fetching" not in run.stderr
    assert "1_Pooling/config.json" in hub.asked
    assert not hub.asked & {"pytorch_model.bin", "modeling.py", "onnx/model.onnx"}

    hub.asked.clear()
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"response": "Oslo", "samples": ["Bergen"]}])
    run = run_samesay("score", rows, *flags, "--method", "css-deg", env=hub.env)
    assert "embedder:someone/copy@c0ffee0" in json.loads(run.stdout)["samesay"]["signature"]
    assert not hub.asked


def test_an_embedder_that_has_no_pooling_files_is_asked_for_once(hub):
    hub.listed.remove("modules.json")
    flags = ["--preset", "fast", "--embedder", "someone/copy", "--device", "cpu"]
    assert run_samesay("download", *flags, env=hub.env).returncode == 0
    hub.asked.clear()
    assert run_samesay("download", *flags, env=hub.env).returncode == 0
    assert not hub.asked


@pytest.mark.parametrize(("offline", "cause"), [("0", "answered 404"), ("1", "samesay download")])
def test_a_model_that_cannot_be_had_is_one_line(hub, offline, cause):
    flags = ["--preset", "fast", "--nli", "nobody/nothing"]
    run = run_samesay("download", *flags, env={**hub.env, "HF_HUB_OFFLINE": offline})
    [line] = run.stderr.splitlines()
    assert run.returncode == 2
    assert line.startswith("error: cannot get the model nobody/nothing")
    assert cause in line


def test_a_cache_of_release_0_1_0_still_says_which_files_are_absent(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    absent = tmp_path / "models--someone--copy" / ".no_exist" / COMMIT
    absent.mkdir(parents=True)
    assert not is_cached_or_absent("someone/copy", COMMIT, "modules.json")
    (absent / "modules.json").touch()
    assert is_cached_or_absent("someone/copy", COMMIT, "modules.json")


@pytest.mark.parametrize("name", ["", "./missing", "a/b/c", "two words", "a/b@../x", "x" * 5000])
def test_a_name_that_is_no_model_is_refused_without_the_network(name):
    with pytest.raises(SetupError, match="neither a folder nor a hub name"):
        open_embedder(name, CPU)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"config.json": None}, "no usable config.json"),
        ({"config.json": b"{"}, "cannot read .*config.json"),
        ({"model.safetensors": None, "pytorch_model.bin": b"x"}, "does not load pickled"),
        ({"model.safetensors": b"version https://git-lfs"}, "not a safetensors file"),
        ({"tokenizer.json": b"[]"}, "cannot load the model"),
        ({"tokenizer.json": None}, "neither tokenizer.json nor a vocabulary"),
    ],
)
def test_a_broken_folder_is_explained(minilm, tmp_path, files, message):
    for name in ("config.json", "tokenizer.json"):
        shutil.copy(minilm / name, tmp_path)
    (tmp_path / "model.safetensors").write_bytes((2).to_bytes(8, "little") + b"{}")
    for name, content in files.items():
        (tmp_path / name).write_bytes(content) if content else (tmp_path / name).unlink()
    with pytest.raises(SetupError, match=message):
        open_embedder(tmp_path, CPU).load()
