use std::cell::RefCell;
use std::fs;

use tempfile::TempDir;

use super::*;
use crate::a2a::Json;
use crate::conversation::{Kind, Question, State, Thread, TurnIndex};
use crate::settings::AgentChoice;
use crate::store::{ContextInfo, Entry, FILE, pieces};

/// A store in which SQLite has moved many rows from page to page.
struct Churned {
    store: Store,
    folder: TempDir,
    contexts: Vec<ContextInfo>,
}

/// What the title and the notes of one context begin with.
fn mark(number: usize) -> String {
    format!("<{number:04}>")
}

/// Every number below `count` once, in no order. `count` must not be a multiple of `step`, a prime.
fn shuffled(count: usize, step: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |index| index * step % count)
}

impl Churned {
    fn new(count: usize) -> Self {
        let folder = TempDir::new().unwrap();
        let mut store = Store::open(folder.path()).unwrap();
        // Nothing here outlives the test.
        let unsynced = "PRAGMA synchronous = OFF";
        store.connection.execute_batch(unsynced).unwrap();
        let mut contexts = Vec::new();
        for number in 0..count {
            let context = ContextInfo {
                title: mark(number),
                ..ContextInfo::new(AgentChoice::default())
            };
            let question = Question::new(Kind::Ask, "Asked", Thread::default());
            let placed = store.begin(&context, &question).unwrap();
            let ending = Entry {
                records: Vec::new(),
                state: State::Completed,
                elapsed_ms: 0,
            };
            store.append(placed, &ending).unwrap();
            contexts.push(context);
        }
        for number in shuffled(count, 37).chain(shuffled(count, 101)) {
            let id = contexts[number].context_id();
            let length = store.context(id.as_str()).unwrap().title.len() / 6 + number * 7 % 23;
            let words = mark(number).repeat(length);
            store.rename(id.as_str(), &words).unwrap();
            let note = Json::from(serde_json::Value::from(words));
            store.annotate_context(&id, "note", Some(&note)).unwrap();
            let turn = id.turn(TurnIndex(0));
            store.annotate_turn(&turn, "note", Some(&note)).unwrap();
        }
        Self {
            store,
            folder,
            contexts,
        }
    }

    fn file_holds(&self, text: &str) -> bool {
        let file = fs::read(self.folder.path().join(FILE)).unwrap();
        memchr::memmem::find(&file, text.as_bytes()).is_some()
    }
}

#[test]
fn a_deleted_title_or_note_leaves_no_stale_copy() {
    let mut churned = Churned::new(400);
    assert!(churned.store.can_scrub().unwrap());
    for number in shuffled(400, 163).take(300) {
        let id = churned.contexts[number].context_id();
        churned.store.delete_context(&id).unwrap();
        assert!(!churned.file_holds(&mark(number)), "{number}");
    }
    churned.store.check_integrity().unwrap();
    for number in shuffled(400, 163).skip(300) {
        let kept = churned.store.context(&churned.contexts[number].id).unwrap();
        assert!(kept.title.starts_with(&mark(number)));
    }
}

#[test]
fn the_copies_that_plain_deletions_leave_are_scrubbed_from_the_whole_store() {
    let mut churned = Churned::new(400);
    let deleted = shuffled(400, 163).take(100).collect_vec();
    for &number in &deleted {
        let sql = "DELETE FROM contexts WHERE id = ?";
        let id = &churned.contexts[number].id;
        churned.store.connection.execute(sql, [id]).unwrap();
    }
    connection::try_truncate_journal(&mut churned.store.connection).unwrap();
    assert!(
        deleted
            .iter()
            .any(|&number| churned.file_holds(&mark(number)))
    );

    whole_store(&churned.store.connection).unwrap();
    connection::try_truncate_journal(&mut churned.store.connection).unwrap();
    assert!(
        !deleted
            .iter()
            .any(|&number| churned.file_holds(&mark(number)))
    );
    churned.store.check_integrity().unwrap();
}

#[test]
fn only_the_pages_around_a_row_are_scrubbed_in_a_deep_tree() {
    let db = Connection::open_in_memory().unwrap();
    db.execute_batch(
        "PRAGMA page_size = 512;
         CREATE TABLE rows (id INTEGER PRIMARY KEY, text);
         WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 2000)
         INSERT INTO rows SELECT id, zeroblob(300) FROM ids",
    )
    .unwrap();
    // Each leaf has one row, and gets a stain in its gap.
    let leaves =
        "SELECT pageno FROM dbstat WHERE name = 'rows' AND pagetype = 'leaf' ORDER BY path";
    let mut select = db.prepare(leaves).unwrap();
    let leaves = select.query_map([], |row| row.get(0)).unwrap();
    let leaves: Vec<u32> = leaves.try_collect().unwrap();
    assert_eq!(leaves.len(), 2000);
    let read = |leaf: u32| -> Vec<u8> {
        let sql = "SELECT data FROM sqlite_dbpage WHERE pgno = ?";
        db.query_row(sql, [leaf], |row| row.get(0)).unwrap()
    };
    for &leaf in &leaves {
        let mut bytes = read(leaf);
        bytes[50] = 1;
        let sql = "UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?";
        db.execute(sql, params![bytes, leaf]).unwrap();
    }

    around_rows(&db, "rows", &[3, 700, 5000]).unwrap();
    let is_clean = |&row: &usize| read(leaves[row - 1])[50] == 0;
    let expected = (1..=11).chain(692..=708).chain(1992..=2000);
    assert_eq!(
        (1..=2000).filter(is_clean).collect_vec(),
        expected.collect_vec()
    );
}

