"""Stores predictions that were made elsewhere as a finished job, which no benchmark runs again."""

from importlib.metadata import version
from pathlib import Path

from fanstyle.benchmarks.running.evaluation import Evaluation
from fanstyle.benchmarks.running.runner import FROM_MANIFEST, write_job
from fanstyle.benchmarks.scoring.external import ScoredTest
from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.instances import JOB_RECORD, Instance
from fanstyle.core.records.manifests import JobRecord
from fanstyle.core.storage.files import Row, replacing
from fanstyle.core.storage.set_aside import set_job_aside
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace
from fanstyle.models.registry import SYSTEMS

_LONGEST_NAME = 80


def require_free_name(system: str) -> None:
    """Its rows in a table must not merge with those of a system that `benchmark` can run."""
    if system in SYSTEMS or ":" in system:
        raise FanstyleError(
            f"{system!r} is a name for a system that `benchmark` runs. Give these predictions another, "
            "with no colon, as --system NAME."
        )
    if not (0 < len(system) <= _LONGEST_NAME and system.isprintable()):
        raise FanstyleError(f"--system takes a name of 1 to {_LONGEST_NAME} printable characters.")


def store_scored(
    workspace: Workspace,
    instance: Instance,
    tests: list[ScoredTest],
    system: str,
    file: Path,
    background: bool,
) -> bool:
    """Says whether they took the place of earlier predictions of that name, which are set aside."""
    manifest, done = instance.manifest, Evaluation()
    for one in tests:
        scored = {
            "train_chunks": one.train_chunks,
            "target": manifest.target,
            "test": one.test,
            "reading": (),
        }
        done.add(scored, one.measures, one.predictions, None)
    names: Row = {
        "experiment": instance.experiment,
        "instance": instance.name,
        "system": system,
        "variant": "default",
    }
    record = JobRecord(
        **names,
        **{name: getattr(manifest, name) for name in FROM_MANIFEST},
        format_version=FORMAT_VERSION,
        key=digest(system, manifest.data, done.results),
        preset=None,
        settings={},
        seed=None,
        device="unknown",
        versions={"fanstyle": version("fanstyle")},
        transductive=[],
        stories=list(manifest.stories),
        not_applicable=None,
        stored_used_background=background,
        scored_file=file.name.encode(errors="replace").decode(),
    )
    folder = workspace.results / instance.place / f"scored-{digest(system)}"
    workspace.discard_report()
    with replacing(folder) as draft:
        write_job(draft, record, done, lambda _: names)
        if has_earlier := (folder / JOB_RECORD).exists() and _content(folder) != _content(draft):
            set_job_aside(workspace, folder)
    return has_earlier


def _content(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.glob("*.*")}
