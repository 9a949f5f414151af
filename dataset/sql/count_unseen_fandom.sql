-- Two authors and a fandom in which both have cells of the kind $unseen. Each has one of $known in another.
WITH able AS (
    SELECT DISTINCT author, tested.fandom
    FROM (FROM valid_cells WHERE kind = $unseen) AS tested
    JOIN (FROM valid_cells WHERE kind = $known) AS trained USING (author)
    ANTI JOIN namesakes ON tested.fandom::VARCHAR = p AND trained.fandom::VARCHAR = q
    WHERE tested.fandom <> trained.fandom
)
SELECT coalesce(sum(n * (n - 1) // 2), 0) FROM (SELECT count(*) AS n FROM able GROUP BY fandom);
