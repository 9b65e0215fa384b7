//! The sizes past which askgrid refuses input, and the error that names them.

const MB: usize = 1 << 20;

pub const EVENT: Limit = Limit::Bytes("one event", 64 * MB);
pub const TURN: Limit = Limit::Bytes("one turn", 512 * MB);
pub const CARD: Limit = Limit::Bytes("an agent card", 4 * MB);
pub const QUESTION: Limit = Limit::Bytes("a question", MB);
pub const ATTACHMENT: Limit = Limit::Bytes("an attachment", 20 * MB);
pub const DOWNLOAD: Limit = Limit::Bytes("a linked file", 2048 * MB);
pub const LOAD: Limit = Limit::Bytes("a loaded table", 200 * MB);
/// What a workbook or a Parquet file may hold once it is unpacked.
pub(crate) const UNPACKED: Limit = LOAD;
pub const ARCHIVE: Limit = Limit::Bytes("an imported context", 1024 * MB);
/// The largest is a loaded file, which an archive holds in base64.
pub(crate) const RECORD: Limit = Limit::Bytes("one record of a turn", 280 * MB);
pub(crate) const COPY: Limit = Limit::Bytes("a copy", 64 * MB);
pub(crate) const IMAGE: Limit = Limit::Bytes("an image's pixels", 128 * MB);
pub const SETTINGS: Limit = Limit::Bytes("the settings", 4 * MB);
pub const CREDENTIALS: Limit = Limit::Bytes("credentials", 4 * MB);
pub const NESTING: Limit = Limit::Levels(128);
/// Two bytes make an object, which takes a hundred or more once it is read as a part or a message.
pub const OBJECTS: Limit = Limit::Objects(2_000_000);

/// A limit, which is also the error for going past it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("over the limit of {mb} MB for {0}", mb = .1 / MB)]
    Bytes(&'static str, usize),
    #[error("over the limit of {0} levels for JSON nesting")]
    Levels(usize),
    #[error("over the limit of {} million objects for one event", .0 / 1_000_000)]
    Objects(usize),
}

impl Limit {
    pub const fn most(self) -> usize {
        match self {
            Self::Bytes(_, most) | Self::Levels(most) | Self::Objects(most) => most,
        }
    }

    pub fn check(self, amount: usize) -> Result<(), Self> {
        if amount > self.most() {
            Err(self)
        } else {
            Ok(())
        }
    }
}
