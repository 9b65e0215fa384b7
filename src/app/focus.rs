//! The four panes, and the order in which the focus goes round them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Contexts,
    Transcript,
    Composer,
    Artifacts,
}

impl Pane {
    /// The pane whose column this one is in. The composer lies under the transcript.
    pub(crate) fn column(self) -> Self {
        match self {
            Self::Composer => Self::Transcript,
            other => other,
        }
    }

    pub(super) fn next(self) -> Self {
        match self {
            Self::Contexts => Self::Transcript,
            Self::Transcript => Self::Composer,
            Self::Composer => Self::Artifacts,
            Self::Artifacts => Self::Contexts,
        }
    }

    pub(super) fn previous(self) -> Self {
        match self {
            Self::Contexts => Self::Artifacts,
            Self::Transcript => Self::Contexts,
            Self::Composer => Self::Transcript,
            Self::Artifacts => Self::Composer,
        }
    }
}
