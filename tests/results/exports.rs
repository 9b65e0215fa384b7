//! Getting one result out.

use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, Xlsx};
use serde_json::json;

use crate::support::assert_mentions;
use crate::support::events::revenue;
use crate::*;

fn of(json: &str) -> QueryResult {
    holding(json_table(json))
}

fn sheet(result: &QueryResult, name: &str) -> Vec<Vec<Data>> {
    let mut workbook = Xlsx::new(Cursor::new(exported_bytes(
        result,
        Format::Xlsx,
        Formulas::Guarded,
    )))
    .unwrap();
    assert!(workbook.worksheet_formula(name).unwrap().is_empty());
    workbook
        .worksheet_range(name)
        .unwrap()
        .rows()
        .map(<[Data]>::to_vec)
        .collect()
}

fn string(text: &str) -> Data {
    Data::String(text.into())
}

#[test]
fn the_extension_chooses_the_format() {
    for (name, format) in [
        ("a.CSV", Format::Csv),
        ("a.vl.json", Format::VegaLite),
        ("a.json", Format::Json),
    ] {
        assert_eq!(Format::of(Path::new(name)).unwrap(), format);
    }
    assert_mentions(
        &Format::of(Path::new("a.pdf")).unwrap_err().to_string(),
        &["a.pdf", ".csv", ".xlsx"],
    );
}

#[test]
fn a_turns_json_holds_all_of_its_prose_however_long() {
    let long = "word ".repeat(2000) + "end";
    let gap = "\n".repeat(5000);
    let turn = turn_of([text(&format!("{gap}{long}{gap}")), text(" Next. ")]);
    assert_eq!(
        json!(export::turn::json("c", &turn))["text"],
        format!("{long}\n\nNext.")
    );
}

