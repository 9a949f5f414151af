-- From the stories that were kept.
SELECT reason, count(DISTINCT story_id) AS stories, count(*) AS spans, sum(stop - start)::BIGINT AS characters
FROM removals SEMI JOIN stored.stories USING (story_id)
GROUP BY reason
ORDER BY characters DESC, reason;
