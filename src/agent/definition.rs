//! What one of Google's data agents has been told: its instructions, glossary, queries and tables.
//!
//! A definition can hold credentials. Only the members that are named here are read, and none of
//! it is saved.

use futures_util::{StreamExt, stream};
use serde::Deserialize;

use super::Agent;
use super::connection::DocumentKind;
use super::sections::{Lines, Section, join_filled};
use crate::a2a::Card;
use crate::conversation::{Failure, Fault};
use crate::limits::Limit;
use crate::net;
use crate::settings::{ByteCount, Settings};

const LIMIT: Limit = Limit::Bytes("an agent's definition", 16 << 20);
/// Each table costs a request.
const MAX_DESCRIBED_TABLES: usize = 50;
const CONCURRENT_REQUESTS: usize = 8;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Resource {
    data_analytics_agent: Contexts,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Contexts {
    published_context: Definition,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Definition {
    system_instruction: String,
    glossary_terms: Vec<Term>,
    example_queries: Vec<Example>,
    datasource_references: Sources,
    options: Options,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Term {
    display_name: String,
    description: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Example {
    natural_language_question: String,
    sql_query: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Sources {
    bq: Tables,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tables {
    table_references: Vec<TableDefinition>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TableDefinition {
    project_id: String,
    dataset_id: String,
    table_id: String,
    /// What the agent's owner says of the table, to which BigQuery's own schema is added.
    schema: Schema,
    /// Why BigQuery's schema could not be had.
    #[serde(skip)]
    problem: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Schema {
    description: String,
    fields: Vec<Field>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Field {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    description: String,
    #[serde(alias = "subfields")]
    fields: Vec<Field>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Options {
    datasource: SourceOptions,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SourceOptions {
    big_query_max_billed_bytes: Option<String>,
}

impl Agent {
    /// Nothing for an agent that is not one of Google's data agents.
    pub(crate) async fn definition(
        &self,
        card: &Card,
        settings: &Settings,
    ) -> Result<Option<Definition>, Failure> {
        let is_googles = self.signer.uses_google() || !card.dataset().tables.is_empty();
        let Some((name, root)) = self.resource() else {
            return Ok(None);
        };
        if !is_googles || !name.path.contains("/dataAgents/") {
            return Ok(None);
        }
        let url = net::below(&root, &format!("v1/{}", name.path));
        let document = self.fetch(url, DocumentKind::Other(LIMIT)).await;
        let document = document.map_err(|error| self.explain(error))?;
        // The parser's own message would quote what it stumbled on.
        let resource: Resource = serde_json::from_str(&document.text)
            .map_err(|_| Failure::new(Fault::Other, "The definition is malformed.", ""))?;
        let mut definition = resource.data_analytics_agent.published_context;

        let tables = &mut definition.datasource_references.bq.table_references;
        let described = tables.iter_mut().take(MAX_DESCRIBED_TABLES);
        let requests: Vec<_> = described
            .map(|table| self.describe(table, settings))
            .collect();
        stream::iter(requests)
            .for_each_concurrent(CONCURRENT_REQUESTS, |request| request)
            .await;
        Ok(Some(definition))
    }

    async fn describe(&self, table: &mut TableDefinition, settings: &Settings) {
        match self.columns_of(table, settings).await {
            Ok(columns) => table.schema.add(columns),
            Err(failure) => table.problem = Some(failure.message),
        }
    }

    async fn columns_of(
        &self,
        table: &TableDefinition,
        settings: &Settings,
    ) -> Result<Vec<Field>, Failure> {
        let schema = self.bigquery(settings)?.table_schema(table.path()).await?;
        let schema =
            Schema::deserialize(schema).map_err(|error| Failure::new(Fault::Other, error, ""))?;
        Ok(schema.fields)
    }
}

impl Schema {
    /// Takes in BigQuery's columns. The owner's description of one wins, as it does for the agent.
    fn add(&mut self, mut columns: Vec<Field>) {
        for own in self.fields.drain(..) {
            match columns.iter_mut().find(|column| column.name == own.name) {
                Some(_) if own.description.is_empty() => {}
                Some(column) => column.description = own.description,
                None => columns.push(own),
            }
        }
        self.fields = columns;
    }
}

impl TableDefinition {
    fn path(&self) -> [&str; 3] {
        [&self.project_id, &self.dataset_id, &self.table_id]
    }

    fn section(&self) -> Section {
        let mut lines = Lines::describing(&self.schema.description);
        add_columns(&mut lines, "", &self.schema.fields);
        if let Some(problem) = &self.problem {
            lines.add("", format!("Its columns could not be read. {problem}"));
        }
        (format!("Table: {}", self.path().join(".")), lines.0)
    }
}

fn add_columns(lines: &mut Lines, parent: &str, fields: &[Field]) {
    for field in fields {
        let name = format!("{parent}{}", field.name);
        let facts = [&name, &field.kind, &field.description];
        lines.add("column", join_filled(&facts, " · "));
        add_columns(lines, &format!("{name}."), &field.fields);
    }
}

impl Definition {
    fn tables(&self) -> &[TableDefinition] {
        &self.datasource_references.bq.table_references
    }

    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        let fields = self.tables().iter().flat_map(|table| &table.schema.fields);
        fields.map(|field| field.name.as_str())
    }

    pub fn sections(&self) -> Vec<Section> {
        let mut instructions = Lines::describing(&self.system_instruction);
        let cap = self
            .options
            .datasource
            .big_query_max_billed_bytes
            .as_deref();
        if let Some(cap) = cap.and_then(|cap| cap.parse::<ByteCount>().ok()) {
            instructions.add("", format!("Each of its queries may bill at most {cap}."));
        }
        let mut glossary = Lines::default();
        for term in &self.glossary_terms {
            glossary.add("", format!("{}: {}", term.display_name, term.description));
        }
        let mut sections = vec![
            ("Instructions".to_owned(), instructions.0),
            ("Glossary".to_owned(), glossary.0),
        ];
        sections.retain(|(_, lines)| !lines.is_empty());
        for example in &self.example_queries {
            let title = format!("Verified query: {}", example.natural_language_question);
            sections.push((title, Lines::describing(&example.sql_query).0));
        }
        sections.extend(self.tables().iter().map(TableDefinition::section));
        sections
    }
}
