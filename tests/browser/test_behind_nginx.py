"""A real nginx, with the configuration that docs/deployment.md gives."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.commands import ArenaProcess, eventually, write_config

MANUAL = Path(__file__).parents[2] / "docs" / "deployment.md"


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def host(models, tmp_path, unavailable):
    """One host, with an arena at its root and another under /arena/. Gives its URL and the two arenas."""
    nginx = shutil.which("nginx") or unavailable("there is no nginx")
    entrants = [{"name": name, "url": models.url} for name in models.scripts]
    for name in ("top", "sub"):
        (tmp_path / name).mkdir()
        write_config(tmp_path / name / "arena.toml", entrants, '[access]\ntrusted_proxies = ["127.0.0.1"]')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with ArenaProcess(tmp_path / "top") as top, ArenaProcess(tmp_path / "sub") as sub:
        site, location = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
        site = re.sub(r":786\d", f":{top.port}", site).replace("listen 80;", f"listen 127.0.0.1:{port};")
        location = location.replace("http://arena", sub.url)
        site = site.replace("location / {", f"{location}\nlocation / {{")
        folders = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        frame = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders} {site} }}"
        (tmp_path / "nginx.conf").write_text(frame)
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
            try:
                eventually(lambda: is_listening(port))
                yield f"http://127.0.0.1:{port}", top, sub
            finally:
                process.terminate()


def test_an_arena_on_a_sub_path_works_and_keeps_its_voters_apart_from_its_neighbours(host, script, visit):
    url, top, sub = host
    ann = visit(f"{url}/").agree()
    ann.ask("At the top?")

    ann.requests.clear()
    ann.page.goto(f"{url}/arena")
    ann.agree().ask("Further down?")
    ann.page.reload()
    ann["vote-a"].click()
    expect(ann["reveal"]).to_contain_text("Your vote is saved")
    ann.open_tab("History")
    with ann.page.expect_download() as download:
        ann["download"].click()
    assert "Further down?" in download.value.path().read_text()
    assert [own for own in ann.requests if not own.startswith((f"{url}/arena", "data:"))] == []

    ann.page.goto(f"{url}/")
    ann["vote-b"].click()
    expect(ann["reveal"]).to_contain_text("Your vote is saved")
    votes = [arena.query("SELECT prompt FROM vote_log") for arena in (top, sub)]
    assert votes == [[{"prompt": "At the top?"}], [{"prompt": "Further down?"}]]
