//! Answers content scripts.

use check::{Result, Status};
use messages::card::{Button, Card};
use messages::feed::{Lead, entry_card};
use messages::log::Happening;
use messages::page::{Action, Anchor, PageReply, PageRequest};
use messages::record::anchors;

use crate::App;
use crate::checks::gone;
use crate::checks::published::entry_key;
use crate::ports::Visitor;

impl App {
    /// A page can reach only the checks that were made on its own site.
    async fn admit(&self, visitor: &Visitor, id: &str) -> Result<()> {
        let origin = self.checks.record(id).await?.origin;
        origin.filter(|origin| origin.is_on_site_of(&visitor.url)).map(drop).ok_or_else(gone)
    }

    fn anchors(&self, visitor: &Visitor) -> Vec<Anchor> {
        let all = self.checks.summaries();
        let on_site = all
            .iter()
            .filter(|summary| summary.origin.as_ref().is_some_and(|own| own.is_on_site_of(&visitor.url)));
        let shown = on_site.filter(|summary| visitor.incognito || !self.checks.is_private(&summary.id));
        anchors(&shown.cloned().collect::<Vec<_>>(), &visitor.url)
    }

    async fn note(&self, visitor: &Visitor, id: &str, happening: Happening) -> Result<PageReply> {
        self.admit(visitor, id).await?;
        if !visitor.incognito {
            self.log.note(id, Some(&visitor.url), happening).await?;
        }
        Ok(PageReply::Done)
    }

    async fn entry(&self, lead: &Lead) -> Result<PageReply> {
        let entry = self.libraries.catalog.entry(&lead.key).await?;
        let own = if entry.own {
            Some(self.checks.record(&entry.id).await.and_then(|_| self.checks.card(&entry.id, false))?)
        } else {
            None
        };
        let mut card = entry_card(&entry, own, lead.doubt.as_deref(), self.ports.today());
        if let Some(report) = self.checks.index_of(&entry).await.filter(|_| lead.doubt.is_none()) {
            card = card.indexed(&report);
        }
        if !self.studies.has_model() {
            card.buttons.retain(|button| button.label != messages::t!("card_get_cri"));
        }
        card.notices.extend(self.libraries.catalog.difference(&lead.key));
        Ok(PageReply::Entry { card: Box::new(card) })
    }

    pub(super) async fn answer_page(&self, visitor: &Visitor, request: PageRequest) -> Result<PageReply> {
        if let Some((enrolment, _)) = self.studies.at(visitor) {
            match &request {
                PageRequest::Anchors => return Ok(self.studies.anchors(&enrolment)),
                PageRequest::Mark { post } => return self.studies.mark(&enrolment, post).await,
                PageRequest::Entry { lead } => return self.studies.card(&enrolment, lead).await,
                PageRequest::Start { post, agreed: false, .. } => {
                    self.studies.check_asked(visitor, post).await?
                }
                _ => {}
            }
        }
        let id = match request {
            PageRequest::Observe { post, deed } => {
                return self.studies.observe(visitor, &post, deed).await.map(|()| PageReply::Done);
            }
            PageRequest::Anchors => {
                let feed = visitor.allowed.then(|| self.libraries.catalog.revision.get());
                feed.inspect(|_| self.libraries.catalog.embed_soon());
                return Ok(PageReply::Anchors {
                    anchors: self.anchors(visitor),
                    feed,
                    observed: false,
                    checks: self.studies.ensure_checks_allowed(visitor.incognito).is_ok(),
                });
            }
            PageRequest::Seen { id } => return self.note(visitor, &id, Happening::BadgeSeen).await,
            PageRequest::Opened { id } => return self.note(visitor, &id, Happening::BadgeOpened).await,
            PageRequest::Mark { .. } | PageRequest::Entry { .. } | PageRequest::OpenEntry { .. }
                if !visitor.allowed =>
            {
                return Err(check::told!("told_site_is_off").fail(check::Cause::Input));
            }
            PageRequest::Mark { post } => {
                return Ok(PageReply::Mark { mark: Box::new(self.feeds.mark(visitor, post).await?) });
            }
            PageRequest::Entry { lead } => return self.entry(&lead).await,
            PageRequest::OpenEntry { key } => {
                let entry = self.libraries.catalog.entry(&key).await?;
                self.ports.browser.open_app(&if entry.own {
                    format!("report/{}", entry.id)
                } else {
                    format!("feedback/{key}")
                });
                return Ok(PageReply::Done);
            }
            PageRequest::Start { text, post, agreed } => {
                self.studies.ensure_checks_allowed(visitor.incognito)?;
                let hosted = self.studies.checking_toolkit(visitor.incognito)?.settings.hosted_services();
                if post.restricted && !agreed && !hosted.is_empty() {
                    let message = messages::t!("card_private", hosts = hosted.join(", "));
                    return Ok(PageReply::Question { message });
                }
                self.checks.start_on_page(visitor, &text, post).await?
            }
            PageRequest::Watch { id, revision } => {
                self.admit(visitor, &id).await?;
                self.checks.changed(&id, revision).await;
                id
            }
            PageRequest::Act { id, action } => {
                self.admit(visitor, &id).await?;
                self.checks.act(&id, action).await?
            }
        };
        let follows_a_server = self.libraries.follows_a_server().await;
        let post_id = self.checks.record(&id).await?.origin.and_then(|origin| origin.post_id);
        let published = match entry_key(post_id.as_deref()).filter(|_| visitor.allowed) {
            Some(key) => self.libraries.catalog.entry(key).await.ok(),
            None => None,
        };
        // Read last, so that the card which is drawn next is of this very moment.
        let report = self.checks.record(&id).await?.report;
        let is_claim = report.status == Status::Done
            && report.claim.as_ref().is_some_and(|claim| claim.set_aside.is_none());
        let nomination = (is_claim && !report.restricted && follows_a_server).then(|| Button {
            label: messages::t!("sharing_nominate_button").into(),
            action: Action::Nominate,
            primary: false,
        });
        let offer_site =
            !visitor.allowed && visitor.url.starts_with("http") && self.studies.at(visitor).is_none();
        let mut card = self.checks.card(&id, offer_site)?;
        if let Some(entry) =
            published.filter(|_| is_claim && report.ruling.is_none() && report.robustness.is_some())
        {
            let Card { id, revision, buttons, .. } = card;
            card = Card {
                id,
                revision,
                buttons,
                ..entry_card(&entry, None, None, self.ports.today()).indexed(&report)
            };
        }
        card.buttons.extend(nomination);
        Ok(PageReply::Card { card: card.for_page() })
    }
}
