"""Great Expectations over one summary table for each kind of recording, with Data Docs."""

import re
from collections.abc import Sequence
from pathlib import Path

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)

from quietmark.core.task import Check
from quietmark.lab.files import empty_folder

_REMOTE_TAG = re.compile(
    r"""<(?:link|img)\b[^>]*["']https?://[^>]*>|<script\b.*?</script>""", flags=re.DOTALL
)
_OFFLINE_HEAD = """<meta http-equiv="Content-Security-Policy"
content="default-src 'none'; img-src 'self' file: data:; style-src 'unsafe-inline'">
<style>body { font: 15px/1.5 system-ui, sans-serif; margin: 1.5rem; color: #1c2733 }
table { border-collapse: collapse } td, th { padding: .3rem .7rem; text-align: left;
vertical-align: top; border-bottom: 1px solid #dde3e8 } .badge { font-weight: 600 }
h5, h6 { font-size: 1rem; margin: 1rem 0 .3rem } .text-danger { color: #d55e00 }
.fa-check-circle::before { content: "\\2713" } .fa-times::before { content: "\\2717" }
.modal, button, footer, nav, .nav, .card, .collapse, [data-toggle=collapse] { display: none }
</style>"""


def failed_checks(
    summaries: pd.DataFrame, checks: Sequence[Check], docs_folder: Path
) -> list[tuple[str, Check]]:
    """Each `recording` that fails a check. A missing value fails too: ranges alone skip it."""
    context = gx.get_context(
        project_config=DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(),
            progress_bars=ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        )
    )
    for site in context.get_site_names():
        context.delete_data_docs_site(site)
    context.add_data_docs_site(
        "recordings",
        {
            "class_name": "SiteBuilder",
            "show_how_to_buttons": False,
            "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
            "store_backend": {
                "class_name": "TupleFilesystemStoreBackend",
                "base_directory": str(empty_folder(docs_folder)),
            },
        },
    )
    source = context.data_sources.add_pandas("summaries")
    failures = set()
    for kind, table in summaries.groupby("kind"):
        numbered = {number: check for number, check in enumerate(checks) if check.kind == kind}
        suite = context.suites.add(
            gx.ExpectationSuite(
                name=kind,
                expectations=[
                    expectation
                    for number, check in numbered.items()
                    for expectation in _expectations(number, check)
                ],
            )
        )
        batch = source.add_dataframe_asset(kind).add_batch_definition_whole_dataframe(kind)
        definition = context.validation_definitions.add(
            gx.ValidationDefinition(name=kind, data=batch, suite=suite)
        )
        columns = dict.fromkeys(["recording", *(check.column for check in numbered.values())])
        outcome = definition.run(
            batch_parameters={"dataframe": table.reindex(columns=list(columns))},
            result_format={
                "result_format": "COMPLETE",
                "unexpected_index_column_names": ["recording"],
            },
            run_id=gx.RunIdentifier(run_name=kind),
        )
        failures |= {
            (row["recording"], result.expectation_config.meta["check"])
            for result in outcome.results
            if not result.success
            for row in result.result["unexpected_index_list"]
        }
    context.build_data_docs()
    for page in docs_folder.rglob("*.html"):
        _keep_offline(page)
    return [(recording, checks[number]) for recording, number in sorted(failures)]


def _expectations(number: int, check: Check) -> list[gx.expectations.Expectation]:
    shared = {"column": check.column, "notes": check.remedy, "meta": {"check": number}}
    expectations = [gx.expectations.ExpectColumnValuesToNotBeNull(**shared)]
    if check.low is not None or check.high is not None:
        expectations.append(
            gx.expectations.ExpectColumnValuesToBeBetween(
                min_value=check.low, max_value=check.high, **shared
            )
        )
    return expectations


def _keep_offline(page: Path) -> None:
    """Data Docs load scripts and a tracking image from other hosts; these pages must not."""
    html = _REMOTE_TAG.sub("", page.read_text(encoding="utf-8"))
    page.write_text(html.replace("<head>", f"<head>{_OFFLINE_HEAD}", 1), encoding="utf-8")
