//! Colours: those of series, those that a spec names, and the ramps of shades.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Rgb(pub [u8; 3]);

const PALETTE: [u32; 10] = [
    0x3b75af, 0xe8862e, 0x4a9d48, 0xc53a32, 0x8d69b8, 0x84584e, 0xd57dbe, 0x3fb3c4, 0xb5b534,
    0x7f7f7f,
];

const BLUES: &[u32] = &[0xd6e6f4, 0x6aaed6, 0x0b3d7a];
const RED_TO_BLUE: &[u32] = &[0x9e1b2c, 0xee9a7a, 0xf2efee, 0x86bbd9, 0x1a4f8b];

/// Ramps in the hues of Vega's schemes of these names.
const SCHEMES: [(&str, &[u32]); 16] = [
    ("blues", BLUES),
    ("greens", &[0xd5efcf, 0x6fbf73, 0x075c28]),
    ("greys", &[0xe2e2e2, 0x8f8f8f, 0x222222]),
    ("oranges", &[0xfddcb8, 0xf98d3e, 0x8f3003]),
    ("purples", &[0xe3e1ef, 0x9a94c6, 0x4a1a87]),
    ("reds", &[0xfdd0bc, 0xf4664a, 0x8c0a13]),
    ("orangered", &[0xfddfb3, 0xf9804f, 0x940404]),
    ("yelloworangered", &[0xfeeba0, 0xfb8a3c, 0xa50426]),
    ("yellowgreenblue", &[0xecf7b7, 0x47b4c2, 0x1c2f83]),
    (
        "viridis",
        &[0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725],
    ),
    ("magma", &[0x000004, 0x51127c, 0xb73779, 0xfc8961, 0xfcfdbf]),
    (
        "plasma",
        &[0x0d0887, 0x7e03a8, 0xcc4778, 0xf89540, 0xf0f921],
    ),
    ("redblue", RED_TO_BLUE),
    (
        "blueorange",
        &[0x1a4f8b, 0x86bbd9, 0xf2f0eb, 0xf7b267, 0x994a07],
    ),
    (
        "redyellowblue",
        &[0xa50026, 0xf9a35c, 0xfaf8c1, 0x9ccde2, 0x313695],
    ),
    (
        "redyellowgreen",
        &[0xa50026, 0xf9a35c, 0xf9f7ae, 0x8ecb68, 0x006837],
    ),
];

impl Rgb {
    pub const WHITE: Self = Self::of(0xffffff);
    pub const INK: Self = Self::of(0x333333);
    pub const SLATE: Self = Self::of(0x5a6470);
    pub const SILVER: Self = Self::of(0xc4c4c4);

    const fn of(hex: u32) -> Self {
        let [_, red, green, blue] = hex.to_be_bytes();
        Self([red, green, blue])
    }

    /// A colour of CSS, and its opacity.
    pub fn parse(text: &str) -> Option<(Self, f64)> {
        let colour: svgtypes::Color = text.parse().ok()?;
        let opacity = f64::from(colour.alpha) / 255.0;
        Some((Self([colour.red, colour.green, colour.blue]), opacity))
    }

    /// After the usual colours come hues a golden angle apart, so that no two series share one.
    pub fn of_series(index: usize) -> Self {
        match PALETTE.get(index) {
            Some(&hex) => Self::of(hex),
            None => Self::parse(&format!("hsl({},50%,68%)", index * 137 % 360))
                .map_or(Self::INK, |(colour, _)| colour),
        }
    }

    /// The colour that is a share of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        Self(std::array::from_fn(|index| {
            let (from, to) = (f64::from(self.0[index]), f64::from(other.0[index]));
            (from + (to - from) * share).round() as u8
        }))
    }

    /// From 0 for black to 1 for white.
    pub fn brightness(self) -> f64 {
        let [red, green, blue] = self.0.map(f64::from);
        (0.299 * red + 0.587 * green + 0.114 * blue) / 255.0
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(out, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// The stops of a scheme. One that is not known is blue, or red to blue about a midpoint.
pub(super) fn ramp(scheme: &str, has_midpoint: bool) -> Vec<Rgb> {
    let usual = if has_midpoint { RED_TO_BLUE } else { BLUES };
    let known = SCHEMES.into_iter().find(|(name, _)| *name == scheme);
    let stops = known.map_or(usual, |(_, stops)| stops);
    stops.iter().copied().map(Rgb::of).collect()
}

/// The colour at a level from 0 to 1 of evenly spaced `stops`.
pub(crate) fn blend(stops: &[Rgb], level: f64) -> Rgb {
    let place = level.clamp(0.0, 1.0) * stops.len().saturating_sub(1) as f64;
    let stop = |place: f64| stops.get(place as usize).copied().unwrap_or_default();
    stop(place.floor()).towards(stop(place.ceil()), place.fract())
}
