use app::store::Shelf;
use serde_json::json;

use crate::world::World;

const ROWS: &str = "claim,verdict\nDrinking bleach cures influenza.,false\n";
const ADDRESS: &str = "https://checks.example/all.csv";

fn subscribed() -> World {
    let world = World::new();
    world.outside.files.borrow_mut().insert("all.csv".into(), ROWS.into());
    world.ask(json!({"kind": "subscribe", "url": ADDRESS}));
    world
}

#[test]
fn an_import_that_cannot_be_written_changes_nothing() {
    let (world, import) = (World::new(), json!({"kind": "import", "name": "a.csv", "text": ROWS}));
    world.outside.disk_is_full.set(true);
    assert!(world.refusal(import.clone()).contains("disk is full"));
    assert_eq!(world.library()["total"], 0);
    world.outside.disk_is_full.set(false);
    world.ask(import);
    assert!(!world.stored(Shelf::Library)[0]["vector"].is_null());
}

#[test]
fn a_subscription_is_read_when_due_and_keeps_its_entries_if_it_fails() {
    let (world, refresh) = (subscribed(), json!({"kind": "refresh_subscriptions"}));
    world.ask(refresh.clone());
    assert_eq!(world.asked("all.csv"), 1);
    world.pass(24 * 3600);
    world.outside.failing.set(Some("all.csv"));
    world.ask(refresh);
    let library = world.library();
    assert_eq!(library["total"], 1);
    assert!(library["subscriptions"][0]["problem"].as_str().unwrap().contains("401"));
}
