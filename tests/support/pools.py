"""A pool in which each scripted server is a replica of one model, "ash"."""

from contextlib import asynccontextmanager

from serving.chat import Endpoint, Sampling
from serving.client import ChatClient
from serving.examiner import Trial
from serving.pool import Pool, PoolLimits

SAMPLING = Sampling(temperature=0.7, top_p=1, max_tokens=50)


def asking(prompt):
    """Returns the arguments with which `Pool.stream` or `Pool.complete` puts this prompt to "ash"."""
    return "ash", [{"role": "user", "content": prompt}], SAMPLING


ASK = asking("hi")


@asynccontextmanager
async def pool_of(*servers, key=None, **limits):
    """Gives a pool of these servers. `limits` are the fields of `PoolLimits`."""
    async with ChatClient() as client:
        replicas = {"ash": [Endpoint(server.url, "ash", key) for server in servers]}
        trials = {"ash": Trial(sampling=SAMPLING)}
        yield Pool(client, replicas, PoolLimits(**limits), trials)
