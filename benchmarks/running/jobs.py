"""A job is one system on one instance. It is keyed by all that decides its scores, and skipped once done."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fanstyle.benchmarks.running.variants import Variant
from fanstyle.core.digests import digest, seeded
from fanstyle.core.errors import FanstyleError
from fanstyle.core.experiments import ENCODER_EXPERIMENT
from fanstyle.core.records.background import background_key
from fanstyle.core.records.instances import MANIFEST, Instance, read_job
from fanstyle.core.storage.parquet import is_whole_parquet
from fanstyle.core.storage.schemas import RESULT_TABLES
from fanstyle.core.storage.workspace import Workspace
from fanstyle.models.registry import OTHER_LANGUAGES_VERSION, SYSTEMS, Entry, entry_of
from fanstyle.models.system import VERIFIER_FIT_ARGUMENTS


@dataclass(frozen=True)
class Job:
    workspace: Workspace
    instance: Instance
    variant: Variant
    background: str | None = None  # its key, if the system takes one
    probed: Job | None = None  # in a probe, the job that trained the encoder

    def __str__(self) -> str:
        return f"{self.variant.system} on {self.instance.place}"

    @property
    def entry(self) -> Entry:
        return entry_of(self.variant.system)

    @property
    def folder(self) -> Path:
        name = f"{self.variant.system.replace(':', '.')}-{digest(self.variant.name, length=8)}"
        return self.workspace.results / self.instance.experiment / self.instance.name / name

    @property
    def key(self) -> str:
        inputs = self.instance.manifest.data, self.background, self.probed and self.probed.key
        version: object = self.variant.version
        if self.variant.system in SYSTEMS and self.instance.language != "en":
            version = self.variant.version, OTHER_LANGUAGES_VERSION
        opt_in = self.entry.opt_in
        settings = {name: one for name, one in self.variant.settings.items() if one or name not in opt_in}
        return digest(self.variant.system, settings, version, inputs, *self.variant.files)

    @property
    def is_done(self) -> bool:
        try:
            is_current = read_job(self.folder).key == self.key
        except (OSError, FanstyleError):
            return False
        return is_current and all(
            is_whole_parquet(self.folder / f"{table}.parquet") for table in RESULT_TABLES
        )

    @property
    def is_probe(self) -> bool:
        """Of an encoder. Other systems have no frozen part, and simply learn the domains."""
        return self.entry.is_encoder and self.instance.manifest.target == "domain"

    @property
    def takes(self) -> frozenset[str]:
        return _takes(self.instance, self.variant)

    @property
    def kind(self) -> tuple[str, str, bool]:
        """Jobs of one kind work at about the same pace."""
        return self.variant.system, self.variant.name, self.instance.design.is_verification

    @property
    def size(self) -> float:
        """About the megabytes that it reads. A learning curve trains on its texts twice over."""
        stored = sum(path.stat().st_size for path in self.instance.folder.glob("*.parquet"))
        return max(stored, 1) / 1e6 * (2 if self.instance.manifest.train_steps else 1)


def jobs_for(workspace: Workspace, instances: Sequence[Instance], variants: Sequence[Variant]) -> list[Job]:
    """With them, those that train the encoders which the probes need."""
    jobs: dict[Path, Job] = {}
    for instance in instances:
        for variant in variants:
            job = Job(workspace, instance, variant, _background_key(instance, variant))
            if job.is_probe and (stranger := _stranger(workspace, instance)):
                probed = Job(workspace, stranger, variant, _background_key(stranger, variant))
                jobs[probed.folder], job = probed, Job(workspace, instance, variant, probed=probed)
            jobs[job.folder] = job
    return list(jobs.values())


def _takes(instance: Instance, variant: Variant) -> frozenset[str]:
    """The arguments that the system is given on this instance."""
    if instance.design.is_verification:
        return frozenset(VERIFIER_FIT_ARGUMENTS).intersection(variant.verifier_takes or ())
    return variant.takes


def _background_key(instance: Instance, variant: Variant) -> str | None:
    takes = _takes(instance, variant)
    counts_words = "word_list" in takes and instance.language != "en"
    return background_key(instance) if counts_words or "background" in takes else None


def _stranger(workspace: Workspace, probe: Instance) -> Instance | None:
    """A traditional instance with none of the probe's authors and fandoms; the same for every encoder."""
    folders = (
        workspace.splits / ENCODER_EXPERIMENT / name for name in probe.manifest.encoder_instances or ()
    )
    sampled = (Instance.read(folder) for folder in folders if (folder / MANIFEST).is_file())
    strangers = [
        other
        for other in sampled
        if set(other.manifest.authors).isdisjoint(probe.manifest.authors)
        and set(other.manifest.fandoms).isdisjoint(probe.manifest.fandoms)
    ]
    return min(strangers, key=lambda other: seeded(probe.name, other.name).random(), default=None)
