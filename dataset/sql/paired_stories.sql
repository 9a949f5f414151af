-- The stories whose ids are in the JSON list $ids. As one string, since binding a long list is slow.
SELECT works.author AS author_id, works.fandom, story_id, story, works.tokens, filename, inputs, stories.author
FROM works
SEMI JOIN (SELECT unnest($ids::JSON::VARCHAR[]) AS story_id) USING (story_id)
JOIN stored.named_stories AS stories USING (story_id);
