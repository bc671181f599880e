"""What hosted APIs send that vLLM does not."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from serving.chat import Endpoint, Failure, ModelError, Reply
from serving.client import ChatClient
from tests.support import vendors
from tests.support.pools import ASK, pool_of
from tests.support.scripted import Script, events
from tests.support.vendors import gemini_error, openai_error, openrouter_error

QUOTA = "You exceeded your current quota, please check your plan and billing details."


def chunk(finish_reason=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish_reason}]}


def text_part(text):
    return {"type": "text", "text": text}


async def reply_of(server, script):
    server.scripts["ash"] = script
    reply = Reply()
    async with ChatClient() as client:
        name, messages, sampling = ASK
        endpoint = Endpoint(server.url, name)
        async for event in client.stream(endpoint, messages, sampling, first_token_seconds=5, stall_seconds=5):
            reply.add(event)
    return reply


async def error_of(server, script):
    with pytest.raises(ModelError) as raised:
        await reply_of(server, script)
    return raised.value


async def test_mistrals_lists_of_parts_are_text_and_reasoning(server):
    script = events(
        chunk(role="assistant", content=""),
        chunk(content=[{"type": "thinking", "thinking": [text_part("Capitals"), text_part("…")]}]),
        chunk(content=[{"type": "thinking", "thinking": []}, text_part("It is")]),
        chunk(content=[{"type": "reference", "reference_ids": [1]}]),
        chunk("stop", content=" Paris."),
    )
    reply = await reply_of(server, script)
    assert (reply.text, reply.reasoning) == ("It is Paris.", "Capitals…")


async def test_openais_refusal_is_the_models_answer(server):
    script = events(chunk(content=None, refusal=""), chunk(refusal="I can't"), chunk(refusal=" help."), chunk("stop"))
    reply = await reply_of(server, script)
    assert (reply.text, reply.ending) == ("I can't help.", "stop")


async def test_azures_filter_notes_before_and_after_an_answer_are_passed_over(server):
    late = {"choices": [{"finish_reason": None, "content_filter_results": {}}]}
    script = events({"choices": [], "prompt_filter_results": []}, chunk(content="Paris."), chunk("stop"), late)
    reply = await reply_of(server, script)
    assert (reply.text, reply.ending) == ("Paris.", "stop")


@pytest.mark.parametrize(
    ("reason", "ending"),
    [
        ("eos", "stop"),
        ("STOP", "stop"),
        ("model_length", "length"),
        ("content_filter", "content_filter"),
        ("content_filter: RECITATION", "content_filter"),
        ("repetition", "repetition"),
    ],
)
async def test_each_vendors_word_for_a_whole_answer_is_known(server, reason, ending):
    assert (await reply_of(server, Script(finish_reason=reason))).ending == ending


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "aborted", "error", "tool_calls", "brand_new"])
async def test_any_other_finish_reason_is_a_failure_that_names_it(server, reason):
    error = await error_of(server, Script(finish_reason=reason))
    assert error.failure is Failure.SERVER_ERROR and reason in error.sign


@pytest.mark.parametrize(
    ("script", "failure"),
    [
        (openai_error(429, QUOTA, "insufficient_quota", kind="insufficient_quota"), Failure.NO_CREDIT),
        (openai_error(429, "No credits.", "credit_balance_exhausted", kind="insufficient_quota"), Failure.NO_CREDIT),
        (openai_error(429, "Rate limit reached for it.", "rate_limit_exceeded"), Failure.OVERLOADED),
        (openai_error(429, "Request too large for it on tokens per min.", "rate_limit_exceeded"), Failure.TOO_LONG),
        (openai_error(400, "Invalid prompt.", "invalid_prompt"), Failure.FLAGGED),
        (openai_error(400, "The response was filtered.", "content_filter", "prompt"), Failure.FLAGGED),
        (openai_error(400, "Your credit balance is too low to access the Anthropic API."), Failure.NO_CREDIT),
        (openai_error(529, "Overloaded", kind="overloaded_error"), Failure.OVERLOADED),
        (openai_error(402, "Insufficient Balance"), Failure.NO_CREDIT),
        (openai_error(403, "Country, region, or territory not supported"), Failure.FORBIDDEN),
        (gemini_error(429, QUOTA, "RESOURCE_EXHAUSTED"), Failure.OVERLOADED),
        (gemini_error(400, "Please pass a valid API key", "INVALID_ARGUMENT"), Failure.UNAUTHORISED),
        (openrouter_error(402, "Insufficient credits."), Failure.NO_CREDIT),
        (openrouter_error(402, "In-flight budget.", headers={"Retry-After": "2"}), Failure.OVERLOADED),
        (vendors.flagged_by_openrouter("Please pass a valid API key, too long"), Failure.FLAGGED),
        (events({"choices": [], "error": {"code": 429, "message": "Provider returned error"}}), Failure.OVERLOADED),
        (events({"error": {"type": "overloaded_error", "message": "Overloaded"}}), Failure.OVERLOADED),
        (events({"error": {"message": "Output blocked by content filtering policy"}}), Failure.FLAGGED),
        (events({"error": "out of memory"}), Failure.SERVER_ERROR),
    ],
)
async def test_errors_that_share_a_status_are_told_apart(server, script, failure):
    assert (await error_of(server, script)).failure is failure


@pytest.mark.parametrize(
    ("header", "seconds"), [("7", 7), ("0.5", 0.5), ("-3", 0), ("nan", 0), ("1e99", 3600), ("soon", None), ("", None)]
)
async def test_retry_after_is_read_as_seconds_within_bounds(server, header, seconds):
    assert (await error_of(server, Script(status=429, headers={"Retry-After": header}))).retry_after == seconds


async def test_so_is_a_date_and_geminis_delay_in_the_body(server):
    date = format_datetime(datetime.now(UTC) + timedelta(minutes=10), usegmt=True)
    dated = await error_of(server, Script(status=503, headers={"Retry-After": date}))
    gemini = await error_of(server, gemini_error(429, QUOTA, "RESOURCE_EXHAUSTED", [{"retryDelay": "41s"}]))
    assert (dated.retry_after, gemini.retry_after) == (pytest.approx(600, abs=60), 41)


async def test_geminis_listed_ids_lose_their_prefix_and_a_local_folder_keeps_it(server):
    server.listing = {"data": [{"id": "models/ash", "owned_by": "google"}]}
    async with pool_of(server) as pool:
        assert await pool.examine() == [("ash", server.url, None)]
    assert server.requests == []  # the list was proof enough
    server.listing = {"data": [{"id": "models/oak", "owned_by": "vllm"}]}
    async with ChatClient() as client:
        assert await client.probe(Endpoint(server.url, "ash")) == ["models/oak"]


@pytest.mark.parametrize("status", [400, 401, 403, 404, 500])
async def test_a_key_that_may_chat_and_not_list_is_tried_once_and_not_at_every_probe(server, status):
    server.gate = lambda _, body: None if body else openai_error(status, "Missing scopes: api.model.read.")
    async with pool_of(server, key="narrow") as pool:
        for _ in range(3):
            await pool.examine()
            assert pool.healthy() == {"ash"}
    assert len(server.requests) == 1


async def test_a_key_that_may_do_neither_is_refused(server):
    server.gate = lambda *_: openai_error(401, "Incorrect API key provided: sk-****wxyz", "invalid_api_key")
    async with pool_of(server, key="wrong") as pool:
        ((*_, fault),) = await pool.examine()
    assert "refuses the key" in fault and "api_key_env" in fault and "wxyz" not in fault
