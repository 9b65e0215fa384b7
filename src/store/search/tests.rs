//! Searches in stores that are large enough to have blocks.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

use super::*;
use crate::artifact::Turn;
use crate::conversation::{ContextId, Kind, Log, Question, State, Thread, TurnIndex};
use crate::settings::AgentChoice;
use crate::store::Entry;

/// A store, and what it should hold.
struct Model {
    store: Store,
    _folder: TempDir,
    /// The oldest first.
    contexts: Vec<Expected>,
    clock: i64,
}

struct Expected {
    info: ContextInfo,
    /// When each question was asked, and its text.
    questions: Vec<(i64, String)>,
}

impl Model {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self {
            store: Store::open(folder.path()).unwrap(),
            _folder: folder,
            contexts: Vec::new(),
            clock: 0,
        }
    }

    /// Each context gets a title of its own and one question, with a word that no other has.
    fn with_contexts(count: usize) -> Self {
        let mut model = Self::new();
        for number in 0..count {
            model.begin(
                &format!("heading{number}h"),
                &format!("Asked {}", word(number)),
            );
        }
        model
    }

    fn begin(&mut self, title: &str, text: &str) {
        self.contexts.push(Expected {
            info: ContextInfo {
                title: title.into(),
                ..ContextInfo::new(AgentChoice::default())
            },
            questions: Vec::new(),
        });
        self.ask(self.contexts.len() - 1, text);
    }

    fn ask(&mut self, context: usize, text: &str) {
        self.clock += 1;
        let mut question = Question::new(Kind::Ask, text, Thread::default());
        question.asked_at = self.clock;
        let expected = &mut self.contexts[context];
        expected.questions.push((self.clock, text.into()));

        let placed = self.store.begin(&expected.info, &question).unwrap();
        let ending = Entry {
            records: Vec::new(),
            state: State::Completed,
            elapsed_ms: 0,
        };
        self.store.append(placed, &ending).unwrap();
        let log = Log {
            question,
            records: Vec::new(),
            elapsed_ms: 0,
            is_live: true,
        };
        self.store.index(placed, &Turn::from(log)).unwrap();
    }

    fn id(&self, context: usize) -> ContextId {
        self.contexts[context].info.context_id()
    }

    fn rename(&mut self, context: usize, title: &str) {
        let info = &mut self.contexts[context].info;
        info.title = title.into();
        self.store.rename(&info.id, title).unwrap();
    }

    fn delete(&mut self, context: usize) {
        self.store.delete_context(&self.id(context)).unwrap();
        self.contexts.remove(context);
    }

    fn delete_first_turn(&mut self, context: usize) {
        let turn = self.id(context).turn(TurnIndex(0));
        self.store.delete_turn(&turn).unwrap();
        self.contexts[context].questions.remove(0);
        self.contexts
            .retain(|context| !context.questions.is_empty());
    }

    fn count(&self, sql: &str) -> u32 {
        let db = &self.store.connection;
        db.query_row(sql, [], |row| row.get(0)).unwrap()
    }

    /// The context and the turn of each hit.
    fn found(&self, typed: &str, within: Option<&str>) -> Vec<(String, Option<usize>)> {
        let hits = self.store.search(typed, within, u32::MAX).unwrap();
        let place = |hit: Hit| (hit.context.id, hit.turn.map(|(index, _)| index));
        hits.into_iter().map(place).collect()
    }

    /// What reading every title and question finds.
    fn expected(&self, typed: &str, within: Option<&str>) -> Vec<(String, Option<usize>)> {
        let matches = |text: &str| {
            typed
                .split(' ')
                .all(|word| text::find(text, word).is_some())
        };
        let mut titles = Vec::new();
        let mut turns = Vec::new();
        for Expected { info, questions } in &self.contexts {
            if within.is_none() && matches(&info.title) {
                titles.push((questions.last().unwrap().0, info.id.clone(), None));
            }
            for (index, (asked_at, text)) in questions.iter().enumerate() {
                if within.is_none_or(|id| id == info.id) && matches(text) {
                    turns.push((*asked_at, info.id.clone(), Some(index)));
                }
            }
        }
        [titles, turns]
            .into_iter()
            .flat_map(|hits| hits.into_iter().sorted().rev())
            .map(|(_, id, turn)| (id, turn))
            .collect()
    }

    fn assert_finds(&self, typed: &str, hits: usize) {
        let found = self.found(typed, None);
        assert_eq!(found, self.expected(typed, None), "{typed}");
        assert_eq!(found.len(), hits, "{typed}");
    }

    fn stripes(&self) -> Vec<Vec<u8>> {
        let sql = "SELECT slices FROM search_stripes ORDER BY id";
        let mut select = self.store.connection.prepare(sql).unwrap();
        let stripes = select.query_map([], |row| row.get(0)).unwrap();
        stripes.try_collect().unwrap()
    }
}

