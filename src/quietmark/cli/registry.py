"""The commands that list, compare, promote and trace models."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from quietmark.cli.output import json_option, print_json, print_line, print_table

if TYPE_CHECKING:
    from quietmark.lab.registry.champions import Champions
    from quietmark.lab.registry.review import Review
    from quietmark.lab.registry.versions import Registry

_LONGEST_REASON = 1000  # MLflow's tags hold 5,000 characters


def _short(ctx: click.Context, parameter: click.Parameter, reason: str | None) -> str | None:
    if reason and len(reason) > _LONGEST_REASON:
        raise click.BadParameter(f"give at most {_LONGEST_REASON:,} characters")
    return reason


reason_option = click.option(
    "--reason", callback=_short, help="Why; kept in the registry and in champions.json."
)


def open_registry() -> "Registry":
    from quietmark.lab.registry.versions import Registry
    from quietmark.workspace import Workspace

    return Registry(Workspace.require())


@contextmanager
def _then_package() -> Iterator["Champions"]:
    """The champions, for a change after which `serve` must answer with the new ones."""
    from quietmark.lab.packaging import bento
    from quietmark.lab.registry.champions import Champions
    from quietmark.workspace import Workspace

    with Champions.locked(Workspace.require()) as champions:
        yield champions
        click.echo(bento.package(champions.workspace))


@click.command()
@json_option
def models(as_json: bool) -> None:
    """List the registered models, their versions and aliases."""
    from quietmark.lab.registry.summary import registered_models

    registered = registered_models(open_registry())
    if as_json:
        print_json(registered)
    elif registered:
        print_table(
            [
                {"model": model["name"]}
                | {key: version[key] for key in ("version", "candidate", "data", "profile")}
                | {"aliases": ", ".join(version["aliases"])}
                for model in registered
                for version in model["versions"]
            ]
        )
    else:
        click.echo("No model is registered yet. Run: dvc repro")


@click.command()
@click.argument("first", metavar="MODEL")
@click.argument("second", metavar="[MODEL]", required=False)
@json_option
def compare(first: str, second: str | None, as_json: bool) -> None:
    """Compare two versions of a model, and promote neither.

    One NAME compares its challenger with its champion, and one NAME:VERSION compares that version
    with the champion. Of two models, the first takes the champion's part and the second the
    challenger's. A MODEL may also be NAME@champion, NAME@challenger or the hash in an answer.
    """
    from quietmark.lab.registry.champions import Champions
    from quietmark.lab.registry.review import review_references
    from quietmark.workspace import Workspace

    review = review_references(Champions(Workspace.require()), first, second)
    if as_json:
        print_json(review.model_dump(mode="json"))
    else:
        _print_review(review)


def _print_review(review: "Review") -> None:
    old, new, comparison = review.champion, review.challenger, review.comparison
    assert old  # `compare` refuses where there is no second version
    old_name, new_name = f"version {old.version}", f"version {new.version}"
    old_facts, new_facts = old.model_dump(exclude={"version"}), new.model_dump()
    print_table(
        [
            {review.name: fact, old_name: old_facts[fact], new_name: new_facts[fact]}
            for fact in old_facts
        ]
    )
    click.echo()
    if comparison:
        print_line(f"Scores {comparison.scope}, with 95% intervals:")
        print_table(
            [
                {
                    "score": name,
                    old_name: score.champion.text(),
                    new_name: score.challenger.text(),
                    f"{new.version} less {old.version}": score.difference.text(),
                }
                for name, score in comparison.scores.items()
            ]
        )
        print_line(f"Promotion rests on {comparison.objective}, where {comparison.direction}.")
    else:
        print_line(f"No scores. {review.no_comparison_reason}")
    click.echo()
    if review.objections:
        objections = "; ".join(review.objections)
        print_line(f"With {old_name} as champion, the gates would refuse {new_name}: {objections}.")
    else:
        print_line(f"With {old_name} as champion, {new_name} would pass every gate.")


@click.command()
@click.argument("target", metavar="TASK")
@click.option("--version", "number", type=int, help="This version instead of the challenger.")
@click.option("--force", is_flag=True, help="Overrule the gates; needs --reason.")
@reason_option
def promote(target: str, number: int | None, force: bool, reason: str | None) -> None:
    """Make the challenger champion, if it passes the gates."""
    if force and not (reason or "").strip():
        raise click.UsageError("--force needs --reason.")
    from quietmark.lab.registry import promotion

    with _then_package() as champions:
        promotion.promote(champions, target, number, force, reason)


@click.command()
@click.argument("target", metavar="TASK")
@reason_option
def rollback(target: str, reason: str | None) -> None:
    """Go back to the champion before this one."""
    from quietmark.lab.registry import promotion

    with _then_package() as champions:
        promotion.rollback(champions, target, reason)


@click.command()
@click.argument("model", required=False)
@click.option("--athlete", help="List the models that rest on this athlete's data instead.")
@json_option
def lineage(model: str | None, athlete: str | None, as_json: bool) -> None:
    """Trace a model to its run, commit and data.

    MODEL is NAME:VERSION, NAME@challenger, NAME for its champion, or the hash in an answer.
    """
    if bool(model) == bool(athlete):
        raise click.UsageError("Give either MODEL or --athlete.")
    from quietmark.lab.registry.lineage import athlete_lineage, model_lineage

    registry = open_registry()
    found = model_lineage(registry, model) if model else athlete_lineage(registry, athlete or "")
    if as_json:
        print_json(found)
    elif isinstance(found, dict):
        recordings, parameters = found.pop("recordings"), found.pop("parameters")
        for name, value in (found | parameters).items():
            print_line(f"{name:<28} {value}")
        print_table(recordings or [])
    elif found:
        print_table(found)
    else:
        click.echo("No registered model rests on that athlete's data.")


COMMANDS = [models, compare, promote, rollback, lineage]
