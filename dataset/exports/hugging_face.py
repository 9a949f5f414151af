"""Parquet files under a data card, which `datasets.load_dataset` opens without a script."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import to_builtins

from fanstyle.core.records.background import Background
from fanstyle.core.records.exports import ExportRecord
from fanstyle.core.records.instances import MANIFEST, SPLITS, Instance
from fanstyle.core.storage.files import write_json
from fanstyle.core.storage.parquet import write_parquet
from fanstyle.core.storage.schemas import SPLIT
from fanstyle.core.storage.workspace import DATA_CARD, EXPORT_RECORD, Workspace
from fanstyle.dataset.corpus.catalog import open_catalog
from fanstyle.dataset.corpus.database import fetch_rows
from fanstyle.dataset.exports.recipe import export_background, export_record


def export_parquet(
    workspace: Workspace, instances: Sequence[Instance], backgrounds: Sequence[Background], folder: Path
) -> None:
    """The folder is laid out like a workspace's `splits/`, so that `benchmark` runs on it."""
    for instance in instances:
        place = folder / instance.experiment / instance.name
        place.mkdir(parents=True)
        shutil.copyfile(instance.folder / MANIFEST, place / MANIFEST)
        for split in instance.manifest.splits:
            write_parquet(place / instance.path(split).name, instance.rows(split), SPLIT)
    for background in backgrounds:
        export_background(background, folder)
    record = export_record(workspace, instances)
    write_json(folder / EXPORT_RECORD, to_builtins(record))
    (folder / DATA_CARD).write_text(_data_card(workspace, instances, backgrounds, record), encoding="utf-8")


def _data_card(
    workspace: Workspace,
    instances: Sequence[Instance],
    backgrounds: Sequence[Background],
    record: ExportRecord,
) -> str:
    with open_catalog(workspace) as connection:
        funnel, removals = (fetch_rows(connection, name) for name in ("stats_funnel", "stats_removals"))
        sources = connection.execute("SELECT source, count(*) FROM raw_stories GROUP BY 1 ORDER BY 2 DESC, 1")
        source_counts = dict(sources.fetchall())
    samplings: dict[tuple[str, str], list[Instance]] = {}
    for instance in instances:
        samplings.setdefault((instance.experiment, instance.name.rpartition("-")[0]), []).append(instance)
    environment = Environment(
        loader=PackageLoader("fanstyle.dataset.exports", "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("data_card.md").render(
        instances=instances,
        manifests=[instance.manifest for instance in instances],
        samplings=samplings,
        splits=SPLITS,
        to_builtins=to_builtins,
        sources=source_counts,
        funnel=funnel,
        removals=removals,
        legal_bases=workspace.state().get("legal_bases", []),
        backgrounds=backgrounds,
        record=record,
    )
