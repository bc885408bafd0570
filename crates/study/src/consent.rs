//! The consent screen. Only "About this study" is the researcher's: the rest follows from what is really logged.

use serde::{Deserialize, Serialize};

use crate::event::{COMMON_FIELDS, Kind, describe};
use crate::terms::Terms;
use crate::{Setting, Study};

/// Plain text, never markup.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Section {
    pub heading: String,
    pub paragraphs: Vec<String>,
    pub points: Vec<String>,
}

pub fn paragraphs(text: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    lines
        .split(|line| line.is_empty())
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join(" "))
        .collect()
}

fn section(heading: &str, paragraphs: Vec<String>, points: Vec<String>) -> Section {
    Section { heading: heading.into(), paragraphs, points }
}

fn only_if(condition: bool, text: &str) -> Option<String> {
    condition.then(|| text.to_owned())
}

/// The hosts of the outside surveys.
pub fn survey_hosts(study: &Study) -> Vec<String> {
    let hosts = study.waves.iter().filter_map(|wave| check::evidence::host(wave.survey.as_ref()?));
    hosts.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// Whether the consent names the host of a survey at `address`.
pub fn names_survey(study: &Study, address: &str) -> bool {
    check::evidence::host(address).is_some_and(|host| survey_hosts(study).contains(&host))
}

fn what_happens(study: &Study) -> Section {
    let when = |days| if days == 0 { "when you join".to_owned() } else { format!("on day {days}") };
    let sessions: Vec<_> = match &study.assembly {
        Some(assembly) => {
            vec![format!("before {}", assembly.first_day), format!("and again from {}", assembly.last_day)]
        }
        None => study.waves.iter().map(|wave| when(wave.after_days)).collect(),
    };
    let is_field = study.kind == Setting::Field;
    let points = [
        (study.arms.len() > 1).then(|| format!("Chance puts you in one of {} groups, which may see different things.", study.arms.len())),
        is_field.then(|| {
            format!(
                "Crucible reads the posts that you see on {}, on your own device, and may add labels to some. Your own Crucible badges are hidden there meanwhile.",
                study.log.sites.join(", ")
            )
        }),
        only_if(
            is_field && study.arms.iter().any(|arm| !arm.manual_checks),
            "In some groups, Crucible's checks are turned off while you take part.",
        ),
        (!sessions.is_empty()).then(|| format!("You are asked to answer questions {}.", sessions.join(", "))),
        only_if(!study.claims.is_empty(), "Some of the claims that you rate may be false. You are told which at the end."),
        Some(format!("Recording stops at the end of {} (UTC).", study.ends)),
    ];
    section("What happens", Vec::new(), points.into_iter().flatten().collect())
}

fn what_is_recorded(study: &Study, terms: &Terms) -> Section {
    let event = |(kind, fields): (&Kind, &Vec<String>)| {
        let details: Vec<_> = fields.iter().map(|field| describe(field)).collect();
        match details.is_empty() {
            true => format!("{}.", kind.description()),
            false => format!("{}. With it: {}.", kind.description(), details.join("; ")),
        }
    };
    let joining = [
        Some("When you joined, your group, and the version of this page that you agreed to.".to_owned()),
        only_if(!study.questions.is_empty(), "Your answers to the questions below."),
        Some("Your Prolific ids, if you came from Prolific. They serve to pay you, and are kept out of the analysis.".into()),
        only_if(study.relay.is_some(), "How many requests your checks made to the study's language model."),
    ];
    let common: Vec<_> = COMMON_FIELDS.iter().map(|(_, description)| *description).collect();
    let opening = format!(
        "Nothing is recorded until you agree. Records are filed under a random id, not your name. Each holds {}.",
        common.join(", ")
    );
    let points = joining.into_iter().flatten().chain(terms.logged.iter().map(event)).collect();
    section("What is recorded", vec![opening], points)
}

fn what_is_not(study: &Study, terms: &Terms) -> Section {
    let is_field = study.kind == Setting::Field;
    let points = [
        Some(
            "Your name or email address. The study's server sees your IP address, and does not store it."
                .to_owned(),
        ),
        only_if(is_field, "Anything in a private window, on any other site, or while you pause."),
        only_if(is_field, "The addresses of the pages and posts that you read."),
        only_if(is_field && !terms.logs("text"), "The text of posts."),
        only_if(is_field && !terms.logs("author"), "The authors of posts."),
    ];
    section("What is not recorded", Vec::new(), points.into_iter().flatten().collect())
}

fn who_receives(study: &Study) -> Section {
    let team = format!(
        "The research team at {}, who keep the records until {}.",
        study.contact.institution, study.keep_until
    );
    let relay = study.relay.as_ref().map(|relay| {
        format!(
            "{}, which runs the language model. If you ask for a check, the text that you selected, its post and the sources pass through the study's server to it, without your id. The study's server does not keep that text.",
            relay.host()
        )
    });
    let search = only_if(
        study.arms.iter().any(|arm| arm.manual_checks),
        "The services in your own Crucible settings, such as Wikipedia, which get a claim when you ask to check it.",
    );
    let surveys = survey_hosts(study)
        .into_iter()
        .map(|host| format!("{host}, which hosts a survey and gets your random id."));
    section(
        "Who receives it",
        Vec::new(),
        [team].into_iter().chain(relay).chain(search).chain(surveys).collect(),
    )
}

pub fn contact(study: &Study) -> String {
    format!("{}, {}: {}", study.contact.name, study.contact.institution, study.contact.email)
}

/// What a participant must know, in under 200 words however long the study's own texts are.
fn in_short(study: &Study, terms: &Terms) -> Section {
    let is_field = study.kind == Setting::Field;
    let sites = match &study.log.sites[..] {
        sites @ ([] | [_] | [_, _] | [_, _, _]) => sites.join(", "),
        sites => format!("{} sites that are listed below", sites.len()),
    };
    let sessions = match study.waves.len() {
        1 => "one session".into(),
        count => format!("{count} sessions"),
    };
    let happens = [
        is_field.then(|| format!("You browse as usual. On {sites}, Crucible may label some posts.")),
        (!study.waves.is_empty()).then(|| format!("You answer questions in {sessions}.")),
        only_if(
            !study.claims.is_empty(),
            "Some claims that you rate may be false. You learn which at the end.",
        ),
        only_if(study.arms.len() > 1, "Chance decides which version you get."),
    ];
    let logs = |kinds: &[Kind]| kinds.iter().any(|kind| terms.logged.contains_key(kind));
    let collected = [
        (!study.questions.is_empty() || !study.claims.is_empty(), "your answers"),
        (terms.logs("latency_ms"), "how fast you answer"),
        (logs(&[Kind::Heartbeat]), "the days you browse"),
        (terms.logs("post"), "a code for each post you see or act on"),
        (logs(&[Kind::Like, Kind::Share]), "what you like or share"),
        (
            logs(&[Kind::BadgeSeen, Kind::Expanded, Kind::SourceOpened, Kind::Feedback, Kind::CheckAsked]),
            "how you use labels and checks",
        ),
        (terms.logs("text"), "what those posts say"),
        (terms.logs("author"), "who wrote them"),
    ];
    let collected = collected.into_iter().filter_map(|(applies, what)| applies.then_some(what));
    let others = study.arms.iter().any(|arm| arm.manual_checks) || !survey_hosts(study).is_empty();
    let points = vec![
        format!("What happens: {}", happens.into_iter().flatten().collect::<Vec<_>>().join(" ")),
        format!(
            "What is collected: We record {}. It is filed under a random id, not your name, and deleted after {}.{}",
            collected.chain(["your Prolific id if you have one"]).collect::<Vec<_>>().join(", "),
            study.keep_until.strftime("%-d %B %Y"),
            if others { " Some of it goes to other services, named below." } else { "" }
        ),
        "How to leave: Taking part is your choice. Withdraw at any time from your personal link, and your records are deleted from the study's server.".into(),
    ];
    section("In short", Vec::new(), points)
}

/// The first is the summary, and the rest are the full terms.
pub fn sections(study: &Study) -> Vec<Section> {
    let terms = Terms::of(study);
    let rights = [
        Some("You can read and download your answers and your log.".to_owned()),
        only_if(study.kind == Setting::Field, "Records that would give away what your group is not shown join your log when the study ends."),
        Some("Your personal page leaves one cookie in your browser, so that the study's link brings you back.".into()),
        only_if(study.kind == Setting::Field, "You can pause recording at any time."),
        Some("You can withdraw at any time, without a reason, from your personal link. That deletes your records from the study's server, which keeps only a count of withdrawals in each group. It does not reach files that the team has already exported or backed up.".into()),
    ];
    vec![
        in_short(study, &terms),
        section("About this study", paragraphs(&study.consent), Vec::new()),
        what_happens(study),
        what_is_recorded(study, &terms),
        what_is_not(study, &terms),
        who_receives(study),
        section("Your rights", Vec::new(), rights.into_iter().flatten().collect()),
        section(
            "Contact",
            vec![contact(study), format!("Ethics board: {}", study.contact.ethics_board)],
            Vec::new(),
        ),
    ]
}

/// The researcher's text, then what a participant must not leave without knowing.
pub fn debriefing(study: &Study) -> Vec<Section> {
    let speakers = only_if(
        study.has(crate::Treatment::Acrd),
        "Any speakers that you were asked to imagine were made up. Nobody is known to have said those things.",
    );
    let labels = only_if(
        study.kind == Setting::Field,
        "Depending on your group, labels were shown or held back. A post without a label was not thereby true, and a label can be wrong.",
    );
    let truth = |claim: &crate::Claim| {
        let verdict = match claim.expert {
            expert if expert > 0.5 => "Likely true",
            expert if expert < 0.5 => "Likely false",
            _ => "Unsettled",
        };
        format!("{verdict}: “{}” {}", claim.text, claim.fact_check).trim_end().to_owned()
    };
    let text = paragraphs(&study.debriefing).into_iter().chain(speakers).chain(labels).collect();
    let claims = (!study.claims.is_empty())
        .then(|| section("The claims", Vec::new(), study.claims.iter().map(truth).collect()));
    [section("What this study was about", text, Vec::new())].into_iter().chain(claims).collect()
}
