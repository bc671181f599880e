import json
import re
import traceback
from contextlib import aclosing
from pathlib import Path

import pytest

from serving.chat import Endpoint, Failure, Finish, ModelError, Sampling
from serving.client import ChatClient
from tests.support.commands import eventually
from tests.support.scripted import Script

TRANSCRIPTS = Path(__file__).parent / "transcripts"
SAMPLING = Sampling(temperature=0.7, top_p=0.9, max_tokens=50)
PROMPT = [{"role": "user", "content": "hi"}]
PARIS = "The capital of France is Paris."


def recorded(name):
    text = (TRANSCRIPTS / f"{name}.txt").read_text()
    status = re.search(r"^< HTTP (\d+)", text, re.MULTILINE)
    if status is None:
        return 200, text.encode()
    _headers, body = text.split("\n\n", 1)
    return int(status[1]), body.encode()


async def answer(server, silence=5, key=None, sampling=SAMPLING):
    async with ChatClient() as client:
        endpoint = Endpoint(server.url, "ash", key)
        events = client.stream(endpoint, PROMPT, sampling, first_token_seconds=silence, stall_seconds=silence)
        *deltas, finish = [event async for event in events]
    return "".join(delta.text for delta in deltas), "".join(delta.reasoning for delta in deltas), finish


async def failure(server, **options):
    with pytest.raises(ModelError) as raised:
        await answer(server, **options)
    return raised.value


@pytest.mark.parametrize(
    ("name", "text", "reasoning", "finish"),
    [
        ("vllm/stream_ok", PARIS, "", Finish("stop")),
        ("vllm/stream_usage", PARIS, "", Finish("stop", 37, 8)),
        ("vllm/stream_think_no_parser", "Paris", "easy", Finish("stop")),
        ("llama-server/stream_ok", PARIS, "", Finish("stop")),
        ("llama-server/stream_usage", PARIS, "", Finish("stop", 37, 8)),
        ("llama-server/404", "hi there!", "", Finish("stop")),
    ],
)
async def test_recorded_answers_are_read_whole(server, name, text, reasoning, finish):
    server.scripts["ash"] = Script(raw=recorded(name))
    own_text, own_reasoning, own_finish = await answer(server)
    assert (own_text[: len(text)], own_reasoning, own_finish) == (text, reasoning, finish)


async def test_the_token_that_comes_with_the_finish_reason_is_marked_last(server):
    server.scripts["ash"] = Script(raw=recorded("vllm/stream_length"))
    async with ChatClient() as client:
        events = client.stream(Endpoint(server.url, "ash"), PROMPT, SAMPLING, first_token_seconds=5, stall_seconds=5)
        *earlier, last, _ = [event async for event in events]
    assert last.last and not any(delta.last for delta in earlier)


@pytest.mark.parametrize("name", ["vllm/stream_length", "llama-server/stream_length", "transformers-serve/stream_ok"])
async def test_recorded_answers_cut_at_the_limit_keep_their_last_token(server, name):
    server.scripts["ash"] = Script(raw=recorded(name))
    text, _, finish = await answer(server)
    assert text.startswith("Once upon a time")
    assert finish.reason == "length"


async def test_a_reply_can_be_reasoning_alone(server):
    server.scripts["ash"] = Script(raw=recorded("vllm/stream_reasoning_and_generation_config_cap"))
    text, reasoning, finish = await answer(server)
    assert (text, reasoning[:9], finish.completion_tokens) == ("", "Once upon", 12)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("vllm/401", Failure.UNAUTHORISED),
        ("vllm/404", Failure.UNKNOWN_MODEL),
        ("vllm/bad_param", Failure.REJECTED),
        ("vllm/context_overflow", Failure.TOO_LONG),
        ("vllm/context_overflow_max_tokens", Failure.TOO_LONG),
        ("vllm/stream_error_midstream", Failure.SERVER_ERROR),
        ("llama-server/401", Failure.UNAUTHORISED),
        ("llama-server/context_overflow", Failure.TOO_LONG),
    ],
)
async def test_recorded_failures_are_told_apart(server, name, kind):
    server.scripts["ash"] = Script(raw=recorded(name))
    assert (await failure(server)).failure is kind


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        (Script(status=429), Failure.OVERLOADED),
        (Script(status=500), Failure.SERVER_ERROR),
        (Script(die_after=1), Failure.BROKEN_STREAM),
        (Script(finish_reason="abort"), Failure.SERVER_ERROR),
        (Script(delay=30), Failure.TIMEOUT),
        (Script(pause=30), Failure.TIMEOUT),
        (Script(raw=(200, b"<html>Sign in</html>")), Failure.BROKEN_STREAM),
        (Script(raw=(200, b"data: {oops\n\n")), Failure.BROKEN_STREAM),
        (Script(raw=(200, b'data: {"choices": [{"delta": {"content": 5}}]}\n\n')), Failure.BROKEN_STREAM),
        (Script("x" * 1_000_001), Failure.BROKEN_STREAM),
    ],
)
async def test_nothing_short_of_a_finish_reason_is_an_answer(server, script, kind):
    server.scripts["ash"] = script
    assert (await failure(server, silence=1)).failure is kind


async def test_a_server_that_is_down_is_unreachable(server):
    server.stop()
    assert (await failure(server)).failure is Failure.UNREACHABLE
    server.start()


async def test_the_key_is_sent_and_kept_out_of_errors(server):
    server.scripts["ash"] = Script(raw=(401, b'{"error": "bad key sk-secret"}'))
    assert "sk-secret" not in str(await failure(server, key="sk-secret"))
    assert server.headers[0]["Authorization"] == "Bearer sk-secret"


async def test_the_key_is_kept_out_of_tracebacks(server):
    key = "sk-secret"
    server.scripts["ash"] = Script(raw=(401, f"bad key {key}".encode()))
    error = await failure(server, key=key)
    assert key not in "".join(traceback.format_exception(error))


async def test_closing_a_stream_hangs_up(server):
    server.scripts["ash"] = Script("word " * 1000, pause=0.05)
    async with ChatClient() as client:
        async with aclosing(client.stream(Endpoint(server.url, "ash"), PROMPT, SAMPLING)) as events:
            assert (await anext(events)).text.startswith("word")
        await client.probe(Endpoint(server.url, "ash"))
        eventually(lambda: server.disconnects == 1)


@pytest.mark.parametrize(
    ("listing", "extra"),
    [
        (None, {}),
        ("vllm/models", {"top_k": -1, "min_p": 0, "repetition_penalty": 1}),
        ("llama-server/models", {"top_k": 0, "min_p": 0, "repeat_penalty": 1}),
    ],
)
async def test_each_server_gets_every_setting_in_its_own_terms(server, listing, extra):
    server.listing = listing and json.loads(recorded(listing)[1])
    await answer(server)
    always_sent = {"model", "messages", "stream", "stream_options"}
    sent = {name: value for name, value in server.requests[0].items() if name not in always_sent}
    assert sent == {"temperature": 0.7, "top_p": 0.9, "max_tokens": 50, **extra}


@pytest.mark.parametrize(("temperature", "samples"), [(0.7, True), (0, False)])
async def test_transformers_is_told_whether_to_sample(server, temperature, samples):
    server.listing = {"data": [{"id": "ash", "owned_by": "org", "status": {"value": "loaded"}}]}
    await answer(server, sampling=Sampling(temperature=temperature, top_p=1, max_tokens=5))
    assert json.loads(server.requests[0]["generation_config"])["do_sample"] is samples
    assert "top_k" not in server.requests[0]
