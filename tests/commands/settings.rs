//! `config.toml`, as people and their editors write it.

use crate::echo;
use crate::support::{Home, Output, assert_mentions};

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let home = Home::new();
    let agent = echo();
    let settings = format!(
        "default_agent = 'sales'\ntheme = 'dark'\n\n[agents.sales]\naddress = '{}'\n",
        agent.address()
    );
    home.write(
        "config.toml",
        format!("\u{feff}{}", settings.replace('\n', "\r\n")),
    );
    assert_eq!(home.run(&["ask", "Hello"]).exits(0).stdout, "Hello\n");
}

#[test]
fn each_fault_is_named_with_its_line_and_no_secret_is_quoted() {
    for (settings, line, words) in [
        ("them = 'dark'", 2, "`them`"),
        ("theme = 'drak'", 2, "`dark`"),
        ("theme = dark", 2, "quoted"),
        ("mouse = 'yes'", 2, "boolean"),
        ("idle_timeout = 0", 2, "nonzero"),
        ("default_agent = 'salse'", 2, "salse"),
        ("[keys]\nqiut = 'ctrl+x'", 3, "`qiut`"),
        ("[keys]\nquit = 'contorl+x'", 3, "contorl"),
        ("[keys]\nquit = 'ctrl+n'", 3, "Ctrl+N is the key of both"),
        (
            "[agents.a]\naddress = 'demo'\nadress = 'demo'",
            4,
            "`adress`",
        ),
        (
            "[agents.ab]\naddress = 'demo'\n[agents.a]\ntables = []",
            4,
            "`address`",
        ),
        (
            "[agents.a]\naddress = 'demo'\nflow = 'device'",
            4,
            "device_code",
        ),
        ("[agents.a]\naddress = 'demo'\ntoken = 's3cret'", 4, "env"),
        ("[agents.a]\naddress = 'demo'\ntoken = 's3cret", 4, "string"),
        (
            "[agents.a]\naddress = 'demo'\nheaders.Authorization = 's3cret'",
            4,
            "env",
        ),
        (
            "[agents.a]\naddress = 'https://me:s3cret@a.example'",
            3,
            "`password`",
        ),
        (
            "[agents.a]\naddress = 'demo'\nproxy = 'http://me:s3cret@a.example'",
            4,
            "HTTPS_PROXY",
        ),
        (
            "[agents.a]\naddress = 'demo'\ntrust = ['a.example']",
            4,
            "https",
        ),
    ] {
        let home = Home::new();
        home.write(
            "config.toml",
            format!("\u{feff}# Mine\n{settings}\n").replace('\n', "\r\n"),
        );
        for report in [
            home.run(&["ask", "Q"]).exits(2).stderr,
            home.run(&["doctor"]).exits(2).stdout,
        ] {
            assert_mentions(&report, &["config.toml", &format!("line {line}:"), words]);
            assert!(!report.contains("s3cret"), "{report}");
        }
    }
}

#[test]
fn keys_shows_the_users_own_and_still_works_when_they_are_wrong() {
    let home = Home::new();
    home.write("config.toml", "[keys]\nquit = ['f10', 'f12']");
    assert_mentions(&home.run(&["keys"]).exits(0).stdout, &["F10", "F12"]);
    home.write("config.toml", "[keys]\nqiut = 'f10'");
    let output = home.run(&["keys"]).exits(2);
    assert_mentions(&(output.stdout + &output.stderr), &["`qiut`", "`quit`"]);
}

#[test]
fn a_newer_actions_key_gives_way_to_the_users() {
    let home = Home::new();
    home.write("config.toml", "[keys]\nsort = 'B'");
    let reference = home.run(&["keys"]).exits(0).stdout;
    assert_mentions(
        &reference,
        &["| B | Sort", "|  | Export CSV with the byte order mark"],
    );
}

#[test]
fn adding_and_removing_an_agent_keeps_comments_and_line_endings() {
    let settings = "# Mine\ntheme = 'dark' # for the evening\n\n\
                    # The old one\n[agents.old]\naddress = 'demo'\n\n# End\n";
    for settings in [
        settings.to_owned(),
        settings.replace('\n', "\r\n"),
        "# Only a comment\n".into(),
    ] {
        let home = Home::new();
        home.write("config.toml", &settings);
        home.run(&["agents", "add", "new", "demo", "--table", "p.d.t"])
            .exits(0);
        assert_mentions(
            &home.read("config.toml"),
            &["[agents.new]", r#"tables = ["p.d.t"]"#],
        );
        home.run(&["agents", "remove", "new"]).exits(0);
        assert_eq!(home.read("config.toml"), settings);
    }
}

#[test]
fn removing_the_default_agent_falls_back_to_the_demo_and_keeps_every_comment() {
    let home = Home::new();
    home.write(
        "config.toml",
        "default_agent = 'a' # mine\n\n# Agents\n[agents.a]\naddress = 'demo'\n",
    );
    home.run(&["agents", "remove", "a"]).exits(0);
    assert_eq!(
        home.read("config.toml"),
        "default_agent = \"demo\" # mine\n\n# Agents\n"
    );
}

#[test]
fn a_relative_path_starts_from_the_folder_of_the_settings() {
    let home = Home::new();
    home.write(
        "card.json",
        r#"{"name": "On file", "url": "http://127.0.0.1:9"}"#,
    );
    home.write("config.toml", "[agents.a]\naddress = 'card.json'");
    let elsewhere = Home::new();
    let output = Output::of(
        home.command(&["card", "--agent", "a"])
            .current_dir(elsewhere.path()),
    )
    .exits(0);
    assert_mentions(&output.stdout, &["On file"]);
}

#[test]
fn a_file_named_demo_is_not_taken_for_the_demo_card() {
    let home = Home::new();
    home.write("demo", "my notes");
    home.write("config.toml", "[agents.a]\naddress = 'demo'");
    assert_mentions(
        &home.run(&["card", "--agent", "a"]).exits(0).stdout,
        &["Flights demo"],
    );
}
