#![allow(clippy::unwrap_used)]

mod common;

use clients::loopback::{Server, completion, token};
use common::{Home, answer};

#[test]
fn the_example_is_drawn_to_its_quotas_and_reported_on() {
    let home = Home::new();
    assert!(home.run("study init").succeeded);
    let drawn = home.run("assembly draw pool.csv --study assembly.toml");
    assert!(drawn.succeeded, "{}", drawn.err);
    let count =
        |answer: &str| drawn.out.lines().filter(|line| line.split(',').any(|cell| cell == answer)).count();
    assert_eq!(
        (drawn.out.lines().count(), ["Neither", "18 to 34", "No degree"].map(count)),
        (151, [45, 42, 90])
    );

    let home = home
        .with("twice.csv", "ID;Camp\n1;Left\n1;Right\n")
        .with("typo.csv", "id,camp,age,education\n1,left,18 to 43,degree\n");
    assert!(home.run("assembly draw twice.csv --seats 1 --by camp --seed a").err.contains("Lines 2 and 3"));
    assert!(
        home.run("assembly draw typo.csv --study assembly.toml --seats 1")
            .err
            .contains("line 2: `age` is \"18 to 43\"")
    );

    let home = home
        .with("nameless.csv", "Email,camp\na@example.org,Left\na@example.org,Left\n")
        .with("cased.csv", "id,camp\nA@example.org,Left\na@example.org,Left\n")
        .with("rare.csv", "id,camp\n1,Gré\n2,Gre\u{301}.\n3,Left\n");
    for (pool, said) in
        [("nameless", "`id` is missing"), ("cased", "the same `id`"), ("rare", "\"Left\" is too rare")]
    {
        let err = home.run(&format!("assembly draw {pool}.csv --seats 1 --by camp --seed a")).err;
        assert!(err.contains(said) && !err.contains("Gre"), "{err}");
    }

    assert!(home.run("study simulate assembly.toml --effect 0.1 --out data").err.contains("No arm has"));
    assert!(home.run("study simulate assembly.toml --participants 40 --out data").succeeded);
    let results = home.run("study analyze data --resamples 100 --json").lines().remove(0);
    assert!(results["assembly"]["camp_gap"]["change"]["interval"].is_array(), "{results}");
    let arm = results["arms"].as_object().unwrap().values().next().unwrap();
    assert!(arm["backfire"].is_null() && arm["belief_change"].is_f64(), "the experts take no side");
}

#[test]
fn the_packet_is_in_the_order_of_the_cri_and_flags_what_is_fragile() {
    const STURDIER: &str = "Wages are raised by unions.";
    let model = Server::start(|heard, _| match heard.prompt() {
        prompt if prompt.contains(STURDIER) && heard.body["logprobs"] == true => {
            token(&[("Yes", 0.9), ("No", 0.0001)])
        }
        prompt if prompt.contains("Reword the claim in the language") && prompt.contains("unions") => {
            completion(STURDIER, "stop")
        }
        _ => answer(heard),
    });
    let home = Home::with_models()
        .with("claims.csv", "id,claim\nunions,The unions raise wages.\nwater,Water is wet <b>\n");
    let made = home.ask(&model, "assembly packet claims.csv --camps left-right --json");
    assert!(made.succeeded, "{}", made.err);
    let claims = made.lines().remove(0)["claims"].take();
    assert!(claims[0]["id"] == "water" && claims[0]["fragile"] == false, "{claims}");
    assert!(claims[1]["fragile"] == true && claims[1]["sturdier_wording"] == STURDIER, "{claims}");
    let packet = std::fs::read_to_string(home.0.path().join("packet.html")).unwrap();
    assert!(packet.contains("1. Water is wet &lt;b&gt;") && packet.contains(STURDIER));

    let home = home.with("packet.html", "Edited");
    let kept = || std::fs::read_to_string(home.0.path().join("packet.html")).unwrap() == "Edited";
    assert!(home.ask(&model, "assembly packet claims.csv").err.contains("add --yes") && kept());
    assert!(home.ask(&model, "assembly packet claims.csv --yes").succeeded && !kept());
}
