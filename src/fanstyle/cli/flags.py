"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from fanstyle.core.errors import FanstyleError


def _size(what: str, default: str) -> Any:
    return Option(metavar="N", help=f"{what}  [default: {default}, or what the workspace records]")


Data = Annotated[
    Path | None, Option(metavar="DIR", help="The workspace.  [default: $FANSTYLE_DATA, else ./data]")
]
Workers = Annotated[int | None, Option(metavar="N", help="Processes to use.  [default: one per core]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]

TrainWords = Annotated[int | None, _size("Training tokens per author and fandom.", "100000")]
ValWords = Annotated[int | None, _size("Validation tokens.", "50000")]
TestWords = Annotated[int | None, _size("Test tokens, at least.", "50000")]
MaxTestWords = Annotated[
    int | None,
    Option(metavar="N", help="Test tokens per author and fandom, at most.  [default: all that are left]"),
]
ChunkWords = Annotated[int | None, _size("Tokens in a chunk.", "500")]
Language = Annotated[str, Option(metavar="CODE", help="The stories' language, as an ISO 639-1 code.")]
Merge = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="A table (fandom, group) of fandoms to treat as one, or none.  [default: that given to clean]",
    ),
]
Instances = Annotated[int, Option(metavar="N", help="Instances of each experiment.")]
InstancesOrFolds = Annotated[
    int | None,
    Option(
        "--instances",
        metavar="N",
        help="Instances of each experiment.  [default: 10; every fold; 1 of verification]",
    ),
]
Authors = Annotated[
    int | None,
    Option(metavar="K", help="Authors in an instance.  [default: 2; in a fold, all]"),
]
Passages = Annotated[
    int | None,
    Option(metavar="N", help="In cross-topic and cross-genre: N chunks of each work, not the whole of it."),
]
Pairs = Annotated[
    int | None,
    Option(
        metavar="N",
        help="In verification: pairs in training and in each test.  [default: 2000; of PAN's, all]",
    ),
]
Seed = Annotated[int, Option(metavar="N", help="Decides which instances and chunks are drawn.")]
Experiments = Annotated[
    list[str] | None,
    Option(
        "--experiment",
        metavar="NAME",
        help="traditional, zero-knowledge, high-imbalance, cross-fandom, same-fandom, separate-fandoms, "
        "unseen-fandom, verification, probe, learning-curve, cross-topic, cross-genre, pan or "
        "pan-verification. Repeatable.",
    ),
]

KeepNames = Annotated[
    bool, Option("--keep-names", help="Use authors' names and stories' ids, not pseudonyms.")
]
KeepTypography = Annotated[bool, Option("--keep-typography", help="Leave punctuation as it was typed.")]
KeepNotes = Annotated[bool, Option("--keep-notes", help="Do not look for authors' notes.")]
MergeAuthors = Annotated[
    Path | None,
    Option(metavar="FILE", help="A table (author, group) of accounts that are one author. none lifts it."),
]
Threshold = Annotated[
    float | None, Option(metavar="P", help="From 0 to 1. A lower one removes more notes, and more story.")
]
Ratings = Annotated[
    list[str] | None,
    Option("--rating", metavar="K|K+|T|M|all", help="Keep only these, until --rating all. Repeatable."),
]
Model = Annotated[Path | None, Option(metavar="FILE", help="A cleaner's model made with `clean --train`.")]


def assignments(flag: str, given: list[str] | None, example: str) -> dict[str, str]:
    """From a repeated `name=value` flag."""
    values: dict[str, str] = {}
    for name, equals, value in (assignment.partition("=") for assignment in given or ()):
        if not equals:
            raise FanstyleError(f"{flag} {name} has no '='. Write it like {flag} {example}.")
        if values.setdefault(name.strip(), value.strip()) != value.strip():
            raise FanstyleError(f"{flag} {name} is given twice, with different values. Give it once.")
    return values
