use app::store::Shelf;
use serde_json::json;

use crate::world::{World, data, page, post};

fn enrolled() -> World {
    let world = World::new();
    world.put(Shelf::Settings, "study", include_str!("../../../messages/tests/formats/enrolment-1.json"));
    let world = world.restart(true);
    let enrolment = world.stored(Shelf::Settings).into_iter().find(|record| record["token"].is_string());
    let replies = [
        ("/events", json!({"stored": 1, "repeated": 0})),
        ("/withdrawal", json!({"debriefing": []})),
        ("", enrolment.unwrap()["membership"].clone()),
    ];
    let own: messages::participation::Enrolment =
        messages::read_stored(include_str!("../../../messages/tests/formats/enrolment-1.json")).unwrap();
    world.outside.files.borrow_mut().extend(replies.map(|(end, reply)| (own.api(end), reply.to_string())));
    world
}

fn see(world: &World, incognito: bool) {
    let seen = json!({"kind": "observe", "post": post("Hello"), "deed": {"kind": "seen", "seconds": 1}});
    world.reply(world.send(page("https://x.com/home", incognito), seen));
}

fn events(world: &World) -> [usize; 2] {
    [Shelf::StudyQueue, Shelf::StudyLog].map(|shelf| world.stored(shelf).len())
}

#[test]
fn an_event_leaves_the_queue_only_with_its_receipt_and_a_private_window_has_none() {
    let world = enrolled();
    world.outside.failing.set(Some("/events"));
    see(&world, false);
    see(&world, true);
    world.pass(20);
    assert_eq!((events(&world), world.asked("/events")), ([1, 0], 1));
    world.outside.failing.set(None);
    world.ask(json!({"kind": "sync_study", "at_once": false}));
    assert_eq!(events(&world), [0, 1]);
}

#[test]
fn a_withdrawal_during_an_upload_leaves_nothing() {
    let world = enrolled();
    see(&world, false);
    world.hold("/events");
    world.pass(20);
    let withdrawal = world.send(messages::page::Sender::App, json!({"kind": "withdraw"}));
    world.settle();
    world.release();
    assert_eq!(world.reply(withdrawal), json!({"Ok": []}));
    assert_eq!(events(&world), [0, 0]);
}

#[test]
fn a_pause_holds_even_if_it_cannot_be_saved() {
    let world = enrolled();
    world.outside.disk_is_full.set(true);
    world.refusal(json!({"kind": "pause_study", "paused": true}));
    world.outside.disk_is_full.set(false);
    see(&world, false);
    assert_eq!(events(&world), [0, 0]);
}

#[test]
fn deleting_everything_keeps_the_means_to_withdraw() {
    let world = enrolled();
    assert_eq!(world.ask(data("delete_all")), true);
    assert!(world.stored(Shelf::Settings)[0]["token"].is_string());
}

#[test]
fn an_enrolment_that_cannot_be_read_is_kept_too() {
    let world = World::new();
    world.put(Shelf::Settings, "study", r#"{"format": 2, "token": "t"}"#);
    let world = world.restart(true);
    assert_eq!(world.ask(data("delete_all")), true);
    assert_eq!(world.stored(Shelf::Settings), [json!({"format": 2, "token": "t"})]);
}

fn sample() -> serde_json::Value {
    serde_json::from_str(include_str!("../../../messages/tests/formats/enrolment-1.json")).unwrap()
}

#[test]
fn a_personal_link_resumes_on_a_new_device_and_enrols_nobody() {
    let (world, token) = (World::new(), "ab".repeat(32));
    world.outside.files.borrow_mut().insert("/api/v1/participant".into(), sample()["membership"].to_string());
    let link = format!("https://studies.example/p/{token}");
    let offer = world.ask(json!({"kind": "study_offer", "link": link}));
    assert_eq!(
        (&offer["consent"], world.ask(json!({"kind": "study"}))),
        (&sample()["membership"]["consent"], json!(null))
    );
    world.ask(json!({"kind": "join_study", "link": link, "consent": offer["hash"], "answers": {}}));
    assert_eq!(world.ask(json!({"kind": "study"}))["personal_link"], link);
    assert_eq!(world.asked("/participants"), 0);
}

#[test]
fn the_control_arms_log_has_no_verdict_until_the_debriefing() {
    let debriefing = json!([{"heading": "Over", "paragraphs": [], "points": []}]);
    for (debriefing, is_shown) in [(json!([]), false), (debriefing, true)] {
        let (world, mut enrolment) = (World::new(), sample());
        (enrolment["membership"]["treatment"], enrolment["membership"]["debriefing"]) =
            (json!("none"), debriefing);
        world.put(Shelf::Settings, "study", &enrolment.to_string());
        let event = json!({"id": "e", "at": "2026-12-25T00:00:00Z", "kind": "would_badge", "hash": "", "version": "1", "verdict": "FALSE"});
        world.put(Shelf::StudyQueue, "e", &json!({"format": 1, "event": event}).to_string());
        let world = world.restart(true);
        for request in [json!({"kind": "study_log"}), json!({"kind": "export", "store": "study_log"})] {
            assert_eq!(world.ask(request).to_string().contains("FALSE"), is_shown);
        }
    }
}
