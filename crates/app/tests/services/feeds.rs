use app::store::Shelf;
use serde_json::json;

use crate::checks::CLAIM;
use crate::world::{PAGE, World, page, post};

#[test]
fn a_post_inherits_a_badge_with_no_request_and_loses_it_with_its_check() {
    let world = World::new();
    let id = world.check(CLAIM);
    let (mark, before) = (json!({"kind": "mark", "post": post(CLAIM)}), world.asked(""));
    assert_eq!(world.on_page(mark.clone())["mark"]["badge"]["claim"], CLAIM);
    assert_eq!(world.asked(""), before);
    world.ask(json!({"kind": "delete", "id": id}));
    assert!(world.on_page(mark)["mark"]["badge"].is_null());
}

#[test]
fn two_tabs_cannot_overrun_the_budget_for_viral_posts() {
    let world = World::new();
    world.configure(json!({"feed": {"check_viral": true, "daily_budget": 1}}));
    let posts = [
        "Unemployment rose by 12 percent in 2020, according to the government.",
        "The state spent 40 billion dollars on roads in 2019, 15 percent more than in 2018.",
    ];
    let sent = posts.map(|text| world.send(page(PAGE, false), json!({"kind": "mark", "post": post(text)})));
    let marks = sent.map(|sent| world.reply(sent)["mark"].clone());
    assert!(marks.iter().all(|mark| mark["offer"].is_string()), "{marks:?}");
    assert_eq!(world.stored(Shelf::Checks).len(), 1);
}
