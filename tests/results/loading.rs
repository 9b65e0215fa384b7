//! Loading a user's own file, as people and spreadsheets save it.

use serde_json::json;

use crate::support::assert_mentions;
use crate::*;

#[track_caller]
fn load(name: &str, bytes: &[u8]) -> Turn {
    replay(Kind::Load, [local::file(name, bytes).unwrap()])
}

#[track_caller]
fn loaded(name: &str, content: &str) -> Arc<Table> {
    only_table(&load(name, content.as_bytes()))
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for csv in [
        "k,day,v\na,2026-01-31,1200.5\nb,2026-02-01,-3\n",
        "\u{feff}k;day;v\r\na;31.01.2026;1.200,5\r\nb;01.02.2026;-3\r\n",
        "```csv\nk,day,v\n,,-\na,2026-01-31,1200.5\nb,2026-02-01,3-\n```\n",
        "sep=|\nk|day|v\na|1/31/2026|$1,200.5\nb|2/1/2026|(3)",
        "k\tday\tv\ra\t31-Jan-26\t1 200,5\rb\t1-Feb-26\t−3\r",
        "Targets,,\nMade in May,,\n,,\nk,day,v\na,\"Jan 31, 2026\",\"1,200.5\"\n,,\nb,\"Feb 1, 2026\",-3\n\n",
        ",k , day , v,,\n, a ,2026-01-31 00:00:00, 1200.5,,\n,b,2026-02-01 00:00:00,-3 ,,\n",
    ] {
        assert_eq!(
            contents(&loaded("t.csv", csv)),
            r#"k,day,v [["a","2026-01-31",1200.5],["b","2026-02-01",-3]]"#,
            "{csv}"
        );
    }
}

