import asyncio
from dataclasses import replace
from pathlib import Path

import pytest

import fanstyle
from fanstyle.crawler.practice import pages
from fanstyle.crawler.practice.catalogue import make_catalogue
from fanstyle.crawler.practice.fandoms import FANDOMS
from tests.corpora import file_states, rows
from tests.crawler.sites import SITE_FAULT, Answer, stored_chapters

FANDOM = FANDOMS[0].path


def fill_one_fandom(site, stories=60):
    entries = make_catalogue(prolific=0, occasional=stories)[:stories]
    site.entries = {
        one.story_id: replace(one, fandoms=FANDOMS[:1], chapter_words=(20,), updated=None) for one in entries
    }


def updated(entry, chapters):
    return replace(entry, chapter_words=(50,) * chapters, updated=(entry.updated or entry.published) + 60)


def test_all_stores_every_story_once_and_a_rerun_fetches_none(site, crawl, data):
    assert any(entry.rating == "M" for entry in site.entries.values())
    assert any(len(entry.fandoms) == 2 for entry in site.entries.values())
    crawled = crawl(all=True)
    assert (crawled.expected, crawled.stored, crawled.missing) == (len(site.entries), len(site.entries), ())
    assert stored_chapters(data) == site.chapters()
    assert len(site.paths) == len(set(site.paths))
    before = file_states(data / "raw" / "stories")
    assert crawl(all=True).chapters == 0
    assert file_states(data / "raw" / "stories") == before


def test_a_profile_gives_own_stories_and_no_favourites(site, crawl, data):
    crawl(authors="https://www.fanfiction.net/u/3/Some-Name")
    assert stored_chapters(data) == site.chapters(
        *(n for n, one in site.entries.items() if one.author_id == 3)
    )


def test_listings_only_stores_metadata_and_limit_stops_early(site, crawl, data):
    fill_one_fandom(site)
    assert crawl(fandoms=FANDOM, listings_only=True).expected == 60
    assert not any(path.startswith("/s/") for path in site.paths)
    assert rows("SELECT fandom, count(*), sum(site_words) FROM listings GROUP BY 1", data) == [
        (FANDOMS[0].name, 60, 1200)
    ]
    assert crawl(fandoms=FANDOM, limit=4).requests == 1 + 1 + 4


def test_a_row_that_slips_onto_an_earlier_page_is_found(site, crawl, data):
    fill_one_fandom(site)
    newest = max(site.entries.values(), key=lambda entry: entry.published)
    site.interfere = lambda path: "p=2" in path and site.entries.pop(newest.story_id, None) and None
    crawled = crawl(fandoms=FANDOM)
    assert stored_chapters(data) == site.chapters()
    assert [one.place for one in crawled.missing] == [f"story {newest.story_id}"]


def test_a_stopped_walk_goes_on_from_its_page(site, crawl, data):
    fill_one_fandom(site)
    site.faults[f"{FANDOM}?&srt=2&r=10&p=3"] = [Answer(status=403)]
    with pytest.raises(fanstyle.SiteRefusedError):
        crawl(fandoms=FANDOM)
    site.requests.clear()
    assert crawl(fandoms=FANDOM).stored == 60
    assert site.paths[1].endswith("p=3")


def passing_faults(page):
    return [
        Answer(status=429),
        Answer(status=500),
        Answer(status=0),
        Answer(""),
        Answer(page, sent=0.7),
        Answer(page, sent=0.7, has_length=False),
        Answer(page, headers={"Content-Encoding": "deflate"}),
        Answer(pages.chapter_not_found()),
        Answer(SITE_FAULT),
        Answer(
            page.replace("<option value=2 selected", "<option value=2").replace("value=1", "value=1 selected")
        ),
    ]


@pytest.mark.parametrize("kind", range(len(passing_faults(""))))
def test_a_passing_fault_is_tried_again(site, crawl, data, kind):
    story = site.serial()
    site.faults[f"/s/{story.story_id}/2/"] = [passing_faults(pages.chapter_page(story, 2))[kind]] * 2
    assert crawl(stories=story.story_id).missing == ()
    assert stored_chapters(data) == site.chapters(story.story_id)


