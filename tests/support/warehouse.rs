//! An agent whose answer is cut, on one server with the BigQuery that holds all of its rows.

use serde_json::{Value, json};

use super::events::*;
use super::{Home, Reply, Request, Server};

pub const SQL: &str = "SELECT id, region\nFROM `p.shop.orders`";
pub const ROWS: usize = 25;
const PAGE: usize = 10;

/// `intercept` answers a call to BigQuery in place of the usual reply, if it wants to.
pub fn server(
    home: &Home,
    intercept: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static,
) -> Server {
    let dataset = json!({
        "uri": "https://example.test/bq-dataset/v1",
        "params": { "table_info": ["p.shop.orders"] },
    });
    let card = with(
        card(),
        json!({ "capabilities": { "extensions": [dataset] } }),
    );
    let server = Server::with_card(card, move |request| {
        if request.message().is_object() {
            Reply::array(cut_answer())
        } else {
            intercept(request).unwrap_or_else(|| Reply::json(usual_body(request)))
        }
    });
    let settings = format!("[google]\nbigquery_endpoint = \"{}\"\n", server.origin());
    home.write("config.toml", settings);
    server
}

fn cut_answer() -> Vec<Value> {
    let job = json!({ "projectId": "p", "jobId": "job_1", "location": "EU" });
    vec![
        thought("Done", &format!("Query returned {ROWS} rows in 1.20s.")),
        sql(SQL),
        artifact("job", [tagged("big_query_job", data(job))]),
        result(
            "orders",
            "| id | region |\n|--|--|\n| 0.0 | West |\n| 1.0 | West |\n",
        ),
        completed(),
    ]
}

pub fn is_page(request: &Request) -> bool {
    request.path().contains("/queries/")
}

pub fn is_second_page(request: &Request) -> bool {
    request.parameter("pageToken") == Some(PAGE.to_string())
}

/// Whether it starts a job that is billed.
pub fn is_start(request: &Request) -> bool {
    request.path().ends_with("/jobs") && request.json()["configuration"]["dryRun"] != true
}

pub fn starts(server: &Server) -> Vec<Value> {
    let requests = server.requests().into_iter().filter(is_start);
    requests.map(|request| request.json()).collect()
}

/// A query of `events` is said to read 4 TB, and any other 1.5 GB.
pub fn usual_body(request: &Request) -> Value {
    if is_page(request) {
        return page(request);
    }
    if request.path().contains("/dataAgents/") {
        return definition();
    }
    if request.path().ends_with("/tables/orders") {
        let column = json!({ "name": "net_amount", "type": "NUMERIC", "description": "In euros" });
        return json!({ "schema": { "fields": [column] } });
    }
    let body = request.json();
    let sql = body["configuration"]["query"]["query"]
        .as_str()
        .unwrap_or(SQL);
    let bytes = if sql.contains("events") {
        "4000000000000"
    } else {
        "1500000000"
    };
    let query = json!({
        "statementType": sql.split(' ').next(),
        "totalBytesProcessed": bytes,
        "totalBytesBilled": bytes,
        "cacheHit": false,
        "referencedTables": [{ "projectId": "p", "datasetId": "shop", "tableId": "orders" }],
    });
    json!({ "statistics": { "query": query }, "status": { "state": "DONE" } })
}

fn page(request: &Request) -> Value {
    let first = request
        .parameter("pageToken")
        .map_or(0, |token| token.parse().unwrap());
    let end = ROWS.min(first + PAGE);
    let row = |id: usize| json!({ "f": [{ "v": id.to_string() }, { "v": "West" }] });
    let fields =
        json!([{ "name": "id", "type": "INTEGER" }, { "name": "region", "type": "STRING" }]);
    json!({
        "jobComplete": true,
        "schema": { "fields": fields },
        "totalRows": ROWS.to_string(),
        "rows": Value::from_iter((first..end).map(row)),
        "pageToken": (end < ROWS).then(|| end.to_string()),
    })
}

fn definition() -> Value {
    let table = json!({ "projectId": "p", "datasetId": "shop", "tableId": "orders" });
    let credentials = json!({ "oauth": { "secret": { "clientSecret": "looker-secret" } } });
    let context = json!({
        "systemInstruction": "Leave out test orders.",
        "glossaryTerms": [{ "displayName": "Revenue", "description": "Before refunds." }],
        "exampleQueries": [{ "naturalLanguageQuestion": "Which orders?", "sqlQuery": SQL }],
        "datasourceReferences": {
            "bq": { "tableReferences": [table] },
            "looker": { "credentials": credentials },
        },
    });
    json!({ "dataAnalyticsAgent": { "publishedContext": context } })
}
