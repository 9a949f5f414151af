-- The stories of the view `works` that have $least tokens or more, with their labels.
SELECT works.author AS author_id, works.fandom, genre, story_id, story, works.tokens, filename, inputs, stories.author
FROM works
JOIN stored.named_stories AS stories USING (story_id)
WHERE works.tokens >= $least
ORDER BY story_id;
