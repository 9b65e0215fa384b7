//! The English words that tell what a number is.

pub const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
];

pub const SMALL_NUMBERS: [&str; 9] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// Their full stop ends no sentence.
pub const ABBREVIATIONS: &[&str] =
    &["vs", "approx", "no", "st", "inc", "co", "dept", "avg", "mr", "ms", "dr"];

/// A name on the far side of one of these is less surely that of a figure's row.
pub const CLAUSE_OPENERS: &[&str] = &[
    "and", "but", "while", "whereas", "than", "to", "versus", "vs", "compared", "against",
    "followed", "ahead", "behind", "then",
];

/// A bare whole number after one of these names or picks something, as in "order 1042".
pub const BEFORE_NON_FIGURES: &[&str] = &[
    "id", "no", "number", "code", "zip", "sku", "order", "invoice", "ticket", "flight", "question",
    "turn", "step", "page", "row", "figure", "table", "version", "rank", "tier", "level", "phase",
    "day", "week", "month", "quarter", "year", "hour", "top", "bottom", "first", "last", "past",
    "next", "previous",
];

pub const AFTER_SUBJECT: &[&str] = &["is", "was", "has", "had", "leads", "highest", "lowest"];

/// After a counted noun, these begin a phrase that says which of them are meant.
pub const BEFORE_QUALIFIER: &[&str] = &["with", "having", "that", "which"];

/// Units that are written with no space after a number.
pub const ATTACHED_UNITS: &[&str] =
    &["ms", "s", "min", "h", "hrs", "kg", "g", "km", "mi", "cm", "mm", "kb", "mb", "gb", "tb"];

pub const ROUGHLY: &[&str] =
    &["about", "approximately", "approx", "around", "roughly", "nearly", "almost", "some", "circa"];

pub const TOTAL: &[&str] = &[
    "total", "totals", "totaling", "totalling", "totaled", "totalled", "sum", "overall", "all",
    "altogether", "across", "combined", "together", "collectively",
];

pub const TOGETHER: &[&str] = &["combined", "together", "collectively", "jointly", "both"];

pub const MEAN: &[&str] = &["average", "averages", "averaged", "averaging", "avg", "mean"];

pub const HIGHEST: &[&str] =
    &["highest", "largest", "maximum", "max", "peak", "peaked", "peaking", "biggest", "longest"];

pub const LOWEST: &[&str] = &["lowest", "smallest", "minimum", "min", "shortest"];

pub const RANGE: &[&str] = &["range", "ranges", "ranged", "ranging"];

/// What a count of rows may be a count of, whatever the table.
pub const ROWS: &[&str] = &["row", "record", "result", "entry", "item", "line", "group"];

pub const UP: &[&str] = &[
    "up", "rose", "rise", "rises", "risen", "rising", "grew", "grown", "grows", "growing", "growth",
    "increase", "increased", "increases", "increasing", "gain", "gained", "jump", "jumped",
    "climbed", "more", "higher", "greater", "larger", "longer", "above", "ahead", "exceeds",
    "exceeded", "exceeding", "leads", "led", "beat", "beats", "outsold",
];

/// In "they make up 70%", nothing has gone up.
pub const BEFORE_IDLE_UP: &[&str] = &["make", "makes", "made", "making", "add", "adds", "added"];

pub const DOWN: &[&str] = &[
    "down", "fell", "fall", "falls", "fallen", "falling", "drop", "dropped", "drops", "dropping",
    "decrease", "decreased", "decreases", "decreasing", "decline", "declined", "declining",
    "shrank", "dip", "dipped", "loss", "lost", "less", "fewer", "lower", "smaller", "shorter",
    "below", "behind", "trails", "trailed", "trailing", "early", "earlier", "negative", "minus",
    "deficit",
];

/// Right after a figure, these make it a difference and no value of its own.
pub const COMPARATIVES: &[&str] = &[
    "more", "less", "fewer", "higher", "lower", "greater", "larger", "smaller", "longer", "shorter",
    "above", "below", "ahead", "behind",
];

pub const BACK: &[&str] = &[
    "from", "than", "compared", "versus", "vs", "against", "previous", "previously", "prior",
    "earlier", "before", "ago",
];

pub const DIFFERENCE: &[&str] = &["difference", "gap", "change", "changed", "differ", "apart"];

/// The row that is named after one of these is what another is measured against.
pub const BEFORE_BASE: &[&str] = &[
    "than", "from", "over", "versus", "vs", "compared", "against", "since", "above", "below",
    "behind", "ahead", "between",
];

/// In a column's name, these say that its plain numbers may be percentages.
pub const PERCENT_COLUMNS: &[&str] = &[
    "pct", "percent", "percentage", "perc", "rate", "share", "ratio", "margin", "growth", "change",
    "proportion", "fraction", "yoy", "mom",
];

/// In a column's name, these say that it holds differences.
pub const CHANGE_COLUMNS: &[&str] = &[
    "change", "diff", "difference", "delta", "growth", "increase", "decrease", "gap", "variance",
    "yoy", "mom", "vs",
];

/// Words of a column's name that do not tell it from another.
pub const GENERIC: &[&str] =
    &["total", "sum", "count", "num", "number", "of", "with", "per", "by", "in", "the", "n", "id"];

/// Words that prose adds to a name, or leaves out of it.
pub const FILLERS: &[&str] = &["and", "of", "the"];

/// Words that begin a sentence with a capital and name nothing.
pub const OPENERS: &[&str] = &[
    "the", "a", "an", "there", "this", "that", "these", "those", "it", "its", "they", "their", "we",
    "our", "i", "you", "your", "in", "on", "at", "for", "of", "with", "by", "from", "as", "out",
    "here", "each", "every", "only", "just", "over", "under", "between", "during", "based", "grand",
    "which", "so", "also", "however", "values", "sales", "revenue",
];

/// Whether a word is a month's name, whole or in three letters.
pub fn is_month(written: &str) -> bool {
    let is_it = |month: &&str| *month == written || month[..3] == *written;
    MONTHS.iter().any(is_it) || written == "Sept"
}

/// A word in lower case without the ending of its plural.
pub fn singular(lower: &str) -> String {
    match lower.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None => lower.strip_suffix('s').unwrap_or(lower).to_owned(),
    }
}
