import csv

import pytest

from fanstyle.crawler.pages.metadata import parse_details


@pytest.mark.parametrize(
    ("middle", "genres", "characters"),
    [
        ("", (), ()),
        (" - L", (), ("L",)),
        (" - Hurt/Comfort/Sci-Fi", ("Hurt/Comfort", "Sci-Fi"), ()),
        (
            " - Adventure/Hurt/Comfort -  Ann/Anna, Bo-Li",
            ("Adventure", "Hurt/Comfort"),
            ("Ann/Anna", "Bo-Li"),
        ),
        (" - [Ann, Bo] [Cy & Di, Ed] Fay", (), ("Ann", "Bo", "Cy & Di", "Ed", "Fay")),
        (" - Drama - Unit - 01, Drama Queen", ("Drama",), ("Unit - 01", "Drama Queen")),
    ],
)
def test_unlabelled_pieces_are_classified(middle, genres, characters):
    fields = parse_details(
        f"Rated: Fiction  K - German{middle}  - Words: 16,505 - Reviews: 7473 - id: 1"
    ).fields
    assert (fields["site_language"], fields["genres"], fields["characters"]) == ("German", genres, characters)
    assert (fields["site_words"], fields["site_chapters"], fields["is_complete"]) == (16505, None, False)


def test_the_real_lines_give_the_fields_beside_them(shared_data):
    with (shared_data / "site" / "story_metadata.csv").open(encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table))
    assert len(rows) == 2283
    for row in rows:
        details = parse_details(row["info_line"])
        fields, day = details.fields, details.fields["published"]
        assert (details.story_id, fields["rating"], fields["site_language"]) == (
            row["story_id"],
            row["rating"],
            row["language"],
        )
        assert (fields["site_chapters"] or 1, fields["site_words"]) == (
            int(row["chapters"]),
            int(row["words"]),
        )
        # A day of the current year is shown without it, and the table has lost the page's exact time.
        has_year = row["published"].count("/") == 2
        assert (day and f"{day.month}/{day.day}/{day.year}") == (row["published"] if has_year else None)
