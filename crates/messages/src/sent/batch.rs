//! What the batch page may ask.

requests! {
    BatchRequest as |request| super::app::AppRequest::Batch { request };

    /// Keeps the sheet, and checks nothing yet. Pasted cells have no `file`.
    Load { file: Option<String>, text: String } -> ();
    /// The rows from this place on, if a sheet is loaded.
    View { from: usize } -> Option<crate::batch::BatchView>;
    /// Checks the rows that are left. A trial stops after one.
    Run { trial: bool } -> ();
    Pause -> ();
    /// Drops the sheet. Its checks stay in the history.
    Discard -> ();
    /// The sheet with its results, as CSV, or as cells to paste.
    Results { to_paste: bool } -> String;
}
