from datetime import datetime

import pytest

from tests.crawler.importers.downloads.invented import ffdownloader_txt, texts
from tests.crawler.importers.importing import read, story_in


def test_the_header_beats_the_folders_and_the_text_is_no_markdown():
    story = story_in(ffdownloader_txt(), "project/good/a.txt")
    assert (story.story_id, story.author_id, story.author_name, story.fandom) == (
        "7",
        "42",
        "quill",
        "Moon Ship",
    )
    assert (story.rating, story.genres, story.updated) == (
        "K+",
        ("Drama", "Hurt/Comfort"),
        datetime(2014, 5, 4),
    )
    assert texts(story) == {1: "One…\nChapter 2\n*sighs* _so_", 2: "Two."}


@pytest.mark.parametrize(
    ("category", "fandoms", "is_crossover"),
    [
        ("", (), False),
        ("Ash + Sun", ("Ash + Sun",), False),
        ("Ash + Sun Crossover", ("Ash", "Sun"), True),
        ("Ash + Sun + Sea Crossover", ("Ash + Sun + Sea Crossover",), True),
    ],
)
def test_what_a_category_means(category, fandoms, is_crossover):
    story = story_in(ffdownloader_txt(Category=category))
    assert (story.fandoms, story.is_crossover) == (fandoms, is_crossover)


@pytest.mark.parametrize("genre", ["Chapters: 2", "Ann L., Bo", "[Ann, Bo] Cy", ""])
def test_other_details_are_no_genres(genre):
    assert story_in(ffdownloader_txt(Genre=genre)).genres == ()


def test_a_chapter_that_is_cut_off_is_left_out():
    (story,), (message,) = read(ffdownloader_txt("One.", "Two and more.", "Three.").partition(" and more")[0])
    assert (story.missing_chapters, "cut off in chapter 2" in message) == ([2, 3], True)
