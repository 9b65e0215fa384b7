-- The end of the upgrade to format 3. These indexes need room and only make a search quicker, so a
-- store on a full disk does without them.
CREATE INDEX contexts_with_loose_title ON contexts (title, id) WHERE title_turn IS NULL;
CREATE INDEX context_annotations_by_key ON context_annotations (key);
CREATE INDEX turn_annotations_by_key ON turn_annotations (key);

DROP TABLE upgrading_to_3;
