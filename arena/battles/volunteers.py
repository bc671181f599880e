"""What a volunteer can do beside battling: consent, report, and read or erase their own battles."""

from dataclasses import dataclass

from arena.battles import consent
from arena.battles.admission import Admission
from arena.battles.turns import Clock, Turns
from arena.errors import RefusedError
from arena.records import Battle, State, Ticket
from arena.store import Store


@dataclass(frozen=True, kw_only=True)
class Volunteers:
    store: Store
    admission: Admission
    turns: Turns
    clock: Clock

    def has_consented(self, voter: str) -> bool:
        """Whether the voter has accepted today's notice."""
        return self.store.voters.has_consented(voter, consent.VERSION)

    async def consent(self, voter: str, address: str = "") -> None:
        self.admission.count(address=address)
        await self.store.write(self.store.voters.add_consent, voter, consent.VERSION, consent.NOTICE, self.clock())

    async def report(self, voter: str, ticket: Ticket | None) -> None:
        """Sends one of the voter's own battles to the maintainers."""
        if ticket is None or not await self.store.write(self.store.reports.add, voter, ticket.battle_id, self.clock()):
            raise RefusedError("There is no battle here to report.")

    def history(self, voter: str | None, most: int | None = None) -> list[Battle]:
        """The voter's battles, newest first. A visitor without a cookie has none."""
        return self.store.battles.of_voter(voter, most) if voter else []

    async def erase(self, voter: str) -> int:
        """Erases all of the voter's battles, and returns how many there were."""
        await self.turns.end(voter, State.ABANDONED)
        erased = await self.store.write(self.store.erasure.erase, voter, self.clock())
        if erased:
            await self.store.write(self.store.erasure.scrub)
        return erased
