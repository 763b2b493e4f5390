"""Downloading UJI v2, from a local server that holds a synthetic stand-in."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from core.ink import download
from core.insights import published
from core.workspace import datasets
from tests.helpers import ROOT, zipped


@pytest.fixture
def mirror(small, monkeypatch):
    """It drops the first `drops` connections half way. The real address is never used."""
    lines = []
    for label, samples in small.characters.items():
        for i, sample in enumerate(samples[:20]):
            drawn = [np.rint(100 * stroke).astype(int) for stroke in small.strokes(sample)]
            lines += [f"WORD {label} trn_UJI_W{i // 2:02}-0{i % 2 + 1}", f"NUMSTROKES {len(drawn)}"]
            lines += [f"POINTS {len(s)} # {' '.join(map(str, s.ravel()))}" for s in drawn]
    body = zipped(
        {"ujipenchars2.txt": "\n".join(lines), "uji2.names": "Like\n" + "\n".join(lines[:2])}
    )

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(200 if self.path == "/uji.zip" else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if server.requests <= server.drops else body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = server.drops = 0
        server.url = f"http://127.0.0.1:{server.server_port}/uji.zip"
        local = replace(download.UJI, url=server.url, sha256=hashlib.sha256(body).hexdigest())
        monkeypatch.setattr(download, "UJI", local)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_download_is_checked_and_imported_once_despite_a_dropped_connection(
    cli, mirror, workspace
):
    mirror.drops = 1
    assert [cli("download")[0], cli("download", "uji-v2")[0], mirror.requests] == [0, 0, 3]
    (dataset,) = datasets.list_datasets(workspace)
    assert (dataset.name, dataset.samples, dataset.writers) == ("UJI Pen Characters v2", 60, 10)


def test_a_failed_download_says_why_and_keeps_nothing(cli, mirror, workspace, tmp_path):
    def failure(*flags):
        status, _, said = cli("download", *flags)
        assert status == 1
        return said

    assert "checksum is" in failure("--sha256", "0" * 64)
    assert "404" in failure("--url", mirror.url + ".gone")
    assert "not a web address" in failure("--url", (tmp_path / "uji.zip").as_uri())
    mirror.drops = 99
    assert "the connection dropped" in failure()
    assert datasets.list_datasets(workspace) == []


def test_the_data_page_fetches_only_on_a_click_and_shows_a_failure(mirror, workspace):
    mirror.drops = 99
    app = AppTest.from_file(ROOT / "pages/data.py", default_timeout=60).run()
    assert mirror.requests == 0
    next(button for button in app.button if button.label == "Download UJI v2").click().run()
    assert "the connection dropped" in app.error[0].value
    assert datasets.list_datasets(workspace) == []


def test_the_metrics_page_sets_the_thesis_beside_a_run_on_uji(cli, mirror, tmp_path):
    cli("download")
    cli("styles", download.UJI.name, "--out", tmp_path / "out")
    app = AppTest.from_file(ROOT / "pages/metrics.py", default_timeout=60).run()
    app.toggle("thesis").set_value(True).run()
    table = app.dataframe[0].value
    assert table.index.tolist() == ["Mean", "b", "s", "z"]
    assert table.loc["z", ["Before, thesis", "After, thesis"]].tolist() == [0.21, -0.14]
    assert table["Before, this run"].notna().all()
    assert "cannot rank" in app.markdown[0].value and "all 120 samples" in app.warning[0].value
    assert "Korovai" in app.caption[-1].value and len(published.figures()) == 52
