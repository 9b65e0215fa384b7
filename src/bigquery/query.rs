//! A query of the user's own: its dry run, the guards that it must pass, and starting its job.

use std::fmt;

use reqwest::StatusCode;
use serde_json::{Value, json};

use super::client::Call;
use super::error::Refusal;
use super::{Client, Error, JobFacts, JobReference};
use crate::conversation::{Failure, Fault};
use crate::settings::ByteCount;
use crate::text;

const CAP_FLAG: &str = "--max-bytes";
/// How much of a line is quoted on either side of a mistake.
const QUOTED_REACH: usize = 34;

/// What follows `/bigquery`: perhaps `--max-bytes SIZE`, and then the SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryRequest<'a> {
    pub max_bytes: Option<ByteCount>,
    pub sql: &'a str,
}

impl<'a> QueryRequest<'a> {
    pub fn parse(arguments: &'a str) -> Result<Self, Failure> {
        let Some(rest) = arguments.strip_prefix(CAP_FLAG) else {
            return Ok(Self {
                max_bytes: None,
                sql: arguments,
            });
        };
        let rest = rest.trim_start_matches([' ', '=']);
        let (size, sql) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let max_bytes = size
            .parse()
            .map_err(|error| Failure::new(Fault::Setup, text::sentence(&error), ""))?;
        Ok(Self {
            max_bytes: Some(max_bytes),
            sql: sql.trim_start(),
        })
    }

    /// Says where in the SQL the mistake is, if `error` is one that BigQuery has found there.
    pub fn explain(&self, error: Error) -> Failure {
        let mut failure = Failure::from(error);
        let Some((line, column)) = Self::position_in(&failure) else {
            return failure;
        };
        failure.advice = format!("The mistake is at line {line}, column {column}:");
        if let Some(quoted) = self.sql.lines().nth(line - 1) {
            let first = column.saturating_sub(QUOTED_REACH + 1);
            let characters = || quoted.chars().skip(first);
            let before: String = characters().take(column - 1 - first).collect();
            let shown: String = characters().take(2 * QUOTED_REACH).collect();
            let indent = " ".repeat(text::width(&text::line(&before)));
            failure.advice += &format!("\n  {}\n  {indent}^", text::line(&shown));
        }
        failure
    }

    /// The line and column, from 1, in a message that ends as in `at [3:7]`.
    pub fn position_in(failure: &Failure) -> Option<(usize, usize)> {
        let (_, rest) = failure.message.rsplit_once(" at [")?;
        let (line, column) = rest.split_once(']')?.0.split_once(':')?;
        let position: (usize, usize) = (line.parse().ok()?, column.parse().ok()?);
        (position.0 > 0 && position.1 > 0).then_some(position)
    }
}

impl fmt::Display for QueryRequest<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(ByteCount(bytes)) = self.max_bytes {
            write!(formatter, "{CAP_FLAG} {bytes} ")?;
        }
        formatter.write_str(self.sql)
    }
}

/// Where a query runs and is billed.
#[derive(Clone, Debug)]
pub struct Place {
    pub project: String,
    /// BigQuery finds it from the tables if it is not known.
    pub location: Option<String>,
}

/// What a dry run says of a query, and the cap that it would run under.
#[derive(Clone, Debug)]
pub struct Estimate {
    pub place: Place,
    pub facts: JobFacts,
    pub cap: ByteCount,
}

impl Estimate {
    /// BigQuery runs any statement of any size, so these guards are the only ones.
    pub fn check(&self) -> Result<(), Failure> {
        let refuse = |message, advice| Err(Failure::new(Fault::Other, message, advice));
        let kind = match self.facts.statement.as_deref() {
            Some("SELECT") => None,
            Some(kind) => Some(format!("BigQuery takes this for a {kind}")),
            None => Some("BigQuery does not say what kind of statement this is".into()),
        };
        if let Some(kind) = kind {
            return refuse(
                format!("Only a single SELECT is run, and {kind}."),
                "Nothing was run.",
            );
        }
        match self.facts.bytes_processed {
            Some(bytes) if bytes > self.cap => refuse(
                format!(
                    "The query would read {bytes}, which is over the cap of {}.",
                    self.cap
                ),
                "Nothing was run. Read less, or raise the cap with --max-bytes SIZE before the SQL.",
            ),
            _ => Ok(()),
        }
    }

    /// `1.5 GB in example-project`.
    pub fn cost(&self) -> String {
        let project = &self.place.project;
        match self.facts.bytes_processed {
            Some(bytes) => format!("{bytes} in {project}"),
            None => format!("an amount that BigQuery does not state in {project}"),
        }
    }

    /// The job that would run it. BigQuery starts a job of one id only once.
    pub fn job(&self, unique: &str) -> JobReference {
        JobReference {
            project_id: self.place.project.clone(),
            job_id: JobReference::own_id(unique),
            location: self.facts.location.clone().or(self.place.location.clone()),
        }
    }
}

impl Client<'_> {
    /// This costs nothing.
    pub async fn dry_run(
        &self,
        sql: &str,
        place: Place,
        cap: ByteCount,
    ) -> Result<Estimate, Error> {
        let mut body = json!({
            "jobReference": { "projectId": place.project },
            "configuration": { "dryRun": true, "query": { "query": sql, "useLegacySql": false } },
        });
        if let Some(location) = &place.location {
            body["jobReference"]["location"] = location.as_str().into();
        }
        let facts = JobFacts::read(&self.insert(&place.project, body).await?);
        Ok(Estimate { place, facts, cap })
    }

    pub async fn start(&self, job: &JobReference, sql: &str, cap: ByteCount) -> Result<(), Error> {
        let query = json!({
            "query": sql,
            "useLegacySql": false,
            "maximumBytesBilled": cap.0.to_string(),
        });
        let body = json!({ "jobReference": job, "configuration": { "query": query } });
        match self.insert(&job.project_id, body).await {
            // An earlier try of this call got through, though its answer did not.
            Err(error) if error.has_status(StatusCode::CONFLICT) => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    /// A job that has failed at once comes back as a success, with its error inside.
    async fn insert(&self, project: &str, body: Value) -> Result<Value, Error> {
        let job: Value = self.json(&Call::post(&[project, "jobs"], body)).await?;
        let error = &job["status"]["errorResult"];
        match error["message"].as_str() {
            Some(message) => Err(Error::Refused(Refusal {
                status: StatusCode::BAD_REQUEST,
                reason: error["reason"].as_str().unwrap_or_default().to_owned(),
                message: message.to_owned(),
                retry_after: None,
            })),
            None => Ok(job),
        }
    }
}
