//! Recognising tables wherever agents put them, and keeping their values exact.

use askgrid::artifact::{Block, Reader};
use askgrid::conversation::Fold;
use askgrid::table::{DateStyle, Kind};
use serde_json::json;

use crate::support::assert_mentions;
use crate::support::events::{append, file, result, with};
use crate::*;

#[test]
fn every_shape_gives_the_same_table() {
    let typed = |media_type: &str, body: &str| with(text(body), json!({ "mediaType": media_type }));
    let shapes = [
        text("\n\n| k   | v   |\n| :-- | :-- |\n| a   | 1.0 |\n| b   | 2.0 |"),
        text("k | v\r\n--|--:\r\na | 1\r\nb | 2\r\n"),
        text("Here it is:\n\n|k|v|\n|-|-|\n|a|1|\n|b|2|\n\nThat is all."),
        text("```csv\nk,v\na,1\nb,2\n```"),
        text("```json\n[{\"k\":\"a\",\"v\":1},{\"k\":\"b\",\"v\":2}]\n```"),
        typed("text/csv; charset=utf-8", "k,v\na,1\nb,2"),
        json_part(r#"[{"k":"a","v":1},{"v":2,"k":"b"}]"#),
        json_part(r#"{"rowCount":2.0,"rows":[{"k":"a","v":1.0},{"k":"b","v":2.0}]}"#),
        json_part(r#"{"columns":["k","v"],"rows":[["a",1],["b",2]]}"#),
        json_part(r#"{"columns":[{"name":"k"},{"name":"v"}],"rows":[{"v":1,"k":"a"},["b",2]]}"#),
        json_part(
            r#"{"schema":{"fields":[{"name":"k"},{"name":"v"}]},"data":[{"v":1,"k":"a"},{"k":"b","v":2}]}"#,
        ),
        file(
            "t.csv",
            "text/csv",
            "\u{feff}Sales for May\r\n\r\nk;v\r\na;1\r\n;\r\nb;2\r\n",
        ),
        file("t.TSV", "application/octet-stream", "k\tv\na\t1\nb\t2\n"),
        file(
            "t.jsonl",
            "application/json",
            "{\"k\":\"a\",\"v\":1}\n\n{\"k\":\"b\",\"v\":2}\n",
        ),
        file("", "text/csv", "k,v\na,1\nb,2\n"),
    ];
    for part in shapes {
        assert_eq!(
            contents(&only_table(&turn_of([part.clone()]))),
            r#"k,v [["a",1],["b",2]]"#,
            "{part}"
        );
    }
    assert_eq!(
        contents(&json_table(r#"{"rows":[[2024.0,0.5]]}"#)),
        "column_1,column_2 [[2024,0.5]]"
    );
}

#[test]
fn what_only_resembles_a_table_stays_what_it_is() {
    for prose in [
        "a | b\nc | d",
        "```text\n|k|v|\n|-|-|\n|a|1|\n```",
        "Title\n---\nx | y",
    ] {
        let turn = turn_of([text(prose)]);
        assert_eq!((turn.results().count(), turn.text().as_str()), (0, prose));
    }
    for json in [
        "[]",
        "[1,2]",
        r#"{"rows":3}"#,
        r#"{"data":[{"k":1}],"page":1}"#,
        r#"{"mark":7}"#,
    ] {
        assert!(
            matches!(&turn_of([json_part(json)]).blocks[..], [Block::Data(data)] if data.text() == json),
            "{json}"
        );
    }
}

#[test]
fn a_table_inside_prose_stands_between_its_paragraphs() {
    let turn = turn_of([text("Before.\n\n|k|\n|-|\n|a|\n\nAfter.")]);
    assert!(matches!(
        turn.blocks[..],
        [Block::Prose(_), Block::Result(_), Block::Prose(_)]
    ));
    assert_eq!(turn.text(), "Before.\n\nAfter.");
}

#[test]
fn markdown_escapes_are_undone() {
    let table = markdown_table("| a\\_b | c |\n|-|-|\n| x \\| y | C:\\dir\\\\ |\n| | \\* |");
    assert_eq!(
        contents(&table),
        r#"a_b,c [["x | y","C:\\dir\\"],["","*"]]"#
    );
}

#[test]
fn a_column_of_text_is_numeric_only_when_every_filled_cell_is_a_plain_decimal() {
    for (cells, expected) in [
        ("11519.0;-3.0;0.0", "[[11519],[-3],[0]]"),
        ("2.0;0.5;1.10", "[[2.0],[0.5],[1.10]]"),
        ("1;;NULL;None;nan", "[[1],[null],[null],[null],[null]]"),
        ("00420;7", r#"[["00420"],["7"]]"#),
        ("1e3;7.0", r#"[["1e3"],["7.0"]]"#),
        ("+1;1,200;.5;5.", r#"[["+1"],["1,200"],[".5"],["5."]]"#),
        ("a;;NULL", r#"[["a"],[""],["NULL"]]"#),
        (
            "9007199254740993.0;100000000000000000001.0",
            "[[9007199254740993],[100000000000000000001]]",
        ),
    ] {
        assert_eq!(rows(&column("v", cells)), expected);
    }
}

#[test]
fn values_in_json_keep_their_digits_and_types() {
    for values in [
        "[[9007199254740993],[9007199254740992],[100000000000000000001],[0.123456789012345678901]]",
        r#"[["00420"],["1e3"],["1.10"],["5.0"]]"#,
        r#"[[1,null],[2,""],[3,"NULL"]]"#,
        r#"[[1],["one"],[true],[null],[{"a":[1.50]}]]"#,
    ] {
        assert_eq!(
            rows(&json_table(&format!(r#"{{"rows":{values}}}"#))),
            values
        );
    }
}

#[test]
fn null_the_empty_string_and_the_word_null_look_different() {
    let table = json_table(r#"{"rows":[[null],[""],["NULL"]]}"#);
    assert_eq!(
        [0, 1, 2].map(|row| table.columns()[0].shown(row)),
        ["∅", "", "NULL"]
    );
}

#[test]
fn kinds_are_inferred_from_every_value() {
    let date = Kind::Date(DateStyle::ISO);
    for (cells, kind) in [
        ("1;2.5;NULL", Kind::Number),
        ("True;false;", Kind::Boolean),
        ("2026-01-31;None", date),
        (
            "2026-01-31T10:00:00Z;2026-01-31 10:00:00 UTC;2026-02-01 08:15:00",
            date,
        ),
        ("1;two", Kind::Text),
        ("2026-01-31;soon", Kind::Text),
    ] {
        assert_eq!(column("v", cells).columns()[0].kind(), kind, "{cells}");
    }
}

#[test]
fn digits_are_grouped_in_amounts_but_not_in_years_or_ids() {
    for (name, cell, shown) in [
        ("revenue", "1234567.5", "1,234,567.5"),
        ("tree_count", "2024.0", "2,024"),
        ("revenue_last_year", "51000", "51,000"),
        ("orders_per_hour", "1200", "1,200"),
        ("year", "2024.0", "2024"),
        ("sales_year", "2024", "2024"),
        ("founded", "1998", "1998"),
        ("account_id", "123456", "123456"),
        ("orderId", "123456", "123456"),
        ("country_code", "1264", "1264"),
        ("Invoice No", "123456", "123456"),
    ] {
        assert_eq!(column(name, cell).columns()[0].shown(0), shown, "{name}");
    }
}

#[test]
fn a_table_is_the_same_however_it_was_streamed() {
    let whole = "Sales:\n\n|k|v|\n|-|-:|\n|a b|1|\n|longer name|22|\n\nThe end.";
    let plain = |_, chunk: &str| text(chunk);
    let numbered =
        |index: usize, chunk: &str| with(text(chunk), json!({ "metadata": { "index": index } }));
    let letters: Vec<_> = whole.split_inclusive(|_| true).collect();
    for (chunks, part) in [
        (letters.clone(), &plain as &dyn Fn(usize, &str) -> Value),
        (letters, &numbered),
        (whole.split_inclusive('\n').collect(), &numbered),
        (vec![&whole[..8], &whole[8..29], &whole[29..]], &numbered),
    ] {
        let mut fold = Fold::new(turn([]).question);
        let mut reader = Reader::default();
        let frames = chunks.iter().enumerate().map(|(index, chunk)| {
            fold.apply(&record(append("a", [part(index, chunk)])));
            reader.read(&fold, Default::default())
        });
        let last = frames.collect::<Vec<_>>().pop().unwrap();
        assert_eq!(
            contents(&only_table(&last)),
            r#"k,v [["a b",1],["longer name",22]]"#
        );
        assert_eq!(
            (last.text().as_str(), only_table(&last).notes.len()),
            ("Sales:\n\nThe end.", 0)
        );
    }
}

#[test]
fn a_table_at_one_of_googles_limits_is_possibly_cut() {
    let wide = format!("|{}|\n", "x".repeat(30_000));
    for (row, count, extent) in [
        ("|1|\n", 999, "999 rows"),
        ("|1|\n", 1000, "1,000 rows (possibly cut)"),
        ("|1|\n", 5000, "5,000 rows (possibly cut)"),
        (&wide, 99, "99 rows (possibly cut)"),
    ] {
        let turn = turn([result("t", &format!("|v|\n|-|\n{}", row.repeat(count)))]);
        assert_eq!(only_table(&turn).extent(), extent);
    }
}

#[test]
fn what_is_computed_from_a_cut_table_is_marked_too() {
    let table = only_table(&turn([result(
        "t",
        &format!("|k|\n|-|\n{}", "|a|\n".repeat(1000)),
    )]));
    assert!(table.grouped(0).possibly_cut && table.select(0..3, &[0]).possibly_cut);
    assert_eq!(
        Chart::of(table, 0, None, None, &[]).notes,
        ["Its table is possibly cut."]
    );
}

#[test]
fn a_ragged_table_loses_nothing_and_says_so() {
    for part in [
        text("|a|b|\n|-|-|\n|1|\n|2|3|4|\n|5|6|7|"),
        file("t.csv", "text/csv", "a,b\n1\n2,3,4\n5,6,7"),
    ] {
        let table = only_table(&turn_of([part]));
        assert_eq!(
            contents(&table),
            "a,b,column_3 [[1,null,null],[2,3,4],[5,6,7]]"
        );
        assert_mentions(&table.notes.concat(), &["3 rows did not have 2 cells"]);
    }
}

#[test]
fn an_empty_result_keeps_its_columns() {
    for table in [
        markdown_table("|k|v|\n|-|-|"),
        json_table(r#"{"columns":["k","v"],"rows":[]}"#),
    ] {
        assert_eq!(
            (contents(&table).as_str(), table.extent().as_str()),
            ("k,v []", "0 rows")
        );
    }
}

#[test]
fn a_huge_cell_and_five_hundred_columns_are_kept_whole() {
    let cell = "é word ".repeat(130_000) + "end";
    let table = column("v", &format!("{cell};short"));
    assert!(table.columns()[0].cell(0).text() == cell && table.len() == 2);
    assert!(table.columns()[0].width() <= 200);

    let line = |cell: &dyn Fn(usize) -> String| {
        format!(
            "| {} |\n",
            (0..500).map(cell).collect::<Vec<_>>().join(" | ")
        )
    };
    let lines = [
        line(&|at| format!("name {at}")),
        line(&|_| ":---------".into()),
        line(&|at| at.to_string()),
    ];
    let table = markdown_table(&lines.concat());
    assert_eq!((table.len(), table.columns().len()), (1, 500));
    assert_eq!(table.column("name 499").unwrap().cell(0).text(), "499");
}

#[test]
fn a_file_that_is_not_what_it_claims_is_kept_with_the_reason() {
    let undecodable = with(
        file("a.png", "image/png", ""),
        json!({ "file": { "fileWithBytes": "not base64!" } }),
    );
    for (part, reason) in [
        (file("a.csv", "text/csv", "\n\n"), "it holds no rows"),
        (
            file("a.json", "application/json", "{\"a\":"),
            "it is not valid JSON",
        ),
        (undecodable, "its bytes are not valid base64"),
    ] {
        let turn = turn_of([part]);
        assert!(
            matches!(&turn.blocks[..], [Block::File(file)] if file.problem.as_deref() == Some(reason)),
            "{reason}"
        );
    }
    let table = only_table(&turn_of([file(
        "a.jsonl",
        "",
        "{\"a\":1}\noops\n{\"a\":2}",
    )]));
    assert_eq!(rows(&table), "[[1],[2]]");
    assert_mentions(&table.notes.concat(), &["1 line", "line 2"]);
}
