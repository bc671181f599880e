"""How the pool waits out a provider's trouble, and when it gives a model up."""

import asyncio
import time

import pytest

from serving.chat import Endpoint, Failure, ModelError
from serving.examiner import TRIAL_PROMPT
from serving.replica import Replica
from tests.support import vendors
from tests.support.pools import ASK, asking, pool_of
from tests.support.scripted import Script, ScriptedServer, events, in_turn

ANSWER = Script("Paris.")


def busy(seconds, status=429):
    return Script(status=status, headers={"Retry-After": str(seconds)})


def note_times(server):
    times = []
    server.gate = lambda _, body: times.append(time.monotonic()) if body else None
    return times


async def fail(pool, request=ASK):
    with pytest.raises(ModelError) as raised:
        await pool.complete(*request)
    return raised.value.failure


@pytest.mark.parametrize("script", [Script(status=429), Script(status=503), events({"error": {"code": 429}})])
async def test_an_overloaded_server_is_asked_again_and_the_log_says_so_once(server, script, caplog):
    server.scripts["ash"] = in_turn(script, script, ANSWER)
    async with pool_of(server) as pool:
        assert await pool.complete(*ASK) == "Paris."
        assert len(server.requests) == 3 and pool.healthy() == {"ash"}
    assert caplog.text.count("near its quota") == 1


async def test_no_request_is_sent_before_retry_after_has_passed(server):
    server.scripts["ash"] = in_turn(busy(1), ANSWER)
    times = note_times(server)
    async with pool_of(server) as pool:
        first = asyncio.create_task(pool.complete(*ASK))
        while not pool._replicas["ash"][0].busy_until:
            await asyncio.sleep(0.01)
        assert await asyncio.gather(first, pool.complete(*ASK)) == ["Paris."] * 2
    assert len(times) == 3 and min(times[1:]) - times[0] >= 0.99


async def test_the_waiting_ends_within_the_first_token_timeout(server):
    server.scripts["ash"] = Script(status=503)
    async with pool_of(server, first_token_seconds=1.4) as pool:
        assert await fail(pool) is Failure.OVERLOADED
        assert len(server.requests) <= 2  # at 0 and 0.5 s; the next would be at 1.5
        assert pool.healthy() == {"ash"}


async def test_a_model_that_asks_for_longer_than_a_volunteer_waits_leaves_the_draw_and_is_left_alone(server):
    server.scripts["ash"] = in_turn(busy(600), ANSWER)
    async with pool_of(server) as pool:
        assert await fail(pool) is Failure.OVERLOADED
        await pool.examine()
        assert pool.healthy() == set() and len(server.requests) == 1


async def test_so_does_one_that_says_so_at_its_trial(server):
    server.scripts["ash"] = busy(600)
    async with pool_of(server) as pool:
        await pool.examine(thoroughly=True)
        assert pool.healthy() == set()


async def test_a_lasting_overload_puts_a_model_out_though_every_volunteer_gives_up_first(server, caplog, monkeypatch):
    monkeypatch.setattr("serving.examiner._LONGEST_OVERLOAD_SECONDS", 1)
    server.scripts["ash"] = busy(60)
    async with pool_of(server) as pool:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(pool.complete(*ASK), 0.3)
        await asyncio.sleep(1)
        await pool.examine()
        assert pool.healthy() == set() and "rate limit" in caplog.text


async def test_a_short_one_does_not_though_it_fails_the_check(server):
    server.scripts["ash"] = busy(15)
    async with pool_of(server) as pool:
        ((*_, fault),) = await pool.examine(thoroughly=True)
        assert "overloaded" in fault and pool.healthy() == {"ash"}


async def test_a_waiting_request_takes_no_room_from_other_models_on_its_server(server):
    server.scripts["ash"] = busy(60)
    async with pool_of(server, max_requests=1) as pool:
        waiting = asyncio.create_task(pool.complete(*ASK))
        while not pool._replicas["ash"][0].busy_until:
            await asyncio.sleep(0.01)
        assert not waiting.done() and pool.available() == {"ash"}
        waiting.cancel()


