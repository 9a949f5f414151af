import errno
import pickle
import random
import shutil
import subprocess
import sys
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fanstyle.cleaning.dedup import accounts, archive, buckets, fragments, index, likeness, search
from fanstyle.cleaning.dedup.catalogue import hashed, story_keys
from fanstyle.cleaning.dedup.minhash import FINGERPRINTS, fingerprint
from fanstyle.cleaning.dedup.search import Duplicate, find_duplicates
from fanstyle.core.digests import digest
from fanstyle.core.errors import FanstyleError


def words(seed, count):
    return [f"w{number}" for number in random.Random(seed).choices(range(10**6), k=count)]


def story(story_id, author, text, year=None):
    published = year and datetime(year, 1, 1)
    return {"story_id": story_id, "author_id": author, "published": published, **fingerprint(" ".join(text))}


def tangled_stories(rng, count):
    """Parts and edits of a few texts, and one author's footer, on about as many as make it a common one."""
    stories = []
    for number in range(count):
        if number % 3 == 0:
            author, text = "a", words(rng.random(), rng.choice([5, 60, 90])) + words("footer", 80)
        else:
            author, text = rng.choice("abc"), words(rng.randrange(8), 600)[: rng.choice([30, 100, 250, 600])]
            text = [word if rng.random() > rng.choice([0, 0.1]) * (number % 2) else "x" for word in text]
        story_id = rng.choice(["", "a long beginning that ids share "]) + str(number)
        stories.append(story(story_id, author, text, rng.choice([None, 1960, 2001, 2002])))
    return stories


class Corpus:
    def __init__(self, folder):
        self.folder, self.index = folder, folder / "index"
        folder.mkdir(exist_ok=True)

    def write(self, *shards):
        """Files of earlier calls are gone, as those of a revised shard are."""
        files = {}
        for rows in shards:
            name = digest([[row[key] for key in FINGERPRINTS.names[:4]] for row in rows])
            files[name] = self.folder / f"{name}.parquet"
            pq.write_table(pa.Table.from_pylist(rows, FINGERPRINTS), files[name], row_group_size=7)
        for outdated in set(self.folder.glob("*.parquet")).difference(files.values()):
            outdated.unlink()
        return files

    def search(self, *shards, workers=1):
        files = self.write(*shards)
        found = find_duplicates(self.index, files, workers)
        for name, stories in found.items():
            assert set(stories) <= set(pq.ParquetFile(files[name]).read()["story_id"].to_pylist())
        return {story_id: duplicate for stories in found.values() for story_id, duplicate in stories.items()}

    def from_scratch(self, stories):
        shutil.rmtree(self.folder / "scratch", ignore_errors=True)
        return Corpus(self.folder / "scratch").search(stories)

    def stored(self):
        return {path.name: path.is_file() and path.read_bytes() for path in self.index.iterdir()}


@pytest.fixture
def corpus(tmp_path):
    return Corpus(tmp_path)


@pytest.fixture(scope="module")
def tangled():
    return tangled_stories(random.Random(0), 45)


def use_small_partitions(patch):
    patch.setattr(search, "_SEGMENT_STORIES", 16)
    patch.setattr(buckets, "_PARTITION_BANDS", 400)
    patch.setattr(likeness, "_PAIRS_AT_ONCE", 100)
    patch.setattr(accounts, "_SURVEY_STORIES", 20)
    patch.setattr(accounts, "_FILTERS_AT_ONCE", 10)
    patch.setattr(fragments, "_SEARCH_SHINGLES", 4000)
    patch.setattr(fragments, "_COUNTED_AT_ONCE", 100)


def pairs(folder):
    matches = index.load_index(folder).matches
    linked = sorted(zip(matches.linked["pair"].tolist(), matches.linked["links"].tolist(), strict=True))
    return matches.ids.tolist(), linked, sorted(matches.contained.tolist())


