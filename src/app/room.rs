//! How the width of the screen is shared among the panes.

use serde::{Deserialize, Serialize};

use super::focus::Pane;

/// The width from which the artifact pane stands beside the transcript.
const TWO_PANES: u16 = 100;
/// The width from which the contexts pane does too.
const THREE_PANES: u16 = 120;
/// The width from which that stays while a result has the focus.
const ROOMY: u16 = 170;
const MIN_LIST_WIDTH: u16 = 14;
const MIN_PANE_WIDTH: u16 = 30;
/// The share of the artifact pane while it has the focus, in thousandths.
const FOCUSED_SHARE: u16 = 640;
/// The cells by which one key moves a divider.
pub const NUDGE: i16 = 4;

/// The user's choices, which are saved. Whatever they have not chosen follows the focus.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Room {
    is_list_folded: Option<bool>,
    list_width: Option<u16>,
    /// The artifact pane's share of what the list leaves, in thousandths, while it has the focus.
    focused_share: Option<u16>,
    /// Its share while another pane has the focus.
    unfocused_share: Option<u16>,
}

impl Room {
    /// The panes that there is room for, from left to right, with their widths. The one in focus is
    /// always among them.
    pub fn widths(&self, width: u16, focus: Pane) -> Vec<(Pane, u16)> {
        if width < TWO_PANES {
            return vec![(focus.column(), width)];
        }
        let list = self.list_width(width, focus);
        let rest = width - list;
        if focus == Pane::Contexts && width < THREE_PANES {
            return vec![(Pane::Contexts, list), (Pane::Transcript, rest)];
        }
        let share = match focus {
            Pane::Artifacts => self.focused_share.or(Some(FOCUSED_SHARE)),
            _ => self.unfocused_share,
        };
        let artifacts = match share {
            Some(share) => scaled(rest, share.min(1000), 1000),
            None => rest - (rest / 2 + 3),
        };
        let artifacts = artifacts.clamp(MIN_PANE_WIDTH, rest - MIN_PANE_WIDTH);
        let panes = [
            (Pane::Contexts, list),
            (Pane::Transcript, rest - artifacts),
            (Pane::Artifacts, artifacts),
        ];
        panes.into_iter().filter(|&(_, width)| width > 0).collect()
    }

    /// It is zero while the list is out of sight.
    fn list_width(&self, width: u16, focus: Pane) -> u16 {
        let usual = match width {
            _ if focus != Pane::Contexts && self.hides_list(width, focus) => return 0,
            ..THREE_PANES => width / 3,
            _ => (width / 7).clamp(22, 34),
        };
        self.list_width
            .unwrap_or(usual)
            .clamp(MIN_LIST_WIDTH, width / 3)
    }

    fn hides_list(&self, width: u16, focus: Pane) -> bool {
        let gives_way = focus == Pane::Artifacts && width < ROOMY;
        width < THREE_PANES || self.is_list_folded.unwrap_or(gives_way)
    }

    /// Folds the list away for good, or else brings it back. Says whether it is now folded.
    pub fn toggle_list(&mut self) -> bool {
        let is_folded = self.is_list_folded != Some(true);
        self.is_list_folded = Some(is_folded);
        is_folded
    }

    /// Puts the left edge of `pane` at the column `x` of the screen.
    pub fn move_divider(&mut self, pane: Pane, x: u16, width: u16, focus: Pane) {
        if width < TWO_PANES {
            return;
        }
        if pane != Pane::Artifacts {
            self.list_width = Some(x.clamp(MIN_LIST_WIDTH, width / 3));
            return;
        }
        let rest = width - self.list_width(width, focus);
        let artifacts = width
            .saturating_sub(x)
            .clamp(MIN_PANE_WIDTH, rest - MIN_PANE_WIDTH);
        let share = Some(scaled(artifacts, 1000, rest));
        if focus == Pane::Artifacts {
            self.focused_share = share;
        } else {
            self.unfocused_share = share;
        }
    }

    /// Makes the pane in focus wider, or narrower. Says whether it has a neighbour to trade with.
    pub fn widen(&mut self, by: i16, width: u16, focus: Pane) -> bool {
        let widths = self.widths(width, focus);
        let (right, by) = match focus {
            Pane::Contexts => (Pane::Transcript, by),
            Pane::Transcript | Pane::Composer => (Pane::Artifacts, by),
            Pane::Artifacts => (Pane::Artifacts, -by),
        };
        let to_the_left = widths.iter().take_while(|(pane, _)| *pane != right);
        let edge: u16 = to_the_left.map(|(_, width)| width).sum();
        self.move_divider(right, edge.saturating_add_signed(by), width, focus);
        widths.len() > 1
    }
}

/// `value` times `numerator` over `denominator`, to the nearest whole number.
fn scaled(value: u16, numerator: u16, denominator: u16) -> u16 {
    (f32::from(value) * f32::from(numerator) / f32::from(denominator)).round() as u16
}
