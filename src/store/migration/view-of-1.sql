-- Format 1 as if it were format 2. An empty filter lets every search through to the text.
CREATE TEMP VIEW search_filters (turn, bits) AS SELECT id, x'' FROM search_content;
CREATE TEMP VIEW search_texts (turn, dictionary, text) AS
    SELECT id, 0, CAST(c0 AS BLOB) FROM search_content;
CREATE TEMP TABLE catalogue (turn, reader, names);
CREATE TEMP TABLE hidden_contexts (context, owner);
CREATE TEMP TABLE context_annotations (context, key, value);
CREATE TEMP TABLE turn_annotations (turn, key, value);
