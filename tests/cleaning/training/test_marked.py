import pytest

from fanstyle.cleaning.training.marked import marked_chapters
from fanstyle.core.errors import FanstyleError
from fanstyle.core.records.stories import Note
from tests.cleaning.samples import BODY, add, story


def test_marked_notes_are_labels_and_summaries_and_typed_notes_are_not(workspace):
    notes = (
        Note(1, "summary", BODY[0]),
        Note(1, "before", "For Wren.\nMind the tags."),
        Note(1, "after", "Bye!"),
    )
    add(workspace, story(["A/N: Typed into the body.", *BODY], BODY, notes=notes), story(BODY, story_id="2"))
    (chapter,) = marked_chapters(workspace)
    lines = [line for line in zip(chapter.paragraphs, chapter.labels, strict=True) if line[1] != "separator"]
    assert lines == [
        ("For Wren.", "note"),
        ("Mind the tags.", "note"),
        *((one, "story") for one in BODY),
        ("Bye!", "note"),
    ]


def test_a_workspace_without_marked_notes_is_refused(workspace):
    add(workspace, story(BODY))
    with pytest.raises(FanstyleError, match="holds no marked notes"):
        marked_chapters(workspace)
