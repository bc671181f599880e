"""Finds the proxy for a server, from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`.

aiohttp's `trust_env` would do so in a thread on every request, would proxy the engines on this machine, and would
fail a request that has a key if `.netrc` has a password for its host.
"""

from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass


def proxy_for(url: str) -> str | None:
    """Returns the URL of the proxy through which to reach `url`, or None to connect directly."""
    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    if not proxy:
        return None
    if _is_this_machine(parts.hostname or "") or proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
