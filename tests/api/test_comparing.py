import json

import pytest

import fanstyle
from tests.api.test_attributing import story, write


def test_one_author_or_two(shared_data, tmp_path, command):
    def excerpt(author, number):
        book = sorted((shared_data / "classics" / author).glob("*/*.txt"))[number]
        return write(tmp_path / f"{author}{number}.txt", book.read_text("utf-8")[40_000:70_000])

    first, second, other = excerpt("g-a-henty", 0), excerpt("g-a-henty", -1), excerpt("jack-london", 0)
    same = json.loads(command("compare", first, second, "--json").out)
    assert 2 <= same["likelihood_ratio"] <= same["bounds"][1] < 1000
    assert "support for one author" in same["verdict"]
    assert fanstyle.compare(second, first).likelihood_ratio == same["likelihood_ratio"]
    shown = command("compare", first, other).out
    assert "support for two authors" in shown
    assert "proves nothing" in shown


FRENCH = "Le lendemain, elle ne savait plus où elle avait laissé les clefs de la maison de sa tante. "


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (story(102, 1, 1, 100), "short"),
        (story(101, 0, 0).upper().replace(".", "!")[2000:] + story(102, 1, 1), "copy"),
        (FRENCH * 60, "language"),
        ("\n".join(word for word in story(102, 1, 1).split() if word.isalpha()), "unlike"),
    ],
    ids=["short", "copy", "language", "list"],
)
def test_it_declines(tmp_path, other, reason):
    done = fanstyle.compare(write(tmp_path / "a.txt", story(101, 0, 0)), write(tmp_path / "b.txt", other))
    assert (done.declined, done.likelihood_ratio) == (reason, None)
    assert done.verdict.startswith("No answer")


def test_bad_usage_has_a_clear_message(tmp_path, command):
    text = write(tmp_path / "two" / "a.txt", "It rained.")
    write(tmp_path / "two" / "b.txt", "It snowed.")
    for arguments, message in (
        ((tmp_path / "absent.txt",), "no text to compare in"),
        ((text.parent,), "holds several texts"),
        ((text, "--calibration", text), "is not a calibration"),
        ((text, "--calibration", tmp_path / "absent.npz"), "cannot be read"),
    ):
        done = command("compare", text, *arguments)
        assert (done.status, message in done.err) == (2, True), done.err
