-- Cells of a metadata table as values. Each gives NULL for a cell that it cannot read.

-- Trimming is slow and seldom needed.
CREATE TEMP MACRO cell_text(cell) AS CASE
    WHEN cell >= '!' AND NOT (prefix(cell, chr(160)) OR suffix(cell, ' ') OR suffix(cell, chr(160)) OR suffix(cell, chr(9)))
        THEN cell
    ELSE nullif(trim(cell, E' \t\r\n' || chr(160)), '')
END;

-- As `plain_name` spells it. Nearly all names are ASCII, which needs only trimming.
CREATE TEMP MACRO cell_name(cell) AS CASE
    WHEN strlen(cell) = length(cell) THEN cell_text(cell)
    ELSE cell_text(translate(nfc_normalize(cell), chr(160) || chr(8199) || chr(8239) || chr(8203), '   '))
END;

-- 1234, 1.234E+03, 1234.0, and 1,234 with any separator. 500.000 could be either of the last two.
CREATE TEMP MACRO formatted_count(cell) AS CASE
    WHEN regexp_full_match(cell, '[0-9]{1,12}') THEN cell::BIGINT
    WHEN regexp_full_match(cell, '[0-9]{1,3}\.000') THEN NULL
    WHEN regexp_full_match(cell, '[0-9]{1,3}([,.''’\pZ][0-9]{3}){1,3}') THEN regexp_replace(cell, '\D', '', 'g')::BIGINT
    WHEN regexp_full_match(cell, '[0-9]{1,12}[.,]0*') THEN regexp_extract(cell, '^[0-9]+')::BIGINT
    WHEN regexp_full_match(cell, '[0-9][.,][0-9]+[eE]\+?0?[0-9]') THEN replace(cell, ',', '.')::DOUBLE::BIGINT
END;

CREATE TEMP MACRO cell_count(cell) AS
    coalesce(try_cast(if(contains(cell, '.'), NULL, cell) AS BIGINT), formatted_count(cell_text(cell)));

-- The Internet Archive's table has addresses for ids, and an address ends with a name that may change.
-- pandas writes 101 as 101.0 in a column that has an empty cell.
CREATE TEMP MACRO cell_id(cell) AS CASE
    WHEN NOT (contains(cell, '.') OR contains(cell, ',0')) THEN cell_name(cell)
    WHEN contains(cell, '.net/') THEN coalesce(nullif(regexp_extract(cell, '/[su]/([0-9]+)', 1), ''), cell)
    ELSE regexp_replace(cell_name(cell), '^(-?[0-9]+)[.,]00?$', '\1')
END;

-- A blank cell says no.
CREATE TEMP MACRO cell_flag(cell) AS CASE
    WHEN cell_text(cell) IS NULL THEN false
    ELSE coalesce(try_cast(cell_text(cell) AS BOOLEAN), cell_count(cell) > 0)
END;
