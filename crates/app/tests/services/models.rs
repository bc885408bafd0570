//! Downloading models, and the queue for them.

use serde_json::{Value, json};

use crate::world::{WEIGHTS, World, data, page, post};

fn ask(world: &World, kind: &str, role: &str) -> Value {
    world.ask(json!({"models": {"kind": kind, "role": role}}))
}

fn state(world: &World, role: &str) -> Value {
    let view = world.ask(json!({"models": {"kind": "list"}}));
    view["models"].as_array().unwrap().iter().find(|model| model["role"] == role).unwrap()["state"].clone()
}

fn kept(world: &World) -> Vec<String> {
    world.outside.kept.borrow().keys().cloned().collect()
}

fn wait(world: &World) {
    (0..10).for_each(|_| world.pass(5));
}

fn import(world: &World, claims: impl Iterator<Item = String>) {
    let rows = claims.map(|claim| format!("{}\n", json!({"id": claim, "claim": claim, "verdict": "False"})));
    world.ask(json!({"kind": "import", "name": "claims.jsonl", "text": rows.collect::<String>()}));
}

fn mark(text: &str) -> Value {
    json!({"kind": "mark", "post": post(text)})
}

#[test]
fn a_download_resumes_after_a_restart_and_is_then_kept() {
    let world = World::new();
    assert_eq!((state(&world, "rank"), world.asked("/resolve/")), (json!({"kind": "absent"}), 0));
    world.serve(&WEIGHTS[..4]);
    ask(&world, "download", "rank");
    wait(&world);
    assert!(state(&world, "rank")["why"].as_str().unwrap().contains("cut off"));
    assert_eq!(world.asked("bytes=4-"), 3);

    // This server cannot resume, so what it repeats is skipped.
    world.serve(&format!("xxxx{}, and more than was pinned", &WEIGHTS[4..]));
    let world = world.restart(true);
    assert_eq!(state(&world, "rank")["kind"], "ready");
    assert_eq!(world.outside.kept.borrow()["rank/model"], WEIGHTS.as_bytes());
    assert!(!kept(&world).iter().any(|name| name.contains("parts")));

    let world = world.restart(true);
    assert_eq!((&state(&world, "rank")["kind"], world.asked("/resolve/")), (&json!("ready"), 5));
    world.ask(data("delete_all"));
    assert_eq!(
        (&state(&world, "rank")["kind"], kept(&world)),
        (&json!("absent"), vec!["choices.json".into()])
    );
}

#[test]
fn a_wrong_file_is_thrown_away_and_not_fetched_again_unasked() {
    let world = World::new();
    world.serve(&WEIGHTS.to_uppercase());
    ask(&world, "download", "verify");
    assert!(state(&world, "verify")["why"].as_str().unwrap().contains("checksum"));
    let world = world.restart(true);
    assert_eq!((kept(&world), world.asked("/resolve/")), (vec!["choices.json".into()], 1));
}

#[test]
fn removing_stops_a_download_and_a_mirror_stands_in_for_the_hub() {
    let world = World::new();
    world.serve(WEIGHTS);
    world.hold("/resolve/");
    ask(&world, "download", "rank");
    assert_eq!(state(&world, "rank"), json!({"kind": "downloading", "bytes": 0}));
    ask(&world, "remove", "rank");
    world.release();
    assert_eq!((&state(&world, "rank")["kind"], kept(&world).len()), (&json!("absent"), 1));

    let mirror = |address: &str| json!({"models": {"kind": "use_mirror", "address": address}});
    assert!(world.refusal(mirror("file:///models")).contains("https://"));
    world.ask(mirror("http://localhost:2/"));
    ask(&world, "download", "rank");
    assert_eq!((&state(&world, "rank")["kind"], world.asked("localhost:2/test/")), (&json!("ready"), 1));
}

#[test]
fn only_an_updated_copy_fetches_the_guard_unasked_and_only_once() {
    let world = World::new();
    world.outside.guard_is_apart.set(true);
    world.serve(WEIGHTS);
    import(&world, ["Drinking bleach cures influenza".to_owned()].into_iter());
    let (world, text) = (world.restart(true), "Drinking bleach cures influenza in people");
    assert!(world.on_page(mark(text))["message"].as_str().unwrap().contains("not on this device"));
    assert_eq!(world.asked("/resolve/"), 0);
    let batch = world.on_page(json!({"kind": "marks", "posts": [post(text), post("Good morning!")]}));
    assert_eq!([&batch["marks"][0]["kind"], &batch["marks"][1]["kind"]], ["error", "mark"]);

    world.outside.kept.borrow_mut().clear();
    let world = world.restart(true);
    assert!(world.on_page(mark(text))["mark"]["badge"].is_object());
    ask(&world, "remove", "guard");
    assert!(world.on_page(mark(text))["mark"].is_null());
    let world = world.restart(true);
    assert_eq!((&state(&world, "guard")["kind"], world.asked("/resolve/")), (&json!("absent"), 1));
}

#[test]
fn the_reader_comes_before_the_feed_and_an_import_and_unwanted_work_is_not_run() {
    let world = World::new();
    world.hold("Imported");
    import(&world, (0..16).map(|number| format!("Imported claim {number}")));
    let _scrolled = world.send(page(crate::world::PAGE, false), mark("Scrolled 7"));
    let search =
        |query: &str| world.send(messages::page::Sender::App, json!({"kind": "library", "query": query}));
    let (unwanted, _searched) = (search("Unwanted"), search("Searched"));
    world.settle();
    drop(unwanted);
    world.settle();
    world.release();
    let embedded = world.outside.embedded.borrow();
    assert_eq!(
        embedded.iter().map(|text| &text[..8]).collect::<Vec<_>>(),
        ["Imported", "Searched", "Scrolled", "Imported"]
    );
}

#[test]
fn an_entry_with_another_models_vector_is_embedded_again() {
    let world = World::new();
    let entry = json!({"format": 1, "id": "1", "claim": "Bats are blind", "vector": "another-model:AQID"});
    let key = serde_json::from_value::<library::Entry>(entry.clone()).unwrap().key();
    world.put(app::store::Shelf::Library, &key, &entry.to_string());
    let world = world.restart(true);
    let counts = |listing: Value| json!([listing["total"], listing["waiting"], listing["unreadable"]]);
    assert_eq!([counts(world.library()), counts(world.library())], [json!([1, 1, 0]), json!([1, 0, 0])]);
    let stored = world.stored(app::store::Shelf::Library);
    assert!(stored[0]["vector"].as_str().unwrap().starts_with("all-MiniLM-L6-v2:"));
}

#[test]
fn the_multilingual_embedder_gives_the_library_second_vectors_when_it_comes() {
    let world = World::new();
    import(&world, ["Las vacunas causan autismo.".to_owned()].into_iter());
    wait(&world);
    let before = world.outside.embedded.borrow().len();
    world.serve(WEIGHTS);
    ask(&world, "download", "multiembed");
    wait(&world);
    assert_eq!(world.outside.embedded.borrow()[before..], ["Las vacunas causan autismo."]);

    let world = world.restart(true);
    let found = world.on_page(mark("Dicen que las vacunas causan el autismo."))["mark"].take();
    assert_eq!(found["lead"]["doubt"], check::relation::UNTRUSTED, "{found}");
}
