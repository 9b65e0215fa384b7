//! The effects on the user's files: reading, completing, exporting, saving and opening them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use tokio::sync::mpsc::UnboundedSender;

use crate::a2a::FileContent;
use crate::app::effect::{Export, Subject};
use crate::app::event::Event;
use crate::artifact::File;
use crate::artifact::local::LoadRequest;
use crate::conversation::ContextId;
use crate::export::Exporter;
use crate::settings::AgentChoice;
use crate::workspace::{Extract, Workspace, compute};
use crate::{agent, files, limits, net, table, text};

/// What another program only shows. Anything else from an agent might be run, so it is not opened.
const SAFE_TO_OPEN: [&str; 12] = [
    "png", "jpg", "jpeg", "gif", "webp", "pdf", "txt", "md", "json", "xlsx", "docx", "pptx",
];
/// How often the user is told how far a download or an export has come.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub fn attach(context: ContextId, source: &str) -> anyhow::Result<Event> {
    Ok(Event::Attached(context, agent::attachment(source)?))
}

/// A workbook that cannot be read has no sheets here. Loading it will say why.
pub fn list_sheets(context: ContextId, request: LoadRequest) -> Event {
    let bytes = files::read(&files::expand(&request.path), limits::LOAD);
    Event::Sheets {
        context,
        request,
        sheets: table::read::sheet_names(&bytes.unwrap_or_default()),
    }
}

pub fn complete(typed: String) -> Event {
    let (prefix, path) = match typed.strip_prefix(agent::DATA) {
        Some(path) => (agent::DATA, path),
        None => ("", typed.as_str()),
    };
    let paths = files::completions(path);
    let candidates = paths.iter().map(|path| format!("{prefix}{path}")).collect();
    Event::Completions { typed, candidates }
}

pub async fn export(
    workspace: Arc<Workspace>,
    export: Export,
    sender: UnboundedSender<Event>,
) -> anyhow::Result<Event> {
    if !export.overwrite && export.path.exists() {
        return Ok(Event::WouldOverwrite(export));
    }
    let Export { path, subject, .. } = export;
    let written = format!("Wrote {}.", std::path::absolute(&path)?.display());
    let mut reported_at = Instant::now();
    let progress = move |number, total| {
        if reported_at.elapsed() > PROGRESS_INTERVAL {
            reported_at = Instant::now();
            let _ = sender.send(Event::note(format!("Writing {number} of {total}…")));
        }
    };
    let extract = Extract {
        is_starred: matches!(subject, Subject::WriteUp(_)),
        ..Extract::default()
    };
    match subject {
        Subject::Context(info) | Subject::WriteUp(info) => {
            workspace
                .export_extract(*info, &extract, &path, progress)
                .await?;
        }
        Subject::Result {
            mut result,
            view,
            options,
        } => {
            let exporter = Exporter::of(&path)?;
            let write = move || {
                result.table = view.map(|view| view.to_table());
                files::write(&path, |out| exporter.write(&result, options, out))
            };
            compute(write).await?;
        }
    }
    Ok(Event::note(written))
}

/// Saves an agent's file in the working folder, and opens it if that is wanted and safe.
pub async fn save(
    workspace: Arc<Workspace>,
    agent: AgentChoice,
    file: Arc<File>,
    open: bool,
    sender: UnboundedSender<Event>,
) -> anyhow::Result<Event> {
    let saved = save_as_new(&workspace, &agent, &file, &sender).await;
    let path = saved.with_context(|| format!("cannot save {}", file.name))?;
    let shown = path.display();
    if !open {
        return Ok(Event::note(format!("Saved {shown}.")));
    }
    if !is_safe_to_open(&path) {
        return Ok(Event::note(format!(
            "Saved {shown}, but did not open it: a file of that kind can run code."
        )));
    }
    open::that_detached(&path).with_context(|| format!("saved {shown}, but cannot open it"))?;
    Ok(Event::note(format!("Saved and opened {shown}.")))
}

/// Returns the path that the file got, which overwrites nothing.
async fn save_as_new(
    workspace: &Workspace,
    agent: &AgentChoice,
    file: &File,
    sender: &UnboundedSender<Event>,
) -> anyhow::Result<PathBuf> {
    let path = std::path::absolute(files::safe_name(&file.name))?;
    let mut scratch = files::scratch(&path)?;
    match &file.content {
        FileContent::Undecodable => bail!("its bytes are not valid base64"),
        FileContent::Bytes(bytes) => scratch.write_all(bytes)?,
        FileContent::Link(url) => {
            let report = |progress: &str| {
                let _ = sender.send(Event::note(format!("Downloading {}{progress}", file.name)));
            };
            report("…");
            let response = workspace.agent(agent)?.download(url).await?;
            download(response, &mut scratch, report).await?;
        }
    }
    Ok(files::keep_as_new(scratch, &path)?)
}

async fn download(
    mut response: reqwest::Response,
    out: &mut impl Write,
    report: impl Fn(&str),
) -> anyhow::Result<()> {
    let of_total = match response.content_length() {
        Some(total) => format!(" of {}", text::size(total as usize)),
        None => String::new(),
    };
    let mut received = 0;
    let mut reported_at = Instant::now();
    loop {
        let chunk = tokio::time::timeout(net::REQUEST_TIMEOUT, response.chunk()).await?;
        let Some(chunk) = chunk.map_err(reqwest::Error::without_url)? else {
            return Ok(());
        };
        out.write_all(&chunk)?;
        received += chunk.len();
        limits::DOWNLOAD.check(received)?;
        if reported_at.elapsed() > PROGRESS_INTERVAL {
            reported_at = Instant::now();
            report(&format!(": {}{of_total}", text::size(received)));
        }
    }
}

fn is_safe_to_open(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    SAFE_TO_OPEN
        .iter()
        .any(|safe| extension.eq_ignore_ascii_case(safe))
}

/// Only a failure is worth an event.
pub fn browse(url: &str) -> anyhow::Result<Option<Event>> {
    open::that_detached(url).with_context(|| format!("cannot open {url}"))?;
    Ok(None)
}
