-- Pairs of a story and an earlier or fuller copy of it, each with the file that holds its fingerprint.
-- "Earlier" is by date and then by id, so that the order of imports and shards makes no difference.
WITH fingerprints AS NOT MATERIALIZED (
    FROM read_parquet($files, filename = true, hive_partitioning = false)
),
ranked AS MATERIALIZED (
    SELECT filename, story_id, author_id, digest, shingles,
        row_number() OVER (ORDER BY published NULLS LAST, length(story_id), story_id) AS rank
    FROM fingerprints
),
same_words AS MATERIALIZED (
    SELECT story_id, rank,
        min(rank) OVER (PARTITION BY digest) AS original,
        min(rank) OVER (PARTITION BY digest, author_id) AS own_original
    FROM ranked
),
-- Locality-sensitive hashing: stories that agree in both bins of some band share a bucket.
bands AS MATERIALIZED (
    SELECT rank, unnest([
        hash(bin, signature[bin], signature[bin + 1])
        FOR bin IN range(1, 128, 2) IF signature[bin] > 0 OR signature[bin + 1] > 0
    ]) AS bucket
    FROM fingerprints JOIN same_words USING (story_id)
    WHERE rank = own_original
),
crowded AS (
    FROM bands SEMI JOIN (SELECT bucket FROM bands GROUP BY bucket HAVING count(*) > 1) USING (bucket)
),
-- A story meets only the first and the previous one in a bucket, so that a stock phrase costs linear time.
neighbours AS (
    SELECT rank, unnest([first(rank) OVER in_bucket, lag(rank) OVER in_bucket]) AS original
    FROM crowded WINDOW in_bucket AS (PARTITION BY bucket ORDER BY rank)
),
candidates AS MATERIALIZED (
    SELECT rank, original FROM neighbours WHERE original < rank GROUP BY ALL HAVING count(*) >= 2
),
signatures AS MATERIALIZED (
    SELECT rank, fingerprints.shingles, signature
    FROM fingerprints JOIN (
        FROM ranked SEMI JOIN (SELECT unnest([rank, original]) AS rank FROM candidates) USING (rank)
    ) USING (story_id)
),
compared AS (
    SELECT
        candidates.*,
        len([1 FOR bin IN range(1, 129) IF copy.signature[bin] > 0 AND copy.signature[bin] = earlier.signature[bin]])
            / len([1 FOR bin IN range(1, 129) IF copy.signature[bin] > 0 OR earlier.signature[bin] > 0]) AS jaccard,
        -- The share of the shorter story's shingles that the longer one has too.
        jaccard / (1 + jaccard) * (copy.shingles + earlier.shingles) / least(copy.shingles, earlier.shingles)
            AS contained
    FROM candidates
    JOIN signatures AS copy ON copy.rank = candidates.rank
    JOIN signatures AS earlier ON earlier.rank = candidates.original
),
-- A signature cannot show that a short text lies in a long one. So some of each story's sampled shingles are
-- sought in the whole samples of its account's other stories.
probes AS MATERIALIZED (
    SELECT rank, ranked.author_id, ranked.shingles, least(len(sample), 32) AS probes, unnest(sample[:32]) AS shingle
    FROM fingerprints JOIN ranked USING (story_id)
    WHERE len(sample) >= 5
),
-- An author's standing footer would cost quadratic time.
rare_probes AS MATERIALIZED (
    FROM probes SEMI JOIN (
        SELECT author_id, shingle FROM probes GROUP BY ALL HAVING count(*) <= 20
    ) USING (author_id, shingle)
),
fragments AS (
    SELECT rare_probes.rank, whole.story_id
    FROM (SELECT story_id, author_id, shingles, unnest(sample) AS shingle FROM fingerprints) AS whole
    JOIN rare_probes USING (author_id, shingle)
    WHERE rare_probes.shingles < whole.shingles
    GROUP BY rare_probes.rank, whole.story_id, probes
    HAVING count(*) >= 0.8 * probes + 1
),
copies AS (
    SELECT rank, if(own_original < rank, own_original, original) AS original, 'duplicate' AS reason
    FROM same_words WHERE original < rank
    UNION ALL
    SELECT rank, original, 'near_duplicate' FROM compared
    WHERE jaccard >= 0.5 OR (jaccard >= 0.25 AND contained >= 0.8)
    UNION ALL
    SELECT fragments.rank, ranked.rank, 'near_duplicate' FROM fragments JOIN ranked USING (story_id)
)
SELECT
    (copy.rank, copy.shingles, copy.author_id, copy.story_id, copy.filename),
    (earlier.rank, earlier.shingles, earlier.author_id, earlier.story_id, earlier.filename),
    reason
FROM copies
JOIN ranked AS copy ON copy.rank = copies.rank
JOIN ranked AS earlier ON earlier.rank = copies.original
