"""Which copies are one story and one author, and that no text is lost in deciding it."""

import csv
import io
import random
from dataclasses import replace
from datetime import datetime
from itertools import permutations

import pytest

from fanstyle.core.records.stories import Chapter, Note, Story
from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.importers.inputs import Found
from fanstyle.crawler.importers.storing.corrections import likeness
from fanstyle.crawler.importers.storing.intake import opened_intake
from fanstyle.crawler.pages.listing import ListedStory, Listing
from fanstyle.crawler.storage import store
from tests.crawler.importers import invented
from tests.crawler.importers.importing import Importing


def prose(seed, words=60):
    return " ".join(random.Random(seed).choices([f"word{n}" for n in range(200)], k=words))


def table(*rows, header="id,author,fandom,text"):
    csv.writer(text := io.StringIO()).writerows([header.split(","), *rows])
    return text.getvalue()


def copy(source="txt", story_id="7", author_id="42", fandom="Ash", texts=None, **fields):
    chapters = tuple(Chapter(n, text, source) for n, text in (texts or {1: prose(story_id)}).items())
    return Story(story_id, source, author_id, fields.pop("name", "quill"), fandom, chapters, **fields)


def take(workspace, *contents, fandom=None):
    with opened_intake(workspace, fandom) as intake:
        for content in contents:
            intake.take(Found("file", content))
        intake.finish()
        return intake.tally()


@pytest.fixture
def in_any_order(tmp_path):
    """The stories after the contents came in every order, together and one by one, and then again."""

    def stories(*contents, fandom=None):
        outcomes = []
        for order in permutations(contents):
            for imports in [order], [[one] for one in order]:
                workspace = Workspace(tmp_path / str(len(outcomes)))
                for some in imports:
                    take(workspace, *some, fandom=fandom)
                assert take(workspace, *order, fandom=fandom).changed == 0
                outcomes.append(Importing(tmp_path, workspace).stories())
        assert all(one == outcomes[0] for one in outcomes)
        return outcomes[0]

    return stories


@pytest.mark.parametrize("is_together", [True, False])
@pytest.mark.parametrize("author", ["ann", "bob"])
def test_tables_that_count_from_zero_keep_all_their_stories(importing, monkeypatch, is_together, author):
    monkeypatch.setattr(store, "SHARD_STORIES", 2)
    files = {
        f"{name}.csv": table(*((n, who, "Sea", prose(f"{name}{n}")) for n in range(2)))
        for name, who in (("a", "ann"), ("b", author), ("c", author))
    }
    for name, content in () if is_together else files.items():
        importing.one(name, content)
    assert importing.all(files).skipped == ()
    assert sorted(importing.texts().values()) == sorted([prose(f"{x}{n}")] for x in "abc" for n in range(2))
    assert importing.all().changed == importing.one("c.csv", files["c.csv"]).changed == 0


def test_a_renumbered_story_is_reported_and_can_be_corrected(importing):
    first, second = (copy("table", "0", "name:quill", texts={1: prose(seed)}) for seed in "ab")
    ((place, given, new),) = take(importing.workspace, first, second).renumbered
    assert (place, given, new[:2]) == ("file", "0", "0~")
    corrected = replace(second, chapters=(Chapter(1, prose("b")[:200], "table"),))
    assert take(importing.workspace, corrected).renumbered == (("file", "0", new),)
    assert importing.texts() == {"0": [prose("a")], new: [prose("b")[:200]]}


@pytest.mark.parametrize(
    ("text", "is_correction"),
    [
        (prose(1).replace("word1", "term1", 5), True),
        (prose(1) + " " + prose(2, 600), True),
        (prose(1)[100:220], True),
        (prose(2), False),
        (prose(1)[:60] + prose(2), False),
        (prose(1).split()[0], False),
    ],
    ids=["edited", "extended", "shortened", "unrelated", "same-opening", "one-word"],
)
@pytest.mark.parametrize("name", ["t.csv", "ann/Sea/1.txt"])
def test_only_a_near_copy_replaces(importing, name, text, is_correction):
    for one in prose(1), text:
        importing.all({name: table((1, "ann", "Sea", one)) if name == "t.csv" else one})
    kept = [text] if is_correction else [prose(1), text]
    assert [stored.strip() for (stored,) in importing.texts().values()] == [one.strip() for one in kept]


