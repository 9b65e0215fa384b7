//! Scrolling, and what a frame has to lay out.

use std::time::Duration;

use askgrid::app::message::Message;
use askgrid::conversation::{Kind, Question, Thread};
use askgrid::store::{Bookmark, ContextInfo};
use serde_json::Value;

use crate::still::{Still, turn};
use crate::support::assert_mentions;
use crate::support::events::*;

fn numbered(count: usize) -> Vec<Value> {
    (1..=count)
        .map(|number| append("a", [text(&format!("line {number}\n"))]))
        .collect()
}

fn top(still: &mut Still) -> String {
    still.screen().lines().nth(2).unwrap().trim().to_owned()
}

#[test]
fn the_view_holds_its_place_while_output_arrives_until_end_is_pressed() {
    let mut still = Still::answered(80, 24, &numbered(100));
    let held = top(still.press("pageup"));
    assert_eq!(top(still.answer(&numbered(120))), held);
    assert_eq!(top(still.resize(70, 30)), held);
    assert_mentions(&still.screen(), &["new output"]);
    let screen = still.press("end").answer(&numbered(130)).screen();
    assert!(
        screen.contains("line 130") && !screen.contains("new output"),
        "{screen}"
    );
}

#[test]
fn paging_back_down_to_the_end_follows_again() {
    let mut still = Still::answered(80, 24, &numbered(100));
    assert_mentions(
        &still
            .press("pageup pagedown")
            .answer(&numbered(150))
            .screen(),
        &["line 150"],
    );
}

#[test]
fn a_frame_lays_out_only_what_changed_or_came_into_view() {
    let mut still = Still::new(80, 24);
    let info = ContextInfo {
        turns: 5000,
        ..still.app.context.info.clone()
    };
    let saved = |place| {
        let prose = answer(&format!("Answer {place}\n").repeat(14));
        turn(
            Question::new(Kind::Ask, "Question", Thread::default()),
            &[prose, completed()],
            false,
        )
    };
    still.app.context.info.id = "another".into();
    still.app.open(info.id.clone(), None);
    let page = (0, (0..5000).map(saved).collect());
    still.send(
        Duration::ZERO,
        Message::Opened(info.into(), Bookmark::default(), page),
    );
    assert!(still.ui.layouts() < 10);

    still.ask("One more").answer(&numbered(2));
    let mut cost = |change: &dyn Fn(&mut Still) -> &mut Still| {
        let before = still.ui.layouts();
        change(&mut still).ui.layouts() - before
    };
    assert_eq!(cost(&|still| still.press("x")), 0);
    assert_eq!(cost(&|still| still.answer(&numbered(3))), 1);
    assert!((1..10).contains(&cost(&|still| still.resize(70, 24))));
}

#[test]
fn more_lines_than_sixteen_bits_count_can_be_scrolled() {
    let lines: String = (1..=70_000).map(|number| format!("{number}\n")).collect();
    let mut still = Still::answered(80, 24, &[answer(&lines), completed()]);
    assert_mentions(&still.screen(), &["70000"]);
    assert_eq!(top(still.press("shift+tab g j j j")), "2");
}

#[test]
fn a_table_streamed_by_the_character_ends_as_if_sent_whole() {
    let table = "|k|v|\n|-|-:|\n|a|1|\n|longer name|22|";
    for width in [80, 12] {
        let whole = Still::answered(width, 24, &[append("a", [text(table)]), completed()]).screen();
        let mut streamed = Still::answered(width, 24, &[]);
        let mut events = Vec::new();
        for event in table
            .chars()
            .map(|character| append("a", [text(&character.to_string())]))
            .chain([completed()])
        {
            events.push(event);
            streamed.answer(&events);
        }
        assert_eq!(streamed.screen(), whole);
        assert_mentions(
            &whole,
            if width == 80 {
                &["longer name  22"]
            } else {
                &["k a", "v 1", "v 22"]
            },
        );
    }
}

#[test]
fn an_earlier_question_can_be_edited_and_asked_again() {
    let mut still = Still::answered(80, 24, &revenue());
    still
        .ask("Second")
        .answer(&revenue())
        .press("shift+tab [ e backspace ! enter");
    assert_eq!(still.asked[2].text, "What is the revenue by region!");
}
