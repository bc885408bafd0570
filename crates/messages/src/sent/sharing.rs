//! What the pages may ask about shared libraries.

use crate::sharing::{Notice, ServerView, Subject};

requests! {
    #[derive(PartialEq)]
    SharingRequest as |request| super::app::AppRequest::Sharing { request };

    Servers -> Vec<ServerView>;
    /// `camp` is used only if the reader has no account there yet. The reply is words for the reader.
    Nominate { url: String, claim: String, camp: Option<u8> } -> String;
    Subject { key: String } -> Subject;
    Remark { key: String, revision: u32, remark: commons::wire::Remark, note: String, source: String, camp: Option<u8> } -> String;
    DeleteAccount { url: String } -> ();
    Corrections -> Vec<Notice>;
    Dismiss { key: String } -> ();
}
