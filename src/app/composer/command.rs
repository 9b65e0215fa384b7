//! What a draft asks for: a question to the agent, or one of the composer's slash commands.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command<'a> {
    Ask(&'a str),
    Sql(&'a str),
    Load(&'a str),
    Attach(&'a str),
    /// A slash and a word that is no command. It must not reach the agent, which may bill for it.
    Unknown,
}

impl<'a> Command<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (word, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let argument = argument.trim();
        let Some(name) = word.strip_prefix('/') else {
            return Self::Ask(text);
        };
        match name.to_ascii_lowercase().as_str() {
            "sql" => Self::Sql(argument),
            "load" => Self::Load(argument),
            "attach" => Self::Attach(argument),
            _ if name.chars().all(char::is_alphabetic) => Self::Unknown,
            // A path has more slashes, or a dot.
            _ => Self::Ask(text),
        }
    }
}
