"""Which systems run on which instances, from `--system`, `--set` and the defaults for each task."""

import logging
from collections.abc import Mapping, Sequence

from fanstyle.benchmarks.running.jobs import Job, jobs_for
from fanstyle.benchmarks.running.variants import variants_of
from fanstyle.core.records.instances import Instance
from fanstyle.core.storage.workspace import Workspace
from fanstyle.models.registry import DEFAULT_SYSTEMS, DEFAULT_VERIFIERS, MANY_CANDIDATES, SYSTEMS

_PLAIN = {str(entry.ablation_of): name for name, entry in SYSTEMS.items() if entry.shuns_background}

log = logging.getLogger(__name__)


def chosen_jobs(
    workspace: Workspace,
    instances: Sequence[Instance],
    systems: Sequence[str],
    changes: Mapping[str, object],
    preset: str,
) -> list[Job]:
    """Beside a system that learns from a background runs its plain form, with the same settings."""
    asked = {instance.place: systems or _defaults(instance) for instance in instances}
    if not systems and any(map(_has_many_candidates, instances)):
        log.info(
            "With over %d candidates, %s are slow, and run only if --system names them.",
            *(MANY_CANDIDATES, ", ".join(name for name in DEFAULT_SYSTEMS if _is_for_few(name))),
        )
    changes = dict(changes)
    for system, plain in _PLAIN.items():
        if plain in systems or f"{system}.background" in changes:
            continue
        for instance in instances:
            if system in asked[instance.place]:
                asked[instance.place] = [*asked[instance.place], plain]
        if any(plain in names for names in asked.values()):
            own = {key: value for key, value in changes.items() if key.rpartition(".")[0] == system}
            changes |= {plain + key.removeprefix(system): value for key, value in own.items()} | changes
    variants = variants_of([*dict.fromkeys(name for own in asked.values() for name in own)], changes, preset)
    jobs = {
        job.folder: job
        for instance in instances
        for job in jobs_for(
            workspace, [instance], [one for one in variants if one.system in asked[instance.place]]
        )
    }
    return list(jobs.values())


def _defaults(instance: Instance) -> Sequence[str]:
    if instance.design.is_verification:
        return DEFAULT_VERIFIERS
    return [name for name in DEFAULT_SYSTEMS if not (_has_many_candidates(instance) and _is_for_few(name))]


def _has_many_candidates(instance: Instance) -> bool:
    return not instance.design.is_verification and len(instance.manifest.authors) > MANY_CANDIDATES


def _is_for_few(system: str) -> bool:
    return not SYSTEMS[system].takes_many_candidates
