//! Reading a job's rows a page at a time. This runs no query.

use std::collections::HashSet;

use serde::Deserialize;

use super::client::Call;
use super::{Client, Error, JobReference};
use crate::a2a::Json;
use crate::table::Table;
use crate::table::read::{JobRows, WireRow};

const PAGE_ROWS: &str = "50000";
/// How long BigQuery may hold the call while the job is not done.
const WAIT_MILLISECONDS: &str = "10000";
/// A page may be empty and still have a next one, but not for ever.
const MAX_EMPTY_PAGES: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<'a> {
    job_complete: Option<bool>,
    schema: Option<Json>,
    total_rows: Option<String>,
    #[serde(borrow)]
    rows: Option<Vec<WireRow<'a>>>,
    page_token: Option<String>,
}

/// The rows of a job so far.
#[derive(Default)]
pub struct Download {
    /// The schema as it came, and the rows under it.
    rows: Option<(Json, JobRows)>,
    total_rows: Option<u64>,
    page_token: Option<String>,
    seen_tokens: HashSet<String>,
    empty_pages: usize,
}

/// Where a page has brought a download.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reached {
    JobNotDone,
    NextPage,
    End,
    /// No more rows fit in a table.
    Limit,
}

/// What a download comes to.
pub struct SavedRows {
    pub schema: Json,
    pub total_rows: Option<u64>,
    pub table: Table,
    pub lines: Vec<u8>,
}

impl Client<'_> {
    /// The text of the page that `download` needs next.
    pub async fn next_page(
        &self,
        job: &JobReference,
        download: &Download,
    ) -> Result<String, Error> {
        let mut query = job.parameters();
        query.extend([
            ("maxResults", PAGE_ROWS),
            ("timeoutMs", WAIT_MILLISECONDS),
            ("formatOptions.useInt64Timestamp", "true"),
            ("prettyPrint", "false"),
        ]);
        query.extend(
            download
                .page_token
                .as_deref()
                .map(|token| ("pageToken", token)),
        );
        let path = [&job.project_id, "queries", &job.job_id];
        self.text(&Call::get(&path, query)).await
    }
}

impl Download {
    /// Whether the job is known to be done.
    pub fn has_begun(&self) -> bool {
        self.rows.is_some()
    }

    pub fn len(&self) -> usize {
        self.rows.as_ref().map_or(0, |(_, rows)| rows.len())
    }

    pub fn total_rows(&self) -> Option<u64> {
        self.total_rows
    }

    pub fn add_page(&mut self, text: &str) -> Result<Reached, Error> {
        let malformed = |what: &str| Error::Malformed(what.into());
        let page: Page<'_> = serde_json::from_str(text)?;
        if page.job_complete == Some(false) {
            return Ok(Reached::JobNotDone);
        }
        if self.rows.is_none() {
            self.rows = page.schema.and_then(|schema| {
                let rows = JobRows::new(schema.text())?;
                Some((schema, rows))
            });
        }
        let (_, rows) = self
            .rows
            .as_mut()
            .ok_or_else(|| malformed("it names no columns"))?;
        let total_rows = page.total_rows.and_then(|total| total.parse().ok());
        self.total_rows = self.total_rows.or(total_rows);

        let new_rows = page.rows.unwrap_or_default();
        if !rows.extend(&new_rows) {
            return Ok(Reached::Limit);
        }
        self.empty_pages = if new_rows.is_empty() {
            self.empty_pages + 1
        } else {
            0
        };
        let fetched = rows.len() as u64;
        self.page_token = page.page_token.filter(|token| !token.is_empty());
        match (&self.page_token, self.total_rows) {
            (_, Some(total)) if fetched > total => Err(malformed("it has more rows than it says")),
            (None, Some(total)) if fetched < total => Err(malformed("its pages end too early")),
            (None, _) => Ok(Reached::End),
            (Some(token), _)
                if self.seen_tokens.contains(token) || self.empty_pages > MAX_EMPTY_PAGES =>
            {
                Err(malformed("its pages do not end"))
            }
            (Some(token), _) => {
                self.seen_tokens.insert(token.clone());
                Ok(Reached::NextPage)
            }
        }
    }

    /// Nothing if no page has come.
    pub fn finish(self) -> Option<SavedRows> {
        let (schema, rows) = self.rows?;
        let (table, lines) = rows.finish();
        Some(SavedRows {
            schema,
            total_rows: self.total_rows,
            table,
            lines,
        })
    }
}
