"""The command against a hub of our own, which can fail as the real one does."""

import hashlib
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest


@pytest.fixture
def hub(tiny_model):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            path = tiny_model("bert") / self.path.rpartition("/")[2]
            known = self.path.startswith("/tests/tiny/resolve/")
            content = path.read_bytes() if known and path.is_file() else b""
            if server.fault == "no network":
                return b""
            self.send_response(200 if content else 404)
            self.send_header("X-Error-Code", "EntryNotFound" if known else "RepoNotFound")
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            content = self.do_HEAD()
            cut = server.fault == "cut short" and "safetensors" in self.path
            self.wfile.write(content[:1000] if cut else content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.fault = [], None
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


# The hub's client waits between its tries, which a test has no use for.
COMMAND = "import time; time.sleep = lambda _: None; import wordweave.__main__"


@pytest.fixture
def align(hub, tmp_path):
    places = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path)}
    return lambda model: subprocess.run(
        [sys.executable, "-c", COMMAND, "align", "-", "--model", model, "--layer", "0"],
        input="a b ||| a b\n",
        env=os.environ | places | {"NO_PROXY": "127.0.0.1"},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("fault", ["no network", "cut short"])
def test_a_failed_download_is_one_line_and_the_next_run_mends_it(hub, align, fault):
    hub.fault = fault
    failed = align("tests/tiny")
    assert failed.returncode == 1
    assert failed.stderr.startswith("error: Cannot download tests/tiny")
    assert failed.stderr.count("\n") == 1

    hub.fault = None
    assert align("tests/tiny").stdout == "0-0 1-1\n"
    hub.requests.clear()
    assert align("tests/tiny").stdout == "0-0 1-1\n"
    assert not hub.requests


@pytest.mark.parametrize("name", ["tests/other", "./no/such/folder"])
def test_an_unknown_model(align, name):
    result = align(name)
    assert result.returncode == 1
    assert result.stderr.startswith(f"error: No model is named {name!r}")
    assert result.stderr.count("\n") == 1