/// Six letters that differ from number to number.
fn word(number: usize) -> String {
    let scattered = (number + 1) * 2_654_435_761;
    let letter = |place: u32| char::from(b'a' + (scattered / 26_usize.pow(place) % 26) as u8);
    (0..6).map(letter).collect()
}

/// A text whose filter has about ten bytes for each word.
fn words(numbers: std::ops::Range<usize>) -> String {
    numbers.map(word).join(" ")
}

#[derive(Clone, Debug)]
enum Change {
    Begin {
        first_word: usize,
        is_long: bool,
    },
    Ask {
        context: prop::sample::Index,
        first_word: usize,
    },
    Rename(prop::sample::Index, usize),
    Delete(prop::sample::Index),
    DeleteFirstTurn(prop::sample::Index),
}

fn some_change() -> impl Strategy<Value = Change> {
    let context = any::<prop::sample::Index>;
    prop_oneof![
        10 => (0..60_usize, prop::bool::weighted(0.4))
            .prop_map(|(first_word, is_long)| Change::Begin { first_word, is_long }),
        10 => (context(), 0..60_usize)
            .prop_map(|(context, first_word)| Change::Ask { context, first_word }),
        1 => (context(), 0..60_usize).prop_map(|(context, word)| Change::Rename(context, word)),
        1 => context().prop_map(Change::Delete),
        1 => context().prop_map(Change::DeleteFirstTurn),
    ]
}

proptest! {
    #![proptest_config(Config {
        cases: 2,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    })]

    #[test]
    fn a_search_finds_what_reading_everything_would(
        changes in prop::collection::vec(some_change(), 600),
    ) {
        let mut model = Model::with_contexts(20);
        for change in changes {
            let count = model.contexts.len();
            match change {
                Change::Begin { first_word, is_long } => {
                    let text = words(first_word..first_word + if is_long { 40 } else { 2 });
                    model.begin(&format!("On {}", word(first_word / 2)), &text);
                }
                Change::Ask { context, first_word } => {
                    model.ask(context.index(count), &words(first_word..first_word + 2));
                }
                Change::Rename(context, number) => {
                    model.rename(context.index(count), &format!("Now {}", word(number)));
                }
                Change::Delete(context) => model.delete(context.index(count)),
                Change::DeleteFirstTurn(context) => model.delete_first_turn(context.index(count)),
            }
        }
        prop_assert!(model.count("SELECT count(*) FROM search_blocks") >= 2);

        let within = model.id(5);
        for typed in (0..60).step_by(3).map(word).chain([words(7..9), "now".into(), "q".into()]) {
            for within in [None, Some(within.as_str())] {
                let found = model.found(&typed, within);
                let expected = model.expected(&typed, within);
                prop_assert_eq!(found, expected, "{} in {:?}", typed, within);
            }
        }
    }
}

#[test]
fn a_rare_word_leaves_few_titles_and_texts_to_read_and_a_common_one_finds_them_all() {
    let model = Model::with_contexts(700);
    assert!(model.count("SELECT count(*) FROM search_filters") < 128);
    assert!(model.count("SELECT count(*) FROM contexts WHERE title_turn IS NULL") < 128);
    let probe = Probe::new(&word(3));
    assert!(
        Candidates::new(&model.store.connection, &probe)
            .unwrap()
            .count()
            < 5
    );

    model.assert_finds(&word(3), 1);
    model.assert_finds("heading3h", 1);
    model.assert_finds("asked", 700);
    model.assert_finds("heading", 700);
}

#[test]
fn a_deleted_turn_leaves_no_bit_in_its_block_and_another_takes_its_lane() {
    let with_first = |text: &str| {
        let mut model = Model::new();
        model.begin("", text);
        for _ in 1..64 {
            model.begin("", "Harmless words");
        }
        assert_eq!(model.count("SELECT count(*) FROM search_lanes"), 64);
        model
    };
    let mut secret = with_first("Takeover plans");
    let mut other = with_first("Weather report");
    assert_ne!(secret.stripes(), other.stripes());
    secret.delete(0);
    other.delete(0);
    assert_eq!(secret.stripes(), other.stripes());

    for _ in 0..64 {
        secret.begin("", "Different words");
    }
    assert_eq!(secret.count("SELECT max(lane) FROM search_lanes"), 126);
    secret.assert_finds("takeover", 0);
    secret.assert_finds("harmless", 63);
    secret.assert_finds("different", 64);
}

#[test]
fn a_block_goes_with_its_last_turn() {
    let mut model = Model::with_contexts(1);
    for _ in 0..70 {
        model.ask(0, "Once more");
    }
    assert!(!model.stripes().is_empty());
    model.delete(0);
    assert!(model.stripes().is_empty());
    assert_eq!(model.count("SELECT count(*) FROM search_blocks"), 0);
}

