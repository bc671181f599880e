from collections import Counter
from random import Random

from scipy.stats import chisquare

from arena.matchmaking import draw_uniform


def test_uniform_draws_every_pair_both_ways_alike():
    random = Random(0)
    draws = [draw_uniform(["ash", "birch", "cedar", "oak"], random) for _ in range(6000)]
    counts = Counter(draw.models for draw in draws)
    assert len(counts) == 12
    assert chisquare(list(counts.values())).pvalue > 0.01
    assert {draw.probability for draw in draws} == {1 / 6}
