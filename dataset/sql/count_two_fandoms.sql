-- Ordered choices (A, B, P, Q) in which A's cells in P and Q are of the kinds $ap and $aq, and B's of $bp and $bq.
-- For each P and Q: the authors who can be A, times those who can be B, less those who would be both.
WITH abilities AS (
    SELECT author, fandom,
        bool_or(kind = $ap) AS ap, bool_or(kind = $aq) AS aq, bool_or(kind = $bp) AS bp, bool_or(kind = $bq) AS bq
    FROM valid_cells
    WHERE kind IN ($ap, $aq, $bp, $bq)
    GROUP BY author, fandom
),
roles AS (
    SELECT p.fandom AS p, q.fandom AS q, p.ap AND q.aq AS is_a, p.bp AND q.bq AS is_b
    FROM abilities AS p JOIN abilities AS q ON p.author = q.author AND p.fandom <> q.fandom
    WHERE is_a OR is_b
),
per_pair AS (
    SELECT p, q, count_if(is_a) * count_if(is_b) - count_if(is_a AND is_b) AS choices FROM roles GROUP BY p, q
)
SELECT coalesce(sum(choices), 0) FROM per_pair
ANTI JOIN namesakes ON per_pair.p::VARCHAR = namesakes.p AND per_pair.q::VARCHAR = namesakes.q;
