-- Two authors who both have cells of the kind $known in two fandoms, and of the kind $unseen in a third.
WITH known AS (SELECT author, fandom FROM valid_cells WHERE kind = $known),
shared_pairs AS (
    SELECT author, p.fandom AS p, q.fandom AS q
    FROM known AS p JOIN known AS q USING (author)
    WHERE p.fandom < q.fandom
    QUALIFY count(*) OVER (PARTITION BY p.fandom, q.fandom) > 1
),
per_triple AS (
    SELECT p::VARCHAR AS p, q::VARCHAR AS q, third.fandom::VARCHAR AS r, count(*) AS n
    FROM shared_pairs JOIN valid_cells AS third USING (author)
    WHERE third.kind = $unseen AND third.fandom NOT IN (p, q)
    GROUP BY shared_pairs.p, shared_pairs.q, third.fandom
)
SELECT coalesce(sum(n * (n - 1) // 2), 0) FROM per_triple
ANTI JOIN namesakes AS pq ON per_triple.p = pq.p AND per_triple.q = pq.q
ANTI JOIN namesakes AS pr ON per_triple.p = pr.p AND per_triple.r = pr.q
ANTI JOIN namesakes AS qr ON per_triple.q = qr.p AND per_triple.r = qr.q;
