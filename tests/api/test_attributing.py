import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fanstyle
from fanstyle.models.attribution.texts import Work, passages_of, training_sample
from tests.corpora import make_story

AUTHORS = (101, 102, 103)
QUICK = {"invariant.background": "none"}


def story(author, domain, number, words=1500):
    return make_story(author, domain, number, words).chapters[0].text


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


@pytest.fixture
def known(tmp_path):
    for author in AUTHORS:
        for domain in range(2):
            write(
                tmp_path / "known" / f"by {author}" / f"d{domain}" / "work.txt",
                story(author, domain, 0, 2000),
            )
    return tmp_path / "known"


@pytest.fixture
def single(tmp_path):
    """One file for each author, and no domain folders."""
    for author in AUTHORS:
        write(tmp_path / "single" / f"by {author}" / "work.txt", story(author, 0, 0))
    return tmp_path / "single"


@pytest.fixture
def disputed(tmp_path):
    return write(tmp_path / "disputed.txt", story(102, 3, 1, 3000))


def test_it_ranks_explains_and_doubts(known, disputed, tmp_path, command):
    stranger = write(
        tmp_path / "stranger.txt", "".join(f"Item {n}: 4 bolts (steel); see table {n}.\n" for n in range(300))
    )
    short = write(tmp_path / "short.txt", story(101, 2, 2, 60))
    done = command("attribute", "--known", known, disputed, stranger, short, "--json")
    assert done.status == 0
    first, second, third = json.loads(done.out)
    assert (first["file"], first["author"], first["doubts"]) == (str(disputed), "by 102", {})
    assert list(first["scores"].values()) == sorted(first["scores"].values(), reverse=True)
    assert set(first["scores"]) == {f"by {author}" for author in AUTHORS}
    assert first["votes"].count("by 102") > len(first["votes"]) / 2 > 2
    assert first["reasons"][0]["weight"] > 0
    assert (first["accuracy"]["works"], first["accuracy"]["right"]) == (6, 6)
    assert "uncalibrated" in second["doubts"]
    assert {"short", "weak"} <= set(third["doubts"])


def test_the_votes_show_a_change_of_hands(single, tmp_path, command):
    both = write(tmp_path / "both.txt", story(101, 0, 5, 3000) + "\n" + story(103, 0, 5, 2000))
    done = command("attribute", "--known", single, both)
    strip = done.out.split("by rank: ")[1].split()[0]
    assert (strip[:3], strip[-2:]) in (("111", "22"), ("222", "11"))
    assert "the votes are split" in done.out
    assert "accuracy is unknown" in done.out


def test_left_out_works_are_never_trained_on(known, disputed, monkeypatch, tmp_path):
    """A system that only remembers is right about none, and needs no scores."""
    monkeypatch.syspath_prepend(tmp_path)
    write(
        tmp_path / "remembering.py",
        "class Memory:\n"
        "    def fit(self, texts, authors, works):\n"
        "        self.seen = dict(zip(texts, authors))\n"
        "    def predict(self, texts):\n"
        "        return [self.seen.get(text, 'by 101') for text in texts]\n",
    )
    shutil.copy(known / "by 103" / "d0" / "work.txt", known / "by 103" / "d1" / "copy.txt")
    done = fanstyle.attribute(
        [disputed, known / "by 103" / "d1" / "work.txt"], known=known, system="remembering:Memory"
    )
    assert (done.accuracy.right, done.accuracy.works) == (2, 6)
    assert "only 2 of 6 known works" in done.files[0].doubts["weak"]
    assert "same text" in done.skipped[0].cause
    assert (done.files[1].author, "known" in done.files[1].doubts) == ("by 103", True)


@pytest.mark.parametrize("system", ["svm", "nb", "ppm5"])
def test_other_systems_with_two_candidates(single, tmp_path, system):
    shutil.rmtree(single / "by 103")
    disputed = write(tmp_path / "disputed.txt", story(102, 0, 1))
    (answer,) = fanstyle.attribute(disputed, known=single, system=system).files
    assert answer.author == "by 102"
    assert "has no calibration" in answer.doubts["uncalibrated"]


def test_files_as_people_save_them(single, tmp_path):
    text = story(102, 3, 1, 800) + " “Café” — naïve."
    licensed = "*** START OF {0} ***\n{1}\n*** END OF {0} ***\nTerms.".format(
        "THE PROJECT GUTENBERG EBOOK X", text
    )
    files = [
        write(tmp_path / f"{encoding}.txt", text.replace("\n", "\r\n\r\n"), encoding)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")
    ]
    write(single / ".DS_Store", "\0\1")
    done = fanstyle.attribute(
        [*files, write(tmp_path / "book.txt", licensed.replace("\n", "\n\n"))], known=single, settings=QUICK
    )
    assert not done.skipped
    assert all(one.scores == pytest.approx(done.files[0].scores, abs=0.01) for one in done.files)


def test_what_cannot_be_read_is_named_and_the_rest_is_done(single, disputed, tmp_path, command):
    bad = {"empty.txt": "", "marks.txt": "...", "paper.txt": "%PDF-1.7 text", "binary.txt": "\1\2\3" * 50}
    files = [write(tmp_path / name, text) for name, text in bad.items()]
    write(single / "by 104" / "blank.txt", " \n")
    write(single / "loose.txt", "By whom?")
    done = command("attribute", "--known", single, *files, tmp_path / "absent.txt", disputed, "--json")
    assert (done.status, len(json.loads(done.out))) == (1, 1)
    assert all(name in done.err for name in (*bad, "absent.txt", "blank.txt", "loose.txt"))


