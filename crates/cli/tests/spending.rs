#![allow(clippy::unwrap_used)]

mod common;

use common::{Home, model};

const CHECK: &str = "check Rents~rose. --only baseline";

#[test]
fn two_commands_at_once_both_count() {
    for settings in ["", "cap = { tokens = 1000000 }"] {
        let (home, servers) = (Home::new().with("settings.toml", settings), [model(), model()]);
        std::thread::scope(|scope| {
            for url in servers.each_ref().map(|server| &server.url) {
                let (home, check) = (&home, format!("{CHECK} --endpoint {url} --model m --no-search"));
                scope.spawn(move || assert!(home.run(&check).succeeded));
            }
        });
        let ledger = std::fs::read(home.0.path().join("spending.json")).unwrap();
        let ledger: serde_json::Value = serde_json::from_slice(&ledger).unwrap();
        let heard = servers.iter().flat_map(|server| server.heard());
        assert_eq!(ledger["spent"]["calls"], heard.filter(|heard| heard.body["messages"].is_array()).count());
    }
}

#[test]
fn under_a_cap_a_ledger_that_is_damaged_or_cannot_be_written_stops_the_calls() {
    let (server, capped) = (model(), || Home::new().with("settings.toml", "cap = { tokens = 1000000 }"));
    for damage in ["", "{\"format\":1,\"da", "{\"format\":1}"] {
        let refused = capped().with("spending.json", damage).ask(&server, CHECK);
        assert!(
            !refused.succeeded && refused.err.contains("spending.json to count from zero"),
            "{}",
            refused.err
        );
    }
    let home = capped();
    std::fs::create_dir(home.0.path().join("spending.lock")).unwrap();
    let refused = home.ask(&server, CHECK);
    assert!(
        !refused.succeeded && refused.err.contains("Cannot write") && refused.err.contains("remove the cap")
    );
    assert!(server.heard().is_empty());
    assert!(Home::new().with("spending.json", "{").ask(&server, CHECK).succeeded);
}

#[test]
fn a_setting_that_the_command_does_not_heed_is_named_with_its_line() {
    let refused = Home::new().with("settings.toml", "language = \"es\"\ntrials = 3").run("camps");
    assert!(refused.err.contains("line 2: unknown field `trials`"), "{}", refused.err);
}
