"""A program that uses the arena's Gradio events, and can send what no page would."""

import json
import secrets

import aiohttp

from tests.support.replies import events_of, notice_in


class Volunteer:
    def __init__(self, url, headers=None):
        self.url = url
        self.ticket = ""
        self.notice = ""
        self.received = ""
        self._headers = headers
        self.page = secrets.token_hex(6)

    async def __aenter__(self):
        self.session = aiohttp.ClientSession(self.url, cookie_jar=aiohttp.CookieJar(unsafe=True), headers=self._headers)
        async with self.session.get("/config") as response:
            config = await response.json()
        self.events = {event["api_name"]: event for event in config["dependencies"]}
        return self

    async def __aexit__(self, *_):
        await self.session.close()

    async def messages(self, name, *data):
        session = self.page
        request = {"fn_index": self.events[name]["id"], "data": data, "session_hash": session}
        if not self.events[name]["queue"]:
            async with self.session.post("/gradio_api/run/predict", json=request) as response:
                response.raise_for_status()
                self.received += await response.text()
                self._note(await response.json())
            return
        async with self.session.post("/gradio_api/queue/join", json=request) as response:
            response.raise_for_status()
        async with self.session.get("/gradio_api/queue/data", params={"session_hash": session}) as response:
            async for event in events_of(response):
                self.received += event
                message = json.loads(event)
                if message["msg"] == "process_completed":
                    assert message["success"], message
                    self._note(message["output"])
                yield message

    async def do(self, name, *data):
        """Runs an event to its end, and returns the notice that it left on the page."""
        async for _ in self.messages(name, *data):
            pass
        return self.notice

    async def ask(self, prompt):
        return await self.do("ask", prompt, self.ticket)

    async def vote(self, verdict="model_a"):
        return await self.do(f"vote_{verdict}", self.ticket)

    def _note(self, output):
        if len(data := output["data"]) == 4:
            *self.panes, self.panel, self.ticket = data
            self.notice = notice_in(self.panel)
