"""Rebuilds shared splits from a manifest and this workspace's own copies of the stories."""

import re
from dataclasses import dataclass, fields, replace
from itertools import chain
from pathlib import Path

from msgspec import ValidationError, convert, structs

from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError, Skipped
from fanstyle.core.experiments import experiment_named
from fanstyle.core.progress import progress
from fanstyle.core.records.instances import SPLITS, pairs_of, summarise
from fanstyle.core.records.manifests import Manifest
from fanstyle.core.storage.files import Row, read_json
from fanstyle.core.storage.versions import check_format
from fanstyle.core.storage.workspace import Workspace
from fanstyle.core.text.tokens import TOKEN, count_tokens
from fanstyle.dataset.corpus.catalog import open_catalog
from fanstyle.dataset.corpus.database import Connection
from fanstyle.dataset.corpus.fandom_groups import group_corpus
from fanstyle.dataset.corpus.texts import read_texts, stored_stories, text_hash
from fanstyle.dataset.exports.manifest import (
    KIND,
    SHORT_HASH,
    SharedInstance,
    paragraph_hashes,
    texts_by_hash,
)
from fanstyle.dataset.splits.writer import write_instance

_FOLDER_NAME = re.compile(r"[a-z0-9][a-z0-9-]*")


@dataclass(frozen=True)
class Rebuilt:
    whole: tuple[Path, ...]  # instances that equal the manifest's
    partial: tuple[Path, ...]  # instances that hold the chunks that could be found
    missing: tuple[str, ...]  # stories, by their names in the manifest
    changed: tuple[str, ...]
    skipped: tuple[Skipped, ...]  # in words: what each instance lacks


def rebuild_instances(workspace: Workspace, path: Path) -> Rebuilt:
    if not path.is_file():
        raise FanstyleError(f"There is no manifest at {path}.")
    content = read_json(path)
    if content.get("kind") != KIND:
        raise FanstyleError(f"{path} is not what `fanstyle export --format manifest` writes.")
    check_format(content, path)
    with open_catalog(workspace) as connection:
        try:
            return _rebuild(connection, workspace, _shared_instances(content))
        except (LookupError, TypeError, ValueError, ValidationError) as error:
            raise FanstyleError(
                f"{path} is damaged ({type(error).__name__}: {error}). Ask for a new copy."
            ) from error


def _shared_instances(content: Row) -> list[SharedInstance]:
    try:
        return convert(content["instances"], list[SharedInstance])
    except FanstyleError as error:  # a size that is out of range
        raise ValueError(error) from error


def _rebuild(connection: Connection, workspace: Workspace, instances: list[SharedInstance]) -> Rebuilt:
    outcomes = []
    origin = digest([described.manifest.data for described in instances], length=8)
    with progress("Rebuilding splits", len(instances)) as bar:
        for described in instances:
            described = structs.replace(described, manifest=_renamed(described.manifest, origin))
            outcomes.append(_rebuild_one(connection, workspace, described))
            bar.advance()
    merged = (chain.from_iterable(getattr(one, field.name) for one in outcomes) for field in fields(Rebuilt))
    return Rebuilt(*(tuple(dict.fromkeys(values)) for values in merged))


def _renamed(manifest: Manifest, origin: str) -> Manifest:
    """Every corpus that is sampled alike has the same names, and the workspace's own must stay."""
    encoders = manifest.encoder_instances
    return structs.replace(
        manifest,
        instance=f"{origin}-{manifest.instance}",
        stored_sampling=manifest.stored_sampling | {"rebuilt_from": origin},
        encoder_instances=encoders and [f"{origin}-{name}" for name in encoders],
    )


def _rebuild_one(connection: Connection, workspace: Workspace, described: SharedInstance) -> Rebuilt:
    manifest, folder = described.manifest, _folder(workspace, described)
    if not 0 < ((chunk_words := manifest.corpus_sampling.chunk_words) or 1) < 2**31:
        raise ValueError(f"{manifest.place} has no valid sampling")
    same = texts_by_hash(connection, manifest.stories)
    lacking = {name: described.anchors[name] for name in manifest.stories if name not in same}
    edited = _edited_copies(connection, workspace, manifest, lacking)
    # A whole document that was edited is another document.
    searched = same | edited if chunk_words else same
    splits = {split: _rows(listed, searched) for split, listed in described.chunks.items()}
    lost = [row for split, listed in described.chunks.items() for row in _lost(listed, splits[split])]
    if is_paired := experiment_named(manifest.experiment).is_verification:
        splits = {split: _whole_pairs(listed, splits[split]) for split, listed in described.chunks.items()}
    outcome = Rebuilt((), (), tuple(name for name in lacking if name not in edited), tuple(edited), ())
    if not (all(map(_has_both_answers, splits.values())) if is_paired else _has_every_cell(manifest, splits)):
        reason = "too few pairs are left" if is_paired else "a cell is empty"
        cause = f"not rebuilt, since {reason}; {_what_lacks(lost, edited, manifest)}"
        return replace(outcome, skipped=(Skipped(str(folder), cause),))
    write_instance(folder, _description(manifest, same | edited), splits)
    if lost:
        cause = _what_lacks(lost, edited, manifest)
        return replace(outcome, partial=(folder,), skipped=(Skipped(str(folder), cause),))
    return replace(outcome, whole=(folder,))


