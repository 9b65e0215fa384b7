-- Format 2 while the text of some turns is still in the search index of format 1.
CREATE TEMP VIEW search_filters (turn, bits) AS
    SELECT * FROM main.search_filters
    UNION ALL SELECT id, x'' FROM search_content;
CREATE TEMP VIEW search_texts (turn, dictionary, text) AS
    SELECT turn, dictionary, text FROM main.search_texts
    UNION ALL SELECT id, 0, CAST(c0 AS BLOB) FROM search_content;
