//! A whole context as Markdown, a web page or a notebook.

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::assert_mentions;
use crate::support::events::{self, answer, result, revenue, status};
use crate::*;

fn cells(notebook: &str, kind: &str) -> Vec<String> {
    let notebook: Value = serde_json::from_str(notebook).unwrap();
    let cells = notebook["cells"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|cell| cell["cell_type"] == kind);
    cells
        .map(|cell| cell["source"].as_str().unwrap().to_owned())
        .collect()
}

/// Markup in every place where an agent's text goes, and answers that only do harm together.
fn marked_up() -> Vec<Turn> {
    let tag = "<img src=x>";
    let prose = [
        "<script>go()</script>\n\nA <img src=x> and ![i](https://example.com/i.png) and [l](javascript:go()).",
        "    <img src=x>",
        "![i][later] <javascript:go()> [![i](https://example.com/i.png)](https://example.com)",
        "[later]: https://example.com/i.png",
        "> |a|b|\n> |-|-|\n> |`x|<img src=x>`|",
        "~~~\nnever closed",
    ];
    let table = [
        events::sql(&format!("SELECT 1\n~~~\n```\n{tag}")),
        result(tag, &format!("|{tag}|\n|-|\n|{tag}|")),
    ];
    vec![
        turn(prose.map(answer).into_iter().chain(table)),
        replay(Kind::Ask, [record(status("failed", [text(tag)]))]),
    ]
}

#[track_caller]
fn assert_inert(markdown: &str) {
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        let is_active = match &event {
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
            Event::Start(Tag::Link { dest_url, .. }) => !dest_url.starts_with("https://"),
            _ => false,
        };
        assert!(!is_active, "{event:?} in:\n{markdown}");
    }
}

#[test]
fn markdown_has_each_question_with_its_sql_table_and_prose() {
    let expected = "# Sales\n\n## What sold?\n\n*DATE · agent not recorded*\n\n**revenue\\_by\\_region · 3 rows**\n\n```sql\n\
        SELECT region, SUM(amount) AS total_revenue FROM orders GROUP BY region\n```\n\n\
        | region | total\\_revenue |\n| --- | ---: |\n| West | 1,730 |\n| North | 1,200 |\n| South | 950 |\n\n\
        West leads with 1,730.\n\n*1 of 1 figure is in the tables.*\n";
    let written = report(Report::Markdown, "Sales", &[turn(revenue())]);
    let date = regex_lite::Regex::new(r"\d+ \w{3} \d{4} \d\d:\d\d").unwrap();
    assert_eq!(date.replace(&written, "DATE"), expected);
}

#[test]
fn a_page_holds_prose_table_sql_and_chart_and_fetches_nothing() {
    let page = report(
        Report::Html,
        "Sales",
        &[
            turn(revenue()),
            turn([answer("**Up** [here](https://example.com)")]),
        ],
    );
    assert_mentions(
        &page,
        &[
            "<h1>Sales</h1>",
            "<svg",
            ">1,730</td>",
            ">SELECT</span>",
            "<strong>Up</strong>",
        ],
    );
    assert_mentions(
        &page,
        &["<a href=\"https://example.com\">", "default-src 'none'"],
    );
    assert!(
        !["<script", "<link", "src=", "url("]
            .iter()
            .any(|fetcher| page.contains(fetcher))
    );
}

#[test]
fn an_agents_text_stays_text_in_every_report() {
    let title = "</title><img src=x>";
    let turns = marked_up();
    let page = report(Report::Html, title, &turns);
    assert!(
        !["<script", "<img", "href=\"javascript"]
            .iter()
            .any(|markup| page.contains(markup)),
        "{page}"
    );
    assert_mentions(
        &page,
        &[
            "&lt;script&gt;go()",
            "<td>&lt;img src=x&gt;</td>",
            "<strong>failed</strong>",
        ],
    );
    assert_inert(&report(Report::Markdown, title, &turns));
    for cell in cells(&report(Report::Notebook, title, &turns), "markdown") {
        assert_inert(&cell);
    }
}

#[test]
fn a_notebook_loads_each_result_from_a_string_that_is_only_data() {
    let table = "|day|v|\n|-|-|\n|2026-01-31|\"); go()\u{2028}!go|";
    let turns = [
        turn([result("My sales", table)]),
        turn([result("my_sales", "|at|\n|-|\n|2026-01-31 10:00:00 UTC|")]),
    ];
    let code = cells(&report(Report::Notebook, "Sales", &turns), "code");
    let first = [
        r#"df_my_sales = pd.DataFrame(json.loads("[[\"2026-01-31\",\"\\\"); go()\u2028!go\"]]", "#,
        "parse_float=Decimal), columns=[\"day\",\"v\"], dtype=object)\n",
        "df_my_sales = df_my_sales.astype({\"day\":\"string\",\"v\":\"string\"})\n",
        "df_my_sales[\"day\"] = pd.to_datetime(df_my_sales[\"day\"], format=\"ISO8601\")\ndf_my_sales",
    ];
    assert_eq!(code[1], first.concat());
    assert!(
        code[2].starts_with("df_my_sales__2 = ") && !code[2].contains("to_datetime"),
        "{}",
        code[2]
    );
}

#[test]
fn a_notebook_names_each_type_so_that_pandas_rounds_nothing() {
    let rows = r#"{"columns":["id","v","big","fine"],
        "rows":[[9007199254740993,1,100000000000000000001,0.12345678901234567891],[null,0.5,1,0.5]]}"#;
    let code = cells(
        &report(Report::Notebook, "Ids", &[turn_of([json_part(rows)])]),
        "code",
    );
    assert_mentions(
        &code[1],
        &[
            r#".astype({"id":"Int64","v":"Float64"})"#,
            "9007199254740993",
        ],
    );
}

#[test]
fn a_page_shows_the_start_of_a_long_table_and_a_notebook_all_of_it() {
    let turns = [turn([result(
        "t",
        &format!("|v|\n|-|\n{}|last|", "|a|\n".repeat(5000)),
    )])];
    for format in [Report::Markdown, Report::Html] {
        let text = report(format, "Long", &turns);
        assert!(
            text.contains("Only the first 5,000 rows")
                && !text.contains("last<")
                && !text.contains("last |")
        );
    }
    assert!(report(Report::Notebook, "Long", &turns).contains("last"));
}

#[test]
fn amounts_in_prose_do_not_become_formulas() {
    let turns = [turn([answer(
        r"From $5 to \$6, by `$x` and <https://example.com/$y>.",
    )])];
    assert_mentions(
        &report(Report::Markdown, "T", &turns),
        &[r"From \$5 to \$6, by `$x` and <https://example.com/$y>."],
    );
    assert_mentions(&report(Report::Html, "T", &turns), &["From $5 to $6"]);
}
