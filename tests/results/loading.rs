//! Loading a user's own file, as people and spreadsheets save it.

use askgrid::artifact::local;

use crate::support::assert_mentions;
use crate::*;

#[track_caller]
fn loaded(name: &str, content: &str) -> Arc<Table> {
    only_table(&replay(
        Kind::Load,
        [local::file(name, content.as_bytes()).unwrap()],
    ))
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
fn what_could_mean_two_things_stays_text_with_a_note() {
    for (cell, words) in [
        ("01/02/2026", "day first or month first"),
        ("1,234", "thousands or decimals"),
    ] {
        let table = loaded("t.csv", &format!("k;v\na;{cell}"));
        assert_eq!(rows(&table), format!(r#"[["a","{cell}"]]"#));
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
fn what_would_spoil_a_sum_is_named() {
    for (csv, words) in [
        ("k,v\na,1\nb,2\nTotal,3", "The last row, “Total”"),
        ("k;v\na;12,5%\nb;7%", "In v, “12,5%” is not a plain number"),
        (
            "k,v\na,1\nb,about 2",
            "In v, “about 2” is not a plain number",
        ),
        (
            "k,v\na,2.5E-01\nb,1.2E+03",
            "In v, “2.5E-01” is not a plain number",
        ),
    ] {
        assert_mentions(&loaded("t.csv", csv).notes.concat(), &[words]);
    }
    assert!(loaded("t.csv", "k,zip\na,00420\nb,10001").notes.is_empty());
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
        ("t.csv", &b"k\nZ\xfcrich"[..], "not UTF-8"),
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
