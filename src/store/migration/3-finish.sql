-- The end of the upgrade to format 3. These indexes need room and only make the store quicker, so
-- one on a full disk does without them.
CREATE INDEX contexts_by_title_turn ON contexts (title_turn);
CREATE INDEX context_annotations_by_key ON context_annotations (key);
CREATE INDEX turn_annotations_by_key ON turn_annotations (key);

DROP TABLE upgrading_to_3;
