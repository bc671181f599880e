"""A scripted OpenAI-compatible server on loopback, in a thread of its own."""

import asyncio
import json
import re
import threading
import time
from dataclasses import dataclass, field
from functools import lru_cache

import uvloop
from aiohttp import web

LONGEST_WAIT_SECONDS = 60


@dataclass
class Script:
    text: str = "An answer."
    reasoning: str = ""
    delay: float = 0.0  # before the first token
    pause: float = 0.0  # between tokens
    status: int = 200
    die_after: int | None = None  # tokens
    finish_reason: str = "stop"
    raw: tuple[int, bytes] | None = None  # a recorded status and body, replayed in small pieces
    headers: dict[str, str] = field(default_factory=dict)  # of an error
    error: object = None  # the body of an error, as a vendor words it
    last_token_waits_for: threading.Event | None = None


def tokens_of(text):
    return re.findall(r"\s*\S+|\s+", text)


def events(*chunks):
    """A script that streams just these chunks."""
    lines = [f"data: {json.dumps(chunk)}\n\n" for chunk in chunks]
    return Script(raw=(200, "".join([*lines, "data: [DONE]\n\n"]).encode()))


def in_turn(*scripts):
    """Plays each script once, and the last from then on."""
    left = list(scripts)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


@lru_cache(maxsize=1024)
def encoded(model, token):
    return f"data: {json.dumps({'model': model, 'choices': [{'delta': {'content': token}}]})}\n\n".encode()


class ScriptedServer:
    def __init__(self, **scripts):
        self.scripts = scripts
        self.requests = []
        self.headers = []
        self.disconnects = 0
        self.listing = None
        self.key = None
        self.gate = lambda request, body: None  # sees every request first, and may answer it with a Script
        self.tls = None
        self.port = 0
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        self._thread.start()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def start(self):
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()

    def stop(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()

    async def _start(self):
        app = web.Application()
        base = "/{base:v1|openai/deployments/[^/]+}"
        app.add_routes([web.get(f"{base}/models", self._models), web.post(f"{base}/chat/completions", self._chat)])
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024, ssl_context=self.tls).start()
        self.port = self._runner.addresses[0][1]

    async def _models(self, request):
        if refusal := self.gate(request, None):
            return web.json_response(refusal.error, status=refusal.status)
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return web.json_response({"error": "Unauthorized"}, status=401)
        return web.json_response(self.listing or {"data": [{"id": name} for name in self.scripts]})

    async def _chat(self, request):
        body = await request.json()
        self.requests.append(body)
        self.headers.append(request.headers)
        script = self.gate(request, body) or self.scripts.get(body["model"]) or Script(status=404)
        script = script(body["messages"][-1]["content"]) if callable(script) else script
        if script.status != 200:
            error = script.error or {"error": {"message": f"{body['model']} is unwell"}}
            return web.json_response(error, status=script.status, headers=script.headers)
        response = web.StreamResponse(status=script.raw[0] if script.raw else 200)
        response.content_type = "text/event-stream"
        try:
            await response.prepare(request)
            if script.raw:
                for start in range(0, len(script.raw[1]), 97):
                    await response.write(script.raw[1][start : start + 97])
                    await asyncio.sleep(0)
            else:
                await self._play(script, body["model"], response)
        except (asyncio.CancelledError, ConnectionError):
            self.disconnects += 1
            raise
        return response

    async def _play(self, script, model, response):
        async def send(**chunk):
            await response.write(f"data: {json.dumps({'model': model, **chunk})}\n\n".encode())

        await send(choices=[{"delta": {"role": "assistant", "content": ""}}])
        await asyncio.sleep(script.delay)
        if script.reasoning:
            await send(choices=[{"delta": {"reasoning": script.reasoning}}])
        tokens = tokens_of(script.text)
        start = time.monotonic()
        for number, token in enumerate(tokens):
            if number == script.die_after:
                return
            if script.last_token_waits_for and number == len(tokens) - 1:
                await asyncio.to_thread(script.last_token_waits_for.wait, LONGEST_WAIT_SECONDS)
            await response.write(encoded(model, token))
            if (ahead := start + (number + 1) * script.pause - time.monotonic()) > 0:
                await asyncio.sleep(ahead)
        finish = {"choices": [{"delta": {}, "finish_reason": script.finish_reason}]}
        usage = {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": len(tokens)}}
        await response.write_eof(
            f"data: {json.dumps(finish)}\n\ndata: {json.dumps(usage)}\n\ndata: [DONE]\n\n".encode()
        )
