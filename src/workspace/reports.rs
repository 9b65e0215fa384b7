//! Exporting a context: all of it, some of its turns, or its write-up.

use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::ensure;
use itertools::Itertools;

use super::{Workspace, compute};
use crate::artifact::Turn;
use crate::conversation::{ContextId, TurnIndex};
use crate::export::report::{Front, Item, ReportFormat};
use crate::settings::Settings;
use crate::store::{self, ContextInfo, Star, Starred, WriteUp};
use crate::{figures, files};

/// What of a context is exported. The default is all of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extract {
    pub turns: Option<TurnRanges>,
    /// Only what is starred, as a write-up.
    pub is_starred: bool,
    /// Markdown to stand under the title, unless the write-up's own summary does.
    pub summary: String,
}

/// Turns as people type them: `2,4-6`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TurnRanges(Vec<RangeInclusive<TurnIndex>>);

impl FromStr for TurnRanges {
    type Err = anyhow::Error;

    fn from_str(typed: &str) -> anyhow::Result<Self> {
        let mut ranges = Vec::new();
        for part in typed
            .split([',', ';'])
            .filter(|part| !part.trim().is_empty())
        {
            let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
            let range = TurnIndex::of_number(first)?..=TurnIndex::of_number(last)?;
            ensure!(!range.is_empty(), "{} runs backwards", part.trim());
            ranges.push(range);
        }
        ensure!(!ranges.is_empty(), "name some turns, as in 2,4-6");
        Ok(Self(ranges))
    }
}

impl TurnRanges {
    /// In the order typed, and each once.
    fn indexes(&self) -> impl Iterator<Item = TurnIndex> {
        self.0
            .iter()
            .flat_map(|range| range.start().0..=range.end().0)
            .unique()
            .map(TurnIndex)
    }
}

