//! Reading the pages of a BigQuery job into a turn, until they end, fail or are stopped.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::journal::Journal;
use super::{Workspace, compute};
use crate::artifact::JobResult;
use crate::bigquery::{Client, Download, Error, JobReference, Reached};
use crate::conversation::{Failure, Fault};
use crate::{limits, text};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);
pub(super) const FETCH_LATER: &str =
    "`/fetch` or `askgrid fetch` reads the job's rows later, with no new query.";

pub(super) enum Ending {
    /// All rows came, or all that can be waited for or kept.
    Done(Result<(), Failure>),
    Stopped {
        may_run: bool,
    },
    Failed(Error),
}

/// Reading one job's rows into a turn.
pub(super) struct Reading<'a, 'j> {
    client: &'a Client<'a>,
    job: &'a JobReference,
    journal: &'a mut Journal<'j>,
    stop: &'a CancellationToken,
    /// When a job that is not done is no longer waited for.
    patience: Duration,
    download: Download,
    progress_due: Instant,
}

impl<'a, 'j> Reading<'a, 'j> {
    pub fn new(
        workspace: &Workspace,
        client: &'a Client<'a>,
        job: &'a JobReference,
        journal: &'a mut Journal<'j>,
        stop: &'a CancellationToken,
    ) -> Self {
        Self {
            client,
            job,
            journal,
            stop,
            patience: workspace.settings().idle_timeout(),
            download: Download::default(),
            progress_due: Instant::now(),
        }
    }

    /// However it ends, the rows so far are recorded.
    pub async fn run(mut self, mut result: JobResult) -> Ending {
        let ending = self.read_pages().await;
        result.is_whole = matches!(ending, Ending::Done(Ok(())));
        let download = self.download;
        let (record, table) = compute(move || match download.finish() {
            Some(rows) => {
                result.schema = Some(rows.schema);
                result.total_rows = rows.total_rows;
                (result.to_record(rows.lines), Some(rows.table))
            }
            None => (result.to_record(Vec::new()), None),
        })
        .await;
        self.journal.record_local(record, table);
        ending
    }

    async fn read_pages(&mut self) -> Ending {
        let began = Instant::now();
        loop {
            let page = self.client.next_page(self.job, &self.download);
            let text = match self.stop.run_until_cancelled(page).await {
                Some(Ok(text)) => text,
                Some(Err(error)) => return Ending::Failed(error),
                None => {
                    let may_run = !self.download.has_begun();
                    return Ending::Stopped { may_run };
                }
            };
            match self.add_page(text).await {
                Ok(Reached::End) => return Ending::Done(Ok(())),
                Ok(Reached::NextPage) => self.report(self.fetched()).await,
                Ok(Reached::JobNotDone) if began.elapsed() < self.patience => {
                    self.report("Waiting for the job".into()).await;
                    sleep(POLL_INTERVAL).await;
                }
                Ok(Reached::JobNotDone) => {
                    let message =
                        format!("The job is not done after {} s.", self.patience.as_secs());
                    return Ending::Done(Err(Failure::new(Fault::Cut, message, FETCH_LATER)));
                }
                Ok(Reached::Limit) => {
                    let message = format!("The job's rows are {}.", limits::LOAD);
                    let advice = "The first of them are kept. Filter or sum them on BigQuery.";
                    return Ending::Done(Err(Failure::new(Fault::Other, message, advice)));
                }
                Err(error) => return Ending::Failed(error),
            }
        }
    }

    async fn add_page(&mut self, text: String) -> Result<Reached, Error> {
        let mut download = std::mem::take(&mut self.download);
        let (download, reached) = compute(move || {
            let reached = download.add_page(&text);
            (download, reached)
        })
        .await;
        self.download = download;
        reached
    }

    fn fetched(&self) -> String {
        let fetched = self.download.len();
        match self.download.total_rows() {
            Some(total) => {
                let fetched = text::group_digits(&fetched.to_string());
                format!(
                    "Fetched {fetched} of {}",
                    text::count(total as usize, "row")
                )
            }
            None => format!("Fetched {}", text::count(fetched, "row")),
        }
    }

    async fn report(&mut self, progress: String) {
        if Instant::now() < self.progress_due {
            return;
        }
        self.progress_due = Instant::now() + PROGRESS_INTERVAL;
        // A command prints only the first words of each wait, so each report is a wait of its own.
        self.journal.pause(None).await;
        self.journal.pause(Some(&progress)).await;
    }
}
