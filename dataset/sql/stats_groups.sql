-- The kept stories by language, fandom, year and rating, and in all, in one pass.
WITH kept AS (
    SELECT clean.author_id, clean.fandom, language, words, year(published) AS year, rating
    FROM stored.grouped_stories AS clean JOIN raw_stories USING (story_id)
)
SELECT
    CASE
        WHEN grouping(language) = 0 THEN 'language'
        WHEN grouping(fandom) = 0 THEN 'fandom'
        WHEN grouping(year) = 0 THEN 'year'
        WHEN grouping(rating) = 0 THEN 'rating'
    END AS subject,
    language, fandom, year, rating,
    count(*) AS stories,
    count(DISTINCT author_id) AS authors,
    count(DISTINCT fandom) AS fandoms,
    coalesce(sum(words), 0)::BIGINT AS words
FROM kept
GROUP BY GROUPING SETS (language, fandom, year, rating, ())
ORDER BY year, list_position(['K', 'K+', 'T', 'M'], rating), words DESC, language, fandom;
