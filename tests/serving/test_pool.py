import asyncio

import pytest

from serving.chat import Failure, ModelError
from serving.engines import EngineError, Launch
from serving.placement import Placement, place
from tests.support.pools import ASK, pool_of
from tests.support.scripted import Script, ScriptedServer


@pytest.fixture
def spare():
    with ScriptedServer(ash=Script("From the spare.")) as running:
        yield running


async def test_the_least_busy_replica_is_used_and_none_passes_its_cap(server, spare):
    server.scripts["ash"] = spare.scripts["ash"] = Script(delay=0.4)
    async with pool_of(server, spare, max_requests=2) as pool:
        answers = asyncio.gather(*(pool.complete(*ASK) for _ in range(5)))
        while len(server.requests) + len(spare.requests) < 4:
            await asyncio.sleep(0.01)
        assert (len(server.requests), len(spare.requests), pool.available(), pool.healthy()) == (2, 2, set(), {"ash"})
        assert await answers == ["An answer."] * 5


@pytest.mark.parametrize("script", [Script(status=429), Script(status=500), Script(die_after=0), Script(delay=30)])
async def test_a_failure_before_the_first_token_is_retried_elsewhere(server, spare, script):
    server.scripts["ash"] = script
    async with pool_of(server, spare, first_token_seconds=0.5) as pool:
        assert await pool.complete(*ASK) == "From the spare."


@pytest.mark.parametrize("script", [Script(die_after=1), Script(pause=30), Script(raw=(400, b"context length"))])
async def test_a_later_failure_or_a_bad_request_is_not(server, spare, script):
    server.scripts["ash"] = script
    async with pool_of(server, spare, stall_seconds=0.3) as pool:
        with pytest.raises(ModelError):
            await pool.complete(*ASK)
    assert spare.requests == []


async def test_a_model_that_keeps_failing_leaves_until_it_can_answer_again(server):
    server.scripts["ash"].status = 500
    async with pool_of(server) as pool:
        for _ in range(3):
            assert pool.healthy() == {"ash"}
            with pytest.raises(ModelError) as raised:
                await pool.complete(*ASK)
            assert raised.value.failure is Failure.SERVER_ERROR
        await pool.examine()
        assert pool.healthy() == set()
        server.scripts["ash"].status = 200
        await pool.examine()
        assert pool.healthy() == {"ash"}


async def test_probes_notice_a_server_going_and_coming_back_and_a_wrong_key(server):
    async with pool_of(server, key="old") as pool:
        for change, healthy in (
            (server.stop, False),
            (server.start, True),
            (lambda: setattr(server, "key", "new"), False),
        ):
            change()
            ((*_, fault),) = await pool.examine()
            assert bool(pool.healthy()) is healthy
    assert "refuses the key" in fault and server.requests == []


def test_gpus_are_spread_first_and_then_shared():
    ash = Launch("vllm", "ash", gpu_memory=0.6)
    birch = Launch("vllm", "birch")
    cedar = Launch("vllm", "cedar")
    assert place([ash, birch, cedar], "01") == {
        ash: Placement(gpus=("0",), memory=0.6),
        birch: Placement(gpus=("1",), memory=0.9),
        cedar: Placement(gpus=("0",), memory=0.3),
    }
    with pytest.raises(EngineError, match="needs 4 GPUs, and this machine has 2"):
        place([Launch("vllm", "a", tensor_parallel=2, data_parallel=2)], "01")
    with pytest.raises(EngineError, match="leaves too little"):
        place([ash, Launch("vllm", "b", gpu_memory=0.6)], "0")


def test_ray_is_left_to_place_its_own_engines(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: "vllm")
    launch = Launch("vllm", "big", tensor_parallel=8, data_parallel=2, ray=True)
    assert place([launch], "01") == {launch: Placement()}
    flags = (
        "--tensor-parallel-size 8 --data-parallel-size 2 --data-parallel-backend ray --distributed-executor-backend ray"
    )
    assert f"{flags} --data-parallel-size-local 1" in " ".join(launch.command(1))


@pytest.mark.parametrize(
    ("gpus", "sizes", "copies"),
    [
        (4, [(4, 2)], [1]),
        (8, [(4, 2)], [2]),
        (8, [(2, 16)], [4]),
        (8, [(1, 6), (1, 2)], [6, 2]),
        (8, [(2, 8)] * 2, [2, 2]),
    ],
)
def test_ray_is_told_how_many_copies_fit_on_this_machine(gpus, sizes, copies):
    launches = [
        Launch("vllm", str(number), tensor_parallel=tensor, data_parallel=data, ray=True)
        for number, (tensor, data) in enumerate(sizes)
    ]
    placements = place(launches, [str(gpu) for gpu in range(gpus)])
    assert [placements[launch].local_copies for launch in launches] == copies
