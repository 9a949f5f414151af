-- The tables of `fanstyle sql`, as views over the Parquet files in the schema `stored`.
-- They are also stored in corpus.duckdb, so they keep to what DuckDB 1.1 understands there: CASE, and never if().

-- A number that grows in the order in which the raw rows were stored.
CREATE MACRO stored.arrival(path, row) AS (regexp_extract(parse_filename(path), '^[0-9]+')::BIGINT << 32) + row;

CREATE VIEW stored.current_stories AS
SELECT copies.*
FROM stored.raw_stories AS copies
ANTI JOIN (
    SELECT story_id, stored.arrival(filename, file_row_number) AS arrival
    FROM stored.raw_stories WHERE replaces IS NOT NULL
) AS later
    ON later.story_id = copies.story_id AND later.arrival > stored.arrival(copies.filename, copies.file_row_number);

CREATE VIEW raw_stories AS
SELECT * EXCLUDE (chapters, notes, digest, replaces, filename, file_row_number)
    REPLACE (coalesce(fandoms, CASE WHEN fandom IS NULL THEN [] ELSE [fandom] END) AS fandoms)
FROM stored.current_stories;

CREATE VIEW raw_notes AS
SELECT story_id, one.chapter, one.kind, one.text
FROM (SELECT story_id, unnest(notes) AS one FROM stored.current_stories);

CREATE VIEW raw_chapters AS
SELECT story_id, one.chapter, one.title, one.text, one.source, one.captured
FROM (SELECT story_id, unnest(chapters) AS one FROM stored.current_stories);

-- A story's own page names its fandom best; the newest listing knows best how long it has become.
CREATE VIEW listings AS
WITH listed AS (
    SELECT * FROM stored.listings
    QUALIFY row_number() OVER (
        PARTITION BY story_id ORDER BY updated DESC NULLS LAST, stored.arrival(filename, file_row_number) DESC
    ) = 1
),
paired AS (
    SELECT story_id, listed, fetched,
        coalesce(listed.updated > coalesce(fetched.updated, fetched.published), false) AS is_outdated
    FROM listed FULL JOIN raw_stories AS fetched USING (story_id)
)
SELECT
    story_id,
    coalesce(fetched.author_id, listed.author_id) AS author_id,
    coalesce(fetched.fandom, listed.fandom) AS fandom,
    coalesce(fetched.is_crossover, listed.is_crossover) AS is_crossover,
    coalesce(fetched.site_language, listed.site_language) AS site_language,
    CASE WHEN is_outdated THEN listed.site_chapters ELSE coalesce(fetched.site_chapters, listed.site_chapters) END
        AS site_chapters,
    CASE WHEN is_outdated THEN listed.site_words ELSE coalesce(fetched.site_words, listed.site_words) END
        AS site_words,
    coalesce(fetched.missing_chapters = [] AND NOT is_outdated, false) AS is_fetched
FROM paired;

-- Under --keep-names, an author who changed their name is still one author, and two of one name are two.
CREATE VIEW stored.author_names AS
SELECT author_id,
    CASE WHEN count(*) OVER (PARTITION BY name) = 1 THEN name ELSE name || ' (' || author_id || ')' END AS author
FROM (SELECT author_id, min(author) AS name FROM stored.stories GROUP BY author_id);

CREATE VIEW stored.named_stories AS
SELECT clean.* REPLACE (
    names.author AS author,
    coalesce(inputs, parse_filename(parse_dirpath(filename))) AS inputs  -- format 1 has only its shard's
)
FROM stored.stories AS clean JOIN stored.author_names AS names USING (author_id);

CREATE VIEW stories AS
SELECT story_id, author, fandom, genre, language, words, tokens FROM stored.named_stories;

CREATE VIEW dropped AS SELECT story_id, reason, duplicate_of FROM stored.dropped;

CREATE VIEW chapters AS SELECT * EXCLUDE (filename, file_row_number) FROM stored.chapters;

CREATE VIEW removals AS SELECT * EXCLUDE (filename, file_row_number) FROM stored.removals;

CREATE VIEW flags AS SELECT * EXCLUDE (filename, file_row_number) FROM stored.flags;

CREATE VIEW results AS SELECT * EXCLUDE (filename, file_row_number) FROM stored.results;

CREATE VIEW predictions AS SELECT * EXCLUDE (filename, file_row_number) FROM stored.predictions;

-- The tags that go by another's name. `group_corpus` fills it.
CREATE TABLE stored.merged_tags (tag VARCHAR, merged VARCHAR);

CREATE VIEW stored.grouped_stories AS
SELECT clean.* REPLACE (coalesce(merged, fandom) AS fandom)
FROM stored.stories AS clean LEFT JOIN stored.merged_tags ON tag = fandom;

CREATE VIEW cells AS
SELECT names.author, fandom, language, count(*) AS stories, sum(words)::BIGINT AS words, sum(tokens)::BIGINT AS tokens
FROM stored.grouped_stories JOIN stored.author_names AS names USING (author_id)
WHERE fandom IS NOT NULL
GROUP BY ALL;

CREATE VIEW authors AS
SELECT names.author, count(DISTINCT fandom) AS fandoms, count(*) AS stories, sum(words)::BIGINT AS words
FROM stored.grouped_stories JOIN stored.author_names AS names USING (author_id)
GROUP BY ALL;

CREATE VIEW fandoms AS
SELECT fandom, count(DISTINCT author_id) AS authors, count(*) AS stories, sum(words)::BIGINT AS words
FROM stored.grouped_stories
WHERE fandom IS NOT NULL
GROUP BY fandom;

CREATE VIEW languages AS
SELECT language, count(DISTINCT author_id) AS authors, count(*) AS stories, sum(words)::BIGINT AS words
FROM stored.stories
GROUP BY language;
