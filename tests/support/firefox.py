"""Drives a stock Firefox, which Playwright cannot, over WebDriver BiDi."""

import asyncio
import json
import re
import subprocess
from contextlib import asynccontextmanager
from itertools import count

import aiohttp

from tests.support.commands import eventually

ENTER = "\ue007"


@asynccontextmanager
async def running_firefox(program, folder):
    log = folder / "firefox.log"
    command = [program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            address = await asyncio.to_thread(eventually, lambda: re.search(r"ws://\S+", log.read_text()), 60)
            async with aiohttp.ClientSession() as http, http.ws_connect(f"{address[0]}/session") as socket:
                firefox = Firefox(socket)
                await firefox.call("session.new", capabilities={})
                firefox.tab = (await firefox.call("browsingContext.create", type="tab"))["context"]
                yield firefox
        finally:
            process.terminate()


class Firefox:
    def __init__(self, socket):
        self._socket = socket
        self._numbers = count()
        self.tab = None

    async def call(self, method, **parameters):
        await self._socket.send_json({"id": next(self._numbers), "method": method, "params": parameters})
        reply = await self._socket.receive_json(timeout=60)
        assert reply["type"] == "success", reply
        return reply["result"]

    async def open(self, url, width, height):
        await self.call("browsingContext.setViewport", context=self.tab, viewport={"width": width, "height": height})
        await self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    async def evaluate(self, expression):
        """`all(selector)` gives the elements that match."""
        script = (
            f"JSON.stringify(((all) => {expression})((selector) => [...document.querySelectorAll(selector)]) ?? null)"
        )
        reply = await self.call("script.evaluate", expression=script, target={"context": self.tab}, awaitPromise=False)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    async def until(self, expression):
        async with asyncio.timeout(30):
            while not (value := await self.evaluate(expression)):
                await asyncio.sleep(0.05)
        return value

    async def click(self, selector):
        usable = f"all({json.dumps(selector)}).find((found) => found.offsetParent && !found.disabled)"
        box = await self.until(f"{usable}?.getBoundingClientRect()")
        move = {
            "type": "pointerMove",
            "x": round(box["x"] + box["width"] / 2),
            "y": round(box["y"] + box["height"] / 2),
        }
        await self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    async def type(self, text):
        await self._act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    async def _act(self, device, actions):
        await self.call(
            "input.performActions", context=self.tab, actions=[{"type": device, "id": device, "actions": actions}]
        )
