from dataclasses import replace
from datetime import datetime

import pytest

import fanstyle
from tests.corpora import make_story, rows, store_stories

WHOLE = make_story(101, 0, 0, words=2000)


def copy(year, author, share):
    text = WHOLE.chapters[0].text
    chapters = (replace(WHOLE.chapters[0], text=text[: int(len(text) * share)]),)
    return replace(
        WHOLE, story_id=str(year), author_id=author, chapters=chapters, published=datetime(year, 1, 1)
    )


@pytest.mark.parametrize(
    ("copies", "kept"),
    [
        ([("1", 0.5), ("1", 1)], 2001),
        ([("1", 1), ("1", 0.5)], 2000),
        ([("1", 0.05), ("1", 0.15), ("1", 1)], 2002),
        ([("1", 1), ("1", 0.05)], 2000),
        ([("1", 0.5), ("2", 1)], 2000),
        ([("1", 0.5), ("2", 1), ("1", 1)], 2002),
        ([("1", 0.6), ("1", 1), ("1", 0.5), ("1", 0.9), ("1", 1)], 2001),
    ],
)
def test_the_fuller_copy_stays_within_an_account_and_the_earlier_between_them(tmp_path, copies, kept):
    store_stories(tmp_path, [copy(year, *one) for year, one in enumerate(copies, 2000)])
    fanstyle.clean(data=tmp_path, workers=1)
    assert rows("SELECT story_id FROM stories", tmp_path) == [(str(kept),)]


def test_a_fragment_of_another_accounts_story_and_a_story_that_quotes_its_author_stay(tmp_path):
    quoting, text = make_story(1, 0, 1, words=300), WHOLE.chapters[0].text
    chapter = replace(quoting.chapters[0], text=f"{text[:1000]}\n{quoting.chapters[0].text}")
    store_stories(
        tmp_path, [copy(2000, "1", 1), copy(2001, "2", 0.05), replace(quoting, chapters=(chapter,))]
    )
    assert fanstyle.clean(data=tmp_path, workers=1).stories == 3
