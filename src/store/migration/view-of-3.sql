-- Format 3 as if it were format 4, with no filter replaced yet.
CREATE TEMP VIEW search_blocks AS
    SELECT id, filter_len AS filter_bytes, slice_len, newest_turn FROM main.search_blocks;
