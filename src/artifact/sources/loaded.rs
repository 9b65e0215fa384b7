//! The file that a `/load` turn holds, read again with the choices that the user made for it.

use super::{Pieces, job_rows};
use crate::a2a::{Content, FileContent, Json, Part};
use crate::artifact::piece::{Form, Piece};
use crate::artifact::{Block, File, job_result};
use crate::table::Table;
use crate::table::read::{FileFormat, LoadOptions};
use crate::text;

pub(super) fn read(part: &Part, mut known: Option<Table>, pieces: &mut Pieces<'_>) {
    let Content::File(content @ FileContent::Bytes(bytes)) = &part.content else {
        return;
    };
    if part.media_type == job_result::MEDIA_TYPE && job_rows::read(bytes, known.take(), pieces) {
        return;
    }
    let options: Option<LoadOptions> = part.metadata.as_ref().and_then(Json::read);
    let format = FileFormat::from_media_type(&part.media_type);
    let table = match known {
        Some(table) => Ok(table),
        None => format.read(bytes, &options.unwrap_or_default()),
    };
    match table {
        Ok(table) => {
            let stem = part
                .name
                .rsplit_once('.')
                .map_or(&*part.name, |(stem, _)| stem);
            pieces.push(Piece::FileStem(text::identifier(stem)));
            pieces.push_table(table, Form::File, 0);
        }
        Err(problem) => {
            let file = File {
                name: part.name.clone(),
                media_type: part.media_type.clone(),
                content: content.clone(),
                problem: Some(problem.to_string()),
            };
            pieces.push(Piece::Block(Block::File(file.into())));
        }
    }
}
