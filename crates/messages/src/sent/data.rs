//! What the page of the reader's data may ask.

use crate::backup::{Bookmark, Excerpt, Restored};

requests! {
    DataRequest as |request| super::app::AppRequest::Data { request };

    /// The whole would not fit in a message.
    Export { from: Bookmark } -> Excerpt;
    /// These are whole lines of a file, and the first has this number.
    Import { lines: String, first: usize } -> Restored;
    /// Whether a study was kept, which only a withdrawal deletes.
    DeleteAll -> bool;
    /// For settings that cannot be read.
    ResetSettings -> ();
    Diagnostics -> crate::diagnostics::Diagnostics;
}
