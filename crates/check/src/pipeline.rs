//! The order of a check's stages.

use std::pin::pin;

use futures::future::{Either, select, select_all, try_join};

use crate::services::Services;
use crate::session::{Observer, Session};
use crate::stages::{claim, debate, evidence, insight, judge, reframing};
use crate::{Event, Report, Result, Scope, Status};

/// Does whatever `report` still lacks. The result's status says how it ended.
pub async fn run<'a>(report: Report, services: &'a Services<'a>, observer: Observer<'a>) -> Report {
    let session = Session::new(report, services, observer);
    session.emit(Event::Began(services.llms.iter().map(|llm| llm.model().to_owned()).collect()));
    let status = match showing_waits(&session, stages(&session)).await {
        Ok(()) => Status::Done,
        Err(failure) => Status::Failed { stage: session.failed_stage(), failure },
    };
    session.emit(Event::Ended(status));
    session.into_report()
}

/// Adds the further framings and the camps' rationales to a finished check. They change no badge,
/// so a failure here leaves the check as it was, apart from the ratings that were already made.
pub async fn look_deeper<'a>(
    report: Report,
    services: &'a Services<'a>,
    observer: Observer<'a>,
) -> (Report, Result<()>) {
    let session = Session::new(report, services, observer);
    let outcome = showing_waits(&session, insight::run(&session)).await;
    let status = session.report().status.clone();
    session.emit(Event::Ended(status));
    (session.into_report(), outcome)
}

/// A control: whether the test for a speaker effect fires on two speakers of the same camp. It should not.
pub async fn same_camp_effect<'a>(report: Report, services: &'a Services<'a>) -> Result<bool> {
    reframing::same_camp_effect(&Session::new(report, services, &|_, _| ())).await
}

/// Runs `work`, and says so whenever one of its services begins to wait.
async fn showing_waits(session: &Session<'_>, work: impl Future<Output = Result<()>>) -> Result<()> {
    let (services, mut work) = (session.services, pin!(work));
    loop {
        let models = services.llms.iter().map(|llm| llm.waiting());
        let waits: Vec<_> = models.chain(services.searches.iter().map(|search| search.waiting())).collect();
        if waits.is_empty() {
            return work.await;
        }
        match select(select_all(waits), &mut work).await {
            Either::Left(((wait, ..), _)) => session.notice(wait),
            Either::Right((outcome, _)) => return outcome,
        }
    }
}

async fn stages(session: &Session<'_>) -> Result<()> {
    session.request.validate()?;
    claim::run(session).await?;
    if session.claim().set_aside.is_some() {
        return Ok(());
    }
    let verdict = async {
        evidence::run(session).await?;
        judge::read_alone(session).await?;
        debate::run(session).await?;
        evidence::settle_crux(session).await;
        judge::rule(session).await
    };
    match session.request.options.scope {
        Scope::Evidence => return evidence::run(session).await,
        Scope::SingleAgent => {
            evidence::run(session).await?;
            return judge::read_alone(session).await;
        }
        Scope::Debate => return verdict.await,
        Scope::Baseline => return reframing::ask_uninformed(session).await,
        Scope::Reframing => reframing::ask_uninformed(session).await?,
        Scope::Whole if session.llm().is_ok_and(|llm| llm.parallel() > 1) => {
            try_join(verdict, reframing::ask_uninformed(session)).await?;
        }
        // Interleaving the two would empty a local server's prompt cache at every call.
        Scope::Whole => {
            verdict.await?;
            reframing::ask_uninformed(session).await?;
        }
    }
    reframing::ask_informed(session).await
}
