from itertools import product

import pytest

import fanstyle
from fanstyle.core.records.plans import read_plan
from fanstyle.crawler.practice.catalogue import make_catalogue
from tests.corpora import rows


def test_ten_instances_for_under_a_fifth_of_a_full_crawl(tmp_path):
    listed = fanstyle.crawl(data=tmp_path, practice=True, listings_only=True)
    planned = fanstyle.plan(data=tmp_path)
    fetched = fanstyle.crawl(data=tmp_path, plan=planned.path)
    assert (fetched.stored, fetched.chapters) == (planned.stories, planned.requests)
    assert planned.hours == planned.requests * 5 / 3600
    full_crawl = listed.requests + sum(len(entry.chapter_words) for entry in make_catalogue())
    assert listed.requests + fetched.requests < full_crawl / 5
    fanstyle.clean(data=tmp_path, workers=1)
    for sampled in fanstyle.sample(data=tmp_path, experiments=["traditional", "zero-knowledge"], workers=1):
        assert (len(sampled.folders), sampled.fandom_sets) == (10, 10)
    assert fanstyle.plan(data=tmp_path).requests == 0
    assert rows("SELECT count(*) FROM listings", tmp_path) == [(len(make_catalogue()),)]


@pytest.fixture
def metadata(tmp_path):
    """Three authors in two fandoms. The third's stories take ten times the requests."""
    lines = ["story_id,author,fandom,chapters,words"]
    for number, (author, fandom, _) in enumerate(product("ABC", "PQ", range(5)), start=1):
        lines.append(f"{number},{author},{fandom},{50 if author == 'C' else 5},56000")
    (tmp_path / "stories.csv").write_text("\n".join(lines))
    return tmp_path / "stories.csv"


def test_a_plan_from_metadata_takes_the_cheap_authors_and_no_spare_story(metadata, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planned = fanstyle.plan(metadata=metadata, instances=1)
    assert (planned.instances, planned.stories, planned.requests) == (1, 16, 80)
    ids, is_practice = read_plan(tmp_path / "plan.csv")
    assert max(map(int, ids)) <= 20
    assert not is_practice
    assert fanstyle.plan(metadata=metadata).instances == 3


def test_a_plan_keeps_a_margin_for_cleaning(metadata, tmp_path):
    metadata.write_text(metadata.read_text().replace("56000", "50000"))
    assert fanstyle.count(metadata=metadata).s2
    with pytest.raises(fanstyle.FanstyleError, match="nearest sizes"):
        fanstyle.plan(metadata=metadata, out=tmp_path / "plan.csv")


def test_a_wrong_line_in_a_plan_is_named(tmp_path):
    (tmp_path / "plan.csv").write_text("story_id\n12\ntwelve\n")
    with pytest.raises(fanstyle.FanstyleError, match=r"plan\.csv, line 3"):
        fanstyle.crawl(data=tmp_path / "data", plan=tmp_path / "plan.csv", practice=True)


@pytest.mark.parametrize("content", ["chapter,words\n1,9000\n", "story_id,my notes\n12,good\n", "\0\1"])
def test_a_plan_replaces_only_a_plan(metadata, tmp_path, content):
    (tmp_path / "thesis.csv").write_text(content)
    with pytest.raises(fanstyle.FanstyleError, match=r"thesis\.csv, which is no plan"):
        fanstyle.plan(metadata=metadata, out=tmp_path / "thesis.csv")
    assert (tmp_path / "thesis.csv").read_text() == content
