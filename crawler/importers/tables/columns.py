"""Which column of a table holds which field."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fanstyle.core.delimited import Field, has_columns
from fanstyle.core.errors import FanstyleError
from fanstyle.crawler.importers.inputs import InputFile

_FIELDS = (
    Field("author", ("author", "author_name", "author_id")),
    Field("fandom", ("fandom", "domain", "topic"), required=False),
    Field("text"),
    Field("id", ("id", "story_id"), required=False),
    Field("author_id", required=False),
    Field("title", required=False),
    Field("chapter", required=False),
    Field("language", ("language", "site_language"), required=False),
    Field("genre", required=False),
    Field("rating", required=False),
    Field("published", required=False),
    Field("updated", required=False),
    Field("characters", required=False),
    Field("is_crossover", required=False),
)
AO3SCRAPER_SIGN = (Field("work_id"), Field("author"), Field("body"))
_AO3SCRAPER_FIELDS = (
    Field("id", ("work_id",)),
    Field("text", ("body",)),
    Field("characters", ("character", "characters"), required=False),
    Field("updated", ("status date", "updated"), required=False),
    Field("work_id"),  # by which a row is known for AO3Scraper's
    Field("words", required=False),
    Field("chapters", required=False),
)


def fields_in(file: InputFile, header: Sequence[str]) -> list[Field]:
    """Those of a file with this header. A table of disputed texts need name no author."""
    fields = table_fields(file.columns, header)
    if file.purpose != "disputed":
        return fields
    return [replace(one, required=False) if one.name == "author" else one for one in fields]


def table_fields(columns: Mapping[str, str], header: Sequence[str] = ()) -> list[Field]:
    """The fields of a table. One that the user has given a column must be there, under that name."""
    known = {name: field.name for field in _FIELDS for name in (field.name, *field.columns)}
    chosen = {}
    for name, column in columns.items():
        if (field := known.get(name.strip().lower())) is None:
            guess = "".join(f" Did you mean {one}?" for one in difflib.get_close_matches(name, known, 1))
            fields = ", ".join(one.name for one in _FIELDS)
            raise FanstyleError(f"--column {name}={column} names no field. The fields are {fields}.{guess}")
        if not column.strip():
            raise FanstyleError(f"--column {name}= names no column. Write --column {name}=NAME.")
        chosen[field] = Field(field, (column,))
    if "author_id" in chosen and "author" not in chosen:
        chosen["author"] = Field("author", ("author", "author_name", *chosen["author_id"].columns))
    usual = (*_FIELDS, *_AO3SCRAPER_FIELDS) if has_columns(header, AO3SCRAPER_SIGN) else _FIELDS
    # With `--column text=title`, the title is not that column too.
    taken = {column.strip().lower() for column in columns.values()} - {"fandom"}
    return list(({one.name: one for one in usual if one.required or one.name not in taken} | chosen).values())
