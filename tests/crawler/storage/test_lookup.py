import random
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

import fanstyle
from fanstyle.core.records.stories import Chapter, Story
from fanstyle.core.storage.forgotten import Forgotten
from fanstyle.core.storage.pseudonyms import author_pseudonym, load_key, story_pseudonym
from fanstyle.core.storage.shards import raw_shards
from fanstyle.core.text.shingles import shingles_of
from fanstyle.core.text.sketches import Sketches
from fanstyle.crawler.storage.lookup import keys
from fanstyle.crawler.storage.lookup.files import keys_of, refresh_lookup
from fanstyle.crawler.storage.lookup.reposts import possible_reposts
from fanstyle.crawler.storage.lookup.rows import Lookup, with_texts
from fanstyle.crawler.storage.store import write_listings
from tests.corpora import store_stories

WORDS = [f"word{number}" for number in range(2000)]


def prose(seed, words=300):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def story(number, text=None):
    chapters = (Chapter(1, text or prose(number), "page"),)
    return Story(str(number), "page", str(100 + number % 3), f"Quill{number % 3}", "Ash", chapters)


def candidates(text, others):
    rows = (
        {"story_id": "1", "author_id": "1", "digest": str(number), "chapters": [{"text": other}]}
        for number, other in enumerate(others)
    )
    return possible_reposts([text], [keys_of(rows)])


def key_files(workspace):
    return {path.name: path.read_bytes() for path in workspace.raw.glob("lookup/*.keys*")}


@pytest.mark.parametrize("words", [50, 160, 300, 3000])
def test_whatever_the_sketches_take_for_a_repost_is_a_candidate(words):
    rng, text = random.Random(words), prose("original", words)
    own, others = text.split(), []
    for number in range(200):
        start, every = rng.randrange(words // 2), rng.randrange(12, 40)
        part = own[start : start + rng.randint(words // 4, words)] if number % 2 else own
        edited = ["other" if number % 3 and not place % every else word for place, word in enumerate(part)]
        others.append(" ".join([*edited, prose(number, rng.choice([0, words // 2, 1500]))]))
    sketches = Sketches("salt", [Sketches("salt").sketch(text)])
    reposts = [other for other in others if sketches.copied_in(other)]
    assert len(reposts) > 20
    assert all(candidates(text, [prose(0), repost]) == {1} for repost in reposts)
    assert candidates(text, reposts) == set(range(len(reposts)))


@pytest.mark.parametrize(
    "alphabet", ["abcdefgh", "àéñßøœiİ", "абвгдежз", "αβγδεσςω", "कखगािीु", "山川水火のはカ", "𐐨𐐩𐐪𐐫"]
)
def test_texts_with_the_same_shingles_have_the_same_keys(alphabet):
    rng = random.Random(alphabet)
    words = ["".join(rng.choices(alphabet, k=rng.randint(1, 12))).upper() for _ in range(200)]
    plain = " ".join(words)
    dressed = "".join(word.lower() + rng.choice([", ", "’", " — ", "\n", "…”", " 🙂 "]) for word in words)
    assert shingles_of(dressed, 8).tolist() == shingles_of(plain, 8).tolist()
    assert keys.run_keys(keys.folded(dressed)).tolist() == keys.run_keys(keys.folded(plain)).tolist()
    assert candidates(plain, [dressed, prose(1)]) == {0}


def test_a_stock_disclaimer_makes_few_candidates_and_hides_no_repost():
    texts = [f"{prose('disclaimer', 50)} {prose(number, 250)}" for number in range(600)]
    found = candidates(texts[0], [*texts, texts[0][: len(texts[0]) // 2]])
    assert {0, 600} <= found
    assert len(found) < 20


def test_a_text_is_found_however_often_it_was_reposted():
    for copies in (9, 60, 200, 400):
        assert len(candidates(prose(1), [prose(1) + " The end."] * copies)) == copies


def test_an_excerpt_is_found_amid_a_long_refrain():
    assert candidates(prose(1, 5000), [prose(1, 120) + " la" * 20_000]) == {0}


def test_a_copy_is_found_without_its_spaces(tmp_path):
    workspace = store_stories(tmp_path, [story(1), story(2, prose(1).replace(" ", "")), story(3)])
    assert [row.story_id for row in Lookup(workspace).resembling([prose(1)])] == ["1", "2"]


def test_rows_are_found_in_row_groups_of_any_size_and_in_listings(tmp_path):
    workspace = store_stories(tmp_path, map(story, range(20)), shard_stories=10)
    for shard in raw_shards(workspace):
        pq.write_table(pq.read_table(shard), shard, row_group_size=3)
    listed = {"story_id": "77", "author_id": "101", "fandom": "Ash", "is_crossover": False, "found_at": "/"}
    write_listings(workspace, [listed])
    *stored, last = Lookup(workspace).labelled(stories=["0.0"], authors=["101"])
    assert [row["text"] for row in with_texts(stored)] == [prose(n) for n in (0, *range(1, 20, 3))]
    assert (last.story_id, last.is_stored) == ("77", False)


def test_a_file_that_is_missing_cut_or_changed_anywhere_is_made_again(tmp_path, monkeypatch):
    workspace = store_stories(tmp_path, [story(1), story(2, prose(1))])
    monkeypatch.setattr("os.fsync", lambda _: None)
    ((name, content),) = key_files(workspace).items()
    path = workspace.raw / "lookup" / name
    flipped = (content[:n] + bytes([content[n] ^ 64]) + content[n + 1 :] for n in range(0, len(content), 3))
    for damaged in (None, b"", content[:20], content[:-1], bytes(len(content)), *flipped):
        path.unlink() if damaged is None else path.write_bytes(damaged)
        lookup = Lookup(workspace)
        assert [row.story_id for row in lookup.labelled(authors=["quill2"])] == ["2"]
        assert len(lookup.resembling([prose(1, 200)])) == 2
        assert path.read_bytes() == content


def test_after_forgetting_the_keys_are_those_of_the_remaining_rows(tmp_path):
    workspace = store_stories(tmp_path, map(story, range(9)), shard_stories=5)
    (workspace.raw / "lookup" / "stories-000009-0123456789abcdef.keys0").write_bytes(b"of an earlier shard")
    assert fanstyle.forget(data=tmp_path, authors=101).stories == 3
    left = key_files(workspace)
    for name in left:
        (workspace.raw / "lookup" / name).unlink()
    refresh_lookup(workspace, 1)
    assert key_files(workspace) == left


def test_pseudonyms_are_found_without_a_clean_corpus(tmp_path):
    shared = replace(story(9), story_id="ao3:9", author_id="ao3:Lark,Wren", author_name="Lark,Wren")
    key = load_key(store_stories(tmp_path, [story(1), story(2), shared]))
    whom = {"authors": author_pseudonym(key, "ao3:Wren"), "stories": story_pseudonym(key, "2")}
    assert fanstyle.forget(data=tmp_path, **whom).stories == 2


def test_what_format_1_recorded_and_left_is_erased_with_the_next_request(tmp_path):
    workspace = store_stories(tmp_path, [story(1), story(2), story(3)])
    (forgotten := Forgotten(workspace)).add_author("101")
    forgotten.save()
    workspace.record(forgotten={name: workspace.state()["forgotten"][name] for name in ("salt", "hashes")})
    assert fanstyle.forget(data=tmp_path, stories=2).stories == 2
