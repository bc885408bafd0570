//! Answers content scripts' further requests.

use check::{Cause, Failure, Result};
use library::matching::Recognition;
use messages::feed::Lead;
use messages::log::BadgeUse;
use messages::page::{PageReply, PageRequest, PostInfo};
use messages::participation::Deed;
use messages::sent::visitor::{VisitorReply, VisitorRequest};
use messages::{retell, t};
use models::Role;

use crate::App;
use crate::ports::Visitor;

/// A content script sends eight.
const MAX_POSTS: usize = 64;

impl App {
    /// A study's sites show only what its design says, and keep their own log.
    fn uses_own_library(&self, visitor: &Visitor) -> bool {
        visitor.allowed && self.studies.at(visitor).is_none()
    }

    fn has_reader(&self) -> bool {
        self.ports.inference.ready.borrow().contains(&Role::Read)
    }

    fn matches_pictures(&self, visitor: &Visitor) -> bool {
        let is_wanted = self.preferences.toolkit().is_ok_and(|toolkit| toolkit.more.match_pictures);
        is_wanted && self.has_reader() && self.uses_own_library(visitor)
    }

    async fn note_entry(&self, visitor: &Visitor, key: &str, deed: Deed) -> Result<()> {
        let used = match deed {
            _ if visitor.incognito || !self.uses_own_library(visitor) => return Ok(()),
            Deed::BadgeSeen => BadgeUse::Seen,
            Deed::Expanded => BadgeUse::Opened,
            Deed::SourceOpened => BadgeUse::Followed,
            _ => return Ok(()),
        };
        self.log.note_entry(&self.libraries.catalog.entry(key).await?, &visitor.url, used).await
    }

    async fn read_picture(&self, picture: &str) -> Result<VisitorReply> {
        if !self.has_reader() {
            return Ok(VisitorReply::NoReader { message: t!("picture_needs_model").into() });
        }
        let _awake = self.ports.stay_awake();
        let text = self.ports.device().read_picture(picture).await?;
        Ok(VisitorReply::Text { text: text.ok_or_else(|| Failure::input(t!("picture_too_much")))? })
    }

    async fn match_picture(&self, visitor: &Visitor, text: String) -> Result<Option<Lead>> {
        if !self.matches_pictures(visitor) {
            return Err(check::told!("told_site_is_off").fail(Cause::Input));
        }
        let finding = self.libraries.catalog.find(&PostInfo { text, ..PostInfo::default() }, true).await?;
        Ok(finding.recognition.map(|(Recognition::Badge(entry) | Recognition::Link(entry, _))| Lead {
            key: entry.key(),
            doubt: Some(t!("picture_doubt").into()),
        }))
    }

    async fn marks(&self, visitor: &Visitor, posts: Vec<PostInfo>) -> Result<Vec<PageReply>> {
        if posts.len() > MAX_POSTS {
            return Err(Failure::input(t!("data_many_posts", limit = MAX_POSTS)));
        }
        if self.uses_own_library(visitor) {
            // The catalog remembers what it finds. After a failure each post is tried alone, so that only
            // those which need a missing model go without a mark.
            let _ = self.libraries.catalog.find_all(&posts, true).await;
        }
        let mut marks = Vec::new();
        for post in posts {
            let mark = self.answer_page(visitor, PageRequest::Mark { post }).await;
            marks
                .push(mark.unwrap_or_else(|failure| PageReply::Error { message: retell::failure(&failure) }));
        }
        Ok(marks)
    }

    pub(super) async fn answer_visitor(
        &self,
        visitor: &Visitor,
        request: VisitorRequest,
    ) -> Result<VisitorReply> {
        Ok(match request {
            VisitorRequest::NoteEntry { key, deed } => {
                self.note_entry(visitor, &key, deed).await?;
                VisitorReply::Done
            }
            VisitorRequest::Pictures => VisitorReply::Pictures { matched: self.matches_pictures(visitor) },
            VisitorRequest::ReadPicture { picture } => self.read_picture(&picture).await?,
            VisitorRequest::MatchPicture { text } => {
                VisitorReply::Lead { lead: self.match_picture(visitor, text).await? }
            }
            VisitorRequest::Marks { posts } => {
                VisitorReply::Marks { marks: self.marks(visitor, posts).await? }
            }
            VisitorRequest::GetReader => {
                self.ports.browser.open_app("pictures");
                VisitorReply::Done
            }
            _ => return Err(Failure::input(t!("data_newer"))),
        })
    }
}
