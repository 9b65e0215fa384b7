//! Where a key works.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Anywhere,
    Composer,
    /// Every pane but the composer, where letters are for typing.
    Panes,
    Transcript,
    Contexts,
    Artifacts,
    Table,
}

impl Scope {
    pub fn title(self) -> &'static str {
        match self {
            Self::Anywhere => "Anywhere",
            Self::Composer => "Composer",
            Self::Panes => "Any other pane",
            Self::Transcript => "Transcript",
            Self::Contexts => "Contexts",
            Self::Artifacts => "Artifacts",
            Self::Table => "Table",
        }
    }

    fn parent(self) -> Option<Self> {
        match self {
            Self::Anywhere => None,
            Self::Composer | Self::Panes => Some(Self::Anywhere),
            Self::Transcript | Self::Contexts | Self::Artifacts => Some(Self::Panes),
            Self::Table => Some(Self::Artifacts),
        }
    }

    /// This scope and those around it, innermost first.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |scope| scope.parent())
    }

    /// How many levels out `outer` lies, if it is this scope or one around it.
    pub fn distance_to(self, outer: Self) -> Option<usize> {
        self.chain().position(|scope| scope == outer)
    }

    /// Whether the keys of `outer` work here.
    pub fn is_within(self, outer: Self) -> bool {
        self.distance_to(outer).is_some()
    }
}
