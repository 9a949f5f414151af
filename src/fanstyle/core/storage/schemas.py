"""The Arrow schema of every stored Parquet file. Changing one changes the workspace's format."""

import pyarrow as pa

_TEXT = pa.string()
_INT = pa.int64()
_UTC_TIME = pa.timestamp("ms")


def _required(name: str, kind: pa.DataType = _TEXT) -> pa.Field:
    return pa.field(name, kind, nullable=False)


RAW_CHAPTER = pa.struct(
    [
        _required("chapter", _INT),
        ("title", _TEXT),
        _required("text"),
        _required("rules", pa.list_(_INT)),  # lines of the text, from 0, that follow a horizontal rule
        _required("source"),
        ("captured", _UTC_TIME),  # when an archive saw the page
        ("edition", _UTC_TIME),  # only if it is earlier than the story's
    ]
)

RAW_NOTE = pa.struct([_required("chapter", _INT), _required("kind"), _required("text")])

# A row is a whole copy of a story, so that a story is never half committed.
RAW_STORIES = pa.schema(
    [
        _required("story_id"),
        _required("source"),
        _required("author_id"),
        _required("author_name"),
        ("title", _TEXT),
        ("fandom", _TEXT),
        _required("is_crossover", pa.bool_()),
        ("site_language", _TEXT),
        ("rating", _TEXT),
        _required("genres", pa.list_(_TEXT)),
        _required("characters", pa.list_(_TEXT)),
        ("site_chapters", _INT),
        ("site_words", _INT),
        ("published", _UTC_TIME),
        ("updated", _UTC_TIME),
        ("is_complete", pa.bool_()),
        ("genre", _TEXT),
        _required("missing_chapters", pa.list_(_INT)),
        _required("chapters", pa.list_(RAW_CHAPTER)),
        _required("digest"),
        ("replaces", _INT),  # number of the shard that holds the copy which this one supersedes
        # Since format 2.
        ("fandoms", pa.list_(_TEXT)),
        ("site_rating", _TEXT),
        ("notes", pa.list_(RAW_NOTE)),
        ("fandom_address", _TEXT),
        ("assumed", pa.list_(_TEXT)),
    ]
)

LISTINGS = pa.schema(
    [
        _required("story_id"),
        _required("author_id"),
        _required("fandom"),
        _required("is_crossover", pa.bool_()),
        ("site_language", _TEXT),
        ("site_chapters", _INT),
        ("site_words", _INT),
        ("updated", _UTC_TIME),
        _required("found_at"),  # path of the listing or profile
    ]
)

STORIES = pa.schema(
    [
        _required("story_id"),
        _required("author"),
        ("fandom", _TEXT),
        ("genre", _TEXT),
        _required("language"),
        _required("words", _INT),
        _required("tokens", _INT),
        _required("author_id"),  # sampling goes by this, so that it does not depend on the key
        _required("story"),  # the story's name in splits
        # Since format 2.
        ("inputs", _TEXT),  # a digest of the raw story and of all else that its cleaning depends on
    ]
)

CHAPTERS = pa.schema([_required("story_id"), _required("chapter", _INT), _required("text")])

REMOVALS = pa.schema(
    [
        _required("story_id"),
        _required("chapter", _INT),
        _required("start", _INT),
        _required("stop", _INT),
        _required("reason"),
    ]
)

DROPPED = pa.schema(
    [
        _required("story_id"),
        _required("reason"),
        # Since format 2.
        ("duplicate_of", _TEXT),
        ("inputs", _TEXT),
    ]
)

# Doubts about stories that are kept. A flag without a chapter is about the whole story.
FLAGS = pa.schema([_required("story_id"), ("chapter", _INT), _required("flag")])

CLEAN_TABLES = {
    "stories": STORIES,
    "chapters": CHAPTERS,
    "removals": REMOVALS,
    "dropped": DROPPED,
    "flags": FLAGS,
}

SPLIT = pa.schema(
    [
        _required("author"),
        _required("fandom"),
        _required("story"),
        _required("chunk", _INT),
        _required("text"),
    ]
)

_SCORED_TEST = [
    *(_required(name) for name in ("experiment", "instance", "system", "variant")),
    _required("train_chunks", _INT),
    _required("target"),
    _required("test"),
]

RESULTS = pa.schema(
    [
        *_SCORED_TEST,
        _required("macro_accuracy", pa.float64()),
        _required("macro_f1", pa.float64()),
        ("seconds", pa.float64()),  # null for predictions that were made elsewhere
        # Since format 2: of pairs, and of more than five candidates that the system scored.
        *((name, pa.float64()) for name in ("auc", "c_at_1", "f05u", "f1", "brier", "cllr", "top5", "mrr")),
    ]
)

PREDICTIONS = pa.schema(
    [
        *_SCORED_TEST,
        _required("author"),
        _required("fandom"),
        _required("story"),
        _required("chunk", _INT),
        _required("predicted"),  # for a pair: same, different or undecided
        # Since format 2.
        ("scores", pa.map_(_TEXT, pa.float64())),  # by candidate, the best first
        ("rank", pa.float64()),  # of the true author, from 1; tied candidates share their mean rank
        *((name, _TEXT) for name in ("other_author", "other_fandom", "other_story")),  # of a pair
        ("other_chunk", _INT),
        ("value", pa.float64()),
    ]
)

RESULT_TABLES = {"results": RESULTS, "predictions": PREDICTIONS}
