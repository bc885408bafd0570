//! Further requests of the extension's pages. Unlike [`super::app::AppRequest`], this list may grow.

use crate::settings::AllSettings;

requests! {
    #[non_exhaustive]
    ReaderRequest as std::convert::identity;

    /// The id of a new check from a private window, of which nothing is kept.
    StartPrivately { text: String } -> String;
    /// The last private window has closed.
    ForgetPrivate -> ();
    /// Brings back the check that was deleted last.
    Undelete { id: String } -> ();

    AllSettings -> AllSettings;
    /// Saves only what differs between the two, and gives the settings as they then are.
    ChangeSettings { before: Box<crate::settings::AllSettings>, after: Box<crate::settings::AllSettings> } -> AllSettings;
}
