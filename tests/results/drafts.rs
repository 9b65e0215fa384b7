//! Tokens that grow a draft of the answer, and progress messages that must not be taken for them.

use serde_json::json;

use crate::support::events::{status, with};
use crate::*;

/// A working status for each text, with an id of its own.
fn statuses(texts: &[&str]) -> Vec<Value> {
    let numbered = |(number, words): (usize, &&str)| {
        let id = json!({ "statusUpdate": { "status": { "message": { "messageId": format!("m{number}") } } } });
        with(status("working", [text(words)]), id)
    };
    texts.iter().enumerate().map(numbered).collect()
}

/// The text and the steps of a turn that broke off after these texts.
fn after(texts: &[&str]) -> (String, Vec<String>) {
    let turn = replay(Kind::Ask, statuses(texts).into_iter().map(record));
    let steps = turn.steps.iter().map(|step| step.title.clone());
    (turn.text(), steps.collect())
}

#[test]
fn tokens_of_any_cut_make_one_draft() {
    let cases: [(&[&str], &str); 6] = [
        (
            &["West", " sold", " 1", "0", "0", ".", "5", "."],
            "West sold 100.5.",
        ),
        (&["West ", "sold ", "most."], "West sold most."),
        (&["**", "Rev", "enue", "**", " rose"], "**Revenue** rose"),
        (
            &["West", "West sold", "West sold", "West sold most."],
            "West sold most.",
        ),
        (
            &[
                "Sales rose in the",
                " West, and fell in Ca",
                "Lo and the U",
                ".S.",
            ],
            "Sales rose in the West, and fell in CaLo and the U.S.",
        ),
        (&["西部", "的", "收入", "最高", "。"], "西部的收入最高。"),
    ];
    for (tokens, draft) in cases {
        assert_eq!(after(tokens), (draft.to_owned(), Vec::new()));
    }
}

#[test]
fn progress_messages_stay_steps() {
    let cases: [&[&str]; 4] = [
        &["Planning", "Querying", "Done"],
        &["thinking", "querying"],
        &["Reading the schema...", "Running the query.", "10% done"],
        &["Step 1\n", "  Step 2\n", "- step 3"],
    ];
    for messages in cases {
        let steps = messages.iter().map(|message| message.trim().to_owned());
        assert_eq!(after(messages), (String::new(), steps.collect()));
    }
}

#[test]
fn a_progress_message_among_tokens_is_a_step() {
    let (text, steps) = after(&[
        "Planning",
        "West",
        " sold",
        "Checking the totals",
        " most",
        ".",
    ]);
    assert_eq!(text, "West sold most.");
    assert_eq!(steps, ["Planning", "Checking the totals"]);
}

#[test]
fn the_final_text_replaces_the_draft_and_without_one_the_draft_stays() {
    let tokens = statuses(&["West", " sold", " most"]);
    let ended = turn(
        tokens
            .iter()
            .cloned()
            .chain([artifact("a", [text("West sold most of all.")])]),
    );
    assert_eq!(
        (ended.text().as_str(), ended.steps.len()),
        ("West sold most of all.", 0)
    );
    assert_eq!(turn(tokens).text(), "West sold most");
}

#[test]
fn a_replayed_token_is_not_added_twice() {
    let tokens = statuses(&["West", " sold", " most"]);
    let replayed = tokens[..2].iter().chain(&tokens).cloned();
    assert_eq!(turn(replayed).text(), "West sold most");
}

#[test]
fn a_table_that_broke_off_says_so() {
    let tokens = statuses(&["Sales", " were", ":\n\n", "|a|b|\n|-|-|\n", "|West", "|10"]);
    let table = only_table(&replay(Kind::Ask, tokens.iter().cloned().map(record)));
    assert_eq!(table.extent(), "1 row (possibly cut)");
    assert!(table.notes[0].contains("last cell may be incomplete"));
    assert_eq!(only_table(&turn(tokens)).extent(), "1 row");
}

/// The text of a turn that completed after these texts, which bars separate here.
fn completed_after(texts: &str) -> String {
    turn(statuses(&Vec::from_iter(texts.split('|')))).text()
}

#[test]
fn no_number_is_cut_or_glued_where_progress_comes_between_tokens() {
    for (texts, answer) in [
        (
            "Revenue| was| 12|Checking the cache|5| million|.",
            "Revenue was 125 million.",
        ),
        (
            "Revenue| rose|Checking the cache|,| by| 3|%|.",
            "Revenue rose, by 3%.",
        ),
        (
            "Revenue w|as 1,2|00 in the We|st.",
            "Revenue was 1,200 in the West.",
        ),
        (
            "Orders| shipped|:| 12|50% complete| today|.",
            "Orders shipped: 12 today.",
        ),
        ("Revenue| fell| by| 5|%|.|Done", "Revenue fell by 5%."),
    ] {
        assert_eq!(completed_after(texts), answer);
    }
}

#[test]
fn an_answer_that_may_go_on_from_a_step_says_so() {
    let text = completed_after("Revenue was 1|25 million in total.");
    assert!(text.contains("may go on from the step before it"), "{text}");
}

#[test]
fn closing_words_do_not_replace_a_draft() {
    let events = statuses(&["West", " sold", " most", "."])
        .into_iter()
        .chain([status("completed", [text("Done")])]);
    assert_eq!(
        replay(Kind::Ask, events.map(record)).text(),
        "West sold most.\n\nDone"
    );
}
