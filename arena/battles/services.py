"""Puts together the services that the page calls."""

from random import Random

from arena.battles.admission import Admission
from arena.battles.allowance import Allowance
from arena.battles.consent import notice_in
from arena.battles.metrics import Metrics
from arena.battles.referee import Referee
from arena.battles.turns import Turns
from arena.battles.volunteers import Volunteers
from arena.budget.meter import Meter
from arena.clock import Clock, now
from arena.config import Config
from arena.labels.examples import Examples
from arena.labels.light import light_labeller
from arena.models import roster
from arena.pairing.matchmaker import Matchmaker
from arena.store import Store, StoreError
from serving.toolkit import Pool


class Services:
    """One process's services, on one database and one pool of models.

    `referee` and `volunteers` are replaced when the config changes, so ask for them at each request.
    """

    def __init__(
        self, config: Config, store: Store, pool: Pool, meter: Meter, random: Random, clock: Clock = now
    ) -> None:
        self._store = store
        self._pool = pool
        self._meter = meter
        self._random = random
        self._clock = clock
        self._admission = Admission(config.limits, pool)
        self.metrics = Metrics(meter)
        self.metrics.healthy.set_function(lambda: len(pool.healthy()))
        self.turns = Turns(store, pool, self.metrics, clock, most=config.limits.battles)
        self.follow(config)

    def follow(self, config: Config) -> None:
        """Goes by this config from the next request on."""
        self.config = config
        guard = roster.guard(config)
        notice = notice_in(config)
        self._admission.follow(config.limits, guard)
        self._matchmaker = Matchmaker(self._store, self._pool, roster.entrants(config), config.pairing, self._random)
        self.volunteers = Volunteers(
            store=self._store, admission=self._admission, turns=self.turns, notice=notice, clock=self._clock
        )
        self.referee = Referee(
            store=self._store,
            matchmaker=self._matchmaker,
            labeller=light_labeller(Examples.of(config.categories)),
            admission=self._admission,
            allowance=Allowance(
                store=self._store,
                meter=self._meter,
                matchmaker=self._matchmaker,
                guard=guard.name if guard else None,
                clock=self._clock,
            ),
            turns=self.turns,
            metrics=self.metrics,
            limits=config.limits,
            tags=config.tags,
            notice=notice,
            clock=self._clock,
        )

    async def follow_the_caps(self) -> None:
        """Has the ledger say who is at a cap, even while nobody battles. No cap stops a study's dealing."""
        if self.config.study is None:
            await self.referee.allowance.record_caps()

    def health(self) -> str:
        """Either "ok", or in a word why no battle could start."""
        try:
            models = self._able_models()
        except StoreError:
            return "database"
        if self._store.write.failing:
            return "database"
        if self.turns.closing:
            return "closing"
        return "ok" if len(models) >= 2 else "models"

    def _able_models(self) -> set[str]:
        return self._matchmaker.healthy()
