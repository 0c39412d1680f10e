"""The commands that run the pipeline's flows and show their records."""

import os
import sys

import click

from quietmark.errors import Refusal

TASK_STEPS = ("simulate", "validate", "preprocess", "features", "train", "evaluate")


@click.command(hidden=True)
@click.argument("step")
@click.argument("task", required=False)
def stage(step: str, task: str | None) -> None:
    """Run one stage. `dvc repro` calls this."""
    from quietmark.flows.dvc_process import owner
    from quietmark.processes import end_with
    from quietmark.workspace import Workspace

    if sys.platform == "win32":
        raise Refusal("The pipeline does not run on Windows itself. Run it in WSL.")
    end_with(owner().pid)
    workspace = Workspace.require()
    if step == "preflight":
        from quietmark.lab.preflight import preflight

        preflight(workspace)
        return
    from quietmark.flows import launch

    if step == "release":
        click.echo(launch.run_release(workspace))
    elif step not in TASK_STEPS:
        launch.run_study(workspace, step)
    elif task:
        launch.run_task_stage(workspace, step, task)
    else:
        raise click.UsageError(f"{step} needs a task.")


@click.command()
@click.option("--port", default=5000, show_default=True, help="On this machine only.")
@click.option("--flows", is_flag=True, help="Open Prefect's record of the flows instead.")
def ui(port: int, flows: bool) -> None:
    """Open MLflow, to compare runs and models."""
    from quietmark.flows.prefect_server import local_environment
    from quietmark.lab.params import read_params
    from quietmark.lab.registry.tracking import RunStore
    from quietmark.processes import become
    from quietmark.workspace import Workspace

    workspace, address = Workspace.require(), f"http://127.0.0.1:{port}"
    if flows:
        # The page would otherwise call the API on Prefect's usual port.
        os.environ.update(local_environment(workspace), PREFECT_SERVER_UI_API_URL="/api")
        server = ["prefect", "server", "start", "--no-services"]
        click.echo(f"Starting at {address}/runs (Ctrl+C stops it)")
    else:
        store = RunStore(workspace)
        page = store.runs_page(list(read_params(workspace.root).tasks))
        if store.is_shared:
            click.echo(f"The team's MLflow is at {store.address.rstrip('/')}{page}")
            return
        # Its job runners start a dozen processes that Quietmark has no use for.
        os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
        server = ["mlflow", "server", "--workers=1", f"--backend-store-uri={store.address}"]
        click.echo(f"Starting at {address}{page} (Ctrl+C stops it)")
    become(*server, "--host=127.0.0.1", f"--port={port}")


@click.command()
@click.option("--cron", default="0 2 * * *", show_default=True, help="When to run, in UTC.")
def schedule(cron: str) -> None:
    """Pull, reproduce and compare on a schedule. It never promotes."""
    from quietmark.workspace import Workspace

    if not os.environ.get("PREFECT_API_URL"):
        raise Refusal("A schedule needs a standing Prefect server. Set PREFECT_API_URL.")
    from quietmark.flows.scheduled import serve_schedule

    serve_schedule(Workspace.require(), cron)


COMMANDS = [ui, schedule, stage]
