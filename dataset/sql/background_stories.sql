-- The stories with a chunk or more of the $authors authors who best show how style moves with the subject:
-- those who cross fandoms, then those with several works. Ids break ties, so the key has no say.
WITH usable AS (
    SELECT * FROM all_works WHERE tokens >= $chunk_words
),
ranked AS (
    SELECT author, row_number() OVER (
        ORDER BY least(count(DISTINCT fandom), 3) DESC, least(count(*), 4) DESC, md5(author)
    ) AS rank
    FROM usable
    GROUP BY author
    QUALIFY rank <= $authors
)
SELECT usable.author AS author_id, coalesce(usable.fandom, '') AS fandom, story_id, story, usable.tokens, filename, inputs, stories.author
FROM usable
JOIN ranked USING (author)
JOIN stored.named_stories AS stories USING (story_id)
ORDER BY rank, story_id;
