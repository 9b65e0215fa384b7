//! An exported context: what parses is written back the same, and each of its turns can be read.
#![no_main]

use askgrid::artifact::Turn;
use askgrid::store::archive::Archive;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(archive) = Archive::parse(text) else {
        return;
    };
    let mut written = Vec::new();
    archive.write(&mut written).unwrap();
    assert_eq!(
        Archive::parse(str::from_utf8(&written).unwrap()).unwrap(),
        archive
    );
    for log in archive.turns {
        log.question.title();
        askgrid_fuzz::check_turn(&Turn::from(log));
    }
});
