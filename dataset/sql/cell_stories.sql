-- The stories with a chunk or more, of the cells given by two parallel lists.
SELECT works.author AS author_id, works.fandom, story_id, story, works.tokens, filename, inputs, stories.author
FROM works
SEMI JOIN (SELECT unnest($authors) AS author, unnest($fandoms) AS fandom) USING (author, fandom)
JOIN stored.named_stories AS stories USING (story_id)
WHERE works.tokens >= $chunk_words
ORDER BY story_id;