#[test]
fn csv_tells_null_from_empty_and_keeps_every_digit() {
    let result = of(
        r#"{"columns":["n","v"],"rows":[[1,null],[2,""],[3,"NULL"],[100000000000000000001,"00420"]]}"#,
    );
    assert_eq!(
        exported(&result, Format::Csv),
        "n,v\n1,\n2,\"\"\n3,NULL\n100000000000000000001,00420\n"
    );
    let result = of(r#"[{"a":"x,y","b":"say \"hi\"\n","c":"t\tu","d":1234567.0}]"#);
    assert_eq!(
        exported(&result, Format::Csv),
        "a,b,c,d\n\"x,y\",\"say \"\"hi\"\"\n\",\"t\tu\",1234567\n"
    );
    assert_eq!(
        exported(&result, Format::Tsv),
        "a\tb\tc\td\nx,y\t\"say \"\"hi\"\"\n\"\t\"t\tu\"\t1234567\n"
    );
}

#[test]
fn no_cell_runs_as_a_formula_and_negative_numbers_stay_numbers() {
    let result = of(
        r#"{"columns":["=a"],"rows":[["=1+2"],["@x"],["+a"],["-a"],[" =b"],[-7.5],["-7.50"],["-7+1"]]}"#,
    );
    for format in [Format::Csv, Format::Tsv] {
        assert_eq!(
            exported(&result, format),
            "'=a\n'=1+2\n'@x\n'+a\n'-a\n' =b\n-7.5\n-7.50\n'-7+1\n"
        );
        assert_eq!(
            exported_bytes(&result, format, Formulas::Raw),
            b"=a\n=1+2\n@x\n+a\n-a\n =b\n-7.5\n-7.50\n-7+1\n"
        );
    }
    assert_mentions(&exported(&result, Format::Json), &[r#"{"=a": "=1+2"}"#]);
    assert_eq!(
        sheet(&result, "Data")[..2],
        [[string("=a")], [string("=1+2")]]
    );
}

#[test]
fn json_has_an_object_a_row_even_when_names_repeat() {
    let result = of(r#"{"columns":["a","a"],"rows":[[9007199254740993,null],[1.10,[true]]]}"#);
    let expected =
        "[\n  {\"a\": 9007199254740993, \"a_2\": null},\n  {\"a\": 1.10, \"a_2\": [true]}\n]\n";
    assert_eq!(exported(&result, Format::Json), expected);
    assert_eq!(
        exported(&of(r#"{"columns":["a"],"rows":[]}"#), Format::Json),
        "[\n]\n"
    );
}

#[test]
fn markdown_shows_markup_as_text() {
    let result = of(r#"[{"a_b":"x|<b>\n*y*","n":1},{"a_b":"![i](u)","n":null}]"#);
    let expected =
        "| a\\_b | n |\n| --- | ---: |\n| x\\|\\<b\\><br>\\*y\\* | 1 |\n| !\\[i\\](u) | *NULL* |\n";
    assert_eq!(exported(&result, Format::Markdown), expected);
}

#[test]
fn a_workbook_has_typed_cells_and_the_sql_on_a_second_sheet() {
    let row = r#"[1730.0,-0.25,true,null,"00420","1.10","42",9007199254740993,"2026-01-31T10:00:00+02:00","2026-01-31"]"#;
    let result = QueryResult {
        sql: Some("SELECT 1\n=FROM t".into()),
        ..of(&format!(r#"{{"rows":[{row}]}}"#))
    };
    let cells = sheet(&result, "Data").remove(1);
    assert_eq!(
        cells[..4],
        [
            Data::Float(1730.0),
            Data::Float(-0.25),
            Data::Bool(true),
            Data::Empty
        ]
    );
    assert_eq!(
        cells[4..7],
        [string("00420"), Data::Float(1.1), Data::Float(42.0)]
    );
    assert_eq!(
        cells[7..9],
        [
            string("9007199254740993"),
            string("2026-01-31T10:00:00+02:00")
        ]
    );
    assert!(
        matches!(&cells[9], Data::DateTime(day) if day.as_f64() == 46053.0),
        "{:?}",
        cells[9]
    );
    assert_eq!(
        sheet(&result, "SQL"),
        [[string("SELECT 1")], [string("=FROM t")]]
    );
}

#[test]
fn an_export_that_cannot_be_made_names_the_cause() {
    let result = holding(column("note", &"x".repeat(40_000)));
    for (format, words) in [
        (Format::Xlsx, "row 1 of note does not fit a cell"),
        (Format::Svg, "has no chart"),
        (Format::Sql, "has no SQL"),
    ] {
        let error = export::write(&result, format, Formulas::Guarded, &mut Vec::new()).unwrap_err();
        assert_mentions(&error.to_string(), &[words]);
    }
}

#[test]
fn bars_in_an_svg_are_in_proportion() {
    let svg = exported(only_result(&turn(revenue())), Format::Svg);
    let height = |region: &str| {
        let bar = svg
            .lines()
            .find(|line| line.starts_with("<rect") && line.contains(region))
            .unwrap();
        bar.split("height=\"")
            .nth(1)
            .unwrap()
            .split('"')
            .next()
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    assert!(
        (height("West") / height("South") - 1730.0 / 950.0).abs() < 0.01,
        "{svg}"
    );
    assert_mentions(&svg, &[">North<", ">total_revenue<", ">1,730<"]);
}

#[test]
fn labels_in_an_svg_stay_text() {
    let table = json_table(r#"[{"<k>":"</text><script>\u0001&","v":1}]"#);
    let result = QueryResult {
        chart: Some(Chart::of(table, 0, Some(1), None, &[]).into()),
        ..QueryResult::default()
    };
    let svg = exported(&result, Format::Svg);
    assert_mentions(
        &svg,
        &["&lt;/text&gt;&lt;script&gt;␁&amp;", "v by &lt;k&gt;"],
    );
    assert!(!svg.contains("<script") && !svg.contains("<k>"));
}

#[test]
fn an_exported_spec_is_the_agents_own_with_rows_added_only_if_it_had_none() {
    let spec = |result: &QueryResult| {
        serde_json::from_str::<Value>(&exported(result, Format::VegaLite)).unwrap()
    };
    let turn = turn(revenue());
    assert_eq!(
        spec(only_result(&turn)),
        only_result(&turn).chart.as_ref().unwrap().spec.value()
    );

    let encoding =
        json!({ "x": { "field": "k", "axis": { "values": ["a"] } }, "y": { "field": "v" } });
    let turn = turn_of([
        text("|k|v|\n|-|-|\n|a|1|"),
        data(json!({ "mark": "bar", "encoding": encoding })),
    ]);
    assert_eq!(
        spec(only_result(&turn))["data"],
        json!({ "values": [{ "k": "a", "v": 1 }] })
    );
}