#[test]
fn a_lane_can_be_cleared_a_page_at_a_time_while_its_block_grows() {
    let mut model = Model::new();
    let add_contexts = |model: &mut Model, count| {
        for _ in 0..count {
            model.begin("", &words(0..300));
        }
    };
    add_contexts(&mut model, 40);
    let doomed = model.id(0);
    let clear_a_page = |model: &Model| {
        let db = &model.store.connection;
        let block = Block::of_turn(db, 1).unwrap()?;
        Some(clear_context(db, &block, &doomed, 1).unwrap())
    };
    assert!(clear_a_page(&model).is_some_and(|bytes| bytes < 4096));
    add_contexts(&mut model, 40);
    while clear_a_page(&model).is_some() {}

    let probe = Probe::new(&word(5));
    let block = Block::of_turn(&model.store.connection, 2).unwrap().unwrap();
    let lanes = block
        .matching_lanes(&model.store.connection, &probe)
        .unwrap();
    assert!(!lanes.contains(0));
    assert_eq!(model.found(&word(5), None).len(), 79);
}

#[test]
fn a_resumed_turn_and_its_title_are_found_once() {
    let mut model = Model::with_contexts(140);
    let turn = model.id(3).turn(TurnIndex(0));
    assert_eq!(
        model.count("SELECT count(*) FROM search_lanes WHERE turn = 4"),
        1
    );
    model.store.claim(&turn).unwrap().unwrap();
    model.assert_finds(&word(3), 1);
    model.assert_finds("heading3h", 1);
}

#[test]
fn a_damaged_block_hides_no_turn_and_stops_no_deletion() {
    for damage in [
        "DELETE FROM search_stripes",
        "UPDATE search_stripes SET slices = substr(slices, 2)",
        "UPDATE search_stripes SET slices = 7",
        "UPDATE search_blocks SET slice_len = 100000",
    ] {
        let mut model = Model::with_contexts(140);
        model.store.connection.execute_batch(damage).unwrap();
        model.assert_finds(&word(3), 1);
        model.delete(3);
        model.assert_finds("asked", 139);
    }
}

#[test]
fn a_damaged_lane_stops_no_search_and_no_deletion() {
    for damage in [
        "UPDATE search_lanes SET lane = -1 WHERE turn = 4",
        "DELETE FROM search_blocks WHERE id = (SELECT block FROM search_lanes WHERE turn = 4)",
    ] {
        let mut model = Model::with_contexts(140);
        let sql = format!("PRAGMA foreign_keys = OFF; {damage}; PRAGMA foreign_keys = ON");
        model.store.connection.execute_batch(&sql).unwrap();
        model.assert_finds(&word(139), 1);
        assert_eq!(model.found(&word(3), Some(model.id(3).as_str())).len(), 1);
        model.delete(3);
        assert_eq!(model.count("SELECT count(*) FROM turns"), 139);
    }
}

#[test]
fn a_number_is_found_from_a_block_however_its_digits_are_grouped() {
    let mut model = Model::new();
    for number in 0..140 {
        model.begin("", &format!("Plain 4{number:03}.43"));
        model.begin("", &format!("Sum $7,{number:03}.43"));
    }
    for (typed, context) in [("4,003.43", 6), ("4003.43", 6), ("7003", 7), ("$7,003", 7)] {
        let expected = [(model.id(context).to_string(), Some(0))];
        assert_eq!(model.found(typed, None), expected, "{typed}");
    }
}

#[test]
fn every_step_of_rebuilding_the_filters_leaves_each_turn_and_title_found_once() {
    let mut model = Model::with_contexts(140);
    // An askgrid of format 2 could index a turn again, and leave its lane as it was.
    let outdate = "UPDATE search_blocks SET filter_len = filter_len / 14 * 15;
                   UPDATE search_filters SET bits = zeroblob(30);
                   INSERT INTO search_filters VALUES (1, zeroblob(30));";
    model.store.connection.execute_batch(outdate).unwrap();
    let assert_found = |model: &Model| {
        for number in [3, 139] {
            model.assert_finds(&word(number), 1);
            model.assert_finds(&format!("heading{number}h"), 1);
        }
    };
    assert_found(&model);

    discard_outdated_filters(&model.store.connection).unwrap();
    assert!(model.stripes().is_empty());
    assert_found(&model);

    let turns = unfiltered_turns(&model.store.connection).unwrap();
    assert_eq!(turns.len(), 140);
    model.delete(70);
    for turns in turns.chunks(FILTERS_PER_BATCH) {
        rebuild_filters(&model.store.connection, turns).unwrap();
        gather(&model.store.connection).unwrap();
        assert_found(&model);
    }
    model.assert_finds("asked", 139);
    let probe = Probe::new(&word(3));
    let candidates = Candidates::new(&model.store.connection, &probe).unwrap();
    assert!(candidates.count() < 5);
}
