-- A tenth of the site's count of words is a margin for cleaning; notes take about a twentieth.
-- Sizes count punctuation too, which the site does not, and that is a further margin.
CREATE TEMP TABLE works AS
SELECT cell_count(story_id::VARCHAR)::VARCHAR AS story_id, author, fandom, words * 9 // 10 AS tokens, chapters AS requests
FROM listed
WHERE cell_count(story_id::VARCHAR) > 0
QUALIFY row_number() OVER (PARTITION BY story_id ORDER BY words DESC, author, fandom) = 1;
