from datetime import datetime
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.core.errors import BadInputError
from fanstyle.crawler.pages import read_page
from fanstyle.crawler.pages.errors import ChallengeError, GoneError, TemporaryFaultError
from fanstyle.crawler.pages.markup import UnrecognisedPageError
from tests.crawler.importers.invented import BREADCRUMB, chapter_menu, story_page

MENU = chapter_menu(2, 3)
READER = "<a href='/u/1/reader'>reader</a><select name=type><option value=9 selected>Story</select>"
AUTHOR = "<a href='/u/42/quill'>quill</a>"
RATING = "<a href='http://www.fictionratings.com/'>{}</a> - English - Drama - Ann L. &amp; Bo"
ERAS = {
    "2009": f"""{READER}<table><tr><td>{BREADCRUMB} » <b>Tides</b><tr><td>Author: {AUTHOR}{MENU}
        <tr><td>{RATING.format("Fiction Rated: K+")} - Published: 03-16-99 - Updated: 09-03-02
        - Complete - id:7</table><div id=storytext>It<p>rained.</div>""",
    "2011": f"""<script>var words = 9;</script><div>{BREADCRUMB} » <b>Tides</b></div>{AUTHOR}{MENU}
        Rated: {RATING.format(" K+")} - Updated: 09-03-02 - Published: 03-16-99 - Complete - id:7
        <div class=sep></div><div id=storytext><div class='a2a_kit a2a_default_style'><a>Share</a></div>
        It<br>rained.</div>""",
    "2013": f"""{BREADCRUMB}<table id=gui_table1i><tr><td><b>Tides</b>Author: {AUTHOR}
        <div>Rated: M, really</div><div>Rated: {RATING.format("Fiction K+")} - Chapters: 3 - Words: 9
        - Updated: 09-03-02 - Published: 03-16-99 - Status: Complete - id: 7</div></table>
        {MENU}<div id=storytext><p>It<p>rained.</div>""",
    "mobile": f"""<link rel=canonical href='//www.fanfiction.net/s/7/2/'>
        <div id=content><div><b>Tides</b> by {AUTHOR}</div>{BREADCRUMB} Rated: K+, English, Drama, Ann L., Bo,
        Words: 254k+, Published: <span data-xutime=921542400>Mar 16</span>
        Updated: <span data-xutime=1031011200>2h</span><hr>Chapter 2: Part 2<br></div>
        <div id=storycontent><p>It<p>rained.</div><div align=center>Ch 2 of <a>3</a></div>""",
}


@pytest.mark.parametrize("era", ERAS)
def test_every_era_gives_the_same_story(era):
    story = read_page(ERAS[era].encode())
    assert (story.story_id, story.author_id, story.author_name) == ("7", "42", "quill")
    assert (story.title, story.fandom, story.is_crossover, story.rating) == (
        "Tides",
        "Moon Ship",
        False,
        "K+",
    )
    assert (story.site_language, story.genres, story.characters) == ("English", ("Drama",), ("Ann L.", "Bo"))
    assert (story.published, story.updated) == (datetime(1999, 3, 16), datetime(2002, 9, 3))
    assert (story.site_chapters, story.site_words) == (3, 9 if era in ("2011", "2013") else None)
    assert [(one.chapter, one.title, one.text) for one in story.chapters] == [(2, "Part 2", "It\nrained.")]


def test_the_menu_gives_the_chapter_whatever_its_title():
    story = read_page(story_page(chapter=2, chapters=3).replace(b"2. Part 2", b"2. 1. Chapter 1"))
    assert (story.chapters[0].chapter, story.chapters[0].title, story.missing_chapters) == (
        2,
        "1. Chapter 1",
        [1, 3],
    )


@pytest.mark.parametrize(
    ("href", "name", "is_crossover", "story_id"),
    [
        ("/Ash_and_Sun_Crossovers/1/2/", "Ash + Sun Crossover", True, "7"),
        ("/anime/Ash-Sun/", "Ash + Sun, Moon - Sea", False, "7"),
        ("/misc/Sea-X-overs/", "Sea X-overs", True, "7"),
        ("/web/2015/https://www.fanfiction.net/tv/Ash/", "Ash", False, "7"),
        ("/fiction/Romance/", "Romance", False, "fictionpress:7"),
    ],
)
def test_the_breadcrumb_gives_the_fandom(href, name, is_crossover, story_id):
    story = read_page(story_page(breadcrumb=f"<a href='{href}'>{name}</a>"))
    assert (story.fandom, story.is_crossover, story.story_id) == (name, is_crossover, story_id)


@pytest.mark.parametrize(
    ("markup", "text", "rules"),
    [
        ("<p>un<em>believ</em>able<b> </b>so\nto  say</p>", "unbelievable so to say", ()),
        ("Before<p>in<br>broken</p>after<script>no</script><!-- no -->", "Before\nin\nbroken\nafter", ()),
        ("<p>a</p><hr><p>&nbsp;</p><p>b&nbsp;c &lt;3 it&#146;s</p>", "a\nb\xa0c <3 it’s", (1,)),
        ("Story Not Found. Rated: M. cf_chl_opt", "Story Not Found. Rated: M. cf_chl_opt", ()),
    ],
)
def test_no_character_is_added_or_lost(markup, text, rules):
    (chapter,) = read_page(story_page(markup)).chapters
    assert (chapter.text, chapter.rules) == (text, rules)


@given(st.lists(st.tuples(st.text("ab é<&.", max_size=5), st.sampled_from(["em", "b", "u", "span"]))))
def test_inline_tags_change_nothing(pieces):
    markup = "".join(f"<{tag}>{escape(text)}</{tag}>" for text, tag in pieces)
    plain = "".join(text for text, _ in pieces)
    assert read_page(story_page(f"<p>x{markup}</p>")).chapters[0].text == " ".join(f"x{plain}".split())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_page_needs_no_declared_charset(encoding):
    assert read_page(story_page("“Café”").decode().encode(encoding)).chapters[0].text == "“Café”"


@pytest.mark.parametrize(
    ("page", "kind", "cause"),
    [
        (story_page(""), BadInputError, "no text"),
        (story_page().partition(b"rained")[0], TemporaryFaultError, "cut off"),
        (story_page("<div>" * 5000), BadInputError, "nested more than 2,000"),
        (story_page().replace(b"fictionratings", b"other"), UnrecognisedPageError, "no line of details"),
        (b"<span class=gui_warning>Story Not Found</span>", GoneError, "not found"),
        (
            b"<span class=gui_normal>Message Type 1<hr>Chapter not found.",
            TemporaryFaultError,
            "Chapter not found",
        ),
        (b"<p>FanFiction.Net Error Type 1", TemporaryFaultError, "fault of its own"),
        (b"<title>Just a moment...</title>", ChallengeError, "Cloudflare"),
        (
            b"<style>.gui_warning{}</style><script src=/challenge-platform/x></script>",
            UnrecognisedPageError,
            "no story",
        ),
    ],
    ids=range(9),
)
def test_a_page_without_a_story_says_why(page, kind, cause):
    with pytest.raises(kind, match=cause):
        read_page(page)