#[test]
fn what_could_mean_two_things_says_how_it_was_read() {
    for (cell, read, words) in [
        ("01/02/2026", r#""01/02/2026""#, "day first or month first"),
        ("1,234", "1234", "is read as thousands"),
    ] {
        let table = loaded("t.csv", &format!("k;v\na;{cell}"));
        assert_eq!(rows(&table), format!(r#"[["a",{read}]]"#));
        assert_mentions(&table.notes.concat(), &["In v", cell, words]);
    }
}

#[test]
fn the_other_columns_say_whether_a_mark_is_for_thousands() {
    assert_eq!(
        rows(&loaded("t.csv", "a;b;c\n3,25;1.200;1,234\n1;950;2")),
        "[[3.25,1200,1.234],[1,950,2]]"
    );
    assert_eq!(
        rows(&loaded("t.csv", "a;b;c\n3.25;1.200;1,234\n1;950;2")),
        "[[3.25,1.200,1234],[1,950,2]]"
    );
    assert_mentions(
        &loaded("t.csv", "k;v\na;1.200\nb;950").notes.concat(),
        &["In v, 1.200", "read as a decimal"],
    );
}

#[test]
fn codes_times_and_typed_values_are_left_alone() {
    let table = loaded(
        "t.csv",
        "zip,at,zoned\n00420,2026-01-31 00:00,2026-01-31T23:00:00-05:00\n1e3,2026-01-31 09:30,",
    );
    assert_eq!(
        rows(&table),
        r#"[["00420","2026-01-31 00:00:00","2026-01-31T23:00:00-05:00"],["1e3","2026-01-31 09:30:00",""]]"#
    );
    assert_eq!(
        rows(&loaded(
            "t.json",
            r#"[{"a":"7","b":null},{"a":"8","b":" x"}]"#
        )),
        r#"[["7",null],["8"," x"]]"#
    );
}

#[test]
fn a_sum_of_a_loaded_column_is_right_or_says_what_spoils_it() {
    for (csv, sum) in [
        ("k,v\na,1\nb,2\nTotal,3", "[[3]]"),
        ("k;v\na;12,5%\nb;7%", "[[0.195]]"),
        ("k,v\na,2.5E-01\nb,1.2E+03", "[[1200.25]]"),
        ("k,v\na,\"12,426\"\nb,776\nc,\"1,158\"", "[[14360]]"),
    ] {
        let turns = [load("t.csv", csv.as_bytes())];
        assert_eq!(selected(&turns, "SELECT sum(v) FROM t"), sum, "{csv}");
    }
    assert_mentions(
        &loaded("t.csv", "k,v\na,1\nb,about 2").notes.concat(),
        &["In v, “about 2” is not a plain number"],
    );
    assert!(loaded("t.csv", "k,zip\na,00420\nb,10001").notes.is_empty());
}

#[test]
fn rows_with_more_fields_than_their_header_keep_the_header() {
    for (csv, names) in [
        (
            "name,city\nAnn,Oslo,red\nBo,Rome,blue",
            "name,city,column_3",
        ),
        ("k,v\na,1200,5\nb,1300,6", "k,v,column_3"),
        ("amount\n1.5,x\n2.5,y", "amount,column_2"),
        ("Report,Sales\nk,v,w\na,1,2\nb,3,4", "k,v,w"),
        ("Sales\nregion,2024,2025\na,1,2\nb,3,4", "region,2024,2025"),
    ] {
        let table = loaded("t.csv", csv);
        assert_eq!(table.names().collect::<Vec<_>>().join(","), names);
        assert_eq!(table.len(), 2, "{csv}");
    }
}

#[test]
fn a_row_of_units_is_set_aside_with_a_note() {
    for csv in [
        "k,weight,price\n,kg,EUR\na,1,2\nb,3,4",
        "k,weight,price\nUnit,kg,EUR\na,1,2\nb,3,4",
    ] {
        let table = loaded("t.csv", csv);
        assert_eq!(rows(&table), r#"[["a",1,2],["b",3,4]]"#);
        assert_mentions(
            &table.notes.concat(),
            &["row of units", "weight in kg, price in EUR"],
        );
    }
    assert_eq!(loaded("t.csv", "k,v\na,pending\nb,1\nc,2").len(), 3);
}

#[test]
fn a_workbook_gives_its_first_sheet_with_rows_with_dates_units_and_total() {
    let turn = load("targets.xlsx", include_bytes!("files/targets.xlsx"));
    let table = only_table(&turn);
    assert_eq!(
        contents(&table),
        r#"region,from,target,share,code [["West","2026-01-31",1500.5,0.6,"007"],["South","2026-02-01",1000,0.4,"012"],["Total",null,2500.5,1,null]]"#
    );
    assert_eq!(
        printed(&turn)["results"][0]["types"],
        json!(["text", "date", "money", "percent", "text"])
    );
    assert_eq!(only_result(&turn).caption(), "targets · 2 rows and a total");
    assert_mentions(
        &table.notes.concat(),
        &["Targets for 2026", "sheet “Targets”", "Next year"],
    );
}

#[test]
fn an_exported_workbook_loads_with_the_same_values_and_formats() {
    let table =
        markdown_table("|v|share|day|\n|-|-|-|\n|€1.200,50|82%|31.01.2026|\n|n/a|9,5%|01.02.2026|");
    let bytes = exported_bytes(&holding(table), Format::Xlsx, Formulas::Guarded);
    let turn = load("sales.xlsx", &bytes);
    assert_eq!(
        rows(&only_table(&turn)),
        r#"[[1200.5,0.82,"2026-01-31"],[null,0.095,"2026-02-01"]]"#
    );
    assert_eq!(
        printed(&turn)["results"][0]["types"],
        json!(["money", "percent", "date"])
    );
}

#[test]
fn parquet_keeps_its_types_and_digits() {
    let table = only_table(&load("t.parquet", include_bytes!("files/types.parquet")));
    let first = r#"[9007199254740993,12345678901234567890.50,0.1,"2026-01-31","2026-01-31 09:30:00.000005","2026-01-31T09:30:00.000005Z",true,{"city":"Oslo","tags":["a"]}]"#;
    let second = r#"[null,-0.05,"NaN",null,null,null,false,null]"#;
    assert_eq!(rows(&table), format!("[{first},{second}]"));
}

#[test]
fn a_workbook_or_parquet_file_that_cannot_be_read_is_refused_with_the_cause() {
    let workbook = include_bytes!("files/targets.xlsx");
    let parquet = include_bytes!("files/types.parquet");
    for (name, bytes, words) in [
        (
            "t.xlsx",
            &workbook[..workbook.len() / 2],
            "damaged workbook",
        ),
        (
            "t.xlsx",
            include_bytes!("files/protected.xlsx"),
            "protected by a password",
        ),
        (
            "t.xlsx",
            include_bytes!("files/oversized.xlsx"),
            "unpacked, it is over the limit of 200 MB",
        ),
        ("t.xls", workbook, "save it as .xlsx"),
        (
            "t.parquet",
            &parquet[..parquet.len() / 2],
            "damaged, or is not Parquet",
        ),
        (
            "t.parquet",
            include_bytes!("files/interval.parquet"),
            "wait has the Parquet type INTERVAL",
        ),
        (
            "t.parquet",
            include_bytes!("files/brotli.parquet"),
            "compressed with Brotli",
        ),
    ] {
        assert_mentions(
            &local::file(name, bytes).unwrap_err().to_string(),
            &[name, words],
        );
    }
}

#[test]
fn no_damaged_byte_of_a_parquet_file_brings_askgrid_down() {
    let whole = include_bytes!("files/types.parquet");
    let mut refused = 0;
    for at in 0..whole.len() {
        let mut damaged = whole.to_vec();
        damaged[at] ^= 0x15;
        refused += usize::from(local::file("t.parquet", &damaged).is_err());
    }
    assert!(refused > 100, "{refused}");
}

#[test]
fn a_skipped_title_and_an_open_quotation_mark_are_reported() {
    assert_mentions(
        &loaded("t.csv", "Targets\nk,v\na,1\nb,2").notes.concat(),
        &["Skipped 1 line", "Targets"],
    );
    assert_mentions(
        &loaded("t.csv", "k,v\na,\"1\nb,2").notes.concat(),
        &["never closed"],
    );
}

#[test]
fn a_file_that_is_no_table_is_refused_with_the_cause() {
    for (name, bytes, words) in [
        ("t.csv", &b"k\nZ\xfcrich"[..], "--encoding windows-1252"),
        ("t.xlsx", b"PK\x03\x04\0\0", "CSV UTF-8"),
        ("t.csv", b"\r\n", "holds no rows"),
        ("t.json", b"{}", "no array of objects"),
    ] {
        assert_mentions(
            &local::file(name, bytes).unwrap_err().to_string(),
            &[name, words],
        );
    }
}

#[test]
fn a_first_row_that_may_be_data_is_noted() {
    let record = local::file("t.csv", b"West,100\nEast,200\nNorth,300\n").unwrap();
    let table = only_table(&replay(Kind::Load, [record]));
    assert!(
        table.notes[0].contains("though “100” is a number"),
        "{:?}",
        table.notes
    );
}
