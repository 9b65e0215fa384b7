-- From this format on, a filter knows longer runs of characters. Its length tells it from one of an
-- earlier format, which `search::rebuild` replaces.

-- An earlier askgrid that runs through the upgrade would misread the new filters, and add wrong bits
-- to them. With the column under another name, its searches and its indexing fail instead.
ALTER TABLE search_filters RENAME COLUMN filter TO bits;

-- This is dropped once every filter has been replaced.
CREATE TABLE upgrading_to_4 (nothing_is_kept_here);
