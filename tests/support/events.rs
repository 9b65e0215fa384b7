//! Cards, parts and events in Google's spelling, all in task `t1` of context `c1`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

pub fn card() -> Value {
    json!({
        "name": "Sales analyst",
        "description": "Answers questions about sales.",
        "version": "1.0",
        "protocolVersion": "0.3",
        "preferredTransport": "HTTP+JSON",
        "capabilities": { "streaming": true },
        "defaultInputModes": ["*/*"],
        "skills": [
            { "id": "sales", "name": "Sales", "examples": ["What is the revenue by region?"] },
        ],
    })
}

/// `base` with the members of `changes` laid over it, at any depth.
pub fn with(mut base: Value, changes: Value) -> Value {
    let (Some(members), Some(changed)) = (base.as_object_mut(), changes.as_object()) else {
        return changes;
    };
    for (key, change) in changed {
        let member = members.entry(key).or_insert(Value::Null);
        *member = with(member.take(), change.clone());
    }
    base
}

pub fn text(text: &str) -> Value {
    json!({ "text": text })
}

pub fn data(data: Value) -> Value {
    json!({ "data": { "data": data } })
}

pub fn file(name: &str, media_type: &str, bytes: impl AsRef<[u8]>) -> Value {
    let encoded = STANDARD.encode(bytes);
    json!({ "file": { "name": name, "mimeType": media_type, "fileWithBytes": encoded } })
}

pub fn link(name: &str, media_type: &str, url: &str) -> Value {
    json!({ "file": { "name": name, "mimeType": media_type, "fileWithUri": url } })
}

/// `part` with Google's tag, such as `result_data`.
pub fn tagged(sub_type: &str, part: Value) -> Value {
    with(
        part,
        json!({ "metadata": { "gda_message": { "subType": sub_type } } }),
    )
}

/// An empty text whose content is the tag's value, as `generated_sql` comes.
pub fn tagged_value(sub_type: &str, value: &str) -> Value {
    with(
        tagged(sub_type, text("")),
        json!({ "metadata": { "gda_message": { "value": value } } }),
    )
}

/// An agent's message, whose id follows from its parts.
pub fn message(parts: impl IntoIterator<Item = Value>) -> Value {
    let parts = Value::from_iter(parts);
    json!({ "messageId": id_of(&parts), "role": "ROLE_AGENT", "content": parts })
}

fn id_of(content: &Value) -> String {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    format!(
        "{:x}",
        BuildHasherDefault::<DefaultHasher>::default().hash_one(content.to_string())
    )
}

fn task_status(state: &str, parts: impl IntoIterator<Item = Value>) -> Value {
    let parts = Vec::from_iter(parts);
    let state = format!("TASK_STATE_{}", state.to_uppercase());
    if parts.is_empty() {
        json!({ "state": state })
    } else {
        json!({ "state": state, "message": message(parts) })
    }
}

/// A status update. `state` is `working`, `input_required` and so on.
pub fn status(state: &str, parts: impl IntoIterator<Item = Value>) -> Value {
    let status = task_status(state, parts);
    json!({ "statusUpdate": { "taskId": "t1", "contextId": "c1", "status": status } })
}

pub fn completed() -> Value {
    with(
        status("completed", []),
        json!({ "statusUpdate": { "final": true } }),
    )
}

/// An update that creates or replaces the artifact `id`.
pub fn artifact(id: &str, parts: impl IntoIterator<Item = Value>) -> Value {
    let artifact = json!({ "artifactId": id, "parts": Value::from_iter(parts) });
    json!({ "artifactUpdate": { "taskId": "t1", "contextId": "c1", "artifact": artifact } })
}

pub fn append(id: &str, parts: impl IntoIterator<Item = Value>) -> Value {
    with(
        artifact(id, parts),
        json!({ "artifactUpdate": { "append": true } }),
    )
}

pub fn last_chunk(update: Value) -> Value {
    with(update, json!({ "artifactUpdate": { "lastChunk": true } }))
}

/// A whole task, holding the artifacts of `updates`. It is also the body that answers
/// `message:send`.
pub fn task(state: &str, updates: impl IntoIterator<Item = Value>) -> Value {
    let artifacts = Value::from_iter(
        updates
            .into_iter()
            .map(|update| update["artifactUpdate"]["artifact"].clone()),
    );
    let status = task_status(state, []);
    json!({ "task": { "id": "t1", "contextId": "c1", "status": status, "artifacts": artifacts } })
}

/// An artifact of its own for `parts`, as Google sends each thing.
fn whole<const N: usize>(parts: [Value; N]) -> Value {
    last_chunk(artifact(&id_of(&json!(parts[..])), parts))
}

pub fn thought(title: &str, body: &str) -> Value {
    status(
        "working",
        [title, body].map(|words| tagged("thought", text(words))),
    )
}

pub fn answer(markdown: &str) -> Value {
    whole([tagged("final_response", text(markdown))])
}

pub fn sql(query: &str) -> Value {
    whole([tagged_value("generated_sql", query)])
}

pub fn result(name: &str, markdown_table: &str) -> Value {
    whole([
        tagged_value("result_name", name),
        tagged("result_data", text(markdown_table)),
    ])
}

pub fn chart(spec: Value) -> Value {
    whole([tagged("result_vega_config", data(spec))])
}

pub fn follow_ups(questions: &[&str]) -> Value {
    status(
        "working",
        questions
            .iter()
            .map(|question| tagged("followup_questions", text(question))),
    )
}

/// A whole turn: a thought, SQL, a table, its chart, prose and a follow-up.
pub fn revenue() -> Vec<Value> {
    let rows = [("West", 1730), ("North", 1200), ("South", 950)];
    let table: String = rows
        .iter()
        .map(|(region, total)| format!("| {region} | {total}.0 |\n"))
        .collect();
    let values = rows.map(|(region, total)| json!({ "region": region, "total_revenue": total }));
    let spec = json!({
        "mark": "bar",
        "data": { "values": values },
        "encoding": {
            "x": { "field": "region" },
            "y": { "field": "total_revenue", "type": "quantitative" },
        },
        "usermeta": { "data_result_name": "revenue_by_region" },
    });
    vec![
        thought("Reading the tables", "The orders table has what is needed."),
        sql("SELECT region, SUM(amount) AS total_revenue FROM orders GROUP BY region"),
        result(
            "revenue_by_region",
            &format!("| region | total\\_revenue |\n|:--|:--|\n{table}"),
        ),
        chart(spec),
        answer("West leads with 1,730."),
        follow_ups(&["How did West change by month?"]),
        completed(),
    ]
}