def test_likeness_needs_no_spaces_between_words():
    one, other = (
        "".join(chr(0x4E00 + n) for n in random.Random(seed).choices(range(99), k=300)) for seed in "ab"
    )
    one_edited = one[:100] + "的" + one[101:]
    likenesses = [likeness(copy(texts={1: one}), copy(texts={1: text})) for text in (one_edited, other)]
    assert [round(share) for share in likenesses] == [1, 0]


def test_chapters_are_withdrawn_but_never_fused(importing):
    def chapters(name, *numbers):
        rows = ((0, "ann", "Sea", n, prose(n)) for n in numbers)
        importing.one(name, table(*rows, header="id,author,fandom,chapter,text"))

    chapters("a.csv", 1, 2, 3)
    chapters("b.csv", 4)
    chapters("a.csv", 1, 2)
    assert list(importing.texts().values()) == [[prose(1), prose(2)], [prose(4)]]
    assert importing.stories()["0"].missing_chapters == []


def test_a_misspelt_author_can_be_corrected(importing):
    for author in "Anm", "Ann":
        importing.one("a.csv", table((0, author, "Sea", prose(0))))
    assert {key: one.author_name for key, one in importing.stories().items()} == {"0": "Ann"}


def test_a_site_keeps_its_id_and_an_unrelated_row_its_text(in_any_order):
    stories = in_any_order(copy("page"), copy("table", author_id="name:ann", name="ann", texts={1: prose(1)}))
    assert {key[:2]: one.source for key, one in stories.items()} == {"7": "page", "7~": "table"}


def test_a_new_download_withdraws_a_passage_though_its_date_is_the_same(importing):
    importing.one("a.txt", invented.txt_download(["It rained. I live at the mill."]))
    importing.one("a.txt", invented.txt_download(["It rained."]))
    assert importing.texts() == {"7": ["It rained."]}


@pytest.mark.parametrize("updated", [None, datetime(2020, 1, 1)])
def test_a_copy_takes_its_author_and_fandom_from_another(in_any_order, updated):
    bare = copy("fichub", author_id="name:quill", fandom=None, updated=updated)
    full = copy(updated=updated and datetime(2010, 1, 1))
    story = in_any_order(bare, full, fandom="Flag")["7"]
    assert (story.source, story.author_id, story.fandoms, story.assumed) == ("fichub", "42", ("Ash",), ())


def test_a_copy_takes_its_author_and_fandom_from_a_listing(in_any_order):
    row = ListedStory("7", "42", "Ash & Sun", True, None, None, None, None)
    listing = Listing((row,), None, 1)
    story = in_any_order(copy(author_id="name:quill", fandom=None), listing, fandom="Flag")["7"]
    assert (story.author_id, story.fandom, story.is_crossover) == ("42", "Ash & Sun", True)


def test_the_flag_fills_only_a_missing_fandom(importing):
    stories = copy(), copy(story_id="8", fandom=None)
    assert take(importing.workspace, *stories).without_fandom == 1
    assert take(importing.workspace, *stories, fandom="Sun").changed == 1
    assert take(importing.workspace, *stories, fandom="Moon").changed == 0
    assert [one.fandom for one in importing.stories().values()] == ["Ash", "Sun"]


@pytest.mark.parametrize(
    ("third", "author_id"),
    [
        (copy(story_id="ao3:9", author_id="ao3:quill"), "42"),
        (copy(story_id="9", author_id="43"), "name:quill"),
        (copy(story_id="8", author_id="43"), "43"),
    ],
    ids=["another-site", "two-accounts", "stated-later"],
)
def test_a_name_stands_for_the_only_account_that_it_fits(in_any_order, third, author_id):
    assert in_any_order(copy(), copy(story_id="8", author_id="name:quill"), third)["8"].author_id == author_id


def test_namesakes_stay_apart_and_are_counted(importing):
    others = copy(story_id="ao3:9", author_id="ao3:quill", fandom="Sun"), copy("table", "x", "name:quill")
    tally = take(importing.workspace, copy(), *others)
    assert (tally.stories, tally.authors, tally.fandoms, tally.namesakes) == (3, 3, 2, ("quill",))


def test_pages_of_a_work_join_with_their_notes_and_co_authors(in_any_order):
    def page(source, number, accounts):
        notes = (Note(number, "after", f"{source} {number}"),)
        fields = {"name": accounts, "notes": notes, "site_chapters": 2, "texts": {number: prose(number)}}
        return copy(source, "ao3:9", f"ao3:{accounts}", **fields)

    story = in_any_order(page("ao3_page", 1, "A"), page("ao3_page", 2, "A,B"), page("epub", 1, "A"))["ao3:9"]
    assert [note.text for note in story.notes] == ["ao3_page 1", "ao3_page 2"]
    assert (story.author_id, story.missing_chapters) == ("ao3:A,B", [])