def _folder(workspace: Workspace, described: SharedInstance) -> Path:
    """A manifest comes from someone else, so its names must not lead out of the workspace."""
    names = described.manifest.experiment, described.manifest.instance
    if not all(map(_FOLDER_NAME.fullmatch, names)) or not described.chunks.keys() <= set(SPLITS):
        raise ValueError(f"{'/'.join(names)!r} is no instance with known splits")
    return workspace.splits.joinpath(*names)


def _edited_copies(
    connection: Connection, workspace: Workspace, manifest: Manifest, anchors: dict[str, list[str]]
) -> dict[str, str]:
    """For each lacking story, the story of the same fandoms that shares most of its anchors, if a quarter."""
    if not anchors:
        return {}
    groups = group_corpus(connection, workspace, manifest.corpus_sampling.merged_fandoms).fandoms
    wanted_groups = {groups.get(fandom, fandom) for fandom in manifest.fandoms}
    fandoms = [*manifest.fandoms, *(tag for tag, group in groups.items() if group in wanted_groups)]
    best: dict[str, tuple[int, str]] = {}
    for _, text in read_texts(stored_stories(connection, "fandom", fandoms)):
        hashes = paragraph_hashes(text)
        for name, wanted in anchors.items():
            if (shared := len(hashes.intersection(wanted))) > best.get(name, (len(wanted) // 4, ""))[0]:
                best[name] = shared, text
    return {name: text for name, (_, text) in best.items()}


def _rows(listed: list[Row], texts: dict[str, str]) -> list[Row]:
    rows = []
    shifts: dict[str, list[int]] = {}
    for chunk in listed:
        story = chunk["story"]
        if story in texts and (text := _find_chunk(chunk, texts[story], shifts.setdefault(story, [0]))):
            rows.append(
                {name: chunk[name] for name in ("author", "fandom", "story", "chunk")} | {"text": text}
            )
    return rows


def _find_chunk(chunk: Row, text: str, shifts: list[int]) -> str | None:
    """At its offset, or moved as far as an earlier chunk was by an edit, or at the start of any token."""
    start, length = chunk["start"], chunk["stop"] - chunk["start"]
    for place in chain(
        (start + shift for shift in shifts), (token.start() for token in TOKEN.finditer(text))
    ):
        if text_hash(text[place : place + length])[:SHORT_HASH] == chunk["sha256"]:
            if place - start not in shifts:
                shifts.append(place - start)
            return text[place : place + length]
    return None


def _lost(listed: list[Row], rows: list[Row]) -> list[Row]:
    found = {(row["story"], row["chunk"]) for row in rows}
    return [chunk for chunk in listed if (chunk["story"], chunk["chunk"]) not in found]


def _whole_pairs(listed: list[Row], rows: list[Row]) -> list[Row]:
    """A chunk whose partner is lost goes too, or all later pairs would be shifted."""
    found = {(row["story"], row["chunk"]): row for row in rows}
    pairs = ([(chunk["story"], chunk["chunk"]) for chunk in pair] for pair in pairs_of(listed))
    return [found[place] for pair in pairs if all(place in found for place in pair) for place in pair]


def _has_both_answers(rows: list[Row]) -> bool:
    return len({one["author"] == other["author"] for one, other in pairs_of(rows)}) == 2


def _has_every_cell(manifest: Manifest, splits: dict[str, list[Row]]) -> bool:
    return all(
        len(summarise(splits[split]).cells) == len(old.cells) for split, old in manifest.splits.items()
    )


def _what_lacks(lost: list[Row], edited: dict[str, str], manifest: Manifest) -> str:
    fandoms = {chunk["story"]: chunk["fandom"] for chunk in lost}
    stories = [
        f"{name} ({fandom}, {manifest.stories[name].tokens:,} tokens) "
        f"is {'changed' if name in edited else 'missing'}"
        for name, fandom in fandoms.items()
    ]
    more = f", and {len(stories) - 5} more" if len(stories) > 5 else ""
    return f"{len(lost)} chunks lack: {', '.join(stories[:5])}{more}"


def _description(manifest: Manifest, texts: dict[str, str]) -> Manifest:
    """With the hashes of this workspace's copies. No sampling here made it, so it has no key."""
    stories = {
        name: structs.replace(story, sha256=text_hash(texts[name]), tokens=count_tokens(texts[name]))
        for name, story in manifest.stories.items()
        if name in texts
    }
    return structs.replace(manifest, stories=stories, key=None)