async def test_a_busy_replica_is_still_waited_for_when_the_other_breaks(server):
    server.scripts["ash"] = in_turn(busy(1), ANSWER)
    with ScriptedServer(ash=Script(status=500)) as broken:
        async with pool_of(server, broken) as pool:
            assert await pool.complete(*ASK) == "Paris."
        assert len(broken.requests) == 1


async def test_an_overload_after_the_first_token_is_not_asked_again(server):
    server.scripts["ash"] = events({"choices": [{"delta": {"content": "Par"}}]}, {"error": {"code": 429}})
    async with pool_of(server) as pool:
        assert await fail(pool) is Failure.OVERLOADED
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("status", "advice"), [(400, "arena check"), (402, "Add credit"), (403, "may use this model"), (422, "arena check")]
)
async def test_a_model_that_keeps_refusing_leaves_and_the_log_says_what_to_do(server, caplog, status, advice):
    server.scripts["ash"] = lambda prompt: vendors.openai_error(status, f"No: {prompt}")
    async with pool_of(server) as pool:
        for _ in range(3):
            assert pool.healthy() == {"ash"}
            await fail(pool, asking("my secret"))
        assert pool.healthy() == set()
        (line,) = caplog.messages
        assert line.startswith("ash at") and f"HTTP {status}" in line and advice in line
        for _ in range(3):
            await pool.examine()
            assert pool.healthy() == set()
        assert len(caplog.messages) == 2 and "secret" not in caplog.text  # once more, with the server's own words
        server.scripts["ash"] = ANSWER
        await pool.examine()
        assert pool.healthy() == {"ash"}


@pytest.mark.parametrize("refusal", [vendors.flagged_by_openrouter("rude"), Script(raw=(400, b"context length"))])
async def test_no_number_of_flagged_or_long_prompts_puts_a_model_out(server, refusal):
    server.scripts["ash"] = lambda prompt: refusal if prompt == "rude" else ANSWER
    async with pool_of(server, key="good") as pool:
        for _ in range(5):
            await fail(pool, asking("rude"))
            assert pool.healthy() == {"ash"}
        await pool.examine()
        assert pool.healthy() == {"ash"}


async def test_a_limit_that_leaves_no_room_for_any_prompt_does(server):
    server.scripts["ash"] = Script(raw=(400, b"context length"))
    async with pool_of(server) as pool:
        await fail(pool)
        ((*_, fault),) = await pool.examine()
        assert pool.healthy() == set() and "lower max_tokens" in fault


async def test_a_quota_that_affords_only_a_few_tokens_does_not_pass_the_trial(server):
    poor = vendors.openrouter_error(402, "This request requires more credits, or fewer max_tokens.")
    server.gate = lambda _, body: poor if body and body["max_tokens"] > 16 else None
    async with pool_of(server) as pool:
        await fail(pool)
        for _ in range(3):
            await pool.examine()
            assert pool.healthy() == set()


async def test_a_model_that_passes_trials_and_fails_battles_is_brought_back_only_once(server, caplog):
    server.scripts["ash"] = lambda prompt: ANSWER if prompt == TRIAL_PROMPT else Script(status=402)
    lost = 0
    async with pool_of(server) as pool:
        for _ in range(20):
            if pool.healthy():
                await fail(pool)
                lost += 1
            await pool.examine()
    assert lost == 3 + 1 and "left out for 1 min" in caplog.text


@pytest.mark.parametrize(
    ("failure", "cooldowns"), [(Failure.NO_CREDIT, [0, 60, 600, 3600, 3600]), (Failure.REJECTED, [0, 60, 60, 60, 60])]
)
def test_each_relapse_has_a_cooldown_until_a_real_answer_clears_the_record(failure, cooldowns):
    replica = Replica("ash", Endpoint("http://ash", "ash"))
    error = ModelError(failure, "a sign")

    def next_cooldown():
        replica.mark_well()
        while not replica.fault:
            replica.record_failure(error, now=0, longest_wait=120)
        replica.record_failure(error, now=0, longest_wait=120)  # one that was already in flight
        return replica.cooldown_until

    assert [next_cooldown() for _ in range(5)] == cooldowns
    replica.record_answer()
    assert next_cooldown() == 0
