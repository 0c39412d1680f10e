"""The commands that make a workspace and put recordings in it."""

import datetime
from pathlib import Path
from typing import Any

import click

from quietmark.cli.options import EXISTING_PATH, TaskCommand, given
from quietmark.cli.output import json_option, print_json, print_line, print_table
from quietmark.cli.registry import open_registry
from quietmark.core.catalogue import all_sports, sport_named
from quietmark.errors import Refusal

_STEPS = "See 'Withdrawing an athlete' in docs/teams.md."


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--task",
    "tasks",
    multiple=True,
    metavar="TASK",
    help="A sport to train; repeat it for more. Default: every installed one.",
)
def init(folder: Path, tasks: tuple[str, ...]) -> None:
    """Make a workspace for your own recordings and models, or add tasks to one."""
    from quietmark.lab import scaffold
    from quietmark.workspace import Workspace

    by_command = {sport.command: name for name, sport in all_sports().items()}
    names = list(dict.fromkeys(by_command.get(task, task) for task in tasks))
    if not (names and (folder / "dvc.yaml").exists()):
        scaffold.create_workspace(folder, names or list(all_sports()))
        print_line(f"Made the workspace {folder}. Next, inside it: dvc repro")
    elif added := scaffold.add_tasks(Workspace(folder.resolve()), names):
        print_line(f"Added {', '.join(added)} to params.yaml. Next: dvc repro")
    else:
        print_line(f"params.yaml has {', '.join(names)} already.")