@pytest.mark.parametrize("seed", range(3))
def test_any_history_division_and_partition_gives_the_answer_from_scratch(corpus, seed):
    rng = random.Random(seed)
    versions = tangled_stories(rng, 100), tangled_stories(rng, 100)
    present, shards = set(rng.sample(range(100), 70)), [{} for _ in range(5)]
    changed = present
    for _ in range(8):
        for number in changed:
            for shard in shards:
                shard.pop(number, None)
            if rng.random() < 0.85:
                rng.choice(shards)[number] = rng.choice(versions)[number]
        with pytest.MonkeyPatch.context() as patch:
            use_small_partitions(patch)
            found = corpus.search(*(list(shard.values()) for shard in shards))
        assert found == corpus.from_scratch([row for shard in shards for row in shard.values()])
        assert pairs(corpus.index) == pairs(corpus.folder / "scratch" / "index")
        changed = rng.sample(range(100), rng.choice([1, 2, 5, 40]))
    assert {duplicate.reason for duplicate in found.values()} == {"duplicate", "near_duplicate", "repost"}


def test_a_duplicate_names_the_copy_that_is_kept(corpus):
    text = words(0, 2000)
    assert corpus.search(
        [story("draft", "a", text[:1200], 2000), story("again", "a", text[:1200], 2001)],
        [story("whole", "a", text, 2003), story("scene", "a", text[500:700], 2004)],
        [story("stolen", "b", text, 2002)],
        [story("other", "a", words(1, 500))],
    ) == {
        "draft": Duplicate("near_duplicate", "whole"),
        "again": Duplicate("duplicate", "whole"),
        "scene": Duplicate("near_duplicate", "whole"),
        "stolen": Duplicate("repost", "whole"),
    }


def test_a_duplicate_never_names_a_story_that_has_none_of_its_text(corpus):
    text = words(0, 2000)
    stories = story("1", "a", text[:1400], 2000), story("2", "b", text, 2001), story("3", "b", text[1800:])
    assert corpus.search(stories) == {"2": Duplicate("repost", "1"), "3": Duplicate("near_duplicate", "2")}


def test_an_ending_counts_as_a_fragment_only_until_it_is_a_standing_footer(corpus):
    footer = words("footer", 400)
    stories = [story("footer", "a", footer), story("long", "a", words(0, 4000) + footer)]
    parts = [story(str(number), "a", words(number, 6) + footer) for number in range(1, 25)]
    for some, is_fragment in ((parts[:10], True), (parts, False), (parts[:10], True)):
        corpus.search(stories, some)
        assert ("long" in pairs(corpus.index)[0]) == is_fragment


def test_bins_that_agree_only_in_the_byte_that_the_index_keeps_do_not_count(corpus):
    one, other = story("1", "a", words(0, 3000)), story("2", "b", words(1, 3000))
    other["signature"] = one["signature"] - np.where(np.arange(128) < 63, 0, 510)
    assert corpus.search([one, other]) == {}
    other["signature"][63], other["digest"] = one["signature"][63], "another"
    assert corpus.search([one, other]) == {"2": Duplicate("repost", "1")}


def test_only_the_changed_story_is_read_when_shards_are_revised_and_joined(corpus, monkeypatch):
    stories = [story(str(number), "a", words(number, 400 + number)) for number in range(30)]
    corpus.search(stories[:10], stories[10:])
    read, reader = [], search.read_selection

    def noting(selection, columns):
        read.extend(row for _, rows in selection for row in rows.tolist())
        return reader(selection, columns)

    monkeypatch.setattr(search, "read_selection", noting)
    monkeypatch.setattr(fragments, "read_selection", noting)
    assert corpus.search(stories[1:]) == {}
    assert read == []
    assert corpus.search(stories[1:], [story("part", "a", words(20, 90))]) == {
        "part": Duplicate("near_duplicate", "20")
    }
    assert read == [0, 19]


