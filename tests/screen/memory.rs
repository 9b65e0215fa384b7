//! Views of large answers under `ulimit -v 1000000`: each works or names its limit.

use std::io::Cursor;

use image::{GrayImage, ImageFormat};
use serde_json::Value;

use crate::pty::Session;
use crate::support::events::*;
use crate::support::{Home, Reply, Server};

/// Sends one question or command, and goes to the artifact pane.
fn open_answer(home: &Home, agent: &Server, question: &str) -> Session {
    let script = r#"ulimit -v 1000000; exec "$@""#;
    let askgrid = env!("CARGO_BIN_EXE_askgrid");
    let arguments = ["-c", script, "sh", askgrid, "--agent", &agent.address()];
    let mut session = Session::start(home, "sh", &arguments, &[]);
    session
        .shows("Sales analyst")
        .write(&format!("{question}\r"))
        .shows("✓ completed")
        .write("\t");
    session
}

fn agent_with(part: Value) -> Server {
    Server::agent(Reply::array([artifact("a", [part]), completed()]))
}

#[test]
fn json_of_too_many_values_for_a_tree_is_shown_as_text() {
    let json = format!(r#"{{"a":{{"b":[{}7]}}}}"#, "1,".repeat(5_000_000));
    // The JSON is spliced in as text, since a tree of it would be slow to build.
    let event = artifact("a", [data("DATA".into())]).to_string();
    let body = format!("[{},{}]", event.replace("\"DATA\"", &json), completed());
    let agent = Server::agent(Reply::new(200, "application/json").bytes(body));
    let home = Home::new();
    open_answer(&home, &agent, "Large")
        .shows("limit of 500,000 values")
        .write("G")
        .shows("7]}}");
}

#[test]
fn an_image_that_is_too_large_to_decode_names_the_limit() {
    let mut wide = Cursor::new(Vec::new());
    let image = GrayImage::new(40_000, 1);
    image.write_to(&mut wide, ImageFormat::Png).unwrap();
    // A GIF states its size in its header, so a few bytes make a vast one.
    let mut vast = Cursor::new(Vec::new());
    let image = image::RgbaImage::new(1, 1);
    image.write_to(&mut vast, ImageFormat::Gif).unwrap();
    let side = 11_000_u16.to_le_bytes();
    vast.get_mut()[6..10].copy_from_slice(&[side, side].concat());

    for (bytes, limit) in [(wide, "32,768 pixels"), (vast, "128 MB")] {
        let home = Home::new();
        let agent = agent_with(file("large", "image/png", bytes.get_ref()));
        open_answer(&home, &agent, "Large").shows(&format!("limit of {limit}"));
    }
}

#[test]
fn a_grouping_and_a_chart_that_are_too_large_name_their_limits_and_leave_the_table() {
    let home = Home::new();
    let rows: String = (0..=1_000_000).map(|row| format!("k{row}\n")).collect();
    home.write("keys.csv", format!("key\n{rows}"));
    let agent = agent_with(text("Unasked"));
    open_answer(&home, &agent, "/load keys.csv")
        .write("b")
        .shows("limit of 1,000,000 cells")
        .write("c")
        .shows("limit of 1,000,000 rows")
        .shows("row 1/1,000,001");
}
