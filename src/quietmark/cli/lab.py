"""The commands that run the pipeline's flows and show their records."""

import click

TASK_STEPS = ("simulate", "validate", "preprocess", "features", "train", "evaluate")


@click.command(hidden=True)
@click.argument("step", type=click.Choice(["preflight", *TASK_STEPS, "gaze-study", "release"]))
@click.argument("task", required=False)
def stage(step: str, task: str | None) -> None:
    """Run one stage. `dvc repro` calls this."""
    from quietmark.workspace import Workspace

    workspace = Workspace.require()
    if step == "preflight":
        from quietmark.lab.preflight import preflight

        preflight(workspace)
        return
    from quietmark.flows import launch

    if step == "release":
        click.echo(launch.run_release(workspace))
    elif step == "gaze-study":
        launch.run_gaze_study(workspace)
    elif task:
        launch.run_task_stage(workspace, step, task)
    else:
        raise click.UsageError(f"{step} needs a task.")


@click.command()
@click.option("--port", default=5000, show_default=True, help="On this machine only.")
@click.option("--flows", is_flag=True, help="Open Prefect's record of the flows instead.")
def ui(port: int, flows: bool) -> None:
    """Open MLflow, to compare runs and models."""
    import os
    import sys

    from quietmark.flows.server import local_environment
    from quietmark.lab.tracking import Tracker
    from quietmark.workspace import Workspace

    workspace = Workspace.require()
    if flows:
        os.environ.update(local_environment(workspace))
        server = ["prefect", "server", "start", "--no-services"]
    elif (tracker := Tracker(workspace)).is_shared:
        click.echo(f"The team's MLflow is at {tracker.address}")
        return
    else:
        # Its job runners start a dozen processes that Quietmark has no use for.
        os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
        server = ["mlflow", "server", "--workers=1", f"--backend-store-uri={tracker.address}"]
    click.echo(f"Starting at http://127.0.0.1:{port} (Ctrl+C stops it)")
    sys.stdout.flush()
    os.execv(sys.executable, [sys.executable, "-m", *server, "--host=127.0.0.1", f"--port={port}"])


@click.command()
@click.option("--cron", default="0 2 * * *", show_default=True, help="When to run, in UTC.")
def schedule(cron: str) -> None:
    """Pull, reproduce and compare on a schedule. It never promotes."""
    import os

    from quietmark.errors import Refusal
    from quietmark.workspace import Workspace

    if not os.environ.get("PREFECT_API_URL"):
        raise Refusal("A schedule needs a standing Prefect server. Set PREFECT_API_URL.")
    from quietmark.flows.scheduled import serve_schedule

    serve_schedule(Workspace.require(), cron)


COMMANDS = [ui, schedule, stage]
