//! Naming a job, asking what it cost, and cancelling it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::Call;
use super::{Client, Error};
use crate::a2a::Json;
use crate::settings::ByteCount;

const OWN_PREFIX: &str = "askgrid_";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JobReference {
    pub project_id: String,
    pub job_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
}

impl JobReference {
    /// The job that a result names.
    pub fn of(job: Option<&Json>) -> Option<Self> {
        job?.read()
    }

    /// An id for a job of the user's own. `unique` tells it from every other.
    pub(super) fn own_id(unique: &str) -> String {
        format!("{OWN_PREFIX}{unique}")
    }

    /// Whether it is a query of the user's own, and not an agent's.
    pub fn is_own(&self) -> bool {
        self.job_id.starts_with(OWN_PREFIX)
    }

    pub(super) fn parameters(&self) -> Vec<(&'static str, &str)> {
        let location = self.location.as_deref();
        Vec::from_iter(location.map(|location| ("location", location)))
    }
}

/// What BigQuery says of a job. Whatever it leaves out is `None`.
#[derive(Clone, Debug)]
pub struct JobFacts {
    pub bytes_billed: Option<ByteCount>,
    pub bytes_processed: Option<ByteCount>,
    pub cache_hit: Option<bool>,
    /// Such as `SELECT`.
    pub statement: Option<String>,
    pub tables: Vec<String>,
    pub location: Option<String>,
}

impl JobFacts {
    pub(super) fn read(job: &Value) -> Self {
        let statistics = &job["statistics"];
        let query = &statistics["query"];
        let bytes = |count: &Value| count.as_str()?.parse().ok().map(ByteCount);
        let table_name = |table: &Value| {
            let parts = ["projectId", "datasetId", "tableId"];
            parts
                .map(|part| table[part].as_str().unwrap_or("?"))
                .join(".")
        };
        let tables = query["referencedTables"].as_array().into_iter().flatten();
        Self {
            bytes_billed: bytes(&query["totalBytesBilled"]),
            bytes_processed: bytes(&query["totalBytesProcessed"])
                .or(bytes(&statistics["totalBytesProcessed"])),
            cache_hit: query["cacheHit"].as_bool(),
            statement: query["statementType"].as_str().map(str::to_owned),
            tables: tables.map(table_name).collect(),
            location: job["jobReference"]["location"].as_str().map(str::to_owned),
        }
    }
}

impl Client<'_> {
    pub async fn job_facts(&self, job: &JobReference) -> Result<JobFacts, Error> {
        let path = [&job.project_id, "jobs", &job.job_id];
        let job = self.json(&Call::get(&path, job.parameters())).await?;
        Ok(JobFacts::read(&job))
    }

    pub async fn cancel(&self, job: &JobReference) -> Result<(), Error> {
        let path = [&job.project_id, "jobs", &job.job_id, "cancel"];
        let call = Call {
            query: job.parameters(),
            ..Call::post(&path, json!({}))
        };
        self.text(&call).await.map(drop)
    }
}
