//! The messages of A2A 1.0 that askgrid sends and reads: each field's number, JSON name and type.

pub type Message = &'static [Field];

pub struct Field {
    pub number: u64,
    pub name: &'static str,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Bool,
    Int32,
    String,
    Bytes,
    /// The names of its values, by their numbers.
    Enum(&'static [&'static str]),
    Message(Message),
    /// A list of strings or messages. A2A has none of numbers, which would come packed.
    Repeated(&'static Kind),
    /// A map from strings.
    Map(&'static Kind),
    /// `google.protobuf.Timestamp`.
    Timestamp,
    /// `google.protobuf.Struct`, which is any JSON object.
    Struct,
    /// `google.protobuf.Value`, which is any JSON.
    Value,
}

/// The field numbers of the messages that protobuf itself defines.
pub mod builtin {
    pub const ENTRY_KEY: u64 = 1;
    pub const ENTRY_VALUE: u64 = 2;

    pub const STRUCT_FIELDS: u64 = 1;
    pub const LIST_VALUES: u64 = 1;

    pub const NULL_VALUE: u64 = 1;
    pub const NUMBER_VALUE: u64 = 2;
    pub const STRING_VALUE: u64 = 3;
    pub const BOOL_VALUE: u64 = 4;
    pub const STRUCT_VALUE: u64 = 5;
    pub const LIST_VALUE: u64 = 6;

    pub const TIMESTAMP_SECONDS: u64 = 1;
    pub const TIMESTAMP_NANOS: u64 = 2;

    pub const ANY_TYPE_URL: u64 = 1;
    pub const ANY_VALUE: u64 = 2;
}

const fn field(number: u64, name: &'static str, kind: Kind) -> Field {
    Field { number, name, kind }
}

const STRINGS: Kind = Kind::Repeated(&Kind::String);

pub const SEND_REQUEST: Message = &[
    field(1, "tenant", Kind::String),
    field(2, "message", Kind::Message(MESSAGE)),
    field(3, "configuration", Kind::Message(CONFIGURATION)),
    field(4, "metadata", Kind::Struct),
];

/// What the requests to get, cancel and subscribe to a task have in common.
pub const TASK_REQUEST: Message = &[
    field(1, "tenant", Kind::String),
    field(2, "id", Kind::String),
];

const CONFIGURATION: Message = &[
    field(1, "acceptedOutputModes", STRINGS),
    field(2, "taskPushNotificationConfig", Kind::Message(WEBHOOK)),
    field(3, "historyLength", Kind::Int32),
    field(4, "returnImmediately", Kind::Bool),
];

const WEBHOOK: Message = &[
    field(2, "id", Kind::String),
    field(4, "url", Kind::String),
    field(5, "token", Kind::String),
    field(6, "authentication", Kind::Message(AUTHENTICATION)),
];

const AUTHENTICATION: Message = &[
    field(1, "scheme", Kind::String),
    field(2, "credentials", Kind::String),
];

/// `StreamResponse`, whose first two fields are also those of `SendMessageResponse`.
pub const EVENT: Message = &[
    field(1, "task", Kind::Message(TASK)),
    field(2, "message", Kind::Message(MESSAGE)),
    field(3, "statusUpdate", Kind::Message(STATUS_UPDATE)),
    field(4, "artifactUpdate", Kind::Message(ARTIFACT_UPDATE)),
];

pub const TASK: Message = &[
    field(1, "id", Kind::String),
    field(2, "contextId", Kind::String),
    field(3, "status", Kind::Message(STATUS)),
    field(4, "artifacts", Kind::Repeated(&Kind::Message(ARTIFACT))),
    field(5, "history", Kind::Repeated(&Kind::Message(MESSAGE))),
    field(6, "metadata", Kind::Struct),
];

const STATUS_UPDATE: Message = &[
    field(1, "taskId", Kind::String),
    field(2, "contextId", Kind::String),
    field(3, "status", Kind::Message(STATUS)),
    field(4, "metadata", Kind::Struct),
];

const ARTIFACT_UPDATE: Message = &[
    field(1, "taskId", Kind::String),
    field(2, "contextId", Kind::String),
    field(3, "artifact", Kind::Message(ARTIFACT)),
    field(4, "append", Kind::Bool),
    field(5, "lastChunk", Kind::Bool),
    field(6, "metadata", Kind::Struct),
];

const STATUS: Message = &[
    field(1, "state", Kind::Enum(TASK_STATES)),
    field(2, "message", Kind::Message(MESSAGE)),
    field(3, "timestamp", Kind::Timestamp),
];

const TASK_STATES: &[&str] = &[
    "TASK_STATE_UNSPECIFIED",
    "TASK_STATE_SUBMITTED",
    "TASK_STATE_WORKING",
    "TASK_STATE_COMPLETED",
    "TASK_STATE_FAILED",
    "TASK_STATE_CANCELED",
    "TASK_STATE_INPUT_REQUIRED",
    "TASK_STATE_REJECTED",
    "TASK_STATE_AUTH_REQUIRED",
];

const MESSAGE: Message = &[
    field(1, "messageId", Kind::String),
    field(2, "contextId", Kind::String),
    field(3, "taskId", Kind::String),
    field(4, "role", Kind::Enum(ROLES)),
    field(5, "parts", Kind::Repeated(&Kind::Message(PART))),
    field(6, "metadata", Kind::Struct),
    field(7, "extensions", STRINGS),
    field(8, "referenceTaskIds", STRINGS),
];

const ROLES: &[&str] = &["ROLE_UNSPECIFIED", "ROLE_USER", "ROLE_AGENT"];

const ARTIFACT: Message = &[
    field(1, "artifactId", Kind::String),
    field(2, "name", Kind::String),
    field(3, "description", Kind::String),
    field(4, "parts", Kind::Repeated(&Kind::Message(PART))),
    field(5, "metadata", Kind::Struct),
    field(6, "extensions", STRINGS),
];

const PART: Message = &[
    field(1, "text", Kind::String),
    field(2, "raw", Kind::Bytes),
    field(3, "url", Kind::String),
    field(4, "data", Kind::Value),
    field(5, "metadata", Kind::Struct),
    field(6, "filename", Kind::String),
    field(7, "mediaType", Kind::String),
];

/// `google.rpc.ErrorInfo`.
pub const ERROR_INFO: Message = &[
    field(1, "reason", Kind::String),
    field(2, "domain", Kind::String),
    field(3, "metadata", Kind::Map(&Kind::String)),
];

/// `google.rpc.BadRequest`.
pub const BAD_REQUEST: Message = &[field(
    1,
    "fieldViolations",
    Kind::Repeated(&Kind::Message(FIELD_VIOLATION)),
)];

const FIELD_VIOLATION: Message = &[
    field(1, "field", Kind::String),
    field(2, "description", Kind::String),
];
