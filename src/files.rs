//! The user's files: reading what they bring, and writing so that nothing is half there or lost.

use std::fmt::Display;
use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use tempfile::NamedTempFile;

use crate::limits::Limit;

/// A typed path, without the quotes that a drag-and-drop adds and with `~` as the home folder.
pub fn expand(typed: &str) -> PathBuf {
    let typed = typed.trim().trim_matches(['"', '\'']);
    match (typed.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => typed.into(),
    }
}

/// The paths that begin with `typed`, spelt as it is. Folders end in a slash.
pub fn completions(typed: &str) -> Vec<String> {
    let name_start = typed.rfind(std::path::is_separator).map_or(0, |at| at + 1);
    let (folder, start) = typed.split_at(name_start);
    let listed = if folder.is_empty() { "." } else { folder };
    let Ok(entries) = std::fs::read_dir(expand(listed)) else {
        return Vec::new();
    };
    let mut paths = Vec::new();
    for entry in entries.flatten() {
        let Ok(name) = entry.file_name().into_string() else {
            continue;
        };
        let is_hidden = name.starts_with('.') && start.is_empty();
        if name.starts_with(start) && !is_hidden {
            let slash = if entry.path().is_dir() { "/" } else { "" };
            paths.push(format!("{folder}{name}{slash}"));
        }
    }
    paths.sort();
    paths
}

pub fn read(path: &Path, limit: Limit) -> anyhow::Result<Vec<u8>> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let length = file
        .metadata()
        .map_or(0, |metadata| metadata.len() as usize);
    read_from(file, length, path.display(), limit)
}

/// `length` is the expected one. With it, a large file takes no more memory than its size.
fn read_from(
    source: impl Read,
    length: usize,
    name: impl Display,
    limit: Limit,
) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(limit.most()) + 1);
    source
        .take(limit.most() as u64 + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    limit
        .check(bytes.len())
        .map_err(|limit| anyhow!("{name} is {limit}"))?;
    Ok(bytes)
}

pub fn read_text(path: &Path, limit: Limit) -> anyhow::Result<String> {
    decode(&read(path, limit)?, path.display())
}

pub fn text_from(source: impl Read, name: &str, limit: Limit) -> anyhow::Result<String> {
    decode(&read_from(source, 0, name, limit)?, name)
}

pub fn decode(bytes: &[u8], name: impl Display) -> anyhow::Result<String> {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    ensure!(
        !had_errors && !text.contains('\0'),
        "{name} is not UTF-8 text; save it with that encoding"
    );
    Ok(text.into_owned())
}

/// A file beside `path` that vanishes unless it is persisted. It is owner-only.
pub fn scratch(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    // The error would name the scratch file, which means nothing to the user.
    NamedTempFile::new_in(folder).map_err(|error| error.kind().into())
}

/// The file that writing `path` would replace, and a scratch file to take its place.
fn prepare(path: &Path) -> anyhow::Result<(PathBuf, NamedTempFile)> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    ensure!(
        target.is_file() || !target.exists(),
        "it is not a plain file"
    );
    let file = scratch(&target).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => anyhow!("its folder does not exist"),
        _ => error.into(),
    })?;
    Ok((target, file))
}

pub fn check_writable(path: &Path) -> anyhow::Result<()> {
    prepare(path)
        .map(drop)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Writes `path` whole or not at all.
pub fn write(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let attempt = || {
        let (target, file) = prepare(path)?;
        let mut out = BufWriter::new(file.as_file());
        fill(&mut out)?;
        out.into_inner()
            .map_err(io::IntoInnerError::into_error)?
            .sync_all()?;
        file.persist(&target)
            .map(drop)
            .map_err(|error| anyhow!(error.error))
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// A name from an agent, as a file name that chooses no folder and hides nothing.
pub fn safe_name(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let tame = |c: char| {
        if c.is_alphanumeric() || "._- ".contains(c) {
            c
        } else {
            '_'
        }
    };
    let name: String = last
        .trim_start_matches(['.', '-', ' '])
        .chars()
        .map(tame)
        .collect();
    let name = &name[name.ceil_char_boundary(name.len().saturating_sub(120))..];
    if name.is_empty() {
        "file".into()
    } else {
        name.trim_start_matches('.').into()
    }
}

/// Keeps `file` as `path`, or under a numbered name if that is taken.
pub fn keep_as_new(mut file: NamedTempFile, path: &Path) -> io::Result<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let mut candidate = path.to_owned();
    let mut number = 1;
    loop {
        match file.persist_noclobber(&candidate) {
            Ok(_) => return Ok(candidate),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
            Err(other) => return Err(other.error),
        }
        number += 1;
        candidate.set_file_name(format!("{stem}-{number}{extension}"));
    }
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file to append to, creating it owner-only.
pub fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}
