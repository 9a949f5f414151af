import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from fanstyle.crawler.importers.corpora import docx
from tests.crawler.importers.corpora.invented import word_document
from tests.crawler.importers.importing import refusal_of, story_in
from tests.crawler.importers.invented import zipped

DOCUMENT = word_document("Gales blew.", "", "Zoë\nslept.")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (DOCUMENT, "ash/sea/gale.DOCX"),
        (DOCUMENT, "ash/sea/gale"),
        (zipped({"ash/sea/gale.docx": DOCUMENT}), "a"),
    ],
    ids=range(3),
)
def test_a_document_counts_as_a_plain_text(content, name):
    story = story_in(content, name)
    assert (story.story_id, story.chapters[0].text) == ("ash/sea/gale", "Gales blew.\nZoë\nslept.")


def test_tracked_changes_are_accepted_and_tables_are_read():
    def edit(document):
        for markup in (
            "<w:del {}><w:r><w:delText> hard</w:delText></w:r></w:del>",
            "<w:moveFrom {}><w:r><w:t> then</w:t></w:r></w:moveFrom>",
            "<w:ins {}><w:r><w:t>, softly.</w:t></w:r></w:ins>",
        ):
            document.paragraphs[0]._p.append(parse_xml(markup.format(nsdecls("w"))))
        document.add_table(1, 1).cell(0, 0).text = "A letter."

    story = story_in(word_document("It blew", edit=edit), "ash/sea/gale.docx")
    assert story.chapters[0].text == "It blew, softly.\nA letter."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (DOCUMENT[:-40], "cut short"),
        (zipped({"word/document.xml": "<w"}), "damaged Word document"),
        (bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "office document"),
        (word_document(), "it is empty"),
    ],
    ids=range(4),
)
def test_a_useless_document_is_named(content, cause):
    assert cause in refusal_of(content, "ash/sea/gale.docx")


def test_expansion_is_limited(monkeypatch):
    monkeypatch.setattr(docx, "_MAX_MARKUP_BYTES", 1000)
    assert "the limit for a Word document" in refusal_of(DOCUMENT, "ash/sea/gale.docx")
