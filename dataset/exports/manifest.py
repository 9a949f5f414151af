"""Splits without their text: hashes and offsets, from which another copy of the stories rebuilds them."""

import json
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from fanstyle.core.progress import progress
from fanstyle.core.records.instances import Instance
from fanstyle.core.records.manifests import Manifest, StoryEntry
from fanstyle.core.storage.files import Row
from fanstyle.core.storage.staleness import HeldStory, Holdings
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.core.storage.workspace import Workspace
from fanstyle.dataset.corpus.database import Connection
from fanstyle.dataset.corpus.texts import read_texts, stored_stories, text_hash

KIND = "fanstyle manifest"
SHORT_HASH = 16
_ANCHORS = 8
_ANCHOR_CHARACTERS = 40  # shorter paragraphs recur in unrelated stories


class SharedInstance(Struct, frozen=True):
    manifest: Manifest
    # A few paragraphs' hashes tell an edited story from a missing one, and name no account.
    anchors: dict[str, list[str]]
    chunks: dict[str, list[Row]]  # by split: the rows, with offsets and a hash for their text


def export_manifest(workspace: Workspace, instances: Sequence[Instance], path: Path) -> None:
    described, holdings = [], Holdings(workspace)
    with progress("Exporting", len(instances)) as bar:
        for instance in instances:
            described.append(
                _describe(instance, holdings.find(instance.all_rows(), instance.manifest.stories))
            )
            bar.advance()
    content = {"kind": KIND, "format_version": FORMAT_VERSION, "instances": to_builtins(described)}
    path.write_text(json.dumps(content, separators=(",", ":")) + "\n", encoding="utf-8")


def texts_by_hash(connection: Connection, stories: dict[str, StoryEntry]) -> dict[str, str]:
    """The text of those `stories` that the corpus has unchanged. Only stories of their lengths are read."""
    names = {story.sha256: name for name, story in stories.items()}
    lengths = [story.tokens for story in stories.values()]
    candidates = stored_stories(connection, "tokens", lengths)
    return {names[found]: text for _, text in read_texts(candidates) if (found := text_hash(text)) in names}


def paragraph_hashes(text: str) -> set[str]:
    return {text_hash(line)[:SHORT_HASH] for line in text.split("\n") if len(line) >= _ANCHOR_CHARACTERS}


def _describe(instance: Instance, held: dict[str, HeldStory]) -> SharedInstance:
    """A story may have changed around its chunks, and is described as it is now."""
    texts = {name: story.text for name, story in held.items()}
    stories = {
        name: replace(story, sha256=text_hash(texts[name]), tokens=held[name].tokens)
        for name, story in instance.manifest.stories.items()
        if name in held
    }
    return SharedInstance(
        replace(instance.manifest, stories=stories),
        {name: sorted(paragraph_hashes(texts[name]))[:_ANCHORS] for name in stories},
        {
            split: [
                {name: value for name, value in row.items() if name != "text"}
                | _span(row["text"], texts[row["story"]])
                | {"sha256": text_hash(row["text"])[:SHORT_HASH]}
                for row in instance.rows(split)
            ]
            for split in instance.manifest.splits
        },
    )


def _span(chunk: str, text: str) -> Row:
    return {"start": (start := text.index(chunk)), "stop": start + len(chunk)}
