//! Prose of our own beside small tables. A figure in ⟨angles⟩ is true and must be found, and one
//! in ⟦brackets⟧ must not be. No other number may count as a figure.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::artifact::Passage;
use crate::conversation::{Question, Thread};
use crate::table::Table;
use crate::table::read::{FileFormat, LoadOptions};

const REGIONS: &str = "\
region,orders,revenue,return_rate
West,412,1730450.25,0.046
North,288,1204300.5,0.071
South,351,951200,0.058
North East,96,287640.75,0.112
";

const MONTHS: &str = "\
month,channel,visits
2026-01-01,Search,8511
2026-02-01,Search,9362
2026-03-01,Search,7490
2026-01-01,Email,2898
2026-02-01,Email,2410
2026-03-01,Email,3133
";

const CARRIERS: &str = "\
carrier,avg_delay,flights,late_flights
Envoy Air,10.77,2637,1231
Delta Air Lines Inc.,1.64,4811,1655
Alaska Airlines Inc.,-9.93,714,189
JetBlue :: B6,9.46,5463,2384
";

const STORES: &str = "\
store,orders,refund_count
Leeds,640,37
York,515,52
";

const TRUE: &[(&str, &str)] = &[
    (STORES, "Leeds had ⟨37⟩ orders with a refund."),
    (
        REGIONS,
        "**West** leads with ⟨$1,730,450.25⟩ in revenue from ⟨412⟩ orders.",
    ),
    (
        REGIONS,
        "West brought in ⟨$1.7M⟩, North ⟨$1.20 million⟩ and South about ⟨950,000⟩.",
    ),
    (
        REGIONS,
        "Revenue was ⟨1,204,301⟩ in North and ⟨951,200⟩ in South.",
    ),
    (
        REGIONS,
        "North East had ⟨96⟩ orders, while North had ⟨288⟩.",
    ),
    (
        REGIONS,
        "West and South had ⟨412⟩ and ⟨351⟩ orders, respectively.",
    ),
    (
        REGIONS,
        "- **South**: revenue of ⟨$951.2K⟩. Its return rate is ⟨5.8%⟩.",
    ),
    (
        REGIONS,
        "### North\n\n- Orders: ⟨288⟩\n- Return rate: ⟨7.1%⟩",
    ),
    (
        REGIONS,
        "There were ⟨1,147⟩ orders across ⟨4⟩ regions, worth ⟨$4.17M⟩ in total.",
    ),
    (
        REGIONS,
        "West accounts for ⟨41.5%⟩ of revenue, and ⟨412⟩ of the ⟨1,147⟩ orders.",
    ),
    (
        REGIONS,
        "West leads, and the average revenue is ⟨$1,043,398⟩.",
    ),
    (REGIONS, "West had ⟨124⟩ more orders than North."),
    (REGIONS, "North's revenue is ⟨30.4%⟩ lower than West's."),
    (REGIONS, "West has ⟨4.3x⟩ the orders of North East."),
    (
        REGIONS,
        "North's return rate is ⟨2.5 percentage points⟩ above West's.",
    ),
    (REGIONS, "West and North together took ⟨700⟩ orders."),
    (REGIONS, "The top two regions make up ⟨70.3%⟩ of revenue."),
    (
        REGIONS,
        "Orders range from ⟨96⟩ to ⟨412⟩. South has over ⟨350⟩ orders.",
    ),
    (
        MONTHS,
        "Search had ⟨8,511⟩ visits in January 2026 (⟨74.6%⟩ of that month).",
    ),
    (
        MONTHS,
        "Search grew ⟨10%⟩ from January to February, then came to ⟨7,490⟩ in March.",
    ),
    (
        MONTHS,
        "Email fell from ⟨2,898⟩ in January to ⟨2,410⟩ in February, a drop of ⟨16.8%⟩.",
    ),
    (
        MONTHS,
        "Search totals ⟨25,363⟩ visits, and Email averages ⟨2,814⟩.",
    ),
    (
        MONTHS,
        "On March 1, 2026 there were ⟨10,623⟩ visits. The result has ⟨6⟩ rows.",
    ),
    (
        CARRIERS,
        "1. Envoy Air: ⟨10.8⟩ minutes over ⟨2,637⟩ flights\n2. JetBlue: ⟨9.5⟩ minutes",
    ),
    (
        CARRIERS,
        "Alaska Airlines arrives ⟨9.9⟩ minutes early, and Delta Air Lines is at ⟨1.64⟩.",
    ),
    (
        CARRIERS,
        "Alaska Airlines is at ⟨-9.93⟩. Envoy Air is late on ⟨46.7%⟩ of its flights.",
    ),
    (
        CARRIERS,
        "The average delay of all flights is ⟨5.94⟩ minutes.",
    ),
];