#[test]
fn a_table_without_row_ids_is_descended_by_its_first_column() {
    let text = |id: i64| Key::Text(format!("c{id:06}").into());
    let cases: [(&str, &dyn Fn(i64) -> Key); 2] =
        [("id", &Key::Number), ("printf('c%06d', id)", &text)];
    for (column, key_of) in cases {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch(&format!(
            "CREATE TABLE rows (subject, key, value, PRIMARY KEY (subject, key)) WITHOUT ROWID;
             WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 7 FROM ids LIMIT 10000)
             INSERT INTO rows SELECT {column}, 'note', printf('<%d>%200s', id, '') FROM ids"
        ))
        .unwrap();
        for id in [1, 99, 701, 32_768, 69_994] {
            let visited = RefCell::new(Vec::new());
            let choose = |level: Vec<Branch>| {
                let chosen = near(&level, &[key_of(id)]);
                visited.borrow_mut().extend(chosen.iter().map(|b| b.page));
                chosen
            };
            stale_pages(&db, "rows", choose).unwrap();
            let visited = visited.into_inner();
            assert!(visited.len() < 40);
            let holds_row = |page: &u32| {
                let sql = "SELECT instr(data, CAST(? AS BLOB)) FROM sqlite_dbpage WHERE pgno = ?";
                let values = params![format!("<{id}>"), page];
                db.query_row(sql, values, |row| row.get(0)).unwrap()
            };
            assert!(visited.iter().any(holds_row), "{column} {id}");
        }
    }
}

#[test]
fn joining_the_pieces_of_slow_answers_leaves_no_copy_of_them() {
    const SLOW_TURNS: usize = 6;

    let mut churned = Churned::new(SLOW_TURNS + 1);
    let db = &churned.store.connection;
    // Many quick answers are saved between their pieces, so most are far from their turn's first.
    for step in 0..1500 {
        let number = step * step / 7 % SLOW_TURNS;
        let piece = format!("[{number}]").repeat(40 + step * 37 % 200);
        pieces::append(db, number as i64 + 1, &[piece.into()]).unwrap();
        if step % 4 == 0 {
            let quick = vec![b'x'; 800 + step * 53 % 700];
            pieces::append(db, SLOW_TURNS as i64 + 1, &[quick]).unwrap();
        }
    }
    for number in 0..SLOW_TURNS {
        pieces::repack(&churned.store.connection, number as i64 + 1).unwrap();
        connection::try_truncate_journal(&mut churned.store.connection).unwrap();
        assert!(!churned.file_holds(&format!("[{number}]").repeat(4)));
    }
}

#[test]
fn the_offsets_of_cells_that_have_gone_are_not_worth_scrubbing() {
    let has_stale_bytes = |gap: &[u8]| {
        let mut bytes = vec![0; 4096];
        bytes[..8].copy_from_slice(&[0x0d, 0, 0, 0, 0, 0x10, 0, 0]);
        bytes[8..8 + gap.len()].copy_from_slice(gap);
        Page::parse(bytes).unwrap().has_stale_bytes()
    };
    assert!(!has_stale_bytes(b""));
    assert!(!has_stale_bytes(b"\x0f\xf0\x03\x20"));
    assert!(has_stale_bytes(b"\x0f\xf0title"));
    assert!(has_stale_bytes(b"\x0f\xf0\0\0\x03\x20"));
}

#[test]
fn a_page_whose_header_is_damaged_is_left_as_it_is() {
    let leaf = |content_start: u16, cell_offset: u16| {
        let mut bytes = vec![7; 512];
        bytes[..5].copy_from_slice(&[0x0d, 0, 0, 0, 1]);
        bytes[5..7].copy_from_slice(&content_start.to_be_bytes());
        bytes[8..10].copy_from_slice(&cell_offset.to_be_bytes());
        Page::parse(bytes).map(Page::scrubbed)
    };
    let scrubbed = leaf(400, 400).unwrap();
    assert_eq!(scrubbed[10..400], [0; 390]);
    assert_eq!(scrubbed[400..], [7; 112]);
    for (content_start, cell_offset) in [(500, 400), (4, 400), (600, 600), (0, 400)] {
        assert_eq!(leaf(content_start, cell_offset), None);
    }
}
