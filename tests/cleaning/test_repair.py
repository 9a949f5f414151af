import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.cleaning.repair import Repaired
from tests.cleaning.samples import BODY, cleaned, kept, story

SOUND = [
    "“Wait,” she said. It isn’t far—is it?",
    "El niño llegó tarde. ¿Qué pasó allí?",
    "Voilà, dit-elle à l'été.",
    "Łódź odpłynęła, gdy słońce zaszło.",
    "Поезд опоздал, и она ждала на перроне.",
    "火车晚点了，她放下箱子。",
]


def garbled(text, encoding="latin-1"):
    return text.encode().decode(encoding)


def in_cell(text):
    (chapter,) = cleaned(story([text], source="table"), keep_typography=True)
    return chapter


def removed(chapter):
    return [chapter.raw.text[span.start : span.stop] for span in chapter.removals]


@pytest.mark.parametrize("text", SOUND)
def test_garbled_text_is_repaired_and_sound_text_is_not(text):
    for stored in (text, garbled(text), garbled(garbled(text))):
        assert Repaired(stored).text == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(SOUND[1], "cp1252"), (SOUND[4], "cp1251"), (SOUND[0], "mac_roman"), (SOUND[1], "cp1250")],
)
def test_other_encodings_garble_too(text, encoding):
    assert Repaired(garbled(text, encoding)).text == text


def test_notes_are_found_in_garbled_text_and_recorded_as_stored():
    note, aside = garbled("Author’s note: perdón por la demora…"), garbled("(A/N: olé)")
    chapter = in_cell("\n".join([note, *BODY, garbled("“Sí,” dijo Inés ") + aside + " al fin."]))
    assert chapter.text.splitlines() == [*BODY, "“Sí,” dijo Inés al fin."]
    assert removed(chapter) == [note, " " + aside]


@pytest.mark.parametrize(
    ("cell", "lines"),
    [
        ("<p>He ran.</p><p>Salt &amp; rope.<br />She hid.</p>", ["He ran.", "Salt & rope.", "She hid."]),
        ('<DIV class="x"><P align=center>He <em>ran</em>.<P>She h<b>i</b>d.</DIV>', ["He ran.", "She hid."]),
        ("<p>He ran\nhome.</p>\n<hr>\n<p>She&nbsp;hid.</p>", ["He ran home.", "She hid."]),
        ("He <i>ran</i>.\nShe hid.", ["He ran.", "She hid."]),
        ("<style>p {color: red}</style><!-- x --><p>He ran.</p>", ["He ran."]),
        ("He said &quot;caf&eacute;&#33;&quot; at AT&T.", ['He said "café!" at AT&T.']),
        ("<p>She drew a <3 and he wrote x < y.</p>", ["She drew a <3 and he wrote x < y."]),
        ("<p><I am here> he thought. <Run> She ran.</p>", ["<I am here> he thought. <Run> She ran."]),
        ("<p>He typed &lt;b&gt; and left.</p>", ["He typed <b> and left."]),
        ("<A> was carved on the door.", ["<A> was carved on the door."]),
    ],
)
def test_html_in_a_cell_gives_a_line_for_each_paragraph(cell, lines):
    assert in_cell(cell).text.splitlines() == lines


def test_notes_are_found_in_html_and_recorded_as_stored():
    paragraphs = ["<b>A/N:</b> R&amp;R please!", *BODY, "Thanks for reading!"]
    chapter = in_cell("".join(f"<p>{one}</p>" for one in paragraphs))
    assert chapter.text.splitlines() == BODY
    assert removed(chapter) == ["A/N:</b> R&amp;R please!", "Thanks for reading!"]


def test_tags_on_a_page_that_was_parsed_are_the_authors():
    assert kept(["He typed <b>no</b> and left."]) == ["He typed <b>no</b> and left."]


@given(st.lists(st.sampled_from(["<p>", "</p>", "<i>", "<hr>", "&amp;", "<", "\n", " ", "x", "Ã©", "â€™"])))
def test_each_letter_leads_back_to_its_place_in_the_stored_text(pieces):
    stored = "".join(pieces)
    repaired = Repaired(stored, may_be_html=True)
    spans = [repaired.stored_span(at, at + 1) for at, letter in enumerate(repaired.text) if letter == "x"]
    assert spans == [(at, at + 1) for at, letter in enumerate(stored) if letter == "x"]
