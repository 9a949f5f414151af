"""The fuzzer's targets still work, and what it has found stays mended."""

from itertools import islice
from pathlib import Path

import pytest

import fanstyle
from fanstyle.core.records.plans import read_plan
from fanstyle.crawler.importers.downloads.fanficfare.xhtml import title_page_fields
from fanstyle.crawler.pages.markup import parse_markup
from tests.crawler.importers.importing import read
from tests.crawler.importers.invented import story_page, warc_record
from tests.fuzz.oddities import with_oddities
from tests.fuzz.targets import TARGETS, seeds_of

SLOW = ("metadata", "manifests", "cleaning", "docx", "xlsx")


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds_are_accepted_and_odd_values_in_them_are_at_worst_refused(name, tmp_path):
    for seed in seeds_of(name, tmp_path):
        TARGETS[name].parse(seed, tmp_path)
        for odd in () if name in SLOW else islice(with_oddities(seed), 0, None, 4):
            TARGETS[name].run(odd, tmp_path)


@pytest.mark.parametrize(("length", "cause"), [(b"9" * 25, "is damaged"), (b"30", "longer than they say")])
def test_a_warc_record_with_a_wrong_length(length, cause, capsys):
    record = warc_record("/s/7/1/", story_page())
    head, _, rest = record.partition(b"Content-Length: ")
    stories, messages = read(record + head + b"Content-Length: " + length + rest.lstrip(b"0123456789"))
    assert (len(stories), cause in messages[-1], capsys.readouterr().err) == (1, True, "")


def test_a_plan_with_an_endless_number(tmp_path):
    (tmp_path / "plan.csv").write_text(f"story_id,chapters,format_version\n7,{'9' * 5000},{'9' * 5000}")
    assert read_plan(tmp_path / "plan.csv") == ({"7": 0}, False)


def test_a_title_page_with_unclosed_tags():
    assert title_page_fields(parse_markup("<b>Category:</b>Sea<br>" + "<b>L" * 1_900)) == {"Category": "Sea"}


def test_damage_that_shows_only_while_counting():
    """A Parquet file of metadata is read in place, and not all of it before the counting."""
    with pytest.raises(fanstyle.FanstyleError, match=r"metadata\.parquet cannot be read"):
        fanstyle.count(metadata=Path(__file__).with_name("damaged-metadata.parquet"))
