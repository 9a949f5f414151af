import json

import pytest
from msgspec import structs

import fanstyle
from fanstyle.benchmarks.running.evaluation import Problem
from fanstyle.benchmarks.running.jobs import jobs_for
from fanstyle.benchmarks.running.variants import variants_of
from fanstyle.core.digests import digest, seeded
from fanstyle.core.records.instances import Instance, exported_instances
from fanstyle.core.records.stories import Chapter, Story
from fanstyle.core.storage.workspace import Workspace
from fanstyle.models.baselines.distortion import distorter
from fanstyle.models.encoder.data import OTHER
from fanstyle.models.encoder.storage import load_encoder, save_encoder
from fanstyle.models.encoder.system import Encoder
from fanstyle.models.invariant.function_words import function_words
from fanstyle.models.invariant.passages import Passages, numbered
from fanstyle.models.language_models.words import words
from fanstyle.models.word_lists import brown_words, word_list_for
from tests.corpora import store_stories

TRAINING = ["¿Vio Inés el barco, el barco de la isla?", "¿Es de Inés el dragón, el dragón de la torre?"], "ab"
COMMON = "el la de que y en un una por con pero cuando muy sin sobre también había estaba ella los"


def spanish(author, topic, number=0):
    """The authors share their words, and each has a favourite."""
    choices = [*COMMON.split(), *[("aunque", "mientras", "entonces", "todavía")[author]] * 6, topic]
    choices += ["aunque", "mientras", "entonces", "todavía"]
    return " ".join(seeded(author, topic, number).choices(choices, k=450)) + "."


def test_english_has_browns_list_and_reads_no_background():
    assert word_list_for("en", TRAINING, pytest.fail).words == brown_words()


def test_a_counted_list_has_neither_names_nor_one_authors_subject():
    counted = word_list_for("es", TRAINING, lambda: None)
    assert counted.words == ("el", "de", "la")
    assert counted.remark == "used a word list for es from the training texts"


def test_the_background_gives_the_list_unless_it_is_too_small():
    def counted(times, authors):
        return word_list_for("es", TRAINING, lambda: (["y que y " * times] * 2, authors)).words

    assert counted(50, "cd") == ("y", "que")
    assert counted(1, "cd") == counted(50, "cc") == ("el", "de", "la")


@pytest.mark.parametrize(
    ("view", "masked"), [("ma", "*** की"), ("sa", "* की"), ("ex", "कि*बें की"), ("l2", "*ताबें की")]
)
def test_a_mask_hides_a_letter_with_its_marks(view, masked):
    assert distorter(view, ["की"])("किताबें की") == masked


def test_unspaced_text_is_masked_by_character():
    assert distorter("ma", ["的", "了"])("她的船走了。") == "*的**了。"


def test_the_other_systems_keep_marks_in_their_words():
    assert words("नई किताबें, की का के कि") == ["नई", "किताबें", ",", "की", "का", "के", "कि"]
    assert words("की की की की") == ["xxwrep", "4", "की"]
    assert set(function_words("hi", Passages.of(["घर की में।", "की में"]), numbered("ab"))) == {"घर", "की", "में"}


def test_an_encoder_is_stored_with_its_words_and_one_without_any_reads_english(tmp_path):
    texts, authors = TRAINING
    counted = word_list_for("es", TRAINING, lambda: None)
    encoder = Encoder(beta_max=0, epochs=1).fit(texts, list(authors), word_list=counted)
    save_encoder(encoder, tmp_path, {"a": "A", "b": "B"})
    loaded = load_encoder(tmp_path)
    assert (loaded.transform(texts) == encoder.transform(texts)).all()
    assert [one != OTHER for one in loaded.vocabulary.ids("¿El barco, the")] == [
        True,
        True,
        False,
        True,
        False,
    ]
    stored = json.loads((tmp_path / "encoder.json").read_text("utf-8"))
    del stored["words"]
    (tmp_path / "encoder.json").write_text(json.dumps(stored))
    assert load_encoder(tmp_path).vocabulary.ids("The of") == [1, 2]


def test_a_benchmark_counts_its_list_off_the_tests_and_says_where(tmp_path):
    stories = [
        Story(
            f"{a}{topic}{n}", "page", str(a), f"Pluma{a}", topic, (Chapter(1, spanish(a, topic, n), "page"),)
        )
        for a in range(4)
        for topic in ("barco", "torre")
        for n in range(6)
    ]
    workspace = store_stories(tmp_path / "data", stories)
    here = {"data": workspace.root, "workers": 1}
    fanstyle.clean(**here)
    fanstyle.sample(experiments="zero-knowledge", language="es", **here)
    (table,) = fanstyle.benchmark(systems="svm-sa", **here).report.tables
    (remark,) = table.remarks
    assert remark.startswith("svm-sa used a word list for es from the background")
    assert [row.used_background for row in table.rows] == [True]
    assert remark in workspace.report.read_text("utf-8")
    problem = Problem(exported_instances(workspace)[0])
    for split in ("test", "test_swapped"):
        problem.instance.path(split).unlink()
    assert {"aunque", "que"} <= set(problem.word_list(problem.train).words)


def test_only_results_of_other_languages_are_made_again(sampled):
    english = exported_instances(Workspace(sampled))[0]
    other = Instance(english.folder, structs.replace(english.manifest, language="es"))
    (variant,) = variants_of(["svm-ma"], {})
    released = digest("svm-ma", variant.settings, 1, (english.manifest.data, None, None))
    keys = [jobs_for(Workspace(sampled), [one], [variant])[0].key for one in (english, other)]
    assert keys[0] == released != keys[1]


def test_attribute_counts_its_list_on_the_known_works(tmp_path):
    for author in range(2):
        (folder := tmp_path / "known" / f"Pluma{author}").mkdir(parents=True)
        for number in range(6):
            (folder / f"{number}.txt").write_text(spanish(author, "barco", number), "utf-8")
    (tmp_path / "asked.txt").write_text(spanish(1, "torre"), "utf-8")
    done = fanstyle.attribute(tmp_path / "asked.txt", known=tmp_path / "known", system="svm-sa")
    assert done.files[0].author == "Pluma1"
    assert "svm-sa used a word list for es from the training texts." in done.notes
