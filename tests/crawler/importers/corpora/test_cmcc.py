import io
import zipfile

import pytest

from tests.crawler.importers.importing import refusal_of, story_in

TEXT = "I don’t think so – not in a café.\r\nA second paragraph.\r\n".encode("cp1252")


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("CMCCData/Blogs/Correlated/S1B2G4.txt", ("S1", "gay marriage", "blog")),
        ("Discussion/Correlated/S1D113.txt", ("S1", "Iraq war", "discussion")),
        ("Discussion/Correlated/S21S2G4.txt", ("S21", "gay marriage", "discussion")),
        ("essays/E-mails/s07e1c1.TXT", ("S7", "church", "email")),
        ("Phone Interviews/S2P2S5.txt", ("S2", "gender discrimination", "interview")),
        ("me/poems/S1B2G4.txt", ("me", "poems", None)),
    ],
)
def test_the_name_gives_author_and_topic_and_the_folder_the_genre(name, labels):
    story = story_in(TEXT, name)
    assert (story.author_name, story.fandom, story.genre) == labels
    assert story.chapters[0].text == "I don’t think so – not in a café.\nA second paragraph."


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (TEXT, "texts/S1B2G4.txt", "no genre's folder"),
        (TEXT, "Blogs/Extra/S1B2G4.txt", "extra texts"),
        (b" \r\n", "Blogs/S1B2G4.txt", "empty"),
    ],
)
def test_refusals(content, name, cause):
    assert cause in refusal_of(content, name)


def test_a_zip_and_one_genres_folder_give_the_same_story(importing):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("Chat/Correlated/S3C1M2.txt", TEXT)
    importing.one("Chat/Correlated/S3C1M2.txt", TEXT)
    assert list(importing.stories().values()) == [story_in(packed.getvalue(), "essays.zip")]
