"""The manual's commands are run as they stand, on a small corpus. The rest must at least be understood."""

import json
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from fanstyle.cli import app
from tests.corpora import grid_of_stories, make_story, store_stories
from tests.crawler.importers.invented import story_page, txt_download, zipped
from tests.dataset.pan_folders import write_collection
from tests.dataset.sampling.test_pan_pairs import write_set
from tests.manual.conftest import WRITE_REPORT
from tests.manual.pages import PAGES, commands, example

# These need a GPU, a download, a cluster, the classics or minutes, or hold a name for the reader to fill in.
NOT_RUN = {
    "cuda",
    "mhc-bert",
    "download-classics",
    "--scheduler",
    "data-classics",
    "de",
    "FILE",
    "FOLDER",
    "STORY",
}
# Other tests take these steps at smaller sizes.
ELSEWHERE = {"tutorial.md", "systems.md", "results.md", "collecting.md"}
RUN = [name for name in PAGES if name not in ELSEWHERE and any(map(NOT_RUN.isdisjoint, commands(name)))]
# These need other stories than the rest of their page.
OTHER_PROTOCOLS = [
    *commands("experiments.md", "Leaving one topic or genre out"),
    *commands("experiments.md", "PAN's problems"),
]
MANY_CANDIDATES = commands("experiments.md", "Many candidates")


@pytest.mark.parametrize("arguments", [one for name in PAGES for one in commands(name)], ids=" ".join)
def test_a_command_has_the_flags_that_are_shown(arguments):
    name, *flags = arguments
    get_command(app).commands[name].make_context(name, flags)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def dump(stories):
    fields = {one: {"story_id": int(one.story_id), "author_id": int(one.author_id)} for one in stories}
    return zipped(
        {
            f"{one.story_id}.txt": txt_download(
                [one.chapters[0].text.replace("\n", "\n\n")], **ids, Category=one.fandom
            )
            for one, ids in fields.items()
        }
    )


@pytest.fixture
def folder(empty_folder, monkeypatch):
    """With the files that the pages name."""
    monkeypatch.setattr(WRITE_REPORT, lambda *_: None)
    monkeypatch.setattr("fanstyle.benchmarks.running.selection.DEFAULT_VERIFIERS", ("delta",))
    write("mine.py", example("benchmarks.md", "Your own system"))
    write("Fanfiction_A.zip", dump([make_story(17, 0, 0)]))
    write("saved-pages/1.html", story_page(story_id=1001))
    write("downloads/7.txt", txt_download())
    write("essays.csv", "writer,topic,body\nAnn,Sea,It rained.")
    for number, name in enumerate(
        ("known/a/1.txt", "known/b/1.txt", "disputed.txt", "more/1.txt", "letter.txt")
    ):
        write(name, make_story(101 + number % 2, 0, number).chapters[0].text)
    write_collection(empty_folder / "pan18-development")
    write_set(empty_folder / "pan20", "train", "abcd")
    write_set(empty_folder / "pan20", "test", "wxyz")
    write("truth.jsonl", "\n".join(json.dumps({"id": f"p{n}", "same": n < 2}) for n in range(4)))
    write("answers.jsonl", "\n".join(json.dumps({"id": f"p{n}", "value": 0.9 - n / 4}) for n in range(4)))
    return empty_folder


@pytest.mark.parametrize("name", RUN)
def test_a_pages_commands_succeed(name, folder, cleaned, command, monkeypatch):
    systems = ("svm", "invariant") if name == "benchmarks.md" else ("svm",)
    monkeypatch.setattr("fanstyle.benchmarks.running.selection.DEFAULT_SYSTEMS", systems)
    if name == "README.md":
        store_stories(folder / "data", [])  # for its small sizes
        write("dump.zip", dump(grid_of_stories(authors=2, fandoms=2, stories=4)))
    else:
        shutil.move(cleaned, folder / "data")
        assert command("sample", "--experiment", "zero-knowledge", "--instances", 1).status == 0
    run_all(
        command,
        (
            one
            for one in commands(name)
            if NOT_RUN.isdisjoint(one) and one not in OTHER_PROTOCOLS + MANY_CANDIDATES
        ),
    )


def test_the_commands_of_the_other_protocols_succeed(folder, command):
    store_stories(folder / "data", [make_story(a, f, 0, 1200) for a in (101, 102) for f in (0, 1)])
    run_all(command, [["clean"], *OTHER_PROTOCOLS])


def test_many_candidates_are_sampled(folder, command):
    store_stories(
        folder / "data", [make_story(a, 0, n, 2000 - 1000 * n) for a in range(101, 121) for n in (0, 1)]
    )
    run_all(command, [["clean"], *MANY_CANDIDATES])


def run_all(command, lines):
    for arguments in lines:
        if arguments[0] in ("sample", "build-dataset") and "--from" not in arguments:
            arguments = [*arguments, "--instances", 1, *["--pairs", 20] * ("verification" in arguments)]
        if "predictions.csv" in arguments:
            columns = "experiment, instance, story, chunk, predicted"
            query = f"SELECT {columns} FROM predictions WHERE system = 'invariant'"
            write("predictions.csv", command("sql", query, "--format", "csv").out)
        done = command(*arguments)
        assert done.status == 0, (arguments, done.err)
