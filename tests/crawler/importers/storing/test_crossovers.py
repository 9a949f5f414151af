import pytest

from fanstyle.core.storage.workspace import Workspace
from fanstyle.crawler.importers.storing.crossovers import FandomNames
from fanstyle.crawler.pages import read_page
from tests.crawler.importers import invented


@pytest.mark.parametrize(
    ("category", "known", "expected"),
    [
        ("Ash, Sun", [], False),
        ("Ash, Sun", ["Ash", "Sun"], True),
        ("Sun, Ash", ["Ash", "Sun"], True),
        ("Ash, Sun", ["Ash", "Sun", "Ash, Sun"], False),
        ("Ash, Sun", ["Ash"], True),
        ("Ash, Sun", ["Sun"], True),
        ("Sun, Ann Lee", ["Sun"], False),
        ("Ash, J. R. Lee", ["Ash"], False),
        ("Ash, 1999", ["Ash"], False),
        ("Ash, Ann Lee, Sun", ["Ash, Ann Lee", "Sun"], True),
        ("Ash, Sun: Second Tide", [], True),
        ("Sea X-overs", ["Sea X-overs"], True),
    ],
)
def test_what_a_comma_means(tmp_path, category, known, expected):
    names = FandomNames(Workspace(tmp_path))
    names.keep(known)
    assert names.is_crossover(category) is expected


CROSSED = "<a href='/Ash_and_Moon_Ship_Crossovers/1/2/'>Ash + Moon Ship Crossover</a>"
EVIDENCE = {
    "download": invented.txt_download(story_id=8),
    "page": invented.story_page(story_id=8),
    "crossover page": invented.story_page(story_id=8, breadcrumb=CROSSED),
    "listing": invented.listing_page(invented.listing_row(8)),
    "directory": invented.directory_page("Moon Ship"),
}


@pytest.mark.parametrize("evidence", EVIDENCE)
@pytest.mark.parametrize("step", [1, -1])
def test_a_name_counts_whether_it_comes_before_or_after(importing, evidence, step):
    for name, content in [("a", invented.txt_download(Category="Ash, Moon Ship")), ("b", EVIDENCE[evidence])][
        ::step
    ]:
        importing.one(name, content)
    assert importing.stories()["7"].is_crossover


def test_a_directory_takes_a_wrong_judgement_back(importing):
    importing.all(
        {
            "a": invented.txt_download(Category="Ash, Bo Lee"),
            "b": invented.txt_download(story_id=8, Category="Ash"),
        }
    )
    assert importing.stories()["7"].is_crossover
    importing.one("c", invented.directory_page("Ash, Bo Lee"))
    assert not importing.stories()["7"].is_crossover


@pytest.mark.parametrize(("subjects", "expected"), [(["Ash", "Sun: II"], True), (["Ash, Sun: II"], False)])
def test_an_epubs_subjects_settle_it(importing, subjects, expected):
    epub = invented.epub_download(subjects=subjects, Category="Ash, Sun: II")
    importing.all({"a": invented.txt_download(story_id=8, Category="Ash, Sun: II"), "b": epub})
    assert [story.is_crossover for story in importing.stories().values()] == [expected] * 2


def test_few_real_names_with_a_comma_pass_for_crossovers(tmp_path, shared_data):
    books = read_page(
        (shared_data / "site" / "pages" / "directory_2021_book.html").read_bytes()
    ).names.values()
    with_comma = [name for name in books if ", " in name]
    names = FandomNames(Workspace(tmp_path))
    assert (len(with_comma), sum(map(names.is_crossover, with_comma))) == (383, 0)
    names.keep(set(books) - set(with_comma))
    assert sum(map(names.is_crossover, with_comma)) <= 4
