-- From this format on, a filter knows longer runs of characters. Its length tells it from one of an
-- earlier format, which `search::rebuild` replaces.

-- An askgrid of format 3 that runs through the upgrade would misread the new filters, and add wrong
-- bits to them. With the column under another name, it fails instead.
ALTER TABLE search_blocks RENAME COLUMN filter_len TO filter_bytes;

-- This is dropped once every filter has been replaced.
CREATE TABLE upgrading_to_4 (nothing_is_kept_here);
