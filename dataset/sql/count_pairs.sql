-- Unordered pairs of valid cells by different authors: S1, in different fandoms and in the same one.
WITH valid AS (SELECT author, fandom FROM valid_cells WHERE kind = $kind),
by_author AS (SELECT count(*) AS n FROM valid GROUP BY author),
by_fandom AS (SELECT fandom::VARCHAR AS fandom, count(*) AS n FROM valid GROUP BY ALL),
barred AS (FROM namesakes WHERE p < q),
-- Pairs in fandoms that share a title, less those by one author, which are taken off already.
barred_pairs AS (
    SELECT one.n * other.n AS n
    FROM barred JOIN by_fandom AS one ON one.fandom = p JOIN by_fandom AS other ON other.fandom = q
    UNION ALL
    SELECT -count(*)
    FROM barred JOIN valid AS one ON one.fandom::VARCHAR = p
    JOIN valid AS other ON other.author = one.author AND other.fandom::VARCHAR = q
)
SELECT cells, cells * (cells - 1) // 2 - same_author - same_fandom - same_title AS s1, same_fandom AS s1_same_fandom
FROM (SELECT count(*) AS cells FROM valid),
    (SELECT coalesce(sum(n * (n - 1) // 2), 0) AS same_author FROM by_author),
    (SELECT coalesce(sum(n * (n - 1) // 2), 0) AS same_fandom FROM by_fandom),
    (SELECT sum(n) AS same_title FROM barred_pairs);
