"""What holds text that the corpus no longer has, and which results are therefore out of date."""

from contextlib import suppress
from pathlib import Path

from fanstyle.core.background import Background, background_key, background_manifests
from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.files import Row, read_json, write_json
from fanstyle.core.holdings import Holdings
from fanstyle.core.instances import JOB_RECORD, Instance, exported_instances, finished_jobs
from fanstyle.core.pan import PAN
from fanstyle.core.set_aside import aside, place_of_job, set_job_aside
from fanstyle.core.shards import raw_shards
from fanstyle.core.storage.inventory import require_sound
from fanstyle.core.workspace import Workspace


class Staleness:
    """Nothing is stale where the corpus is absent. What is damaged is left to those who read it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._holdings = Holdings(workspace)
        if raw_shards(workspace):
            require_sound(workspace)  # or a lost shard would pass for withdrawn text
        self._file = workspace.cache / "held.json"
        self._corpus = digest(self._holdings.shard_names)
        self._verdicts: dict[str, bool] = {}  # by the hash of the chunks
        with suppress(OSError, FanstyleError):
            self._verdicts = read_json(self._file).get(self._corpus, {})
        self._stored = len(self._verdicts)

    def of_instance(self, instance: Instance) -> bool:
        if instance.experiment == PAN or not self._holdings.shard_names:
            return False
        if (key := instance.manifest["data"]) not in self._verdicts:
            try:
                rows = instance.all_rows()
            except FanstyleError:
                return False
            self._judge(key, rows, instance.manifest["stories"])
        return self._verdicts[key]

    def of_background(self, manifest_file: Path) -> bool:
        if not self._holdings.shard_names:
            return False
        try:
            background = Background.read(manifest_file)
            if (key := background.manifest["sha256"]) in self._verdicts:
                return self._verdicts[key]
            rows = background.rows()
        except FanstyleError:
            return False
        self._judge(key, rows, {})
        return self._verdicts[key]

    def of_background_for(self, instance: Instance) -> bool:
        paths = filter(self.of_background, background_manifests(self._workspace.splits))
        return any(Background.read(path).excluded(instance) is not None for path in paths)

    def remember(self) -> None:
        """So that no text is read again until the corpus changes. The workspace must be locked."""
        for instance in exported_instances(self._workspace):
            self.of_instance(instance)
        for path in background_manifests(self._workspace.splits):
            self.of_background(path)
        if len(self._verdicts) > self._stored:
            write_json(self._file, {self._corpus: self._verdicts})
            self._stored = len(self._verdicts)

    def cause(self, what: str) -> str:
        clean, sample = map(self._workspace.command, ("clean", "sample"))
        return f"{what} is stale: the corpus no longer holds all of its text. Run {clean}, then {sample}."

    def _judge(self, key: str, rows: list[Row], described: Row) -> None:
        self._verdicts[key] = len(self._holdings.find(rows, described)) < len({row["story"] for row in rows})


def sort_results(workspace: Workspace, staleness: Staleness) -> int:
    """Set aside the results that are out of date, and say how many. Those that fit again come back."""
    instances = {one.place: one for one in exported_instances(workspace)}

    def fits(record: Row) -> bool | None:
        """None if its instance is absent."""
        if (instance := instances.get(f"{record['experiment']}/{record['instance']}")) is None:
            return None
        probed = instances.get(record.get("probed") or "", instance)
        if record["data"] != instance.manifest["data"] or any(map(staleness.of_instance, (instance, probed))):
            return False
        if not record.get("background"):
            return True
        with suppress(FanstyleError):  # a damaged background may be drawn again as it was
            key = background_key(instance)
            return key in (None, record["background"]) and not staleness.of_background_for(instance)
        return True

    outdated = [job for job in finished_jobs(workspace) if fits(read_json(job / JOB_RECORD)) is False]
    for job in outdated:
        set_job_aside(workspace, job)
    latest_first = sorted(
        finished_jobs(aside(workspace)), key=lambda job: -(job / JOB_RECORD).stat().st_mtime
    )
    for job in latest_first:
        if not (place := place_of_job(workspace, job)).exists() and fits(read_json(job / JOB_RECORD)):
            workspace.discard_report()
            place.parent.mkdir(parents=True, exist_ok=True)
            job.rename(place)
    staleness.remember()
    return len(outdated)
