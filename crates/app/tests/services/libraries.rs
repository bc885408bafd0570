use app::store::Shelf;
use serde_json::json;

use crate::world::{World, data};

pub const ROWS: &str = "claim,verdict\nDrinking bleach cures influenza.,false\n";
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

#[test]
fn what_ends_during_a_refresh_stays_gone_and_open_tabs_are_told() {
    let endings = [
        json!({"kind": "unsubscribe", "url": ADDRESS}),
        json!({"kind": "clear", "store": "library"}),
        data("delete_all"),
    ];
    for ending in endings {
        let world = subscribed();
        world.pass(24 * 3600);
        world.hold("all.csv");
        let refresh = world.send(messages::page::Sender::App, json!({"kind": "refresh_subscriptions"}));
        world.settle();
        world.outside.announcements.take();
        world.ask(ending);
        assert_eq!((world.asked("all.csv"), world.outside.announcements.get()), (2, 1));
        world.release();
        world.reply(refresh);
        let library = world.restart(true).library();
        assert_eq!((&library["total"], &library["subscriptions"]), (&json!(0), &json!([])));
    }
}

#[test]
fn a_corrected_sheet_replaces_its_rows_and_another_of_that_name_does_not() {
    let world = World::new();
    let import = |rows: &str| {
        let text = format!("claim,verdict\n{rows}");
        world.ask(json!({"kind": "import", "name": "claims.csv", "text": text}))["summary"].clone()
    };
    import("Bats are blind.,false\nThe bridge in Leeds cost 40 million pounds.,true\n");
    let summary = import("Bats are blind.,false\nThe bridge in Leeds cost 14 million pounds.,true\n");
    assert_eq!(summary, "1 added, 0 updated, 1 there already, 1 withdrawn.");
    assert!(!world.library().to_string().contains("40 million"));
    import("Rents fell.,true\n");
    assert_eq!(world.library()["total"], 3);
}