const MISPLACED: &[(&str, &str)] = &[
    (STORES, "Leeds had ⟦37⟧ orders."),
    (STORES, "Leeds had ⟦52⟧ orders with a refund."),
    (STORES, "York had ⟦52⟧ orders with ⟨52⟩ refunds."),
    (REGIONS, "North had ⟦412⟧ orders and West had ⟦288⟧."),
    (
        REGIONS,
        "There were ⟦288⟧ orders in West and ⟦412⟧ in North.",
    ),
    (
        REGIONS,
        "West and South had ⟦351⟧ and ⟦412⟧ orders, respectively.",
    ),
    (REGIONS, "North had ⟦96⟧ orders."),
    (REGIONS, "Central had ⟦412⟧ orders."),
    (REGIONS, "West had ⟨412⟩ orders. Central had ⟦412⟧ too."),
    (REGIONS, "Central had ⟦1,147⟧ orders."),
    (REGIONS, "West had a total of ⟦1,147⟧ orders."),
    (REGIONS, "West's revenue was ⟦412⟧."),
    (REGIONS, "West had ⟦412%⟧ growth."),
    (REGIONS, "### North\n\n- Orders: ⟦412⟧"),
    (REGIONS, "The average is ⟦1,147⟧ orders."),
    (REGIONS, "West had ⟦288⟧ more orders than North."),
    (REGIONS, "West leads North by ⟦288⟧ orders."),
    (REGIONS, "West had ⟦124⟧ fewer orders than North."),
    (REGIONS, "West leads with ⟦124⟧ orders, ahead of North."),
    (REGIONS, "North's revenue is ⟦43.7%⟧ lower than West's."),
    (REGIONS, "South accounts for ⟦41.5%⟧ of revenue."),
    (REGIONS, "West grew ⟦41.5%⟧."),
    (REGIONS, "South had ⟦350⟧ orders."),
    (MONTHS, "Email had ⟦8,511⟧ visits in January."),
    (MONTHS, "Search had ⟦9,362⟧ visits in January."),
    (MONTHS, "Social had ⟦8,511⟧ visits in January."),
    (MONTHS, "Search fell ⟦10%⟧ from January to February."),
    (CARRIERS, "Alaska Airlines is ⟦9.9⟧ minutes late."),
    (CARRIERS, "Envoy Air is at ⟦-10.77⟧."),
];

fn table(csv: &str) -> Table {
    let read = FileFormat::Delimited.read(csv.as_bytes(), &LoadOptions::default());
    read.unwrap()
}

fn turn(question: &str, table: Option<Table>, prose: &str) -> Turn {
    let mut turn = Turn::begun(Question::new(Kind::Ask, question, Thread::default()));
    let result = table.map(|table| QueryResult {
        name: "result".into(),
        table: Some(table.into()),
        ..QueryResult::default()
    });
    turn.blocks
        .extend(result.map(|result| Block::Result(result.into())));
    turn.blocks.push(Block::Prose(Passage::split(prose).into()));
    turn
}

