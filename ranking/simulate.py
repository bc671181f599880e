"""`python -m ranking.simulate`: vote logs with a known truth and planted faults."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ranking import cli
from ranking.errors import InputError
from ranking.simulation.season import simulate
from ranking.simulation.world import Fault, Plan

app = cli.new_app()


@app.command()
def write(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the three files.")] = Path("simulated"),
    faults: Annotated[list[Fault] | None, Option("--fault", help="A fault to plant. Can be repeated.")] = None,
    models: Annotated[int, Option(help="Published models.")] = Plan.models,
    votes: Annotated[int, Option(help="Votes in all.")] = Plan.votes,
    voters: Annotated[int, Option(help="Voters, unevenly active.")] = Plan.voters,
    variants: Annotated[int, Option(help="Private variants, with --fault submissions.")] = Plan.variants,
    variant_spread: Annotated[float, Option(help="How much they truly differ, in points.")] = Plan.variant_spread,
    later_votes: Annotated[bool, Option(help="Whether the published variant goes on getting votes.")] = True,
    seed: Annotated[int, Option(help="The same seed gives the same arena.")] = 0,
) -> None:
    """Write a simulated arena: votes.csv, models.csv and truth.csv."""
    with cli.reporting():
        paths = {name: out / f"{name}.csv" for name in ("votes", "models", "truth")}
        if not paths["truth"].exists() and (taken := [path for path in paths.values() if path.exists()]):
            raise InputError(f"{taken[0]} is not from a simulation, and was left as it is. Choose another --out.")
        plan = Plan(models, votes, voters, frozenset(faults or ()), variants, variant_spread, later_votes, seed=seed)
        season = simulate(plan)
        try:
            out.mkdir(parents=True, exist_ok=True)
            for name, path in paths.items():
                getattr(season, name).to_csv(path, index=False, float_format="%.8g")
        except OSError as error:
            raise InputError(f"Cannot write to {out}: {error.strerror}.") from error
    typer.echo(
        f"Wrote {votes:,} simulated votes. Try: python -m ranking.audit {paths['votes']} --models {paths['models']}"
    )


if __name__ == "__main__":
    app(prog_name="python -m ranking.simulate")
