//! `doctor`: everything that a question needs, checked in the order that it is needed.

use anyhow::anyhow;

use super::arguments::Target;
use super::exit::{self, Exit};
use super::{console, home, settings, target};
use crate::a2a::Card;
use crate::agent::{self, Agent, Link};
use crate::settings::{AgentChoice, Home, Settings};
use crate::store::{self, Store};
use crate::{net, text};

/// The findings so far, and the exit code of the first that was bad.
struct Checkup(Exit);

impl Checkup {
    /// Prints one finding, and passes on what a good one found.
    fn check<T>(
        &mut self,
        what: &str,
        finding: anyhow::Result<(T, String)>,
    ) -> anyhow::Result<Option<T>> {
        let (mark, detail, found) = match finding {
            Ok((found, detail)) => ("✓", detail, Some(found)),
            Err(error) => {
                self.0 = if self.0 == Exit::Done {
                    Exit::from(&error)
                } else {
                    self.0
                };
                ("✗", exit::describe(&error), None)
            }
        };
        console::print_text(&format!(
            "{mark} {what:12} {}\n",
            detail.replace('\n', &format!("\n{:15}", ""))
        ))?;
        Ok(found)
    }
}

pub async fn run(target: Target) -> anyhow::Result<Exit> {
    let (home, mut checkup) = (home()?, Checkup(Exit::Done));
    let settings = checkup.check("settings", check_settings(&home))?;
    let store = checkup.check("store", check_store(&home))?;
    let Some(settings) = settings else {
        return Ok(checkup.0);
    };
    let Some(agent) = checkup.check("agent", set_up(target, &settings, &home, store))? else {
        return Ok(checkup.0);
    };

    let link = agent.link().await.map_err(|trouble| agent.explain(trouble));
    let credentials = agent.check_credentials(link.as_deref().ok()).await;
    let is_signed = credentials.is_ok();
    checkup.check(
        "credentials",
        credentials.map(|name| ((), name)).map_err(Into::into),
    )?;
    match link {
        Ok(link) => {
            checkup.check("card", check_card(&agent, &link.card).await)?;
            checkup.check("reachable", check_reach(&agent, &link).await)?;
        }
        // Without credentials the card was not asked for, and that has been said.
        Err(_) if !is_signed => {}
        Err(failure) => _ = checkup.check::<()>("card", Err(failure.into()))?,
    }
    Ok(checkup.0)
}

fn check_settings(home: &Home) -> anyhow::Result<(Settings, String)> {
    let absent = if home.config.exists() {
        ""
    } else {
        " (not there, so the defaults apply)"
    };
    Ok((
        settings(home)?,
        format!("{}{absent}", home.config.display()),
    ))
}

fn check_store(home: &Home) -> anyhow::Result<(Store, String)> {
    let mut store = Store::open(&home.data)?;
    store.check_integrity()?;
    store.set_note("last checked", &chrono::Utc::now().to_rfc3339())?;
    Ok((store, home.data.join(store::FILE).display().to_string()))
}

fn set_up(
    target: Target,
    settings: &Settings,
    home: &Home,
    store: Option<Store>,
) -> anyhow::Result<(Agent, String)> {
    let remembered = |id| -> anyhow::Result<AgentChoice> {
        Ok(store
            .ok_or_else(|| anyhow!("the context cannot be read without the store"))?
            .context(id)?
            .agent)
    };
    let remembered = target.context.as_deref().map(remembered).transpose()?;
    let choice = target.choice(settings, remembered)?;
    let (address, token) = (
        settings.profile(&choice).address,
        agent::entrusted(target::token(), &choice, settings),
    );
    Ok((
        Agent::new(choice, settings, &home.data, token.as_ref())?,
        address,
    ))
}

async fn check_card(agent: &Agent, card: &Card) -> anyhow::Result<((), String)> {
    agent.check_extensions(card).await?;
    Ok((
        (),
        format!(
            "{}, with {}",
            text::line(&card.name),
            text::count(card.skills.len(), "skill")
        ),
    ))
}

async fn check_reach(agent: &Agent, link: &Link) -> anyhow::Result<((), String)> {
    agent.check_reach(link).await?;
    Ok((
        (),
        format!(
            "{} at {}",
            link.client.dialect().name(),
            net::origin(&link.client.interface().url)
        ),
    ))
}
