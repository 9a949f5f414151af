-- The Archive writes a crossover as `A, B`, and many a fandom's own name has a comma.
-- A category is a crossover if, cut at one of its commas, both parts are categories too.
WITH names AS (SELECT DISTINCT fandom FROM given_rows),
cuts AS (
    SELECT fandom, string_split(fandom, ', ') AS parts, unnest(range(1, len(parts))) AS cut FROM names
)
UPDATE given_rows SET is_crossover = true
WHERE fandom IN (
    SELECT fandom FROM cuts
    WHERE array_to_string(parts[:cut], ', ') IN (FROM names) AND array_to_string(parts[cut + 1:], ', ') IN (FROM names)
);
