//! Cards, badges' places, settings and "Test yourself".
#![allow(clippy::unwrap_used)]

use check::ratings::Intensity;
use check::testing::Scripted;
use check::{Cause, Failure, Request, Scope, Stage, Status};
use messages::card::{Card, Surroundings};
use messages::page::Action;
use messages::record::{Origin, Record, anchors, page_key};
use messages::self_test::{SelfTest, Step, scale_for};
use messages::settings::Settings;

fn record(id: &str, claim: &str, page: &str, post_id: Option<&str>) -> Record {
    let origin = Origin {
        page: page_key(page),
        post_id: post_id.map(String::from),
        quote: "Selected.".into(),
        context: String::new(),
        incognito: false,
    };
    let report = Scripted::default().check(Request::new(claim));
    Record {
        format: 1,
        id: id.into(),
        origin: Some(origin),
        group: id.into(),
        claims: Vec::new(),
        similar: None,
        marked_wrong: false,
        report,
    }
}

#[test]
fn an_unfinished_check_shows_no_colour_even_with_a_ruling() {
    let mut record = record("a", "Rents rose.", "https://a.example/", None);
    let card =
        |record: &Record| Card::of(record, &Surroundings { has_model: true, ..Surroundings::default() });
    assert_eq!(card(&record).badge.color, "green");
    assert!(card(&record).caveat.starts_with("AI check · 99% confident (not calibrated)"));
    record.report.status =
        Status::Failed { stage: Stage::Reframing, failure: Failure::new(Cause::Network, "Down.") };
    let failed = card(&record);
    assert_eq!((failed.badge.color.as_str(), &failed.buttons[0].action), ("grey", &Action::Resume));
}

#[test]
fn a_badge_belongs_to_its_page_or_follows_its_post_across_the_site() {
    let all = [
        record("b", "Rents rose.", "https://a.example/home", Some("1")),
        record("a", "Rents rose.", "https://a.example/story?id=1", None),
    ];
    let ids = |url| {
        anchors(&all.each_ref().map(Record::summary), url)
            .into_iter()
            .map(|anchor| anchor.id)
            .collect::<Vec<_>>()
    };
    assert_eq!(ids("https://a.example/story?id=1&utm_source=x#top"), ["b", "a"]);
    assert_eq!(ids("https://a.example/story?id=2"), ["b"]);
    assert!(ids("https://b.example/story?id=1").is_empty());
}

#[test]
fn each_claim_of_a_selection_has_a_badge_with_the_coverage() {
    let claims = ["Rents rose.", "Wages fell.", "Prices held."].map(String::from);
    let of = |id, claim: &str| {
        Record { group: "a".into(), claims: claims.to_vec(), ..record(id, claim, "https://a.example/", None) }
            .summary()
    };
    let placed =
        anchors(&[of("c", &claims[0]), of("b", &claims[1]), of("a", &claims[0])], "https://a.example/");
    assert_eq!(placed.iter().map(|anchor| anchor.id.as_str()).collect::<Vec<_>>(), ["c", "b"]);
    assert_eq!(placed[0].badge.coverage.as_deref(), Some("2 of 3 claims checked"));
}

#[test]
fn settings_ask_only_for_the_hosts_they_use() {
    let mut settings = Settings::default();
    assert_eq!(
        (settings.permissions().len(), settings.options("", "en").unwrap().scope, settings.log),
        (0, Scope::Evidence, false)
    );
    (settings.endpoint.model, settings.sources.gdelt) = ("m".into(), true);
    assert_eq!(settings.permissions(), ["http://localhost/*", "https://api.gdeltproject.org/*"]);
}

#[test]
fn a_fast_rejection_or_fatigue_softens_the_next_speaker() {
    let report = record("a", "Rents rose.", "https://a.example/", None).report;
    let begin = |earlier: &[SelfTest]| {
        SelfTest::begin(
            "Rents rose.",
            report.setup.as_ref().unwrap(),
            scale_for(None),
            report.created,
            earlier,
        )
    };
    let after = |mut test: SelfTest, point, latency_ms| {
        test.answer(point, latency_ms, String::new());
        let Some(Step::Speaker { intensity, .. }) = test.next_step() else {
            panic!("a speaker comes second")
        };
        intensity
    };
    assert_eq!(
        [(0, 499), (0, 500), (6, 100)].map(|(point, ms)| after(begin(&[]), point, ms)),
        [Intensity::Firm, Intensity::Fierce, Intensity::Fierce]
    );
    assert_eq!(after(begin(&vec![begin(&[]); 3]), 6, 2000), Intensity::Firm);

    let mut test = begin(&[begin(&[])]);
    [3, 6, 3, 5].into_iter().for_each(|point| test.answer(point, 2000, String::new()));
    assert_eq!((test.next_step(), test.speaker_effect()), (None, Some(-0.5)));
    assert_eq!([Some(0), Some(2), Some(3)].map(scale_for), [3, 7, 11]);
}

#[test]
fn an_edit_that_says_something_else_leaves_the_posts_badge_alone() {
    let origin = record("a", "Rents rose.", "https://a.example/", None).origin.unwrap();
    let stays = |edited| origin.for_edit("Rents rose by 5%.", edited).may_show_on("https://a.example/");
    assert!(stays("Rents in Leeds rose by 5%."));
    assert!(
        !stays("The Moon orbits the Earth.")
            && !stays("Rents never rose by 5%.")
            && !stays("Rents rose by 2%.")
    );
}
