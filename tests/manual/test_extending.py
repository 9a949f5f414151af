"""The manual's new pass, importer and system each take one file and one line."""

import shutil
import subprocess
import sys

from tests.manual.pages import ROOT, example

RIDGE = "from fanstyle.models.baselines.trigrams import NaiveBayes as Ridge\n"
SCRIPT = """
import fanstyle
from fanstyle.benchmarks.running.variants import variants_of
fanstyle.import_("story.toml")
fanstyle.clean(workers=1)
print(*fanstyle.sql("SELECT reason FROM removals")["reason"], variants_of(["ridge"], {})[0].system)
"""


def test_one_file_and_one_line_each(tmp_path):
    package = shutil.copytree(ROOT / "src" / "fanstyle", tmp_path / "fanstyle")

    def add(module, code, registry, before, line):
        (package / module).write_text(code)
        listed = (package / registry).read_text("utf-8")
        assert f"    {before}" in listed, registry
        (package / registry).write_text(
            listed.replace(f"    {before}", f"    {line}\n    {before}", 1), "utf-8"
        )

    counts, toml = example("cleaning.md", "Adding a pass"), example("importing.md", "Adding a format")
    add(
        "cleaning/passes/word_counts.py",
        counts,
        "cleaning/passes/__init__.py",
        '"contacts"',
        '"word_counts",',
    )
    add(
        "crawler/importers/toml_tables.py",
        toml,
        "crawler/importers/formats.py",
        '"corpora.cmcc"',
        '"toml_tables",',
    )
    add("models/ridge.py", RIDGE, "models/registry.py", '"ppm5"', '"ridge": Entry("ridge:Ridge"),')
    half = ["She walked home, and it rained on her all the way."] * 9
    text = r"\n".join([*half, "Word count: 9", *half])
    (tmp_path / "story.toml").write_text(f'author = "Ann"\nfandom = "Sea"\ntext = "{text}"')
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, text=True)
    assert printed == "word_count ridge\n"