class Tasks(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """A task also answers to its analysis command's name."""
        tasks = {sport_named(task).command: task for task in all_sports()}
        return super().get_command(ctx, tasks.get(cmd_name, cmd_name))


@click.group(cls=Tasks, subcommand_metavar="TASK FILE...")
def add() -> None:
    """Check recordings, copy them into data/raw, and track them with DVC."""


def _add_command(task: str) -> click.Command:
    @click.command(
        task,
        cls=TaskCommand,
        task=task,
        options_class="add_options",
        help=f"Add {task} recordings.",
    )
    @click.argument("files", nargs=-1, type=EXISTING_PATH)
    @click.option("--athlete", help="Whose recordings these are. A code is safer than a name.")
    @click.option("--date", type=click.DateTime(["%Y-%m-%d"]), help="The day of the recording.")
    @click.option("--from", "study", type=EXISTING_PATH, help="A table that lists a whole study.")
    @click.option("--replace", is_flag=True, help="Take new labels for a recording that is there.")
    def command(
        files: list[Path],
        athlete: str | None,
        date: datetime.datetime | None,
        study: Path | None,
        replace: bool,
        **options: Any,
    ) -> None:
        from quietmark.lab.data import intake
        from quietmark.lab.job import Job
        from quietmark.workspace import Workspace

        if bool(study) == bool(files) or (study and (athlete or date)):
            raise click.UsageError("Give FILE... with --athlete, or --from TABLE alone.")
        job = Job(Workspace.require(), task)
        submissions = (
            intake.read_study(job, study, given(options))
            if study
            else [
                intake.Submission(
                    files, athlete or "", date.date() if date else None, given(options)
                )
            ]
        )
        added = intake.add(job, submissions, replace)
        print_table([_row(recording) for recording in added])
        click.echo(
            f"\nAdded {len(added)} recording(s). Next: git add data/raw, then dvc repro"
            if added
            else "Nothing new: these recordings are there already."
        )

    return command


for _task in all_sports():
    add.add_command(_add_command(_task))


def _row(recording: Any) -> dict[str, Any]:
    about = recording.about
    return {
        "id": recording.id,
        "kind": recording.kind,
        "file": ", ".join(path.name for path in recording.files),
        "athlete": about.athlete,
        "side": about.side,
        "domain": about.domain or None,
        "data": about.source,
        "excluded": about.excluded,
    }


@click.command()
@json_option
def recordings(as_json: bool) -> None:
    """List the recordings in data/raw."""
    from quietmark.core.recording import Recording
    from quietmark.lab.data.manifest import recording_folders
    from quietmark.workspace import Workspace

    folders = recording_folders(Workspace.require().raw, ["*"])
    rows = [_row(Recording.open(folder)) for folder in folders]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(rows)
    else:
        click.echo("data/raw holds no recording. Add one with quietmark add, or run: dvc pull")


@click.command()
@click.argument("recording_id", metavar="ID")
@click.option("--reason", help="Why it should not be trained on.")
@click.option("--undo", is_flag=True, help="Let it back in.")
def exclude(recording_id: str, reason: str | None, undo: bool) -> None:
    """Keep a recording out of training; its files stay."""
    from quietmark.lab.data.intake import set_excluded
    from quietmark.workspace import Workspace

    if bool(reason) == undo:
        raise click.UsageError("Give either --reason or --undo.")
    set_excluded(Workspace.require(), recording_id, reason)
    click.echo(f"{recording_id} is {'back in' if undo else 'excluded'}. Next: dvc repro")


@click.command()
@click.argument("athlete")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def withdraw(athlete: str, yes: bool) -> None:
    """Delete an athlete's recordings from the data set."""
    from quietmark.lab.registry import lineage, withdrawal
    from quietmark.workspace import Workspace

    workspace = Workspace.require()
    own = withdrawal.recordings_of(workspace, athlete)
    if not own:
        raise Refusal(f"data/raw has no recording of {athlete!r}. List them: quietmark recordings")
    print_table([_row(recording) for recording in own])
    if not yes:
        click.confirm(f"Delete these {len(own)} recording(s)?", abort=True)
    withdrawal.withdraw(workspace, own)
    click.echo("Deleted. These registered models still rest on them:")
    print_table(lineage.athlete_lineage(open_registry(), athlete) or [{"model": "none"}])
    click.echo(f"Next: dvc repro, promote, and quietmark purge. {_STEPS}")


@click.command()
@click.argument("athlete")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def purge(athlete: str, yes: bool) -> None:
    """Delete the models and runs that rest on a withdrawn athlete."""
    from quietmark.lab.registry import withdrawal
    from quietmark.lab.registry.champions import Champions
    from quietmark.workspace import Workspace

    with Champions.locked(Workspace.require()) as champions:
        remains = withdrawal.find_remains(champions, athlete)
        withdrawal.forget_kept_work(champions.workspace)
        if not remains.runs:
            click.echo("MLflow holds nothing that rests on that athlete.")
            return
        print_table([{"model": each.name, "version": each.version} for each in remains.versions])
        counts = f"{len(remains.versions)} version(s) and {len(remains.runs)} run(s)"
        if not yes:
            click.confirm(f"Delete {counts}, for good?", abort=True)
        withdrawal.purge(champions, remains)
    click.echo(f"Deleted {counts}. Next: dvc repro, and clear DVC's copies. {_STEPS}")


@click.command()
def migrate() -> None:
    """Bring a workspace of an earlier version up to date: its dvc.yaml and its labels."""
    from quietmark.lab import scaffold
    from quietmark.lab.data import intake
    from quietmark.lab.job import all_jobs
    from quietmark.workspace import Workspace

    workspace = Workspace.require()
    if scaffold.renew_pipeline(workspace):
        click.echo("Upgraded dvc.yaml. Next: git add dvc.yaml")
    elif scaffold.has_first_pipeline(workspace):
        template = scaffold.template_folder() / "dvc.yaml"
        click.echo(f"dvc.yaml was edited, so it stays. To upgrade it, take the deps of {template}")
    mended = [each for job in all_jobs(workspace) for each in intake.migrate(job)]
    print_table([_row(recording) for recording in mended])
    click.echo(
        f"\nPut right the labels of {len(mended)} recording(s). Next: git add data/raw"
        if mended
        else "Every recording is up to date."
    )


COMMANDS = [init, add, recordings, exclude, migrate, withdraw, purge]
