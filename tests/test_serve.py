"""`open` and `serve`."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support.programs import BUILD, environment

MODELS = {
    ".gitignore": "/logs/\n",
    "models/orders.sql": "select 1 as id, 2 as amount",
    "models/logs/totals.sql": "select sum(amount) as total from {{ ref('orders') }}",
}


class Server:
    def __init__(self, process):
        self.process = process
        lines = iter(process.stdout.readline, "}\n")
        self.url = json.loads("".join(takewhile(bool, lines)) + "}")["url"]
        self.port = urlsplit(self.url).port

    def ask(self, path, method="GET", **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def status(self):
        return json.loads(self.ask("/status.json")[1])

    def status_after(self, earlier):
        """Files are not looked at on every request."""
        for _ in range(600):
            if (status := self.status()) != earlier:
                return status
            time.sleep(0.05)
        raise AssertionError("the edit was not noticed")


@contextmanager
def serving(project, **env):
    command = [BUILD / "downwind", "serve", "--port", "0", "--json"]
    with subprocess.Popen(
        command, cwd=project.path, env=environment(env), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield Server(process)
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait(30)) == ("", 0)


@pytest.fixture
def server(dbt_project):
    dbt_project.write(MODELS)
    with serving(dbt_project) as started:
        yield started


def test_it_serves_the_page_and_its_data_and_nothing_else(server, dbt_project):
    assert not (dbt_project.path / "downwind-out").exists()
    dbt_project.downwind("build")
    data = (dbt_project.path / "downwind-out/explain.json").read_text()
    assert server.ask("/explain.json?x=1") == (200, data)
    assert data.partition('], "details": ')[0] in server.ask("/")[1]
    assert server.ask("/graph.html", "HEAD") == (200, "")
    for path in ("/profiles.yml", "/../profiles.yml", "/downwind-out/graph.json", "/graph.json"):
        assert server.ask(path)[0] == 404
    assert server.ask("/", "POST")[0] == 405


def test_only_a_local_host_is_answered(server):
    for host in ("localhost", f"LOCALHOST:{server.port}", "127.0.0.1:1", "[::1]:80"):
        assert server.ask("/", Host=host)[0] == 200
    for host in ("example.invalid", "localhost.example.invalid", "localhost:x@example.invalid", ""):
        assert server.ask("/", Host=host) == (403, "403 Forbidden\n")


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="needs Linux")
def test_it_listens_on_loopback_only(server):
    lines = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    own = [line[1] for line in lines if line[3] == "0A" and line[1].endswith(f":{server.port:04X}")]
    assert own == [f"0100007F:{server.port:04X}"]


def test_bad_and_idle_clients_do_not_hold_up_others(server):
    def connect():
        return socket.create_connection(("127.0.0.1", server.port), timeout=30)

    with ExitStack() as idle:
        for _ in range(40):
            idle.enter_context(connect()).sendall(b"GET / HT")
        for request, status in [
            (b"\x00\xff\r\n\r\n", b"400"),
            (b"GET / HTTP/1.0\r\n\r\n", b"403"),
            (b"GET / HTTP/1.1\r\nHost: example.invalid\r\nHost: localhost\r\n\r\n", b"403"),
        ]:
            with connect() as client:
                client.sendall(request)
                assert client.recv(100).split()[1] == status
        with connect() as client:
            client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert server.ask("/")[0] == 200


def test_the_page_follows_edits_and_outlasts_a_broken_project(server, dbt_project, viewer):
    viewer.open(server.url, "node=totals&column=total")
    formula, banner = viewer.section("Formula").locator(".sql"), viewer.page.get_by_role("alert")
    expect(formula).to_have_text("SUM(orders.amount)")
    dbt_project.write(
        {"models/logs/totals.sql": "select max(id) as total from {{ ref('orders') }}"}
    )
    expect(formula).to_have_text("MAX(orders.id)", timeout=30_000)

    good = (dbt_project.path / "dbt_project.yml").read_text()
    dbt_project.write({"dbt_project.yml": "name: ["})
    expect(banner).to_contain_text("dbt_project.yml:", timeout=30_000)
    viewer.page.reload()
    expect(banner).to_contain_text("last good state", timeout=30_000)
    expect(formula).to_have_text("MAX(orders.id)")

    dbt_project.write({"dbt_project.yml": good, "models/logs/totals.sql": None})
    expect(viewer.panel).to_contain_text("names totals, which is not here", timeout=30_000)
    expect(banner).to_be_empty()
    assert all(url.startswith(server.url) for url in viewer.requests)
    viewer.page.goto("about:blank")


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="needs Linux")
def test_memory_stays_flat(dbt_project):
    columns = ", ".join(f"{n} as c{n}" for n in range(40))
    dbt_project.write({f"models/m{n}.sql": f"select {columns}" for n in range(40)})
    # A sanitizer holds back freed memory on purpose.
    with serving(dbt_project, ASAN_OPTIONS="quarantine_size_mb=0") as server:
        process = Path(f"/proc/{server.process.pid}")
        megabytes, descriptors, status = [], [], server.status()
        for edit in range(24):
            dbt_project.write({"models/edited.sql": f"select {edit} as x"})
            status = server.status_after(status)
            pages = int((process / "statm").read_text().split()[1])
            megabytes.append(pages * os.sysconf("SC_PAGESIZE") / 2**20)
            descriptors.append(len(list((process / "fd").iterdir())))
    # A thread may take one more huge page, of 2 MB, at any time.
    assert min(megabytes[-6:]) - max(megabytes[:10]) < 3
    assert min(descriptors[-6:]) <= max(descriptors[:10])


def test_serve_refuses_to_start_with_a_reason(server, dbt_project):
    taken = dbt_project.downwind("serve", "--port", str(server.port), code=3)
    assert f"cannot listen on port {server.port}" in taken.stderr
    assert "from 0 to 65535" in dbt_project.downwind("serve", "--port", "70000", code=3).stderr
    dbt_project.write({"dbt_project.yml": "name: ["})
    broken = dbt_project.downwind("serve", "--port", "0", "--json", code=3)
    assert broken.json["path"] == "dbt_project.yml"


def test_open_writes_a_fresh_page_and_hands_it_to_the_browser(dbt_project, tmp_path):
    dbt_project.write(MODELS)
    dbt_project.downwind("build")
    dbt_project.write({"models/later.sql": "select 1 as x"})
    seen = tmp_path / "seen.html"
    opened = dbt_project.downwind("open", "--json", env={"BROWSER": f"false:cp %s {seen}"})
    assert opened.json == {"format_version": 1, "page": "downwind-out/graph.html"}
    assert "model.shop.later" in seen.read_text()

    failed = dbt_project.downwind("open", env={"BROWSER": "no-such-browser"}, code=3)
    assert "'no-such-browser' failed" in failed.stderr
    assert "downwind-out/graph.html yourself" in failed.stderr
