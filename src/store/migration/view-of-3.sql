-- Format 3 as if it were format 4, with no filter replaced yet. The view of a store that still has
-- format 1's index is there already.
CREATE TEMP VIEW IF NOT EXISTS search_filters (turn, bits) AS SELECT * FROM main.search_filters;
