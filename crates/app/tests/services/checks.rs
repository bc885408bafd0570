use app::store::Shelf;
use serde_json::json;

use crate::world::{PAGE, World, data, page, selection};

pub const CLAIM: &str = "The Earth orbits the Sun.";
const JUDGE: &str = "You are the Judge";

#[test]
fn a_check_is_stored_listed_in_the_library_and_logged_only_once_the_log_is_on() {
    let world = World::new();
    assert_eq!(world.state(&world.check(CLAIM)), "done");
    assert_eq!(world.stored(Shelf::Checks)[0]["report"]["ruling"]["verdict"], "TRUE");
    assert_eq!((world.library()["total"].as_u64(), world.stored(Shelf::Log).len()), (Some(1), 0));
    world.configure(json!({"log": true}));
    world.on_page(selection("Water is wet."));
    let events: Vec<_> = world.stored(Shelf::Log).iter().map(|entry| entry["event"].clone()).collect();
    assert_eq!(events, ["check_started", "check_finished"]);
}

#[test]
fn after_a_crash_a_check_goes_on_from_its_last_stage_or_waits_for_the_reader() {
    for (resume, state) in [(true, "done"), (false, "cancelled")] {
        let world = World::new();
        world.hold(JUDGE);
        let id = world.check(CLAIM);
        let spoken = world.asked("You are the Advocate");
        let world = world.restart(resume);
        assert_eq!(world.state(&id), state);
        assert_eq!(world.asked("You are the Advocate"), spoken);
    }
}

#[test]
fn a_check_that_is_deleted_as_it_runs_is_not_written_back() {
    for everything in [false, true] {
        let world = World::new();
        world.hold(JUDGE);
        let id = world.check(CLAIM);
        world.ask(if everything { data("delete_all") } else { json!({"kind": "delete", "id": id}) });
        world.release();
        assert!(world.stored(Shelf::Checks).is_empty() && world.stored(Shelf::Vectors).is_empty());
        assert_eq!(world.stored(Shelf::Settings).is_empty(), everything);
    }
}

#[test]
fn on_a_full_disk_a_check_says_so_is_exported_and_is_saved_once_there_is_room() {
    let world = World::new();
    let old = world.check("Water is wet.");
    world.outside.disk_is_full.set(true);
    let id = world.check(CLAIM);
    assert!(world.loaded(&id)["card"]["notices"][0].as_str().unwrap().starts_with("Not saved."));
    assert!(world.ask(json!({"kind": "export", "store": "checks"})).as_str().unwrap().contains(CLAIM));
    world.outside.disk_is_full.set(false);
    world.ask(json!({"kind": "delete", "id": old}));
    assert_eq!(world.restart(true).state(&id), "done");
}

#[test]
fn settings_that_cannot_be_saved_do_not_take_effect() {
    let world = World::new();
    world.outside.disk_is_full.set(true);
    assert!(
        world.refusal(json!({"kind": "save_settings", "settings": {"log": true}})).contains("disk is full")
    );
    assert_eq!(world.ask(json!({"kind": "settings"}))["log"], false);
}

#[test]
fn a_page_reaches_only_its_own_sites_checks_and_no_settings() {
    let world = World::new();
    let watch = json!({"kind": "watch", "id": world.on_page(selection(CLAIM))["card"]["id"]});
    let kind = |url, request| world.reply(world.send(page(url, false), request))["kind"].clone();
    assert_eq!(kind(PAGE, watch.clone()), "card");
    assert_eq!(kind("https://other.example/", watch), "error");
    assert_eq!(kind(PAGE, json!({"kind": "settings"})), "error");
}

#[test]
fn a_batch_survives_a_crash_and_checks_no_row_twice() {
    let world = World::new();
    let batch = |request| json!({"kind": "batch", "request": request});
    world
        .ask(batch(json!({"kind": "load", "file": "a.csv", "text": "claim\nWater is wet.\nIce is cold.\n"})));
    world.hold("Ice is cold");
    world.ask(batch(json!({"kind": "run", "trial": false})));
    let first_row = world.asked("Water is wet");
    let world = world.restart(true);
    assert_eq!(world.ask(batch(json!({"kind": "view", "from": 0})))["done"], 2);
    assert_eq!((world.stored(Shelf::Checks).len(), world.asked("Water is wet")), (2, first_row));
}
