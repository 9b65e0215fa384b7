-- Format 2 as if it were format 3, with no filter gathered into a block yet.
CREATE TEMP TABLE search_blocks (id, filter_len, slice_len, newest_turn);
CREATE TEMP TABLE search_stripes (id, slices);
CREATE TEMP TABLE search_lanes (turn, block, lane);
CREATE TEMP VIEW contexts AS SELECT rowid AS rowid, *, NULL AS title_turn FROM main.contexts;