fn trace(csv: &str, prose: &str) -> Trace {
    Tracer::default().trace(TurnIndex(0), &turn("", Some(table(csv)), prose))
}

fn unmarked(marked: &str) -> String {
    marked.replace(['⟨', '⟩', '⟦', '⟧'], "")
}

/// Each figure with whether it was found.
fn outcomes(trace: &Trace) -> Vec<(&str, bool)> {
    let figures = trace.figures.iter();
    figures
        .map(|figure| (&*figure.text, figure.finding.is_some()))
        .collect()
}

/// The cases whose figures did not come out as they are marked.
fn mistakes(cases: &[(&str, &str)]) -> Vec<String> {
    let mut mistakes = Vec::new();
    for (csv, marked) in cases {
        let expected = marked
            .split(['⟨', '⟦'])
            .filter_map(|rest| match rest.split_once('⟩') {
                Some((figure, _)) => Some((figure, true)),
                None => Some((rest.split_once('⟧')?.0, false)),
            })
            .collect_vec();
        let trace = trace(csv, &unmarked(marked));
        if outcomes(&trace) != expected {
            mistakes.push(format!("{marked} gave {:?}", outcomes(&trace)));
        }
    }
    mistakes
}

/// `figure` times `factor`, with as many decimals. Nothing if rounding undoes the change.
fn altered(figure: &str, factor: f64) -> Option<String> {
    let start = figure.find(|c: char| c.is_ascii_digit())?;
    let end = figure.rfind(|c: char| c.is_ascii_digit())? + 1;
    let digits = figure[start..end].replace(',', "");
    let decimals = digits.split_once('.').map_or(0, |(_, rest)| rest.len());
    let changed = format!("{:.decimals$}", digits.parse::<f64>().ok()? * factor);
    let grouped = text::group_digits(&changed);
    (changed != digits).then(|| format!("{}{grouped}{}", &figure[..start], &figure[end..]))
}

#[test]
fn true_figures_are_found() {
    assert_eq!(mistakes(TRUE), [""; 0]);
}

#[test]
fn a_right_number_in_the_wrong_place_is_not_found() {
    assert_eq!(mistakes(MISPLACED), [""; 0]);
}

#[test]
fn no_figure_is_found_once_it_is_altered_by_a_tenth() {
    let mut tried = 0;
    for ((csv, marked), factor) in TRUE.iter().cartesian_product([0.9, 1.1]) {
        for (start, _) in marked.match_indices('⟨') {
            let (figure, rest) = marked[start + '⟨'.len_utf8()..].split_once('⟩').unwrap();
            let Some(figure) = altered(figure, factor) else {
                continue;
            };
            let prose = unmarked(&format!("{}{figure}{rest}", &marked[..start]));
            let trace = trace(csv, &prose);
            assert!(
                outcomes(&trace).contains(&(&figure, false)),
                "{figure} in {prose}"
            );
            tried += 1;
        }
    }
    assert!(tried > 90, "{tried}");
}

#[test]
fn years_dates_ids_and_list_numbers_are_no_figures() {
    let prose = "### 1. Summary\n\nIn 2025, on 2026-01-05 at 12:30 and on July 4, order 1042 and \
                 #77 came 3rd in Q3 of a 30-day test of the top 10, in `LIMIT 50` and v1.2.3.\n\n\
                 ```sql\nSELECT 99\n```";
    assert_eq!(outcomes(&trace(REGIONS, prose)), []);
    let hours = "hour,delay\n5,-0.9\n21,24.9\n";
    let by_hour = trace(
        hours,
        "**21** is highest at 24.9, and **5** lowest at -0.9.",
    );
    assert_eq!(outcomes(&by_hour), [("24.9", true), ("-0.9", true)]);
    let slots = "day,hour,flights\nThu,6,422\nThu,23,12\nFri,6,410\n";
    let by_slot = trace(slots, "Thu, 6 is highest at 422, and Thu, 23 lowest at 12.");
    assert_eq!(outcomes(&by_slot), [("422", true), ("12", true)]);
    let gates = "gate,flights\nTerminal 5,120\nTerminal 7,80\n";
    assert_eq!(
        outcomes(&trace(gates, "Terminal 5 had 120 flights.")),
        [("120", true)]
    );
}

