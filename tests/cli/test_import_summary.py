import pytest

from fanstyle.core.errors import Skipped
from fanstyle.crawler.importers.skip_report import counted_by_cause
from tests.corpora import rows
from tests.crawler.importers.corpora.invented import problem
from tests.crawler.importers.importing import Importing
from tests.crawler.importers.invented import txt_download


@pytest.fixture
def run(tmp_path, command):
    def run(files, *flags):
        Importing(tmp_path / "files", None).write(files)
        return command("import", tmp_path / "files", "--data", tmp_path / "data", *flags)

    return run


def test_it_counts_what_was_read_and_shows_how(run):
    french = "Le bateau était déjà parti, et la fenêtre du café restait fermée à côté du quai."
    done = run({"ash/sea/a.txt": french.encode("cp1252"), "ash/sky/b.txt": "Two.", "elm/sea/c.txt": "Six."})
    assert done.status == 0
    assert "Imported 3 stories" in done.out
    assert "2 authors and 2 fandoms" in done.out
    assert "a.txt has the author 'ash' and the domain 'sea'" in done.out
    assert "a.txt: read as " in done.out


def test_skipped_files_are_counted_and_listed_in_a_file(run, tmp_path):
    done = run({"ash/sea/a.txt": "One.", "empty": ""} | {f"elm/{n}.txt": "Two." for n in range(40)})
    assert (done.status, len(done.err.splitlines())) == (1, 4)
    assert "40 such as " in done.err
    listed = tmp_path / "data" / "cache" / "skipped.txt"
    assert str(listed) in done.err
    assert len(listed.read_text().splitlines()) == 41


def test_unknown_texts_that_are_left_out_are_no_fault(run):
    done = run(problem([{"One.": "f"}, {"Two.": "f"}], {"Whose?": "<UNK>"}))
    assert (done.status, "Left out 1 unknown text " in done.out) == (0, True)


def test_a_fandom_is_given_only_where_none_is_stated(run, tmp_path):
    files = {"ash_-_gale.txt": "One.", "b.txt": txt_download(Category="Moon")}
    assert "1 story has no fandom" in run(files).out
    assert "no fandom" not in run({}, "--fandom", "Sun").out
    stored = rows("SELECT fandom FROM raw_stories ORDER BY story_id", tmp_path / "data")
    assert stored == [("Moon",), ("Sun",)]


def test_new_ids_are_named_and_a_long_list_is_shortened(run):
    def table(text):
        return "id,author,fandom,text\n" + "".join(f"{n},a,f,{text} {n}\n" for n in range(8))

    run({"a.csv": table("The ferry left before the bells had finished")})
    done = run({"a.csv": table("Nobody on deck would say how far it was")})
    assert (done.out.count(" is now "), "and 3 more" in done.out) == (5, True)


@pytest.mark.parametrize(
    "causes",
    [
        ("its chapter 'x' is no whole number", 'its chapter "it\'s 2" is no whole number'),
        ("byte 7 is not valid UTF-16", "byte 1,204 is not valid UTF-16"),
        (
            "the id 'a' already belongs to my files/a.csv, line 2",
            "the id 'b' already belongs to b.csv, line 9",
        ),
        ("its story already has a chapter 1, at a.csv", "its story already has a chapter 2, at b c.csv"),
    ],
)
def test_names_and_numbers_make_no_new_cause(causes):
    skipped = [Skipped("p", cause) for cause in ("it is empty", *causes)]
    assert counted_by_cause(skipped) == [f"  2 such as p: {causes[0]}", "  1: p: it is empty"]