def test_nothing_is_left_of_a_story_that_is_gone(corpus, tangled):
    text = words("secret", 500)
    secret = [story("secret-story", "secret-author", text), story("secret-part", "secret-author", text[:200])]
    traces = [b"secret", story_keys(*corpus.write(secret).values())[:1].tobytes()]
    traces += [hashed([secret[0][name]]).tobytes() for name in ("author_id", "digest")]
    traces += [secret[0]["sample"][:4].tobytes()]
    corpus.search(tangled + secret)
    assert all(trace in b"".join(corpus.stored().values()) for trace in traces)
    corpus.search(tangled)
    assert not any(trace in b"".join(corpus.stored().values()) for trace in traces)
    corpus.from_scratch(tangled)
    assert sum(map(len, corpus.stored().values())) == pytest.approx(
        sum(map(len, Corpus(corpus.folder / "scratch").stored().values())), abs=20
    )
    assert corpus.search() == corpus.stored() == {}


def test_a_damaged_index_is_made_again(corpus, tangled):
    rng, expected = random.Random(0), corpus.from_scratch(tangled[1:])
    corpus.search(tangled[:30])
    sound = corpus.stored()
    for name, content in sound.items():
        places = [0, 5, 20, *rng.sample(range(len(content)), 4)]
        flipped = [content[:at] + bytes([content[at] ^ 16]) + content[at + 1 :] for at in places]
        for damaged in [None, b"", content[:-40], bytes(len(content)), *flipped]:
            for other, kept in (sound | {name: damaged}).items():
                (corpus.index / other).unlink(missing_ok=True)
                if kept is not None:
                    (corpus.index / other).write_bytes(kept)
            assert corpus.search(tangled[1:]) == expected
            assert len(corpus.stored()) == 2


def test_an_index_of_another_version_is_not_trusted(corpus, tangled, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(index, "INDEX_VERSION", 0)
        patch.setattr(likeness, "_alike", lambda bins, shingles, pairs: np.zeros(len(pairs), bool))
        outdated = corpus.search(tangled)
    assert outdated != corpus.search(tangled) == corpus.from_scratch(tangled)


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("writes", range(3))
def test_a_search_that_was_stopped_at_any_write_is_made_good(corpus, tangled, writes, is_killed):
    corpus.search(tangled[:30])
    before, replacing, left = corpus.stored(), archive.replacing, iter(range(writes, -1, -1))

    def failing(path):
        if next(left):
            return replacing(path)
        path.with_name(f".{path.name}.partial").write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(archive, "replacing", failing)
        if is_killed:
            patch.setattr(search, "remove_all_but", lambda folder, index: None)
        corpus.search(tangled[5:])
    assert (corpus.stored() != before) == is_killed
    assert corpus.search(tangled[5:]) == corpus.from_scratch(tangled[5:])
    assert len(corpus.stored()) == 2


def test_a_damaged_file_of_fingerprints_is_named(corpus, tangled):
    (file,) = corpus.write(tangled).values()
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(FanstyleError, match=file.name):
        find_duplicates(corpus.index, {"cut": file}, 1)


def test_units_of_work_need_only_the_files(corpus, tangled, monkeypatch):
    expected = corpus.from_scratch(tangled)
    use_small_partitions(monkeypatch)
    monkeypatch.setattr(search, "_STORIES_WORTH_A_POOL", 1)
    monkeypatch.setattr(search, "_FILES_WORTH_A_POOL", 1)

    def elsewhere(work, units, **_):
        return [sent(sent(work)(sent(unit))) for unit in units]

    monkeypatch.setattr(search, "run_units", elsewhere)
    assert corpus.search(tangled[:20], tangled[20:]) == expected


def sent(value):
    return pickle.loads(pickle.dumps(value))


def test_a_search_imports_no_slow_library(corpus, tangled):
    (file,) = corpus.write(tangled).values()
    script = (
        "import sys, pathlib; from fanstyle.cleaning.dedup.search import find_duplicates; "
        "assert find_duplicates(pathlib.Path(sys.argv[1]), {'one': pathlib.Path(sys.argv[2])}, None); "
        "assert not {'duckdb', 'scipy', 'pandas', 'pyarrow.compute'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, corpus.index, file], check=True)
