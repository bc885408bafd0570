//! What the extension's own pages may ask. A reply comes in a `Result`.

use check::profile::Profile;
use clients::llm::Endpoint;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::card::Card;
use crate::catalog::{Imported, Listing};
use crate::page::Action;
use crate::participation::{Departure, OwnLog, Signals, Status};
use crate::record::{Record, Summary};
use crate::self_test::SelfTest;
use crate::settings::Settings;

requests! {
    AppRequest as std::convert::identity;

    Settings -> Settings;
    SaveSettings { settings: Box<crate::settings::Settings> } -> ();
    /// A sentence on what the endpoint can do.
    TestConnection { endpoint: Endpoint } -> String;
    ListModels { endpoint: Endpoint } -> Vec<String>;
    /// The address of OpenRouter's sign-in page.
    BeginSignIn { callback: String } -> String;
    /// The key.
    FinishSignIn { came_back_to: String } -> String;
    /// What was spent today.
    Spending -> check::services::Usage;

    /// The new check's id.
    Start { text: String } -> String;
    /// It answers once the check differs from `revision`, or after some seconds.
    Watch { id: String, revision: Option<u32> } -> Loaded;
    /// The id of the check to show next.
    Act { id: String, action: Action } -> String;
    /// The id of the check to show next.
    Revise { id: String, revision: Revision } -> String;
    LookDeeper { id: String } -> ();
    /// `page` and `shown` tell which checks belong to the open tab.
    History { query: String, page: Option<String>, shown: Vec<String> } -> History;
    Delete { id: String } -> ();
    /// JSON lines.
    Export { store: Store } -> String;
    Clear { store: Store } -> ();
    SaveSelfTest { test: SelfTest } -> ();

    Library { query: String } -> Listing;
    Import { name: String, text: String } -> Imported;
    Subscribe { url: String } -> Imported;
    Unsubscribe { url: String } -> ();
    /// Reads again the subscriptions that are due.
    RefreshSubscriptions -> ();
    Sharing { request: crate::sharing::SharingRequest } -> Value;
    RemoveEntry { key: String } -> ();

    Study -> Option<Status>;
    StudyOffer { link: String } -> study::wire::Offer;
    JoinStudy { link: String, consent: String, answers: std::collections::BTreeMap<String, String> } -> ();
    PauseStudy { paused: bool } -> ();
    /// Sends what is queued. `at_once` also asks for news of the study before that is due.
    SyncStudy { at_once: bool } -> ();
    /// It logs the day's heartbeat too.
    StudySignals -> Option<Signals>;
    StudyLog -> OwnLog;
    Withdraw -> Departure;
    ForgetStudy -> ();

    Batch { request: crate::batch::BatchRequest } -> Value;
    Data { request: crate::backup::DataRequest } -> Value;
    /// VADER's scores for a text.
    Sentiment { text: String } -> Value;
}

/// The reader's collections.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Store {
    Checks,
    Log,
    SelfTests,
    Library,
    /// Only a withdrawal clears it.
    StudyLog,
}

/// A change that makes a check run again.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Revision {
    /// A source's text or address.
    AddSource {
        source: String,
    },
    MarkWrong {
        wrong: bool,
    },
    Camps {
        pair: String,
    },
    Expert {
        d: Option<f64>,
    },
    HumanRatings {
        ratings: Vec<check::HumanRating>,
    },
}

/// What a reader typed as a source: a page for each address, if it is nothing but addresses, and else its text.
pub fn typed_sources(typed: &str) -> check::Result<Vec<check::Supplied>> {
    let page = |word: &str| {
        let word = word.trim_end_matches([',', ';']);
        let url = if word.contains("://") { word.to_owned() } else { format!("https://{word}") };
        let host = check::evidence::host(&url)?;
        let is_named = host
            .rsplit_once('.')
            .is_some_and(|(_, end)| end.len() > 1 && end.starts_with(char::is_alphabetic));
        (url == word || (is_named && !word.contains('@')))
            .then(|| check::Supplied { url: Some(url), ..Default::default() })
    };
    match typed.split_whitespace().map(page).collect::<Option<Vec<_>>>() {
        Some(pages) if !pages.is_empty() => Ok(pages),
        _ => Ok(vec![check::Supplied::typed(typed)?]),
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Loaded {
    pub record: Record,
    pub card: Card,
    /// What is known of the model that made the check.
    pub profile: Option<Profile>,
    /// Each pair of camps that the reader can choose, by id and name.
    pub pairs: Vec<(String, String)>,
    pub busy: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub on_page: Vec<Summary>,
    /// The newest that match the query.
    pub found: Vec<Summary>,
    pub matching: usize,
    /// Records that could not be read. An export still holds them.
    pub unreadable: usize,
    pub has_model: bool,
}
