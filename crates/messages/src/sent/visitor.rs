//! Further requests of content scripts. Unlike [`super::page::PageRequest`], this list may grow.

use serde::{Deserialize, Serialize};

use super::page::{PageReply, PostInfo};
use crate::feed::Lead;
use crate::participation::Deed;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum VisitorRequest {
    /// What was done with the badge of a library's entry, for the reader's own log.
    NoteEntry { key: String, deed: Deed },
    /// Whether the pictures in view are to be matched here.
    Pictures,
    /// A picture's file, in base 64.
    ReadPicture { picture: String },
    /// The text that was read from a picture in view.
    MatchPicture { text: String },
    /// Open the page that offers the model for pictures.
    GetReader,
    /// As `mark` for each post, with the models run on all of them at once.
    Marks { posts: Vec<PostInfo> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum VisitorReply {
    Done,
    Pictures {
        matched: bool,
    },
    /// A paragraph on each line. It is empty for a picture without legible text.
    Text {
        text: String,
    },
    /// The model for pictures is not on the device.
    NoReader {
        message: String,
    },
    /// Never a badge: a misread word can turn a claim around.
    Lead {
        lead: Option<Lead>,
    },
    /// For each post its mark, or why it has none.
    Marks {
        marks: Vec<PageReply>,
    },
}

impl VisitorRequest {
    /// Each kind of request, and the kinds of [`VisitorReply`] that answer it when it does not fail.
    pub const REPLIES: &[(&str, &[&str])] = &[
        ("note_entry", &["done"]),
        ("pictures", &["pictures"]),
        ("read_picture", &["text", "no_reader"]),
        ("match_picture", &["lead"]),
        ("get_reader", &["done"]),
        ("marks", &["marks"]),
    ];

    /// `None` for anything else, and for a message over the limit.
    pub fn read(json: &str) -> Option<Self> {
        (json.len() <= super::page::MAX_REQUEST_BYTES).then(|| serde_json::from_str(json).ok())?
    }
}
