"""A pool in which each scripted server is a replica of one model, "ash"."""

from contextlib import asynccontextmanager

from serving.chat import Endpoint, Sampling
from serving.client import ChatClient
from serving.examiner import Trial
from serving.pool import Pool, PoolLimits

SAMPLING = Sampling(0.7, 1, 50)


def asking(prompt):
    return "ash", [{"role": "user", "content": prompt}], SAMPLING


ASK = asking("hi")


@asynccontextmanager
async def pool_of(*servers, key=None, **patience):
    async with ChatClient() as client:
        replicas = {"ash": [Endpoint(server.url, "ash", key) for server in servers]}
        yield Pool(client, replicas, PoolLimits(**patience), {"ash": Trial(sampling=SAMPLING)})
