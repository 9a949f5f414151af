"""What holds text that the corpus no longer has, and which results are therefore out of date."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.background import Background, background_key, background_manifests
from fanstyle.core.records.instances import JOB_RECORD, Instance, exported_instances, finished_jobs, read_job
from fanstyle.core.records.manifests import JobRecord, StoryEntry
from fanstyle.core.storage.files import Row, read_json, write_json
from fanstyle.core.storage.inventory import require_sound
from fanstyle.core.storage.parquet import open_parquet, read_parquet
from fanstyle.core.storage.set_aside import aside, place_of_job, set_job_aside
from fanstyle.core.storage.shards import clean_shards, raw_shard_of, raw_shards, shard_number
from fanstyle.core.storage.workspace import Workspace

_NO_LETTERS = re.compile(r"[\W_]+")


class HeldStory(NamedTuple):
    story_id: str
    tokens: int
    text: str


class Holdings:
    """Finds the stories of exported rows in the corpus as it is now."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._raw = {shard_number(shard): shard for shard in raw_shards(workspace)}
        self._clean = clean_shards(workspace)
        if not (self._raw or any(map(Path.is_dir, self._clean))):
            self._clean = []

    @property
    def shard_names(self) -> list[str]:
        """They change with any text, and there are none where only the splits were copied."""
        return [shard.name for shard in (*self._raw.values(), *self._clean)]

    def find(self, rows: list[Row], described: Mapping[str, StoryEntry]) -> dict[str, HeldStory]:
        """Each story of the `rows` that still has all of its chunks, by its name there.

        `described` is what a manifest says of the stories.
        """
        lacking: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            lacking[row["story"]].append(row)
        # Under another key or in a rebuilt instance the names differ, and a fuller copy has another id.
        clues: dict[str, Callable[[str], object]] = {
            "story": lambda name: name,
            "tokens": lambda name: described[name].tokens if name in described else None,
            "author": lambda name: lacking[name][0]["author"],
        }
        found = {}
        for column, clue in clues.items():
            sought = defaultdict(list)
            for name in lacking:
                sought[clue(name)].append(name)
            sought.pop(None, None)
            for folder, story, text in self._clean_texts(column, list(sought)):
                sha256 = hashlib.sha256(text.encode()).hexdigest()
                for name in filter(lacking.__contains__, sought[story[column]]):
                    chunks = [row["text"] for row in lacking[name]]
                    is_same = name in described and described[name].sha256 == sha256
                    is_held = is_same or all(chunk in text for chunk in chunks)
                    if is_held and self._outlasts_correction(folder, story["story_id"], chunks):
                        found[name] = HeldStory(story["story_id"], story["tokens"], text)
                        del lacking[name]
        return found

    def _clean_texts(self, column: str, values: list[object]) -> Iterator[tuple[Path, Row, str]]:
        for folder in self._clean if values else ():
            stories = {row["story_id"]: row for row in _rows_with(folder / "stories.parquet", column, values)}
            chapters = defaultdict(list)
            for row in _rows_with(folder / "chapters.parquet", "story_id", list(stories)):
                chapters[row["story_id"]].append((row["chapter"], row["text"]))
            for story_id, parts in chapters.items():
                yield folder, stories[story_id], "\n".join(text for _, text in sorted(parts))

    def _outlasts_correction(self, folder: Path, story_id: str, chunks: list[str]) -> bool:
        """Whether the chunks are also in the copy that was imported since the last `clean`, if any."""
        if (shard := self._corrected.get(story_id)) is None:
            return True
        new, cleaned = _raw_letters(shard, story_id), raw_shard_of(self._workspace, folder)
        # Cleaning may have taken a name from the middle of a line, so first ask whether any line has gone.
        if cleaned and cleaned != shard and set(new) >= set(_raw_letters(cleaned, story_id)):
            return True
        whole = "".join(new)
        return all(_letters(line) in whole for chunk in chunks for line in chunk.split("\n"))

    @cached_property
    def _corrected(self) -> dict[str, Path]:
        """The last shard of each story that has come in since the last `clean`."""
        cleaned = set(map(shard_number, self._clean))
        return {
            story_id: shard
            for number, shard in self._raw.items()
            if number not in cleaned
            for story_id in read_parquet(shard, ["story_id"])[0].to_pylist()
        }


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
        if not (instance.design.is_from_corpus and self._holdings.shard_names):
            return False
        if (key := instance.manifest.data) not in self._verdicts:
            try:
                rows = instance.all_rows()
            except FanstyleError:
                return False
            self._judge(key, rows, instance.manifest.stories)
        return self._verdicts[key]

    def of_background(self, manifest_file: Path) -> bool:
        if not self._holdings.shard_names:
            return False
        try:
            background = Background.read(manifest_file)
            if (key := background.manifest.sha256) in self._verdicts:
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

    def _judge(self, key: str, rows: list[Row], described: Mapping[str, StoryEntry]) -> None:
        self._verdicts[key] = len(self._holdings.find(rows, described)) < len({row["story"] for row in rows})


def sort_results(workspace: Workspace, staleness: Staleness) -> int:
    """Set aside the results that are out of date, and say how many. Those that fit again come back."""
    instances = {one.place: one for one in exported_instances(workspace)}

    def fits(record: JobRecord) -> bool | None:
        """None if its instance is absent."""
        if (instance := instances.get(record.place)) is None:
            return None
        probed = instances.get(record.probed or "", instance)
        if record.data != instance.manifest.data or any(map(staleness.of_instance, (instance, probed))):
            return False
        if not record.background:
            return True
        with suppress(FanstyleError):  # a damaged background may be drawn again as it was
            key = background_key(instance)
            return key in (None, record.background) and not staleness.of_background_for(instance)
        return True

    outdated = [job for job in finished_jobs(workspace) if fits(read_job(job)) is False]
    for job in outdated:
        set_job_aside(workspace, job)
    latest_first = sorted(
        finished_jobs(aside(workspace)), key=lambda job: -(job / JOB_RECORD).stat().st_mtime
    )
    for job in latest_first:
        if not (place := place_of_job(workspace, job)).exists() and fits(read_job(job)):
            workspace.discard_report()
            place.parent.mkdir(parents=True, exist_ok=True)
            job.rename(place)
    staleness.remember()
    return len(outdated)


def _rows_with(path: Path, column: str, values: list[object] | list[str]) -> Iterator[Row]:
    """It reads only the row groups that have one of the `values`."""
    if not (wanted := set(values)):
        return
    with open_parquet(path) as file:
        for group in range(file.num_row_groups):
            held = file.read_row_group(group, [column])[0].to_pylist()
            if places := [place for place, value in enumerate(held) if value in wanted]:
                yield from file.read_row_group(group).take(places).to_pylist()


def _raw_letters(shard: Path, story_id: str) -> list[str]:
    """The lines of its last copy in this shard."""
    copies = list(_rows_with(shard, "story_id", [story_id]))
    chapters = copies[-1]["chapters"] if copies else []
    return [_letters(line) for chapter in chapters for line in chapter["text"].split("\n")]


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text)