def test_bad_usage_has_a_clear_message(single, disputed, tmp_path, command):
    for arguments, message in (
        ((tmp_path / "absent", disputed), "is no folder"),
        ((single / "by 101", disputed), "lies in no author's folder"),
        ((single, write(tmp_path / "empty.txt", "")), "empty.txt: it is empty"),
        ((single, disputed, "--system", "svn"), "There is no system"),
        ((single, disputed, "--set", "invariant.margin=1,2"), "one value"),
        ((single, disputed, "--system", "ngram-cosine"), "only verifies"),
        ((single, disputed, "--system", "sklearn.svm:SVC"), "failed on these texts"),
    ):
        done = command("attribute", "--known", *arguments)
        assert (done.status, message in done.err) == (2, True), done.err


def test_a_background_of_ones_own(cleaned, single, disputed, tmp_path, command):
    path = tmp_path / "mine.npz"
    assert "by 4 authors" in command("fit-background", path, "--data", cleaned, "--workers", 1).out
    done = fanstyle.attribute(disputed, known=single, settings={"invariant.background": path})
    assert done.files[0].author == "by 102"
    assert b"Quillfeather" not in path.read_bytes()
    assert "no story" in command("fit-background", path, "--data", cleaned, "--language", "fr").err
    assert ".npz" in command("fit-background", tmp_path / "mine.txt", "--data", cleaned).err


def test_a_novelist_is_named_and_a_stranger_is_not(shared_data, tmp_path, command):
    def books(author):
        found = sorted((shared_data / "classics" / author).glob("*/*.txt"))
        return [book.read_text("utf-8")[20_000:80_000] for book in (found[0], found[1], found[-1])]

    for author in ("g-a-henty", "jack-london"):
        for number, text in enumerate(books(author)[:2]):
            write(tmp_path / "known" / author / f"{number}.txt", text)
    asked = [write(tmp_path / f"{name}.txt", books(name)[2][:15_000]) for name in ("g-a-henty", "h-g-wells")]
    shown = command("attribute", "--known", tmp_path / "known", *asked).out
    assert "g-a-henty.txt: g-a-henty" in shown
    assert "h-g-wells.txt: no candidate fits" in shown
    assert "proves nothing" in shown


def test_notes_and_signatures_are_removed(single, tmp_path):
    text = story(102, 3, 1, 800)
    noted = f"A/N: Thanks for all the reviews! I don't own anything.\n{text}\nPlease review!"
    files = write(tmp_path / "plain.txt", text), write(tmp_path / "noted.txt", noted)
    plain, with_notes = fanstyle.attribute(files, known=single, settings=QUICK).files
    assert plain.scores == pytest.approx(with_notes.scores)


@given(st.text("ab 漢\n.", max_size=40), st.integers(0, 400))
def test_passages_lose_nothing(piece, times):
    assert "".join("".join(passages_of(piece * times)).split()) == "".join((piece * times).split())


def test_authors_share_the_training_evenly_among_their_works():
    sizes = {"a1": 5, "a2": 900, "a3": 900, "b1": 3}
    sample = training_sample([Work(name, ["x"] * size, name[0]) for name, size in sizes.items()])
    assert [len(work.passages) for work in sample] == [5, 98, 97, 3]


def test_a_copy_under_a_title_or_in_part_is_known(single, tmp_path):
    text = story(101, 0, 0)
    write(single / "by 101" / "z.txt", f"A Title\n\n{text}")
    done = fanstyle.attribute(write(tmp_path / "part.txt", text[300:4000]), known=single, settings=QUICK)
    assert (done.accuracy, len(done.skipped), "known" in done.files[0].doubts) == (None, 1, True)


def test_a_system_may_name_every_extra_and_order_its_classes(single, disputed, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    write(
        tmp_path / "asking.py",
        "class Reversed:\n"
        "    def fit(self, texts, authors, domains, works, validation, background, unlabelled, open_set,\n"
        "            test_domains, language, experiment, device, cache, checkpoint):\n"
        "        self.classes_, self.asked = sorted(set(authors))[::-1], unlabelled\n"
        "    def decision_function(self, texts):\n"
        "        return [[text in self.asked, 0.5, 0] for text in texts]\n"
        "    predict = decision_function\n"
        "class Numbers:\n"
        "    fit = lambda self, texts, authors: self\n"
        "    predict = lambda self, texts: [0] * len(texts)\n",
    )
    assert fanstyle.attribute(disputed, known=single, system="asking:Reversed").files[0].author == "by 103"
    with pytest.raises(fanstyle.FanstyleError, match="answered '0', which is none of the labels"):
        fanstyle.attribute(disputed, known=single, system="asking:Numbers")


def test_an_adversary_answers_though_no_fold_suits_it(known, disputed):
    done = fanstyle.attribute(disputed, known=known, system="encoder1", settings={"encoder1.epochs": 1})
    assert (len(done.files[0].scores), done.accuracy) == (3, None)


def test_it_says_which_background_it_had(single, disputed):
    assert fanstyle.attribute(disputed, known=single).notes[0] == "invariant used the shipped background."
    assert (
        fanstyle.attribute(disputed, known=single, language="de").notes[0] == "invariant had no background."
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_markup_is_refused_in_any_encoding(single, tmp_path, encoding):
    with pytest.raises(fanstyle.FanstyleError, match="no text to attribute"):
        fanstyle.attribute(write(tmp_path / "page.txt", "\n<HTML><p>It rained.", encoding), known=single)
