"""What a corpus holds, and what cleaning took from it."""

from dataclasses import dataclass

from fanstyle.core.records.fandoms import Grouping
from fanstyle.core.storage.files import Row
from fanstyle.dataset.corpus.database import Connection, fetch_rows

STATISTICS_TABLES = ("raw_stories", "stories", "dropped", "removals", "flags", "authors")

_MEASURES = ("stories", "authors", "fandoms", "words")


@dataclass(frozen=True)
class Statistics:
    """Totals of the kept stories, then tables as lists of rows."""

    stories: int
    authors: int
    fandoms: int
    words: int
    crossing_authors: int  # who write in two fandoms or more
    funnel: list[Row]
    removals: list[Row]
    flags: list[Row]
    by_language: list[Row]
    by_fandom: list[Row]
    by_year: list[Row]
    by_rating: list[Row]
    by_fandoms_per_author: list[Row]
    fandom_groups: list[Row]  # each tag of the fandoms that have several
    fandoms_sharing_a_title: list[Row]  # no instance holds both


def corpus_statistics(connection: Connection, grouping: Grouping) -> Statistics:
    groups = fetch_rows(connection, "stats_groups")
    crossing = fetch_rows(connection, "stats_crossing")
    (total,) = (row for row in groups if row["subject"] is None)

    def by(subject: str) -> list[Row]:
        columns = [subject, *(measure for measure in _MEASURES if measure != f"{subject}s")]
        return [{name: row[name] for name in columns} for row in groups if row["subject"] == subject]

    return Statistics(
        **{measure: total[measure] for measure in _MEASURES},
        crossing_authors=sum(row["authors"] for row in crossing if row["fandoms"] > 1),
        funnel=fetch_rows(connection, "stats_funnel"),
        removals=fetch_rows(connection, "stats_removals"),
        flags=fetch_rows(connection, "stats_flags"),
        by_language=by("language"),
        by_fandom=by("fandom"),
        by_year=by("year"),
        by_rating=by("rating"),
        by_fandoms_per_author=crossing,
        fandom_groups=[
            {"fandom": name, "tag": tag} for name, tags in grouping.merged.items() for tag in tags
        ],
        fandoms_sharing_a_title=[
            {"fandom": one, "namesake": other} for one, other in sorted(grouping.namesakes) if one < other
        ],
    )
