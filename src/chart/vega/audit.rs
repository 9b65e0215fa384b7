//! Accounting for every property of a spec. Each is honoured, known to be only a matter of looks,
//! or else reported, so a property that Vega-Lite gains tomorrow is reported too.

use serde_json::Value;

use super::context::Context;

/// The properties of one kind of object, separated by spaces. A `*` stands for any start or end.
///
/// A property that is honoured is listed under the type that its reader expects, and a value of
/// another type is reported.
pub(super) struct Vocabulary {
    flags: &'static str,
    numbers: &'static str,
    words: &'static str,
    lists: &'static str,
    /// Honoured in several forms, which their readers tell apart.
    others: &'static str,
    looks: &'static str,
}

const NOTHING: Vocabulary = Vocabulary {
    flags: "",
    numbers: "",
    words: "",
    lists: "",
    others: "",
    looks: "",
};

pub(super) const SPEC: Vocabulary = Vocabulary {
    numbers: "columns",
    lists: "transform params layer concat hconcat vconcat",
    others: "data datasets mark encoding facet repeat spec resolve selection config title \
             width height",
    looks: "$schema name description usermeta autosize background padding view spacing align \
            bounds center",
    ..NOTHING
};

pub(super) const TITLE: Vocabulary = Vocabulary {
    others: "text subtitle",
    looks: "align anchor angle aria baseline color dx dy font* frame limit lineHeight offset \
            orient style subtitle* zindex",
    ..NOTHING
};

pub(super) const CONFIG: Vocabulary = Vocabulary {
    words: "countTitle numberFormat",
    others: "mark arc area bar circle line point rect rule square text tick trail style scale \
             boxplot errorbar errorband",
    looks: "aria autosize axis* background concat facet fieldTitle font geoshape header* image \
            legend lineBreak locale normalizedNumberFormat padding projection range selection \
            timeFormat title tooltipFormat view customFormatTypes",
    ..NOTHING
};

pub(super) const SCALE_CONFIG: Vocabulary = Vocabulary {
    flags: "zero",
    looks: "*Padding *PaddingInner *PaddingOuter max* min* round animationDuration \
            framesPerSecond",
    ..NOTHING
};

pub(super) const RESOLVE: Vocabulary = Vocabulary {
    others: "scale",
    looks: "axis legend",
    ..NOTHING
};

pub(super) const REPEAT: Vocabulary = Vocabulary {
    lists: "row column layer",
    ..NOTHING
};

pub(super) const DATA: Vocabulary = Vocabulary {
    words: "name",
    others: "values format sequence",
    ..NOTHING
};

pub(super) const DATA_FORMAT: Vocabulary = Vocabulary {
    words: "type property",
    others: "parse",
    ..NOTHING
};

pub(super) const SEQUENCE: Vocabulary = Vocabulary {
    numbers: "start stop step",
    words: "as",
    ..NOTHING
};

pub(super) const PARAM: Vocabulary = Vocabulary {
    words: "name expr",
    others: "value select",
    looks: "bind views react",
    ..NOTHING
};

pub(super) const MEASURE: Vocabulary = Vocabulary {
    numbers: "param",
    words: "op field as",
    ..NOTHING
};

pub(super) const LOOKUP: Vocabulary = Vocabulary {
    words: "key",
    lists: "fields",
    others: "data",
    ..NOTHING
};

pub(super) const SORT: Vocabulary = Vocabulary {
    words: "field op order encoding",
    ..NOTHING
};

pub(super) const BIN: Vocabulary = Vocabulary {
    flags: "nice binned",
    numbers: "maxbins step minstep anchor",
    lists: "steps",
    others: "extent",
    ..NOTHING
};

pub(super) const MARK: Vocabulary = Vocabulary {
    flags: "filled order",
    numbers: "opacity fillOpacity strokeOpacity size timeUnitBandPosition innerRadius outerRadius radius",
    words: "type orient interpolate invalid",
    lists: "strokeDash",
    others: "color fill stroke point line style text x y x2 y2",
    looks: "align angle aria* bandSize baseline binSpacing blend clip continuousBandSize \
            cornerRadius* cursor description dir discreteBandSize dx dy ellipsis font* height \
            href limit lineBreak lineHeight minBandSize padAngle shape strokeCap strokeJoin \
            strokeMiterLimit strokeWidth tension thickness timeUnitBandSize tooltip width *Offset",
};

pub(super) const COMPOSITE_MARK: Vocabulary = Vocabulary {
    numbers: "opacity size",
    words: "type orient color center interpolate",
    others: "extent outliers",
    looks: "aria band borders box clip median rule tension thickness ticks tooltip invalid",
    ..NOTHING
};

pub(super) const CHANNEL: Vocabulary = Vocabulary {
    numbers: "bandPosition columns",
    words: "field type",
    others: "aggregate bin timeUnit sort stack scale axis legend header title format condition \
             datum value",
    looks: "align center spacing",
    ..NOTHING
};

pub(super) const CONDITION: Vocabulary = Vocabulary {
    flags: "empty",
    words: "param selection",
    others: "test value",
    ..NOTHING
};

pub(super) const SCALE: Vocabulary = Vocabulary {
    flags: "zero reverse clamp",
    numbers: "domainMid exponent constant",
    words: "type",
    others: "domain domainMin domainMax nice range scheme",
    looks: "align base interpolate padding* round",
    ..NOTHING
};

/// Of a channel other than a position, for which the ends of a range are only sizes or shades.
pub(super) const STYLE_SCALE: Vocabulary = Vocabulary {
    looks: "align base interpolate padding* round rangeMin rangeMax",
    ..SCALE
};

/// An axis, a legend or a facet's header. Which ticks it has does not change what they say.
pub(super) const GUIDE: Vocabulary = Vocabulary {
    words: "labelExpr formatType",
    others: "title format",
    looks: "aria bandPosition clipHeight column* cornerRadius description direction domain* \
            fillColor gradient* grid* label* legendX legendY maxExtent minExtent offset orient \
            padding position rowPadding strokeColor style symbol* tick* title* translate type \
            values zindex",
    ..NOTHING
};

impl Vocabulary {
    /// Notes each property of `object` that is not accounted for. `place` names the object.
    pub fn check(&self, object: &Value, place: &str, context: &Context) {
        for (key, value) in object.as_object().into_iter().flatten() {
            if !self.accounts_for(key, value) {
                context.note_ignored(place, key);
            }
        }
    }

    fn accounts_for(&self, key: &str, value: &Value) -> bool {
        // Whatever expression is left by now depends on a row, or on something out of reach.
        let is_computed = value.get("expr").is_some() || value.get("signal").is_some();
        let honoured = [
            (self.flags, value.is_boolean()),
            (self.numbers, value.is_number()),
            (self.words, value.is_string()),
            (self.lists, value.is_array()),
            (self.others, !is_computed),
        ];
        match honoured.into_iter().find(|(names, _)| lists(names, key)) {
            Some((_, has_its_type)) => has_its_type || value.is_null(),
            None => lists(self.looks, key),
        }
    }
}

fn lists(names: &str, key: &str) -> bool {
    names.split_whitespace().any(|name| {
        name == key
            || name
                .strip_suffix('*')
                .is_some_and(|start| key.starts_with(start))
            || name.strip_prefix('*').is_some_and(|end| key.ends_with(end))
    })
}
