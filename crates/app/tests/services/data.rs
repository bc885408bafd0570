use app::store::Shelf;
use futures::FutureExt;
use messages::backup::{Kind, Restored, line, restore};
use serde_json::{Value, json};

use crate::checks::CLAIM;
use crate::libraries::ROWS;
use crate::world::World;

fn export(world: &World) -> String {
    let (mut file, mut from) = (line(Kind::Start, None, Value::Null), json!({"shelf": 0}));
    while !from.is_null() {
        let excerpt = world.ask(json!({"kind": "data", "request": {"kind": "export", "from": from}}));
        file += excerpt["lines"].as_str().unwrap();
        from = excerpt["next"].clone();
    }
    file + &line(Kind::End, None, Value::Null)
}

fn import(world: &World, file: &[u8]) -> Result<Restored, String> {
    let read = async |from: u64, length| Ok(file.iter().skip(from as usize).take(length).copied().collect());
    let take = async |lines: String, first: usize| {
        let request = json!({"kind": "data", "request": {"kind": "import", "lines": lines, "first": first}});
        Ok(serde_json::from_value(world.ask(request)).unwrap())
    };
    restore(file.len() as u64, read, take).now_or_never().unwrap()
}

#[test]
fn a_backup_that_is_cut_anywhere_changes_nothing_and_a_whole_one_lifts_no_cap() {
    let (old, world) = (World::new(), World::new());
    old.check(CLAIM);
    let file = export(&old).into_bytes();
    world.configure(json!({"endpoint": {"url": "https://a.example/v1", "model": "m", "key": "sk-own"}, "cap": {"cost": 2.0}}));
    let before = world.outside.shelves.borrow().clone();
    for length in (0..file.len() - 1).step_by(file.len() / 40).chain([file.len() - 2]) {
        assert!(import(&world, &file[..length]).is_err(), "{length}");
        assert_eq!(*world.outside.shelves.borrow(), before);
    }
    assert_eq!(import(&world, &file).unwrap().added, 1);
    assert_eq!(world.ask(json!({"kind": "settings"}))["cap"]["cost"], 2.0);
}

#[test]
fn a_restored_subscription_asks_for_its_token_and_then_is_one_subscription() {
    let (old, world, address) = (World::new(), World::new(), "https://checks.example/all.csv?token=SECRET");
    let subscribe = |world: &World| {
        world.outside.files.borrow_mut().insert("token=SECRET".into(), ROWS.into());
        world.ask(json!({"kind": "subscribe", "url": address}));
    };
    subscribe(&old);
    let file = export(&old);
    assert!(!file.contains("SECRET"));
    assert!(import(&world, file.as_bytes()).unwrap().problems[0].contains("checks.example needs its token"));
    assert_eq!(world.library()["subscriptions"][0]["problem"], "It needs its token.");
    subscribe(&world);
    assert_eq!(world.library()["subscriptions"].as_array().unwrap().len(), 1);
    world.ask(json!({"kind": "unsubscribe", "url": address}));
    assert_eq!(world.library()["total"], 0);
}

#[test]
fn under_a_cap_no_call_is_made_that_cannot_be_counted() {
    let world = World::new();
    world.configure(json!({"cap": {"tokens": 1_000_000}}));
    let lead = || world.loaded(&world.check(CLAIM))["card"]["lead"].to_string();
    world.put(Shelf::Settings, "spending", "{");
    assert!(lead().contains("Save the settings to count from zero"));
    world.configure(json!({}));
    world.outside.disk_is_full.set(true);
    assert!(lead().contains("Spending cannot be recorded"));
    assert_eq!(world.asked("chat/completions"), 0);
    world.outside.disk_is_full.set(false);
    let calls = world.loaded(&world.check(CLAIM))["record"]["report"]["usage"]["calls"].clone();
    assert!(calls.as_u64() > Some(5));
    assert_eq!(world.restart(true).ask(json!({"kind": "spending"}))["calls"], calls);
}

#[test]
fn a_page_that_was_open_saves_only_what_was_changed_on_it() {
    let world = World::new();
    world.configure(json!({"sources": {"wikipedia": true}}));
    let before = world.ask(json!({"kind": "all_settings"}));
    let [mut first, mut second] = [before.clone(), before.clone()];
    (first["sources"]["wikipedia"], first["endpoint"]["key"]) = (false.into(), "sk-first".into());
    (second["sources"]["gdelt"], second["endpoint"]["url"]) = (true.into(), "https://b.example/v1".into());
    let save = |after| json!({"kind": "change_settings", "before": before, "after": after});
    let [_, saved] = [first, second]
        .map(|after| world.send(messages::page::Sender::App, save(after)))
        .map(|sent| world.reply(sent));
    let (sources, endpoint) = (&saved["Ok"]["sources"], &saved["Ok"]["endpoint"]);
    assert_eq!(
        (&sources["wikipedia"], &sources["gdelt"], &endpoint["key"]),
        (&json!(false), &json!(true), &json!(""))
    );
}
