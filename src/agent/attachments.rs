//! Reading what the user attaches to a question, and checking that the agent takes it.

use std::path::Path;

use anyhow::{Context, ensure};
use itertools::Itertools;
use serde_json::Value;
use url::Url;

use crate::a2a::{Card, framing};
use crate::conversation::{Attachment, Failure, Fault};
use crate::{files, limits, net};

/// What a path begins with for its JSON to go as a data part.
pub const DATA: &str = "data:";

/// Reads a URL as a link, `data:FILE` as a JSON data part, and any other file as its bytes.
pub fn attachment(typed: &str) -> anyhow::Result<Attachment> {
    if typed.contains("://") {
        link(typed)
    } else if let Some(path) = typed.strip_prefix(DATA) {
        data(&files::expand(path))
    } else {
        file(&files::expand(typed))
    }
}

pub fn check_attachment(card: &Card, attachment: &Attachment) -> Result<(), Failure> {
    let media_type = attachment.media_type();
    if card.accepts(media_type) {
        return Ok(());
    }
    let message = format!(
        "{} is {media_type}, which the agent does not take.",
        attachment.name()
    );
    let advice = format!("It takes {}.", card.input_modes().unique().join(", "));
    Err(Failure::new(Fault::Setup, message, advice))
}

fn link(typed: &str) -> anyhow::Result<Attachment> {
    let url = Url::parse(typed.trim()).with_context(|| format!("{typed:?} is not a URL"))?;
    ensure!(
        !net::has_user(&url),
        "a link is saved and exported with its question, so it may hold no password"
    );
    let name = files::safe_name(url.path());
    Ok(Attachment::Link {
        media_type: guess_media_type(&name),
        name,
        url: url.into(),
    })
}

fn data(path: &Path) -> anyhow::Result<Attachment> {
    let name = file_name(path);
    let json = files::read_text(path, limits::ATTACHMENT)?;
    framing::check_shape(&json)?;
    let value: Value =
        serde_json::from_str(&json).with_context(|| format!("{name} is not JSON"))?;
    ensure!(
        value.is_object(),
        "{name} is not a JSON object, which a data part must be; attach it as a file"
    );
    Ok(Attachment::Data { name, json })
}

fn file(path: &Path) -> anyhow::Result<Attachment> {
    let name = file_name(path);
    let bytes = files::read(path, limits::ATTACHMENT)?;
    Ok(Attachment::File {
        media_type: guess_media_type(&name),
        name,
        bytes: bytes.into(),
    })
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn guess_media_type(name: &str) -> String {
    mime_guess::from_path(name)
        .first_or_octet_stream()
        .to_string()
}
