//! The rules of joining and of taking part, for the extension and the web pages alike.

use jiff::Timestamp;
use study::wire::{Join, Membership, Offer, Session, is_token};
use study::{Setting, consent};

use crate::app::App;
use crate::db::{Applicant, Participant};
use crate::error::{Error, Result};

impl Participant {
    /// The relay, if this participant may use it and agreed to its endpoint.
    pub fn relay(&self) -> Option<&study::Relay> {
        let agreed = self.agreed.study.relay.as_ref()?;
        self.current
            .study
            .relay
            .as_ref()
            .filter(|relay| self.arm.manual_checks && relay.host() == agreed.host())
    }

    /// A lab study is over with its last wave.
    fn is_finished(&self, sessions: &[Session], now: Timestamp) -> bool {
        let is_past = |last: &Session| last.done || now >= last.closes;
        now >= self.terms.closes
            || (self.current.study.kind == Setting::Lab && sessions.last().is_some_and(is_past))
    }
}

impl App {
    pub(crate) async fn offer(&self, id: &str) -> Result<Offer> {
        let ((published, _), taken, now) = (self.db.study(id).await?, self.db.taken(id).await?, self.now());
        let study = &published.study;
        let closed = match now {
            _ if now < study.opens() => Some(format!("This study opens on {}.", study.starts)),
            _ if now >= study.closes() => Some("This study has ended.".into()),
            _ if taken >= i64::from(study.capacity()) => Some("This study is full.".into()),
            _ => None,
        };
        Ok(Offer {
            format: study::FORMAT,
            id: study.id.clone(),
            title: study.title.clone(),
            kind: study.kind,
            hash: published.version.hash.clone(),
            consent: consent::sections(study),
            questions: study.questions.clone(),
            sites: study.log.sites.clone(),
            closed,
        })
    }

    /// Joining again with the same token gives the same participant.
    pub(crate) async fn join(&self, id: &str, join: &Join) -> Result<Participant> {
        let invalid = |message: &str| Error::new(422, "invalid", message);
        if !is_token(&join.token) {
            return Err(invalid("`token` must be 64 random hexadecimal digits."));
        }
        if self.db.by_token(&join.token).await?.is_none() {
            if let Some(why) = self.offer(id).await?.closed {
                return Err(Error::new(409, "closed", why));
            }
            let (published, _) = self.db.study(id).await?;
            if join.consent != published.version.hash {
                return Err(Error::new(
                    409,
                    "consent_changed",
                    "The study has changed since you opened it. Open it again, and read it anew.",
                ));
            }
            published.study.check_answers(&join.answers).map_err(|why| invalid(&why))?;
            if join.prolific.as_ref().is_some_and(|ids| !ids.is_valid()) {
                return Err(invalid(
                    "A Prolific id takes up to 64 letters and digits. Open the link from Prolific again.",
                ));
            }
            let applicant =
                Applicant { token: &join.token, answers: &join.answers, prolific: join.prolific.as_ref() };
            self.db.enrol(&published, &applicant, self.now()).await?;
        }
        let participant = self.db.by_token(&join.token).await?.filter(|found| found.current.study.id == id);
        participant.ok_or_else(|| invalid("That token belongs to another study. Use a new one."))
    }

    pub(crate) async fn membership(&self, participant: &Participant) -> Result<Membership> {
        let (study, done) = (&participant.current.study, self.db.waves_done(&participant.id).await?);
        let session = |(place, wave): (usize, &study::Wave)| {
            let (opens, closes) = study.window(place, participant.joined)?;
            Some(Session {
                wave: wave.id.clone(),
                opens,
                closes: closes.min(participant.terms.closes),
                done: done.contains(&wave.id),
            })
        };
        let sessions: Vec<_> = study.waves.iter().enumerate().filter_map(session).collect();
        Ok(Membership {
            format: study::FORMAT,
            participant: participant.id.clone(),
            title: study.title.clone(),
            kind: study.kind,
            hash: participant.current.version.hash.clone(),
            contact: consent::contact(study),
            consent: consent::sections(&participant.agreed.study),
            treatment: participant.arm.treatment,
            manual_checks: participant.arm.manual_checks,
            terms: participant.terms.clone(),
            library: study.library.as_ref().map(|_| participant.current.version.parts.library.clone()),
            relay_model: participant.relay().map(|relay| relay.model.clone()),
            method: Some(participant.current.version.parts.method_version()),
            debriefing: if participant.is_finished(&sessions, self.now()) {
                consent::debriefing(study)
            } else {
                Vec::new()
            },
            sessions,
        })
    }

    /// A participant's events, as far as they may read them now.
    pub(crate) async fn own_events(&self, participant: &Participant) -> Result<Vec<study::event::Event>> {
        let (membership, events) =
            (self.membership(participant).await?, self.db.events(&participant.id).await?);
        Ok(events.into_iter().filter_map(|event| membership.disclosed(event)).collect())
    }

    /// What is held on a participant but their arm, as JSON lines: their enrolment, then their events.
    pub(crate) async fn own_log(&self, participant: &Participant) -> Result<String> {
        let (study, id) = (&participant.current.study.id, Some(&*participant.id));
        let record = self.db.roster(study, id).await?.pop().ok_or_else(Error::wrong_token)?;
        let enrolment = serde_json::json!({
            "format": study::FORMAT, "study": study, "participant": record.id, "joined": record.joined,
            "hash": record.hash, "answers": record.answers,
            "prolific": self.db.recruits(study, id).await?.pop().map(|(_, ids)| ids),
        });
        let events = self.own_events(participant).await?;
        events.iter().try_fold(format!("{enrolment}\n"), |lines, event| {
            Ok(lines + &serde_json::to_string(event)? + "\n")
        })
    }
}
