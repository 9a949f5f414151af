import io
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fanstyle.core.records.accounts import reason_for_no_author
from fanstyle.crawler.importers.formats import read_file
from fanstyle.crawler.importers.inputs import InputFile
from fanstyle.crawler.importers.tables.dates import Dates
from tests.core.test_decoding import LEGACY
from tests.crawler.importers.importing import read, refusal_of, story_in

SCRAPED = """work_id,title,author,rating,category,fandom,character,language,status date,words,chapters,body
1,Gale,['Soot (ash)'],Teen And Up Audiences,Gen,"Sea, Moon","Ida, Tom",Espanol,2020-05-06,"1,200",3/?,One.
2,Dusk,['ash'],Not Rated,Gen,"Sea, Sea (TV)",null,null,null,null,2/2,Two.
3,Dawn,['Soot (orphan_account)'],Mature,Gen,null,,English,,5,1/1,Three.
4,Noon,[],Mature,Gen,Sea,,English,,5,1/1,Four.
5,Eve,"['ash', 'elm']",Mature,Gen,Sea,,English,,5,1/1,Five.
"""


def stories(header, *rows):
    found, messages = read("\n".join([f"{header},text", *(f"{row},It blew." for row in rows)]), "t.csv")
    assert not messages
    return found


@pytest.mark.parametrize("encoding", LEGACY)
def test_a_legacy_table_reads_like_a_clean_one(encoding):
    table = f'author,fandom,text\nash,Sea,"{LEGACY[encoding]}"\n'
    assert story_in(table.encode(encoding)) == story_in(table)


def test_a_table_keeps_what_it_states():
    header = "author,rating,published,updated,characters,is_crossover,language"
    (story,) = stories(header, 'ash,K+,2015-01-02,3 Feb 2016,"Ida, Tom",TRUE,hy')
    assert (story.rating, story.characters, story.is_crossover) == ("K+", ("Ida", "Tom"), True)
    assert (story.published, story.updated) == (datetime(2015, 1, 2), datetime(2016, 2, 3))
    assert (story.site_language, story.fandom, story.fandoms) == ("hy", None, ())


def test_an_unclear_crossover_is_named():
    assert "line 2: its is_crossover 'perhaps'" in refusal_of("author,is_crossover,text\na,perhaps,t")


def test_the_id_decides_who_an_author_is():
    rows = ["101,old", "101.0,new", "102,new", ",new", "ao3:ash,ash", "https://www.fanfiction.net/u/7/x,x"]
    ids = [story.author_id for story in stories("author_id,author", *rows)]
    assert ids == ["table:101", "table:101", "table:102", "name:new", "ao3:ash", "7"]


def test_a_story_keeps_its_id_when_its_author_gets_one():
    assert stories("author_id,author", "5,ash")[0].story_id == stories("author", "ash")[0].story_id


def test_ids_and_names_have_one_spelling():
    one, other = stories("id,author,fandom", "101,7,Île Noire", "101.0,7.0,I\u0302le\xa0Noire")
    assert one == other
    assert [story.story_id for story in stories("id,author", "007,a", "1.10,a")] == ["007", "1.10"]


@pytest.mark.parametrize(
    ("other", "month"),
    [("25/12/2020", 2), ("12/25/2020", 1), ("12/25/20", 1), ("25/12/20", None), ("", None)],
)
def test_the_other_dates_settle_an_ambiguous_one_or_it_is_named(caplog, other, month):
    found = {one.story_id: one for one in stories("id,author,published", "1,a,01/02/2024", f"2,a,{other}")}
    assert (found["1"].published and found["1"].published.month) == month
    assert ("line 2: its published '01/02/2024' can be read in two ways" in caplog.text) == (month is None)


@pytest.mark.parametrize(
    "cell",
    ["2024-02-01T01:00+01:00", "2024/2/1", "01.02.2024", "February 1, 2024", "1-Feb-24", "1706745600000"],
)
def test_dates_as_programs_write_them(cell):
    assert Dates().read(cell) == datetime(2024, 2, 1)


@given(st.text("0123/.-:, TZ+Feb", max_size=24))
def test_any_cell_is_a_date_or_none(cell):
    date = Dates().read(cell)
    assert date is None or date.tzinfo is None


@pytest.mark.parametrize("columns", [{}, {"text": "body", "id": "work_id"}])
def test_ao3scraper(caplog, columns):
    (gale, dusk, *others), messages = read(SCRAPED, **columns)
    assert (gale.story_id, gale.source, gale.author_id, messages) == ("ao3:1", "ao3scraper", "ao3:ash", [])
    assert (gale.fandoms, gale.is_crossover, gale.characters) == (("Sea", "Moon"), True, ("Ida", "Tom"))
    assert (gale.rating, gale.site_words, gale.updated) == ("T", 1200, datetime(2020, 5, 6))
    assert (gale.is_complete, gale.missing_chapters, dusk.is_complete) == (False, [], True)
    assert (dusk.author_id, dusk.is_crossover, dusk.site_language) == ("ao3:ash", False, None)
    reasons = [reason_for_no_author(one.author_id, one.author_name) for one in others]
    assert (reasons, others[0].fandom) == (["orphaned", "anonymous", "co_written"], None)
    assert caplog.text.count("ASCII") == 1


def test_only_ao3scrapers_cells_are_lists():
    (story,) = stories("author,fandom", "['ash'],\"Sea, Moon\"")
    assert (story.author_name, story.fandoms) == ("['ash']", ("Sea, Moon",))
    assert "no list of names" in refusal_of("work_id,author,body\n1,[ash,Text.")


def test_disputed_texts_need_no_author():
    file = InputFile("t.csv", ("t.csv",), io.BytesIO(b"id,text\n1,Who?"), 14, purpose="disputed")
    assert [found.content.chapters[0].text for found in read_file(file)] == ["Who?"]


def test_a_stray_byte_garbles_no_name():
    rows = (
        "author,fandom,title,text\nZoë,Pokémon,Déjà vu,It rained.\nAnn,Sea,Gale,It".encode()
        + b"\x92s late.\n"
    )
    (story, _), _ = read(rows, "a.csv")
    assert (story.author_name, story.fandom, story.title) == ("Zoë", "Pokémon", "Déjà vu")
