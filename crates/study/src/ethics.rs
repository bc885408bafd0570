//! The ethics board's packet, in Markdown.

use crate::consent::{self, Section};
use crate::event::{COMMON_FIELDS, FIELDS};
use crate::terms::Terms;
use crate::{Setting, Study, Treatment};

/// The study file's text stays text.
fn plain(text: &str) -> String {
    let escape = |c: char| if "\\`*<>[]|#".contains(c) { format!("\\{c}") } else { c.to_string() };
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().map(escape).collect()
}

fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |", cells.map(|cell| plain(&cell)).join(" | "));
    let top = [line(header.map(String::from)), format!("|{}", "---|".repeat(N))];
    top.into_iter().chain(rows.into_iter().map(line)).collect::<Vec<_>>().join("\n")
}

fn list(points: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    points.into_iter().map(|point| format!("- {}", plain(point.as_ref()))).collect::<Vec<_>>().join("\n")
}

fn quoted(sections: &[Section]) -> String {
    let parts = sections.iter().flat_map(|section| {
        let paragraphs = section.paragraphs.iter().map(|paragraph| plain(paragraph));
        [format!("### {}", section.heading)].into_iter().chain(paragraphs).chain([list(&section.points)])
    });
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn design(study: &Study) -> String {
    if let Some(crate::Assembly { seats, first_day, last_day }) = &study.assembly {
        return format!(
            "The {seats} members of an assembly that meets from {first_day} to {last_day} rate the same claims before and after it. There is no control group."
        );
    }
    let arms = study.arms.iter().map(|arm| {
        let sees = match (arm.treatment, study.kind) {
            (Treatment::Acrd, _) => {
                "Each claim from two hypothetical speakers of opposed camps, then the experts' estimate"
            }
            (Treatment::FactCheck, _) => "A fact-check of each claim",
            (Treatment::Consensus, _) => "The share of experts who agree on each claim",
            (Treatment::TruthSerum, _) => "Each claim as a true-or-false question with a guess at the others' answers, under a promise of a truth score",
            (Treatment::CriBadges, _) => {
                "Badges with a verdict and a robustness score, on posts that repeat a listed claim"
            }
            (Treatment::Labels, _) => "Plain fact-check labels, on posts that repeat a listed claim",
            (Treatment::None, Setting::Lab) => "The claims again, with nothing added",
            (Treatment::None, Setting::Field) => "Their feed, unchanged",
        };
        let checks = if arm.manual_checks { ". They can ask for checks" } else { "" };
        [arm.id.clone(), arm.ratio.unwrap_or(1).to_string(), format!("{sees}{checks}")]
    });
    let strata = if study.strata.is_empty() { "nothing".into() } else { study.strata.join(", ") };
    format!(
        "Up to {} participants, from {} to {}. They are assigned in random blocks, stratified by {strata}. The primary outcome is {}, against the arm {}.\n\n{}",
        study.capacity(),
        study.starts,
        study.ends,
        study.primary,
        study.control,
        table(["Arm", "Ratio", "What participants see"], arms)
    )
}

fn flows(study: &Study) -> String {
    let mut rows = vec![
        ["Browser", "The study's server", "The fields listed below. The IP address is seen and not stored", "After consent. The consent page itself is fetched before"].map(String::from),
        ["The study's server", "The research team", "Exports under pseudonyms. Prolific ids are only in the payment list, which has no pseudonym, arm or answer", "With the researcher's token"].map(String::from),
    ];
    if study.library.is_some() {
        rows.push(
            [
                "The study's server",
                "Browser",
                "The list of checked claims. Posts are matched to it on the device",
                "After consent",
            ]
            .map(String::from),
        );
    }
    if let Some(relay) = &study.relay {
        let what = format!(
            "The selected text, its post and its sources, for the model {}. No id is sent, and the server keeps only a count",
            relay.model
        );
        rows.push([
            "Browser, through the study's server".into(),
            relay.host(),
            what,
            "When a participant asks for a check".into(),
        ]);
    }
    if study.arms.iter().any(|arm| arm.manual_checks) {
        rows.push(
            [
                "Browser",
                "The services in the participant's own settings (Wikipedia by default)",
                "The claim, or search terms from it, and the IP address",
                "When a participant asks for a check",
            ]
            .map(String::from),
        );
    }
    for host in consent::survey_hosts(study) {
        rows.push([
            "Browser".into(),
            host,
            "The pseudonym, the IP address, and whatever the survey asks".into(),
            "When a participant opens the survey".into(),
        ]);
    }
    if study.waves.iter().any(|wave| wave.completion_code.is_some()) {
        rows.push(
            ["Browser", "Prolific", "A completion code", "When a participant from Prolific follows the link"]
                .map(String::from),
        );
    }
    table(["From", "To", "What", "When"], rows)
}

fn fields(study: &Study, terms: &Terms) -> String {
    let joining = [
        ("participant", "a random pseudonym"),
        ("arm", "the assigned arm"),
        ("joined", "the time of consent, and the hash of the version agreed to"),
        ("token", "a hash of the participant's secret link"),
        ("Prolific ids", "participant, study and session, if the link had them"),
    ];
    let joining = joining.map(|(name, meaning)| [name, meaning, "joining"].map(String::from));
    let intake = study.questions.iter().map(|question| {
        [
            question.id.clone(),
            format!("{} ({})", question.text, question.options.join("; ")),
            "joining".into(),
        ]
    });
    let common = COMMON_FIELDS.map(|(name, meaning)| [name, meaning, "every event"].map(String::from));
    let own = FIELDS.iter().filter(|(name, _)| terms.logs(name)).map(|(name, meaning)| {
        let kinds = terms.logged.iter().filter(|(_, fields)| fields.iter().any(|field| field == name));
        [(*name).into(), (*meaning).into(), kinds.map(|(kind, _)| kind.name()).collect::<Vec<_>>().join(", ")]
    });
    let events = terms.logged.keys().map(|kind| [kind.name(), kind.description()].map(String::from));
    format!(
        "The server refuses any event or field that is not listed here. It also keeps the time at which each event arrived, and a count of each participant's requests on their latest day.\n\n{}\n\n{}",
        table(["Event", "As the participant is told"], events),
        table(
            ["Field", "Meaning", "Logged with"],
            joining.into_iter().chain(intake).chain(common).chain(own)
        )
    )
}

fn risks(study: &Study, terms: &Terms) -> String {
    let is_field = study.kind == Setting::Field;
    let points = [
        (
            true,
            "The records are pseudonymous, not anonymous. Whoever can read the database can link a Prolific id to its answers. Rare combinations of answers, and times, may also single someone out.",
        ),
        (
            !study.camps.is_empty(),
            "The intake asks for a political or other camp, which data-protection law may treat as a special category.",
        ),
        (terms.logs("rationale"), "Reasons are free text, and may hold identifying details."),
        (
            terms.logs("post"),
            "Post ids are hashed with a key that stays on the participant's device. They cannot be matched to public posts, or between participants.",
        ),
        (
            terms.logs("text") || terms.logs("author"),
            "Posts' text or authors are logged. They identify the post, and are data about third parties who have not consented. They can include posts that are not public.",
        ),
        (
            is_field,
            "Labels come from automatic matching, and can land on the wrong post. Robustness scores rest on simulated raters, and the badge's card says so.",
        ),
        (study.relay.is_some(), "Checks are made by a language model, and can be wrong."),
        (
            !study.waves.is_empty(),
            "Whoever has a participant's personal link, or uses their browser, can answer in their place, and read or delete their records. A Prolific id alone opens nothing.",
        ),
    ];
    list(points.into_iter().filter_map(|(applies, point)| applies.then_some(point)))
}

fn deception(study: &Study) -> String {
    let points = [
        (
            study.arms.len() > 1,
            "Participants are told that there are groups, and not what the other groups see.",
        ),
        (
            study.has(Treatment::Acrd),
            "Speakers are invented. Each is introduced with “Suppose that it was said by”, and no real person is named. After a rejection in under half a second, and after three claims, the speakers become milder.",
        ),
        (
            study.claims.iter().any(|claim| claim.expert < 0.5),
            "Participants read false claims. Those in an arm without a treatment get no correction until the debriefing, and someone who stops without withdrawing sees it only by returning to their link after the end.",
        ),
        (
            study.kind == Setting::Field,
            "In an arm without labels, Crucible recognises posts that repeat a checked claim and does not say so. The participant's own log leaves that out until the debriefing.",
        ),
        (
            true,
            "The debriefing appears on withdrawal, at the end date, and in a lab study after the last session.",
        ),
    ];
    list(points.into_iter().filter_map(|(applies, point)| applies.then_some(point)))
}

pub fn packet(study: &Study, hash: &str) -> String {
    let terms = Terms::of(study);
    let retention = [
        format!("Collection stops at the end of {} (UTC). Events from before then can still arrive for {} days.", study.ends, crate::wire::GRACE_DAYS),
        format!("The team keeps the records until {}. The server then deletes them by itself, or as soon as it is next started.", study.keep_until),
        "Withdrawal deletes the participant's events, answers and Prolific ids from the database at once, and works from the personal link without the extension. A count for each arm remains.".into(),
        "Withdrawal does not reach exports, backups, an outside survey or a proxy's logs. Those are the team's to manage.".into(),
        "An amendment is logged with its reason. It cannot widen what is logged, or for how long, for anyone who has already joined.".into(),
    ];
    let parts = [
        ("Design", design(study)),
        ("Data flows and third parties", flows(study)),
        ("Each logged field", fields(study, &terms)),
        ("Retention and withdrawal", list(retention)),
        ("Risks", risks(study, &terms)),
        ("Deception", deception(study)),
        ("The consent screen", quoted(&consent::sections(study))),
        ("The debriefing", quoted(&consent::debriefing(study))),
    ];
    format!(
        "# Ethics packet: {}\n\n{}\n\nWritten by Crucible {} from the study `{}`, whose hash is `{hash}`.\n{}",
        plain(&study.title),
        plain(&consent::contact(study)),
        crate::VERSION,
        study.id,
        parts.map(|(heading, body)| format!("\n## {heading}\n\n{body}\n")).concat()
    )
}