impl Extract {
    /// Finds what is wrong with the request before anything is read.
    pub fn check(&self, context: &ContextInfo, path: &Path) -> anyhow::Result<()> {
        let is_archive = ReportFormat::of(path)?.is_none();
        ensure!(
            !is_archive || (self.turns.is_none() && !self.is_starred),
            "a .json archive always holds the whole context; for a part of it, write a report"
        );
        let last = self
            .turns
            .iter()
            .flat_map(|turns| &turns.0)
            .map(RangeInclusive::end)
            .max();
        match last {
            Some(&last) => context.check_turn(last),
            None => Ok(()),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("nothing of that is starred; on the screen, * stars a turn or a result")]
pub(crate) struct NothingStarred;

impl Workspace {
    /// Writes a context in the format that the file's name asks for.
    pub async fn export(&self, context: ContextInfo, path: &Path) -> anyhow::Result<()> {
        self.export_extract(context, &Extract::default(), path, |_, _| {})
            .await
    }

    /// `progress` is told how many items have been begun, and how many there are.
    pub(crate) async fn export_extract(
        &self,
        context: ContextInfo,
        extract: &Extract,
        path: &Path,
        mut progress: impl FnMut(usize, usize) + Send + 'static,
    ) -> anyhow::Result<()> {
        extract.check(&context, path)?;
        let id = context.context_id();
        let path = path.to_owned();
        let Some(format) = ReportFormat::of(&path)? else {
            let archive = self
                .reader_of(&id)
                .read(|store| store.export(context))
                .await?;
            return compute(move || files::write(&path, |out| Ok(archive.write(out)?))).await;
        };
        let write_up = self.write_up(&id).await?;
        let front = front(&context, &write_up, extract);
        let (total, items): (usize, Box<dyn Iterator<Item = Item> + Send>) =
            if extract.is_starred || extract.turns.is_some() {
                let items = self.chosen_items(&id, &write_up, extract).await?;
                (items.len(), Box::new(items.into_iter()))
            } else {
                (
                    context.turns,
                    Box::new(self.all_items(&id, write_up).await?),
                )
            };
        let items = items.zip(1..).map(move |(item, number)| {
            progress(number, total.max(number));
            item
        });
        compute(move || files::write(&path, |out| format.write(&front, items, out))).await
    }

    pub(crate) async fn write_up(&self, context: &ContextId) -> store::Result<WriteUp> {
        let id = context.clone();
        // The writer has every edit that is queued before this.
        self.writer.read(move |store| store.write_up(&id)).await
    }

    /// The write-up as it would be exported.
    pub(crate) async fn write_up_preview(
        &self,
        context: &ContextInfo,
    ) -> anyhow::Result<(Front, Vec<Item>)> {
        let extract = Extract {
            is_starred: true,
            ..Extract::default()
        };
        let write_up = self.write_up(&context.context_id()).await?;
        let items = self
            .chosen_items(&context.context_id(), &write_up, &extract)
            .await?;
        Ok((front(context, &write_up, &extract), items))
    }

    /// Every turn, each read only when it is wanted.
    async fn all_items(
        &self,
        id: &ContextId,
        write_up: WriteUp,
    ) -> store::Result<impl Iterator<Item = Item> + use<>> {
        let saved = self.saved_turns(id, 0..usize::MAX).await?;
        if saved.is_empty() {
            return Err(store::Error::NoContext(id.to_string()));
        }
        let shapes = self.shapes(id, 0..usize::MAX).await?;
        let settings = self.settings();
        let turns = figures::traced(saved.into_iter().map(|saved| Turn::from(saved.log)));
        Ok(turns.enumerate().map(move |(index, (turn, trace))| {
            let turn = shapes.apply(TurnIndex(index), turn);
            item(
                turn,
                trace,
                write_up.star(&Starred::turn(TurnIndex(index))),
                &settings,
            )
        }))
    }

    async fn chosen_items(
        &self,
        id: &ContextId,
        write_up: &WriteUp,
        extract: &Extract,
    ) -> anyhow::Result<Vec<Item>> {
        let named = extract
            .turns
            .as_ref()
            .map(|turns| turns.indexes().collect_vec());
        let chosen = if extract.is_starred {
            let stars = write_up.stars.iter().map(|star| star.of.clone());
            stars
                .filter(|of| named.as_ref().is_none_or(|named| named.contains(&of.turn)))
                .collect_vec()
        } else {
            named.into_iter().flatten().map(Starred::turn).collect()
        };
        ensure!(!chosen.is_empty(), NothingStarred);

        let mut items = Vec::new();
        for of in chosen {
            let turn = self.existing_turn(id, of.turn).await?;
            let trace = self.trace(id, of.turn, &turn).await;
            let shapes = self.shapes(id, of.turn.0..of.turn.next().0).await?;
            // A result that is no longer found leaves its whole turn, and so its note is kept.
            let artifact = turn
                .artifact_keys()
                .iter()
                .position(|key| key.to_string() == of.result);
            let shaped = compute(move || shapes.apply(of.turn, Arc::unwrap_or_clone(turn))).await;
            items.push(Item {
                artifact,
                ..item(shaped, trace, write_up.star(&of), &self.settings())
            });
        }
        Ok(items)
    }
}

fn front(context: &ContextInfo, write_up: &WriteUp, extract: &Extract) -> Front {
    if extract.is_starred {
        Front {
            title: write_up.title_or(&context.title).to_owned(),
            summary: write_up.summary.clone(),
            is_write_up: true,
        }
    } else {
        Front {
            title: context.title.clone(),
            summary: extract.summary.clone(),
            is_write_up: false,
        }
    }
}

fn item(turn: Turn, trace: figures::Trace, star: Option<&Star>, settings: &Settings) -> Item {
    let agent = turn
        .question
        .agent()
        .map(|address| settings.agent_label(address).to_owned());
    let words = star.map(|star| star.words.clone()).unwrap_or_default();
    Item {
        heading: words.heading,
        note: words.note,
        ..Item::new(turn, trace, agent.as_deref())
    }
}