def test_an_answer_that_never_comes_is_asked_for_again(site, crawl, monkeypatch):
    monkeypatch.setattr("fanstyle.crawler.spiders.run._LOCAL_TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr("fanstyle.crawler.spiders.state.ATTEMPTS", 9)  # a busy machine times out too
    site.faults["/s/1001/1/"] = [Answer(hangs=True)]
    assert crawl(stories=1001).stored == 1


def test_a_missing_chapter_is_marked_and_completed_next_time(site, crawl, data):
    story = site.serial().story_id
    site.faults[f"/s/{story}/2/"] = [Answer(pages.chapter_not_found())] * 3
    assert "lacks chapter 2 of 3" in crawl(stories=story).missing[0].cause
    assert rows("SELECT missing_chapters FROM raw_stories", data) == [([2],)]
    site.requests.clear()
    assert crawl(stories=story).stored == 1
    assert f"/s/{story}/3/" not in site.paths
    assert stored_chapters(data) == site.chapters(story)


@pytest.mark.parametrize("chapters", [1, 3, 5])
@pytest.mark.parametrize("by", ["stories", "authors"])
def test_an_updated_story_replaces_its_copy_whole(site, crawl, data, chapters, by):
    story = site.serial()
    site.entries = {story.story_id: story}
    target = {by: story.story_id if by == "stories" else story.author_id}
    crawl(**target)
    site.entries[story.story_id] = updated(story, chapters)
    crawl(**target)
    assert stored_chapters(data) == site.chapters()


def test_a_whole_copy_outlives_a_failed_update_and_a_deletion(site, crawl, data):
    story = site.serial()
    crawl(stories=story.story_id)
    old = stored_chapters(data)
    site.entries[story.story_id] = updated(story, 4)
    site.faults[f"/s/{story.story_id}/3/"] = [Answer(status=500)] * 3
    assert crawl(stories=story.story_id).missing
    del site.entries[story.story_id]
    assert "not found" in crawl(stories=story.story_id).missing[0].cause
    assert stored_chapters(data) == old


def test_a_story_updated_while_it_is_fetched_is_not_mixed(site, crawl, data):
    story = site.serial()
    later = {story.story_id: updated(story, 4)}
    site.interfere = lambda path: path.endswith("/3/") and site.entries.update(later)
    crawl(stories=story.story_id)
    assert stored_chapters(data) == site.chapters(story.story_id)


def test_a_stale_first_chapter_hides_no_others(site, crawl, data):
    story = site.serial()
    site.entries = {story.story_id: story}
    stale = replace(story, chapter_words=story.chapter_words[:1], updated=None)
    site.faults[f"/s/{story.story_id}/1/"] = [Answer(pages.chapter_page(stale, 1))]
    crawl(authors=story.author_id)
    assert stored_chapters(data) == site.chapters()


def test_unknown_markup_is_kept_and_never_stored_as_a_story(site, crawl, data):
    page = "<html><body><article>A new design.</article></body></html>"
    site.faults["/s/1001/"] = [Answer(page)]
    (missing,) = crawl(stories=[1001, 1002]).missing
    assert Path(missing.cause.partition("kept as ")[2]).read_text() == page
    assert stored_chapters(data) == site.chapters(1002)


def test_a_crawl_runs_inside_an_event_loop(crawl):
    async def notebook_cell():
        return crawl(stories=1001)

    assert asyncio.run(notebook_cell()).stored == 1


def test_a_chapter_from_an_earlier_edition_is_not_taken(site, crawl, data):
    old = site.serial()
    site.entries[old.story_id] = updated(old, 4)
    site.faults[f"/s/{old.story_id}/2/"] = [Answer(pages.chapter_page(old, 2))] * 3
    assert "earlier edition" in crawl(stories=old.story_id).missing[0].cause
    crawl(stories=old.story_id)
    assert stored_chapters(data) == site.chapters(old.story_id)


def test_a_plan_sees_through_a_stale_first_chapter_and_resumes_without_requests(site, crawl, data, tmp_path):
    story, shrunk = site.serial(), site.serial(1)
    (tmp_path / "plan.csv").write_text(f"story_id,chapters\n{story.story_id},3\n")
    stale = replace(story, chapter_words=story.chapter_words[:1], updated=None)
    site.faults[f"/s/{story.story_id}/1/"] = [Answer(pages.chapter_page(stale, 1))]
    crawl(plan=tmp_path / "plan.csv")
    assert stored_chapters(data) == site.chapters(story.story_id)
    assert crawl(plan=tmp_path / "plan.csv").requests == 1
    (tmp_path / "plan.csv").write_text(f"story_id,chapters\n{shrunk.story_id},9\n")
    assert crawl(plan=tmp_path / "plan.csv").stored == 1


def test_a_stopped_crawl_keeps_the_chapters_that_were_imported(site, crawl, data, tmp_path):
    story = site.serial(5)
    for number in (2, 3, 4):
        (tmp_path / f"{number}.html").write_text(pages.chapter_page(story, number))
    fanstyle.import_(tmp_path.glob("*.html"), data=data)
    site.faults[f"/s/{story.story_id}/2/"] = [Answer(status=403)]
    with pytest.raises(fanstyle.SiteRefusedError):
        crawl(stories=story.story_id)
    assert stored_chapters(data) == site.chapters(story.story_id)[:4]


def test_a_tables_story_with_the_same_id_is_not_overwritten(crawl, data, tmp_path):
    (tmp_path / "mine.csv").write_text("id,author,fandom,text\n1001,Jane,Essays,My own.")
    fanstyle.import_(tmp_path / "mine.csv", data=data)
    assert "another author" in crawl(stories=1001).missing[0].cause
    assert stored_chapters(data) == [("1001", 1, "My own.")]


def test_pages_that_always_fail_do_not_block_the_rest_for_ever(site, crawl):
    site.faults = {f"/s/{number}/": [Answer(status=500)] * 99 for number in range(1001, 1006)}
    with pytest.raises(fanstyle.FanstyleError, match="seems to be down"):
        crawl(stories=range(1001, 1008))
    assert crawl(stories=range(1001, 1008)).stored == 2


def test_a_site_without_any_directory_is_no_success(site, crawl):
    site.page = lambda _: None
    assert len(crawl(all=True).missing) == 18
