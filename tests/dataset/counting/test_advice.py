import csv
import re
from itertools import product

from fanstyle.core.records.instances import exported_instances
from fanstyle.core.storage.workspace import Workspace
from tests.corpora import make_story


def test_the_messages_lead_from_a_small_table_to_usable_instances(tmp_path, command):
    with (tmp_path / "texts.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["author", "topic", "text"])
        for author, topic, number in product(range(6), range(2), range(8)):
            story = make_story(author, topic, number, words=110 + 5 * number + 4 * author)
            table.writerow([story.author_name, story.fandom, story.chapters[0].text])
    data = "--data", tmp_path / "data"
    command("import", tmp_path / "texts.csv", *data)
    refused = command("build-dataset", *data, "--workers", 1)
    assert refused.status == 2
    flags = re.findall("--train-words.*", refused.err)[-1].split()
    done = command("sample", *data, *flags, "--experiment", "zero-knowledge", "--workers", 1)
    assert "fanstyle benchmark" in done.out
    instances = exported_instances(Workspace(tmp_path / "data"))
    assert len({frozenset(one.manifest.authors) for one in instances}) == 10
    assert min(len(one.rows("train")) for one in instances) >= 6
    assert "and the corpus has 2" in command("sample", *data, "--authors", 6).err
