//! A chart as a PNG: its SVG, rasterised with a font that the program carries.

use anyhow::{Context, Result, anyhow};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{FontdbResolver, Group, Node, Options, Resolvers, Tree};

use super::{Chart, svg};

/// It has the measures of Helvetica and Arial, which the SVG asks for.
const FONT: &[u8] = include_bytes!("../../assets/fonts/LiberationSans-Regular.ttf");
const FONT_FAMILY: &str = "Liberation Sans";

/// Pixels to each unit of the SVG, which makes a picture wider than a full-HD slide.
const SCALE: f32 = 3.0;
/// A taller picture is scaled down to this many pixels, which take 120 MB.
const MAX_PIXELS: f32 = 30e6;

const MISSING_GLYPHS: &str = "Some characters are in no font here. An SVG keeps them.";

#[derive(Clone, Copy, PartialEq)]
enum Fonts {
    Embedded,
    /// Slow to list, so they are tried only for characters that the embedded font lacks.
    System,
}

pub(crate) fn draw(chart: &Chart) -> Result<Vec<u8>> {
    let mut tree = lay_out(chart, Fonts::Embedded)?;
    if lacks_glyphs(tree.root()) {
        tree = lay_out(chart, Fonts::System)?;
    }
    if lacks_glyphs(tree.root()) {
        let mut chart = chart.clone();
        chart.notes.push(MISSING_GLYPHS.into());
        tree = lay_out(&chart, Fonts::System)?;
    }

    let size = tree.size();
    let scale = SCALE.min((MAX_PIXELS / (size.width() * size.height())).sqrt());
    if scale < 1.0 {
        return Err(anyhow!(
            "the chart is too tall for a PNG; export it as .svg"
        ));
    }
    let width = (size.width() * scale) as u32;
    let height = (size.height() * scale) as u32;
    let mut pixels = Pixmap::new(width, height).context("the chart has no area")?;
    resvg::render(
        &tree,
        Transform::from_scale(scale, scale),
        &mut pixels.as_mut(),
    );
    Ok(pixels.encode_png()?)
}

fn lay_out(chart: &Chart, fonts: Fonts) -> Result<Tree> {
    let picture = svg::draw(chart).map_err(|cause| anyhow!(cause))?;
    let font = FontdbResolver::new(move || {
        let mut database = Database::new();
        database.load_font_data(FONT.to_vec());
        if fonts == Fonts::System {
            database.load_system_fonts();
        }
        database.set_sans_serif_family(FONT_FAMILY);
        database
    });
    let resolvers = Resolvers {
        font: &font,
        ..Resolvers::default()
    };
    Ok(Tree::from_str(&picture, &Options::default(), &resolvers)?)
}

/// Glyph 0 is the box that a font shows for a character that it lacks.
fn lacks_glyphs(group: &Group) -> bool {
    group.children().iter().any(|node| match node {
        Node::Group(group) => lacks_glyphs(group),
        Node::Text(text) => text
            .layouted()
            .iter()
            .flat_map(|span| &span.positioned_glyphs)
            .any(|glyph| glyph.id.0 == 0),
        _ => false,
    })
}
