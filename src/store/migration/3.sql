-- From this format on, `turns.question` is compressed, and so is a short piece of `log` with a
-- dictionary. `format::compression` reads them as they were before, too.

-- `search_filters` holds only the filters that wait to be gathered into a block.
-- `search::block` describes the blocks.
CREATE TABLE search_blocks (
    id INTEGER PRIMARY KEY,
    -- The bytes in each of its filters, and in each of its slices.
    filter_len INTEGER NOT NULL,
    slice_len INTEGER NOT NULL,
    -- No turn in the block has a higher id.
    newest_turn INTEGER NOT NULL
);
CREATE TABLE search_stripes (
    -- The block's id times 65,536, plus the stripe's place in the block.
    id INTEGER PRIMARY KEY,
    slices BLOB NOT NULL
);
-- Nothing cascades to this table, so a turn cannot be deleted while its filter is in a block.
CREATE TABLE search_lanes (
    turn INTEGER PRIMARY KEY REFERENCES turns,
    block INTEGER NOT NULL REFERENCES search_blocks,
    lane INTEGER NOT NULL,
    UNIQUE (block, lane)
);

-- The turn whose lane also stands for the title. A title that has none is read by every search.
ALTER TABLE contexts ADD COLUMN title_turn INTEGER REFERENCES search_lanes ON DELETE SET NULL;
-- Deleting a turn sets the title too, so no title is left with a lane that is being cleared.
CREATE TRIGGER retitling AFTER UPDATE OF title ON contexts BEGIN
    UPDATE contexts SET title_turn = NULL WHERE id = new.id;
END;

-- `3-finish.sql` drops this once there is room for its indexes.
CREATE TABLE upgrading_to_3 (nothing_is_kept_here);
