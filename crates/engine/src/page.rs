//! Answers content scripts.

use std::rc::Rc;

use check::Result;
use messages::log::Happening;
use messages::page::{PageReply, PageRequest};
use messages::record::{Origin, anchors, page_key};

use crate::actions;
use crate::state::{State, gone};

pub struct Visitor {
    pub url: String,
    pub allowed: bool,
    pub incognito: bool,
}

/// A page can reach only the checks that were made on its own site.
async fn admit(state: &State, visitor: &Visitor, id: &str) -> Result<()> {
    let origin = state.record(id).await?.origin;
    origin.filter(|origin| origin.is_on_site_of(&visitor.url)).map(drop).ok_or_else(gone)
}

async fn note(state: &State, visitor: &Visitor, id: &str, happening: Happening) -> Result<PageReply> {
    admit(state, visitor, id).await?;
    if !visitor.incognito {
        state.log(id, Some(&visitor.url), happening).await?;
    }
    Ok(PageReply::Done)
}

pub async fn handle(state: &Rc<State>, visitor: &Visitor, request: PageRequest) -> Result<PageReply> {
    let id = match request {
        PageRequest::Anchors => {
            return Ok(PageReply::Anchors { anchors: anchors(&state.summaries.borrow(), &visitor.url) });
        }
        PageRequest::Seen { id } => return note(state, visitor, &id, Happening::BadgeSeen).await,
        PageRequest::Opened { id } => return note(state, visitor, &id, Happening::BadgeOpened).await,
        PageRequest::Start { text, post } => {
            let (page, quote) = (page_key(&visitor.url), text.trim().to_owned());
            let (post_id, post) = (post.id.clone(), post.into_post());
            let origin =
                Origin { page, post_id, quote, context: post.text.clone(), incognito: visitor.incognito };
            state.start(state.request(&text, post)?, Some(origin), None).await?
        }
        PageRequest::Watch { id, revision } => {
            admit(state, visitor, &id).await?;
            state.changed(&id, revision).await;
            id
        }
        PageRequest::Act { id, action } => {
            admit(state, visitor, &id).await?;
            actions::act(state, &id, action).await?
        }
    };
    state.record(&id).await?;
    let offer_site = !visitor.allowed && visitor.url.starts_with("http");
    Ok(PageReply::Card { card: Box::new(state.card(&id, offer_site)?) })
}
