//! Comparing and adding decimals without passing them through a float.

use std::cmp::Ordering;
use std::fmt;

/// Whether `text` is a decimal such as `-0.5`, with no padding zero, plus sign or exponent.
pub fn is_plain(text: &str) -> bool {
    let bytes = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let whole = bytes
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let is_whole_plain = whole == 1 || (whole > 1 && bytes[0] != b'0');
    match &bytes[whole..] {
        [] => is_whole_plain,
        [b'.', digits @ ..] => {
            is_whole_plain && !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
        }
        _ => false,
    }
}

/// Orders two numbers exactly, however many digits they have.
pub fn compare(left: &str, right: &str) -> Ordering {
    let float = |text: &str| text.parse::<f64>().unwrap_or_default();
    match float(left).partial_cmp(&float(right)) {
        Some(Ordering::Equal) if left != right => {
            let ((sign, ours), (other_sign, theirs)) = (scientific(left), scientific(right));
            sign.cmp(&other_sign).then_with(|| {
                if sign < 0 {
                    theirs.cmp(&ours)
                } else {
                    ours.cmp(&theirs)
                }
            })
        }
        order => order.unwrap_or(Ordering::Equal),
    }
}

/// A number's sign, and its size as a power of ten with its significant digits.
fn scientific(number: &str) -> (i8, (i64, String)) {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let unsigned = mantissa.trim_start_matches('-');
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_start_matches('0');
    if significant.is_empty() {
        return Default::default();
    }
    let power = exponent
        .parse::<i64>()
        .unwrap_or_default()
        .saturating_add(significant.len() as i64 - fraction.len() as i64);
    (
        if number.starts_with('-') { -1 } else { 1 },
        (power, significant.trim_end_matches('0').to_owned()),
    )
}

/// How many digits a float must hold to give `number` back. It is sure of 15.
pub fn precision(number: &str) -> usize {
    scientific(number).1.1.len()
}

/// Whether a float gives `number` back with the same value.
pub fn fits_float(number: &str) -> bool {
    number
        .parse::<f64>()
        .is_ok_and(|float| float.is_finite() && compare(number, &float.to_string()).is_eq())
}

/// A computed float to the 15 digits that are sure, so that `0.1 + 0.2` is `0.3`.
pub fn denoised(number: f64) -> String {
    (format!("{number:.14e}").parse().unwrap_or(number) + 0.0).to_string()
}

/// A computed float, with enough digits to read: two decimals, or four digits if that is more.
pub fn approximate(number: f64) -> String {
    let decimals = if number == 0.0 {
        0.0
    } else {
        (3.0 - number.abs().log10().floor()).clamp(2.0, 20.0)
    };
    let text = format!("{number:.*}", decimals as usize);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A running sum: exact while it fits 38 digits, and a float after that.
#[derive(Clone, Copy, Debug)]
pub struct Sum {
    /// The digits, and how many of them follow the point.
    exact: Option<(i128, u32)>,
    float: f64,
    count: usize,
}

impl Default for Sum {
    fn default() -> Self {
        Self {
            exact: Some((0, 0)),
            float: 0.0,
            count: 0,
        }
    }
}

impl Sum {
    pub fn add(&mut self, number: &str) {
        let Ok(float) = number.parse::<f64>() else {
            return;
        };
        self.float += float;
        self.count += 1;
        self.exact = self.exact.and_then(|(total, scale)| {
            let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
            let (digits, own) = (
                [whole, fraction].concat().parse::<i128>().ok()?,
                u32::try_from(fraction.len()).ok()?,
            );
            let common = scale.max(own);
            let widen =
                |digits: i128, scale| digits.checked_mul(10_i128.checked_pow(common - scale)?);
            Some((
                widen(total, scale)?.checked_add(widen(digits, own)?)?,
                common,
            ))
        });
    }

    pub fn is_exact(&self) -> bool {
        self.exact.is_some()
    }

    pub fn mean(&self) -> Option<f64> {
        Some(self.float / self.count as f64).filter(|mean| mean.is_finite())
    }

    pub fn halved(self) -> Self {
        let exact = self.exact.and_then(|(total, scale)| match total % 2 {
            0 => Some((total / 2, scale)),
            _ => Some((total.checked_mul(5)?, scale + 1)),
        });
        Self {
            exact,
            float: self.float / 2.0,
            ..self
        }
    }
}

impl fmt::Display for Sum {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((total, scale)) = self.exact else {
            return formatter.write_str(&denoised(self.float));
        };
        let digits = format!("{:0>1$}", total.unsigned_abs(), scale as usize + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale as usize);
        write!(
            formatter,
            "{}{whole}{}{fraction}",
            if total < 0 { "-" } else { "" },
            if scale > 0 { "." } else { "" }
        )
    }
}
