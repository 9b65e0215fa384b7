//! `doctor`: everything that a question needs, checked in the order that it is needed.

use anyhow::Context;

use super::arguments::Target;
use super::exit::{self, Exit};
use super::{console, home, open_store, settings, target};
use crate::a2a::Card;
use crate::agent::{self, Agent, Connection};
use crate::settings::{Home, Settings};
use crate::store::{self, Store};
use crate::{net, text};

/// What a check found when all was well, and the words to print about it.
struct Finding<T = ()> {
    value: T,
    detail: String,
}

impl From<String> for Finding {
    fn from(detail: String) -> Self {
        Self { value: (), detail }
    }
}

struct Checkup {
    /// The exit code of the first check that failed.
    exit: Exit,
}

impl Checkup {
    /// Prints the outcome of one check, and passes on what a good one found.
    fn report<T>(
        &mut self,
        subject: &str,
        outcome: anyhow::Result<Finding<T>>,
    ) -> anyhow::Result<Option<T>> {
        match outcome {
            Ok(finding) => {
                print_line('✓', subject, &finding.detail)?;
                Ok(Some(finding.value))
            }
            Err(error) => {
                self.report_failure(subject, &error)?;
                Ok(None)
            }
        }
    }

    fn report_failure(&mut self, subject: &str, error: &anyhow::Error) -> anyhow::Result<()> {
        if self.exit == Exit::Done {
            self.exit = Exit::from(error);
        }
        print_line('✗', subject, &exit::describe(error))
    }
}

fn print_line(mark: char, subject: &str, detail: &str) -> anyhow::Result<()> {
    let detail = detail.replace('\n', &format!("\n{:15}", ""));
    console::print_text(&format!("{mark} {subject:12} {detail}\n"))
}

pub async fn run(target: Target) -> anyhow::Result<Exit> {
    let home = home()?;
    let mut checkup = Checkup { exit: Exit::Done };
    let settings = checkup.report("settings", check_settings(&home))?;
    let store = checkup.report("store", check_store(&home))?;
    let Some(settings) = settings else {
        return Ok(checkup.exit);
    };
    let Some(agent) = checkup.report("agent", check_agent(target, &settings, &home, store))? else {
        return Ok(checkup.exit);
    };

    let connection = agent.connect().await.map_err(|error| agent.explain(error));
    let credentials = check_credentials(&agent, connection.as_deref().ok()).await;
    let has_credentials = checkup.report("credentials", credentials)?.is_some();
    match connection {
        Ok(connection) => {
            checkup.report("card", check_card(&agent, &connection.card).await)?;
            checkup.report("reachable", check_reach(&agent, &connection).await)?;
        }
        Err(failure) if has_credentials => checkup.report_failure("card", &failure.into())?,
        // Without credentials the card was not asked for, and that has been said.
        Err(_) => {}
    }
    Ok(checkup.exit)
}

fn check_settings(home: &Home) -> anyhow::Result<Finding<Settings>> {
    let mut detail = home.config.display().to_string();
    if !home.config.exists() {
        detail += " (not there, so the defaults apply)";
    }
    Ok(Finding {
        value: settings(home)?,
        detail,
    })
}

fn check_store(home: &Home) -> anyhow::Result<Finding<Store>> {
    let mut store = open_store(home)?;
    store.check_integrity()?;
    store.set_note("last checked", &chrono::Utc::now().to_rfc3339())?;
    let mut detail = home.data.join(store::FILE).display().to_string();
    if !store.can_scrub()? {
        detail += "\nThis build can leave a fragment of deleted text in the store. To avoid that,\n\
                   build it with LIBSQLITE3_FLAGS=SQLITE_ENABLE_DBPAGE_VTAB.";
    }
    Ok(Finding {
        value: store,
        detail,
    })
}

fn check_agent(
    target: Target,
    settings: &Settings,
    home: &Home,
    store: Option<Store>,
) -> anyhow::Result<Finding<Agent>> {
    let remembered = match &target.context {
        Some(id) => {
            let store = store.context("the context cannot be read without the store")?;
            Some(store.context(id.as_str())?.agent)
        }
        None => None,
    };
    let choice = target.choice(settings, remembered)?;
    let address = settings.profile(&choice).address;
    let token = agent::entrusted(target::token(), &choice, settings);
    Ok(Finding {
        value: Agent::new(choice, settings, &home.data, token.as_ref())?,
        detail: address,
    })
}

async fn check_credentials(
    agent: &Agent,
    connection: Option<&Connection>,
) -> anyhow::Result<Finding> {
    Ok(agent.check_credentials(connection).await?.into())
}

async fn check_card(agent: &Agent, card: &Card) -> anyhow::Result<Finding> {
    agent.check_extensions(card).await?;
    let skills = text::count(card.skills.len(), "skill");
    Ok(format!("{}, with {skills}", text::line(&card.name)).into())
}

async fn check_reach(agent: &Agent, connection: &Connection) -> anyhow::Result<Finding> {
    agent.check_reach(connection).await?;
    let origin = net::origin(&connection.client.interface().url);
    Ok(format!("{} at {origin}", connection.client.binding().name()).into())
}
