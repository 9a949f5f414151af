-- What the report says of the corpus. It needs no raw shard, since every story is kept or dropped.
SELECT
    count(*) + (SELECT count(*) FROM dropped) AS raw_stories,
    count(*) AS stories,
    count(DISTINCT author_id) AS authors,
    count(DISTINCT fandom) AS fandoms,
    coalesce(sum(words), 0)::BIGINT AS words,
    array(SELECT language FROM languages ORDER BY words DESC, language) AS languages,
    array(SELECT fandom FROM fandoms ORDER BY words DESC, fandom) AS fandom_names,
    map_from_entries(
        array(SELECT (reason, count(*)) FROM dropped GROUP BY reason ORDER BY count(*) DESC, reason)
    ) AS dropped
FROM stored.grouped_stories;