@pytest.mark.parametrize(("count", "source"), [(2, "epub"), (3, "ao3scraper")])
def test_an_undivided_work_yields_only_to_a_complete_download(in_any_order, count, source):
    divided = copy("epub", "ao3:9", "ao3:quill", texts={1: prose(1), 2: prose(2)}, site_chapters=count)
    story = in_any_order(divided, copy("ao3scraper", "ao3:9", "ao3:quill"))["ao3:9"]
    assert {chapter.source for chapter in story.chapters} == {source}


def test_the_sites_account_outranks_a_tables_author_id(in_any_order):
    stories = in_any_order(copy(), copy("table", author_id="table:42", name="Q"))
    assert [story.author_id for story in stories.values()] == ["42"]


def test_commas_make_a_crossover_only_on_fanfiction_net(in_any_order):
    known = copy(story_id="1", fandom="Sun")
    stories = in_any_order(known, copy(fandom="Ash, Sun"), copy(story_id="wattpad:7", fandom="Ash, Sun"))
    assert {key for key, one in stories.items() if one.is_crossover} == {"7"}


@pytest.mark.parametrize(("numbers", "last"), [((2,), 3), ((3, 4, 5), 5)])
def test_an_excerpt_replaces_only_its_own_chapters(importing, numbers, last):
    header = "id,author,fandom,chapter,text"
    importing.one("a.csv", table(*((0, "ann", "Sea", n, prose(n)) for n in (1, 2, 3)), header=header))
    excerpt = table(*((0, "ann", "Sea", n, prose(n) + " Fixed.") for n in numbers), header=header)
    assert [importing.one("b.csv", excerpt).changed for _ in range(2)] == [1, 0]
    assert importing.texts() == {"0": [prose(n) + " Fixed." * (n in numbers) for n in range(1, last + 1)]}


def test_a_standing_disclaimer_makes_no_correction(importing):
    for seed in "ab":
        importing.one("a.csv", table((0, "ann", "Sea", f"{prose(0, 108)}\n{prose(seed, 72)}")))
    assert len(importing.texts()) == 2


def test_an_id_that_was_stored_with_a_decimal_point_is_found(importing):
    take(importing.workspace, copy("table", "5.0", "name:quill", texts={1: prose(1)}))
    importing.one("a.csv", table(("5.0", "quill", "Ash", prose(1) + " Fixed.")))
    assert importing.texts() == {"5.0": [prose(1) + " Fixed."]}


@pytest.mark.parametrize("first_column", ["id", "title"])
def test_a_withdrawn_passage_returns_only_with_a_later_date(importing, caplog, first_column):
    def texts_after(text, updated=""):
        header = f"{first_column},author,fandom,text,updated"
        importing.one("a.csv", table(("x", "ann", "Sea", text, updated), header=header))
        return list(importing.texts().values())

    full = f"{prose(1)} {prose(2, 20)}"
    assert [texts_after(text) for text in (full, prose(1), prose(1), full)] == [[[full]], *[[[prose(1)]]] * 3]
    assert "a correction has replaced them" in caplog.text
    assert texts_after(full, "2024-01-31") == [[full]]


def test_two_alike_rows_without_ids_stay_two(importing):
    rows = [("x", "ann", "Sea", text) for text in (prose(1) + " More.", prose(1))]
    importing.one("a.csv", table(rows[1], header="title,author,fandom,text"))
    importing.one("a.csv", both := table(*rows, header="title,author,fandom,text"))
    assert importing.one("a.csv", both).changed == 0
    assert sorted(importing.texts().values()) == sorted([row[3]] for row in rows)


@pytest.mark.parametrize(("ids", "authors"), [("b", 2), ("ba", 1), ("ab", 1)])
def test_an_authors_id_under_a_new_name_needs_a_story_in_common(importing, ids, authors):
    header = "id,author,author_id,fandom,text"
    importing.one("a.csv", table(("a", "Ann", 0, "Sea", prose("a")), header=header))
    second = table(*((one, "Bob", 0, "Sea", prose(one)) for one in ids), header=header)
    importing.one("b.csv", second)
    assert len({one.author_id for one in importing.stories().values()}) == authors
    assert importing.one("b.csv", second).changed == 0
