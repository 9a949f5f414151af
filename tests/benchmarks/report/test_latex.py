import re
import shutil
import subprocess

import pytest

from fanstyle.benchmarks.report.latex import as_latex, latex
from fanstyle.benchmarks.report.tables import Cell, Sheet

NAMES = [
    "鲁迅 and 村上春樹",
    "Достоевский",
    "प्रेमचंद",
    "نجيب محفوظ",
    "Nguyễn Þórð Łuk 🙂",
    r"\input{x} [$^~&#_%]",
    "*",
]
NAMES += ["my_package.models.style:WideTransformer (layers=12, width=1024) ‡", "W" * 60, "曹雪芹" * 12]


def test_names_stay_text_and_other_scripts_are_romanised():
    assert as_latex(r"\input{x} 5%") == r"\textbackslash{}input\{x\} 5\%"
    assert as_latex("Brontë, Чехов, 鲁迅 −1") == r"Bront\"{e}, Chekhov, LuXun $-$1"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tables_of_any_size_compile_with_booktabs_alone_and_fit_the_page(tmp_path):
    score = Cell("−100.0", "[−100.0, +100.0]", "−31.5")
    sizes = (1, 2), (3, 10), (5, 10), (14, 40)
    tables = [
        latex(
            f"t-{columns}",
            "Title",
            Sheet(
                "Caption. " * 40,
                ["system", *(NAMES * 2)[:columns]],
                [[Cell(name), *[score] * columns] for name in (NAMES * 4)[:rows]],
                ["Note. " * 80],
            ),
        )
        for columns, rows in sizes
    ]
    body = r"\clearpage".join(tables)
    labels = re.findall(r"\\label\{(.*?)\}", body)
    assert len(set(labels)) == body.count(r"\begin{table}") > len(sizes)
    assert body.count("$-$31.5") == sum(columns * rows for columns, rows in sizes)
    document = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}" + f"\n{body}" + r"\end{document}"
    )
    (tmp_path / "paper.tex").write_text(document, encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and not re.findall(r"Overfull.*|Float too large.*", done.stdout)
