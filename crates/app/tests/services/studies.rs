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
