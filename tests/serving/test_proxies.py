import os

import pytest

from serving.chat import Endpoint, Failure, ModelError
from serving.client import ChatClient
from serving.proxies import proxy_for
from tests.support.proxy import Proxy


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("url", "proxy"),
    [
        ("https://api.oak.test/v1", "http://secure.test:3128"),
        ("http://api.oak.test/v1", "http://plain.test:3128"),
        ("https://gpu-1.campus.test:8443/v1", None),
        ("https://notcampus.test/v1", "http://secure.test:3128"),
        ("http://192.0.2.7:8000/v1", None),
        ("http://localhost:11434/v1", None),
        ("http://127.0.0.1:8000/v1", None),
        ("http://[::1]:8000/v1", None),
    ],
)
def test_the_environment_chooses_the_proxy(monkeypatch, url, proxy):
    monkeypatch.setenv("HTTPS_PROXY", "http://secure.test:3128")
    monkeypatch.setenv("http_proxy", "plain.test:3128")
    monkeypatch.setenv("NO_PROXY", ".campus.test, 192.0.2.7")
    assert proxy_for(url) == proxy


async def test_a_proxy_that_refuses_is_named_as_the_cause_without_its_password(monkeypatch):
    with Proxy(None) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://ann:secret@127.0.0.1:{proxy.port}")
        async with ChatClient() as client:
            with pytest.raises(ModelError) as raised:
                await client.probe(Endpoint("https://api.oak.test/v1", "oak"))
    assert (raised.value.failure, raised.value.detail) == (Failure.UNREACHABLE, "the proxy answered HTTP 407")


async def test_nor_is_a_password_that_breaks_the_proxys_url_repeated(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://ann:sec/ret@127.0.0.1:9")
    async with ChatClient() as client:
        with pytest.raises(ModelError) as raised:
            await client.probe(Endpoint("https://api.oak.test/v1", "oak"))
    assert "malformed" in raised.value.detail and "sec" not in raised.value.detail
