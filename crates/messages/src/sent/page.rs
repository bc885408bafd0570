//! What a content script may ask, and what it gets. Nothing here can reach the settings or another site's checks.

use check::Post;
use check::text::words::clip;
use serde::{Deserialize, Serialize};

use crate::card::{BadgeView, Card};
use crate::feed::{Lead, Mark};

/// A page decides how long its posts are, and the engine reads no message beyond this.
pub const MAX_REQUEST_BYTES: usize = 2_000_000;

/// Who sent a message, as the background script saw it. A sender cannot choose this.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Sender {
    /// One of the extension's own pages.
    App,
    Page {
        url: String,
        /// The reader lets badges stay on this site.
        allowed: bool,
        incognito: bool,
    },
}

/// The post around a selection, as a site adapter read it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PostInfo {
    /// The site's id for the post, if it has one.
    pub id: Option<String>,
    pub text: String,
    pub thread: Vec<String>,
    pub author: Option<String>,
    pub date: Option<String>,
    pub url: Option<String>,
    pub links: Vec<String>,
    pub has_media: bool,
    #[serde(default)]
    pub shares: Option<u32>,
    /// It is, or may be, for friends or followers only.
    #[serde(default)]
    pub restricted: bool,
}

impl PostInfo {
    /// A page decides how much it sends, so only a bounded part is kept.
    pub fn into_post(self) -> Post {
        Post {
            text: clip(&self.text, 4_000),
            thread: self.thread.iter().rev().take(3).rev().map(|text| clip(text, 1_000)).collect(),
            author: self.author.map(|author| clip(&author, 100)),
            date: self.date.as_deref().and_then(clients::evidence::parse_date),
            url: self.url.filter(|url| url.len() <= 2_000),
            links: self.links.into_iter().filter(|url| url.len() <= 2_000).take(10).collect(),
            has_media: self.has_media,
        }
    }
}

/// What a button on a card does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action {
    Cancel,
    /// Go on from the stage that failed or was cancelled.
    Resume,
    /// Check the same selection from the start.
    Again,
    Thorough,
    /// Check this text as it stands: an edited claim, or one that was set aside.
    CheckAs {
        claim: String,
    },
    /// Show the check of another claim of the selection, and start it if there is none.
    OtherClaim {
        claim: String,
    },
    OpenReport,
    OpenSimilar,
    OpenSettings,
    AllowSite,
    /// Open the page that offers the claim to a shared library.
    Nominate,
    /// Open the page that rates or appeals a shared badge.
    OpenFeedback,
    /// A participant's opinion of a study's label.
    Rate {
        helpful: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PageRequest {
    Start {
        text: String,
        post: PostInfo,
        /// The reader has answered [`PageReply::Question`] with yes.
        #[serde(default)]
        agreed: bool,
    },
    /// Answers once the card differs from `revision`, or after some seconds.
    Watch {
        id: String,
        revision: Option<u32>,
    },
    Act {
        id: String,
        action: Action,
    },
    Anchors,
    /// Match a post in the feed.
    Mark {
        post: PostInfo,
    },
    Entry {
        lead: Lead,
    },
    /// Open the report of an entry that is the reader's own check, or the feedback page of a shared one.
    OpenEntry {
        key: String,
    },
    Seen {
        id: String,
    },
    Opened {
        id: String,
    },
    /// It is dropped unless a study governs the page.
    Observe {
        post: PostInfo,
        deed: crate::participation::Deed,
    },
}

impl PageRequest {
    /// Each kind of request, and the kinds of [`PageReply`] that answer it when it does not fail.
    pub const REPLIES: &[(&str, &[&str])] = &[
        ("start", &["card", "question"]),
        ("watch", &["card"]),
        ("act", &["card"]),
        ("anchors", &["anchors"]),
        ("mark", &["mark"]),
        ("entry", &["entry"]),
        ("open_entry", &["done"]),
        ("seen", &["done"]),
        ("opened", &["done"]),
        ("observe", &["done"]),
    ];

    pub fn read(json: &str) -> check::Result<Self> {
        if json.len() > MAX_REQUEST_BYTES {
            let megabytes = MAX_REQUEST_BYTES / 1_000_000;
            return Err(check::Failure::input(crate::t!("data_long_post", megabytes = megabytes)));
        }
        crate::read_request(json)
    }
}

impl Card {
    /// A page can search a card's text with `window.find`, so the card does not quote the reader's history.
    pub fn for_page(mut self) -> Box<Self> {
        for button in self.related.iter_mut().filter(|button| button.action == Action::OpenSimilar) {
            button.label = crate::t!("data_similar").into();
        }
        Box::new(self)
    }
}

/// Where a check's badge belongs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Anchor {
    pub id: String,
    pub post_id: Option<String>,
    /// The selected text. A post that no longer holds it gets no badge.
    pub quote: String,
    /// The post's text when it was checked. An edited post gets no badge either.
    pub context: String,
    pub badge: BadgeView,
    pub running: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PageReply {
    Card {
        card: Box<Card>,
    },
    /// `feed` changes whenever posts should be marked again. It is `None` on a site that is not switched on.
    Anchors {
        anchors: Vec<Anchor>,
        feed: Option<u32>,
        /// A study logs what is seen and done here.
        observed: bool,
        /// The reader may ask for checks.
        checks: bool,
    },
    Mark {
        mark: Box<Mark>,
    },
    Entry {
        card: Box<Card>,
    },
    /// The check starts only if the reader agrees to this.
    Question {
        message: String,
    },
    Done,
    Error {
        message: String,
    },
}
