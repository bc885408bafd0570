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

fn badge(world: &World, text: &str) -> serde_json::Value {
    world.on_page(json!({"kind": "mark", "post": post(text)}))["mark"]["badge"].clone()
}

fn import(world: &World, verdict: &str, date: &str) {
    let text = format!("id,claim,verdict,date\n{date},{CLAIM},{verdict},{date}\n");
    world.ask(json!({"kind": "import", "name": "a.csv", "text": text}));
}

#[test]
fn a_fact_check_of_any_date_outranks_the_readers_own_and_says_that_they_differ() {
    let world = World::new();
    world.check(CLAIM);
    import(&world, "False", "2001-01-01");
    assert_eq!(badge(&world, CLAIM)["label"], "Rated false");
    import(&world, "False", "2099-01-01");
    let badge = badge(&world, CLAIM);
    assert_eq!(badge["label"], "Rated false");
    assert!(badge["coverage"].as_str().unwrap().ends_with("Your own AI check differs: True"), "{badge}");
}

#[test]
fn a_verdict_marked_wrong_never_badges_though_it_was_reached_twice() {
    let world = World::new();
    let first = world.check(CLAIM);
    world.check(&CLAIM.replace('.', "!"));
    for wrong in [true, false] {
        world.ask(json!({"kind": "revise", "id": first, "revision": {"kind": "mark_wrong", "wrong": wrong}}));
        assert_eq!(badge(&world, CLAIM).is_null(), wrong);
    }
}

#[test]
fn a_published_true_wears_no_warning_and_a_joke_is_not_viral() {
    let world = World::new();
    import(&world, "True", "2020-01-01");
    let badge = badge(&world, CLAIM);
    assert_eq!(
        (&badge["color"], &badge["shape"]),
        (&json!("yellow"), &json!(check::badge::Color::Green.shape()))
    );
    assert_eq!(world.on_page(json!({"kind": "mark", "post": post("lol same")}))["mark"]["viral"], false);
}

#[test]
fn a_cri_is_offered_only_with_a_model_to_ask() {
    let world = World::new();
    import(&world, "False", "2020-01-01");
    let lead = world.on_page(json!({"kind": "mark", "post": post(CLAIM)}))["mark"]["lead"].take();
    let buttons = || world.on_page(json!({"kind": "entry", "lead": lead}))["card"]["buttons"].take();
    assert_eq!(buttons()[0]["label"], "Get its CRI");
    world.configure(json!({"endpoint": {"url": "", "model": ""}}));
    assert_eq!(buttons(), json!([]));
}

#[test]
fn a_published_verdict_gets_its_cri_with_no_debate_and_loses_it_when_corrected() {
    let world = World::new();
    import(&world, "False", "2020-01-01");
    let lead = world.on_page(json!({"kind": "mark", "post": post(CLAIM)}))["mark"]["lead"].take();
    let mut from_card = post("");
    from_card["id"] = format!("entry:{}", lead["key"].as_str().unwrap()).into();
    let start = json!({"kind": "start", "text": CLAIM, "post": from_card});
    world.hold("chat/completions");
    let id = world.on_page(start.clone())["card"]["id"].take();
    let anchors = json!({"kind": "anchors"});
    let (before, at_the_end) = (world.on_page(anchors.clone()), world.send_once_ended(&id, anchors));
    world.release();
    assert_ne!(world.reply(at_the_end)["feed"], before["feed"], "the tab would keep its old badge");
    assert_eq!(world.asked("You are the Advocate"), 0);
    assert_eq!(world.loaded(&id)["record"]["report"]["robustness"]["d"], 0.05);

    let world = world.restart(true);
    let label = badge(&world, CLAIM)["label"].take();
    assert!(label.as_str().unwrap().starts_with("Rated false · CRI 0."), "{label}");
    for request in [json!({"kind": "watch", "id": id}), json!({"kind": "entry", "lead": lead})] {
        let card = world.on_page(request)["card"].take();
        assert!(card["badge"]["label"] == label && card["sides"].is_object(), "{card}");
    }
    import(&world, "Misleading", "2020-01-01");
    assert_eq!(badge(&world, CLAIM)["label"], "Rated misleading");
    import(&world, "False", "2020-01-01");
    world.on_page(start);
    assert_eq!(world.asked("Argue that the claim is true"), 1);
}

#[test]
fn posts_in_a_batch_share_the_embedder_and_get_the_marks_that_they_would_alone() {
    let texts = [
        "Unemployment rose by 12 percent in 2020, according to the government.",
        "Good morning!",
        CLAIM,
        "The state spent 40 billion dollars on roads in 2019.",
        CLAIM,
    ];
    let [batched, alone] = [(); 2].map(|()| World::new());
    for world in [&batched, &alone] {
        import(world, "False", "2020-01-01");
        world.on_page(json!({"kind": "mark", "post": post("Loaded")}));
        world.outside.embedded.take();
    }
    let request = json!({"kind": "marks", "posts": texts.map(post)});
    let marks = texts.map(|text| alone.on_page(json!({"kind": "mark", "post": post(text)})));
    assert!(marks[0]["mark"]["offer"].is_string() && marks[2]["mark"]["badge"].is_object(), "{marks:?}");
    assert_eq!(batched.on_page(request)["marks"], json!(marks));
    assert_eq!([batched, alone].map(|world| world.outside.embedded.take().len()), [2, 3]);
}

#[test]
fn a_batch_is_refused_on_a_site_that_is_off_and_beyond_its_limit() {
    let world = World::new();
    import(&world, "False", "2020-01-01");
    let off = messages::page::Sender::Page { url: PAGE.into(), allowed: false, incognito: false };
    let sent = world.send(off, json!({"kind": "marks", "posts": [post(CLAIM)]}));
    assert_eq!(world.reply(sent)["marks"][0]["kind"], "error");
    let refusal = world.on_page(json!({"kind": "marks", "posts": vec![post(CLAIM); 65]}));
    assert!(refusal["message"].as_str().unwrap().contains("At most 64"), "{refusal}");
}
