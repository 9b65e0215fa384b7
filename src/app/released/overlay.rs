//! The overlays.

use super::message::{Export, Subject};
use crate::app::overlays::picker::Picker;
use crate::app::overlays::prompt::Remark;
use crate::app::overlays::{confirm, prompt, state};
use crate::app::scroll::Scroll;
use crate::app::text_box::TextBox;
use crate::store::ContextInfo;

#[derive(Debug)]
pub enum Overlay {
    Prompt(Box<Prompt>),
    Confirm(Decision),
    Picker(Box<Picker>),
    Help(Scroll),
    Card { raw: bool, scroll: Scroll },
}

impl Overlay {
    /// Hands back an overlay that has no form here.
    pub(super) fn of(overlay: state::Overlay) -> Result<Self, state::Overlay> {
        match overlay {
            state::Overlay::Prompt(prompt) => match Purpose::of(&prompt.purpose) {
                Some(purpose) => Ok(Self::Prompt(Box::new(Prompt {
                    purpose,
                    editor: prompt.text,
                    remark: prompt.remark.map(|remark| match remark {
                        Remark::Choices(choices) => Ok(choices),
                        Remark::Refusal(cause) => Err(cause),
                    }),
                }))),
                None => Err(state::Overlay::Prompt(prompt)),
            },
            state::Overlay::Confirm(decision) => match Decision::of(&decision) {
                Some(decision) => Ok(Self::Confirm(decision)),
                None => Err(state::Overlay::Confirm(decision)),
            },
            state::Overlay::Picker(picker) => Ok(Self::Picker(picker)),
            state::Overlay::Help(scroll) => Ok(Self::Help(scroll)),
            state::Overlay::Card { raw, scroll } => Ok(Self::Card { raw, scroll }),
            other => Err(other),
        }
    }
}

impl From<Overlay> for state::Overlay {
    fn from(overlay: Overlay) -> Self {
        match overlay {
            Overlay::Prompt(prompt) => Self::Prompt(Box::new(prompt::Prompt {
                purpose: prompt.purpose.into(),
                text: prompt.editor,
                remark: prompt.remark.map(|remark| match remark {
                    Ok(choices) => Remark::Choices(choices),
                    Err(cause) => Remark::Refusal(cause),
                }),
            })),
            Overlay::Confirm(decision) => Self::Confirm(decision.into()),
            Overlay::Picker(picker) => Self::Picker(picker),
            Overlay::Help(scroll) => Self::Help(scroll),
            Overlay::Card { raw, scroll } => Self::Card { raw, scroll },
        }
    }
}

#[derive(Debug)]
pub struct Prompt {
    pub purpose: Purpose,
    pub editor: TextBox,
    /// Why the text was refused, or the paths that it could go on to.
    pub remark: Option<Result<String, String>>,
}

#[derive(Clone, Debug)]
pub enum Purpose {
    /// Holds the column's name.
    Filter(String),
    Find,
    Export(Subject),
    /// Holds the context's id.
    Rename(String),
    Attach,
    Load,
    Project,
    /// Holds the agent's address.
    NameAgent(String),
}

impl Purpose {
    /// The prompt's title, and a line on what to type.
    pub fn words(&self) -> (String, &'static str) {
        let purpose = prompt::Purpose::from(self.clone());
        (purpose.title(), purpose.hint())
    }

    fn of(purpose: &prompt::Purpose) -> Option<Self> {
        Some(match purpose {
            prompt::Purpose::Filter { column } => Self::Filter(column.clone()),
            prompt::Purpose::Find => Self::Find,
            prompt::Purpose::Export(subject) => Self::Export(Subject::of(subject.clone())?),
            prompt::Purpose::Rename(id) => Self::Rename(id.to_string()),
            prompt::Purpose::Attach => Self::Attach,
            prompt::Purpose::Load => Self::Load,
            prompt::Purpose::Project => Self::Project,
            prompt::Purpose::NameAgent { address } => Self::NameAgent(address.clone()),
            _ => return None,
        })
    }
}

impl From<Purpose> for prompt::Purpose {
    fn from(purpose: Purpose) -> Self {
        match purpose {
            Purpose::Filter(column) => Self::Filter { column },
            Purpose::Find => Self::Find,
            Purpose::Export(subject) => Self::Export(subject.into()),
            Purpose::Rename(id) => Self::Rename(id.into()),
            Purpose::Attach => Self::Attach,
            Purpose::Load => Self::Load,
            Purpose::Project => Self::Project,
            Purpose::NameAgent(address) => Self::NameAgent { address },
        }
    }
}

#[derive(Clone, Debug)]
pub enum Decision {
    Quit {
        running: usize,
    },
    Delete(Box<ContextInfo>),
    Overwrite(Export),
    /// Holds the origin.
    Trust(String),
}

impl Decision {
    pub fn question(&self) -> String {
        confirm::Decision::from(self.clone()).question()
    }

    fn of(decision: &confirm::Decision) -> Option<Self> {
        Some(match decision {
            &confirm::Decision::Quit { running } => Self::Quit { running },
            confirm::Decision::Delete(info) => Self::Delete(info.clone()),
            confirm::Decision::Overwrite(export) => Self::Overwrite(Export::of(export.clone())?),
            confirm::Decision::Trust { origin } => Self::Trust(origin.clone()),
            _ => return None,
        })
    }
}

impl From<Decision> for confirm::Decision {
    fn from(decision: Decision) -> Self {
        match decision {
            Decision::Quit { running } => Self::Quit { running },
            Decision::Delete(info) => Self::Delete(info),
            Decision::Overwrite(export) => Self::Overwrite(export.into()),
            Decision::Trust(origin) => Self::Trust { origin },
        }
    }
}
