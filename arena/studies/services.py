"""Puts together the services that a study's page calls."""

from random import Random

from arena.battles.services import Services
from arena.budget.meter import Meter
from arena.clock import Clock, now
from arena.config import Config
from arena.store import Store
from arena.studies.dealer import Dealer
from arena.studies.deck import Deck
from arena.studies.material import Material
from serving.toolkit import Pool


class StudyServices(Services):
    """An arena's services, and a dealer. The pool is empty, since every answer is already there."""

    def __init__(
        self,
        config: Config,
        store: Store,
        pool: Pool,
        meter: Meter,
        material: Material,
        random: Random,
        clock: Clock = now,
    ) -> None:
        self.invitations = store.invitations
        self._material = material
        self._deck = Deck(material)
        super().__init__(config, store, pool, meter, random, clock)

    def follow(self, config: Config) -> None:
        assert config.study is not None
        super().follow(config)
        self.dealer = Dealer(
            store=self._store,
            material=self._material,
            deck=self._deck,
            matchmaker=self._matchmaker,
            labeller=self.referee.labeller,
            pairing=config.pairing,
            quota=config.study.votes_per_rater,
            admission=self._admission,
            notice=self.referee.notice,
            random=self._random,
            clock=self._clock,
        )

    def _able_models(self) -> set[str]:
        return self._matchmaker.active()