#[test]
fn a_number_from_the_question_is_no_figure() {
    let prose = "West is above 400 with 412 orders.";
    let turn = turn("Which have over 400 orders?", Some(table(REGIONS)), prose);
    let trace = Tracer::default().trace(TurnIndex(0), &turn);
    assert_eq!(outcomes(&trace), [("412", true)]);
}

#[test]
fn a_finding_says_how_and_where() {
    let trace = trace(
        MONTHS,
        "In **January**, Search had *74.6%* of visits, or 8,600.",
    );
    let finding = trace.figures[0].finding.as_ref().unwrap();
    assert_eq!(finding.how, "8,511 of 11,409");
    assert_eq!((finding.row, finding.column), (0, 2));
    assert_eq!(trace.figures[0].place.bytes, 23..28);
    assert_eq!(
        trace.report().unwrap(),
        "1 of 2 figures is in the tables. Not found: 8,600."
    );
}

#[test]
fn earlier_tables_count_for_a_few_turns() {
    let mut turns = vec![turn("", Some(table(REGIONS)), "")];
    turns.resize(EARLIER_TURNS + 2, turn("", None, "West had 412 orders."));
    let traces = traced(turns.into_iter())
        .map(|(_, trace)| trace)
        .collect_vec();
    let finding = traces[EARLIER_TURNS].figures[0].finding.as_ref().unwrap();
    assert_eq!(finding.how, "orders of West, in turn 1");
    assert_eq!(outcomes(&traces[EARLIER_TURNS + 1]), [("412", false)]);
    assert_eq!(traces[EARLIER_TURNS + 1].summary(), None);
}

#[test]
fn an_old_value_of_a_row_counts_only_where_the_sentence_looks_back() {
    let newer = table(&REGIONS.replace("412", "430"));
    let prose = "West has 412 orders.\n\nWest has 430 orders, up from 412.";
    let turns = [
        turn("", Some(table(REGIONS)), ""),
        turn("", Some(newer), prose),
    ];
    let (_, trace) = traced(turns.into_iter()).last().unwrap();
    assert_eq!(
        outcomes(&trace),
        [("412", false), ("430", true), ("412", true)]
    );
}

#[test]
fn a_cut_table_gives_its_cells_but_no_sums() {
    let mut cut = table(REGIONS);
    cut.set_total_rows(25_000);
    let prose = "The query gave 25,000 rows and 1,147 orders in total.\n\nWest had 412 (35.9%).";
    let trace = Tracer::default().trace(TurnIndex(0), &turn("", Some(cut), prose));
    let expected = [
        ("25,000", true),
        ("1,147", false),
        ("412", true),
        ("35.9%", false),
    ];
    assert_eq!(outcomes(&trace), expected);
}

#[test]
fn among_many_rows_a_cell_needs_its_own_name() {
    let rows = (0..6000).map(|id| format!("{},{},{id}.25", id + 10_000, ["West", "East"][id % 2]));
    let csv = format!("order_id,region,amount\n{}", rows.format("\n"));
    let trace = trace(&csv, "Order 10042 came to 42.25.\n\nWest took 44.25.");
    assert_eq!(outcomes(&trace), [("42.25", true), ("44.25", false)]);
}

proptest! {
    #![proptest_config(Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_prose_can_be_traced(
        prose in "([0-9]{1,4}|West|North|May|top|of|by|é|東|[-+$€%×.,:*`#\n ]| ){0,40}",
    ) {
        for figure in trace(REGIONS, &prose).figures {
            prop_assert_eq!(figure.place.bytes.len(), figure.text.len());
        }
    }
}
