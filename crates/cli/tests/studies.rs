#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use reqwest::blocking::Client;
use serde_json::{Value, json};

fn command(home: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crucible"));
    command
        .current_dir(home)
        .env("CRUCIBLE_HOME", home)
        .env_remove("CRUCIBLE_DATABASE")
        .env_remove("CRUCIBLE_RESEARCHER_TOKEN");
    command.args(arguments.split(' ')).arg("--json");
    command
}

fn run(home: &Path, arguments: &str) -> Result<Value, String> {
    let output = command(home, arguments).output().unwrap();
    let said = String::from_utf8([output.stdout.clone(), output.stderr].concat()).unwrap();
    if output.status.success() { Ok(serde_json::from_slice(&output.stdout).unwrap()) } else { Err(said) }
}

struct Server(Child, Value);

impl Server {
    fn start(home: &Path, database: &str) -> Self {
        let mut serve = command(home, "serve field.toml --listen 127.0.0.1:0");
        let mut child = serve.env("CRUCIBLE_DATABASE", database).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child, serde_json::from_str(&line).unwrap())
    }

    fn api(&self) -> String {
        format!("{}/api/v1", self.1["url"].as_str().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn a_study_goes_from_its_file_to_a_report() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    run(home, "study init").unwrap();
    assert!(run(home, "study init").unwrap_err().contains("already exists"));
    assert_eq!(run(home, "study validate field.toml").unwrap()["valid"], true);
    assert!(
        run(home, "study ethics lab.toml").unwrap()["markdown"].as_str().unwrap().contains("## Deception")
    );

    let frozen = run(home, "study freeze field.toml").unwrap();
    assert_eq!(run(home, "study freeze field.toml").unwrap(), frozen);
    std::fs::write(home.join("library.jsonl"), "{\"id\":1,\"claim\":\"Another claim.\"}\n").unwrap();
    for refused in ["study freeze field.toml", "serve field.toml --listen 127.0.0.1:0"] {
        assert!(run(home, refused).unwrap_err().contains("changed since: library"));
    }
    let amended = run(home, "study freeze field.toml --amend Shorter").unwrap();
    assert!(amended["amendments"] == 1 && amended["hash"] != frozen["hash"]);

    run(home, "study simulate lab.toml --participants 90 --out data").unwrap();
    let results = run(home, "study analyze data --out data --resamples 100 --weighted").unwrap();
    assert!(
        results["arms"]["acrd"]["cri"].is_f64()
            && results["notes"][0].as_str().unwrap().contains("simulated")
    );
    assert!(std::fs::read_to_string(home.join("data/report.html")).unwrap().contains("<circle"));
    let ratings = std::fs::read_to_string(home.join("data/ratings.csv")).unwrap();
    std::fs::write(home.join("renamed.csv"), ratings.replacen("phase", "time", 1)).unwrap();
    let mixed = run(home, "study analyze renamed.csv --study lab.toml --resamples 100").unwrap();
    assert!(mixed["notes"].to_string().contains("must be named `phase`"));
    assert!(run(home, "study analyze data/ratings.csv").unwrap_err().contains("--scale 1-7"));
    assert!(run(home, "study analyze data --camps Left,Wrong").unwrap_err().contains("\"Wrong\""));
}

#[test]
fn a_report_names_each_amendment() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    run(home, "study init").unwrap();
    let frozen = run(home, "study freeze field.toml").unwrap();
    drop(Server::start(home, "studies.sqlite"));
    std::fs::write(home.join("library.jsonl"), "{\"id\":1,\"claim\":\"Another claim.\"}\n").unwrap();
    run(home, "study freeze field.toml --amend Shorter").unwrap();
    drop(Server::start(home, "studies.sqlite"));

    assert!(run(home, "study export field.toml --out data").unwrap_err().contains("ids: field-example"));
    run(home, "study export field-example --out data").unwrap();
    std::fs::write(home.join("data/participants.csv"), "participant,arm\np1,control\n").unwrap();
    let notes = run(home, "study analyze data --resamples 100").unwrap()["notes"].to_string();
    assert!(notes.contains(frozen["hash"].as_str().unwrap()) && notes.contains(": Shorter"), "{notes}");
}

#[test]
fn the_released_export_is_still_read() {
    let formats = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats");
    let results = run(&formats, "study analyze export-1 --resamples 100").unwrap();
    let released: Value = serde_json::from_str(include_str!("formats/export-1/results.json")).unwrap();
    for (arm, measures) in released["arms"].as_object().unwrap() {
        let estimates = measures.as_object().unwrap().iter().filter(|(_, value)| !value.is_object());
        estimates.for_each(|(name, value)| assert_eq!(&results["arms"][arm][name], value, "{arm} {name}"));
    }
}

#[test]
fn a_server_killed_in_mid_upload_loses_no_acknowledged_event_and_doubles_none() {
    const BATCH: usize = 50;
    let folder = tempfile::tempdir().unwrap();
    let (home, client) = (folder.path(), Client::builder().no_proxy().build().unwrap());
    run(home, "study init").unwrap();
    for database in
        tokio::runtime::Runtime::new().unwrap().block_on(server::testing::databases(home)).unwrap()
    {
        let (mut server, token) = (Server::start(home, &database), server::new_token().unwrap());
        let offer: Value =
            client.get(format!("{}/studies/field-example", server.api())).send().unwrap().json().unwrap();
        let join = json!({ "token": token, "consent": offer["hash"], "answers": { "camp": "Left", "education": "Degree" } });
        let joined =
            client.post(format!("{}/studies/field-example/participants", server.api())).json(&join).send();
        let id = joined.unwrap().json::<Value>().unwrap()["participant"].as_str().unwrap().to_owned();
        let upload = |api: &str, batch: usize| {
            let event = |at| json!({ "id": format!("e{batch}_{at}"), "at": jiff::Timestamp::now(), "kind": "heartbeat", "hash": offer["hash"], "version": "1" });
            let body = json!({ "format": 1, "events": (0..BATCH).map(event).collect::<Value>() });
            let reply =
                client.post(format!("{api}/participants/{id}/events")).bearer_auth(&token).json(&body).send();
            reply.is_ok_and(|reply| reply.status() == 200)
        };
        let stored = |api: &str| -> Vec<String> {
            let log = client
                .get(format!("{api}/participants/{id}/events"))
                .bearer_auth(&token)
                .send()
                .unwrap()
                .text()
                .unwrap();
            log.lines()
                .skip(1)
                .map(|line| serde_json::from_str::<Value>(line).unwrap()["id"].as_str().unwrap().into())
                .collect()
        };

        let (numbers, mut acknowledged) = (Mutex::new(0..), BTreeSet::new());
        let next = || numbers.lock().unwrap().next().unwrap();
        for round in 0..4 {
            let (api, (sender, receipts)) = (server.api(), std::sync::mpsc::channel());
            std::thread::scope(|scope| {
                for sender in vec![sender; 4] {
                    let (api, upload, next) = (&api, &upload, &next);
                    scope.spawn(move || {
                        std::iter::repeat_with(next)
                            .take_while(|batch| upload(api, *batch))
                            .for_each(|batch| sender.send(batch).unwrap())
                    });
                }
                acknowledged.extend(receipts.iter().take(3 + round));
                drop(server);
            });
            acknowledged.extend(receipts);
            server = Server::start(home, &database);
            assert!(server.1["token"].is_null(), "the token is made once");
            let kept = stored(&server.api());
            let held = |batch: usize| kept.iter().filter(|id| id.starts_with(&format!("e{batch}_"))).count();
            assert!(
                acknowledged.len() >= 3 + round && acknowledged.iter().all(|batch| held(*batch) == BATCH)
            );
            assert_eq!(kept.len() % BATCH, 0, "a batch is stored whole or not at all");
        }
        let sent = next();
        assert!(sent > acknowledged.len() && (0..sent).all(|batch| upload(&server.api(), batch)));
        assert_eq!(stored(&server.api()).len(), sent * BATCH);
    }
}

#[test]
fn an_amendment_that_serve_would_refuse_is_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let (home, client) = (folder.path(), Client::builder().no_proxy().build().unwrap());
    run(home, "study init").unwrap();
    let source = std::fs::read_to_string(home.join("field.toml")).unwrap();
    let amend = |primary: &str, flags: &str| {
        std::fs::write(home.join("field.toml"), source.replace("share_rate_false", primary)).unwrap();
        run(home, &format!("study freeze field.toml --amend Why{flags}"))
    };
    for database in
        tokio::runtime::Runtime::new().unwrap().block_on(server::testing::databases(home)).unwrap()
    {
        let _ = std::fs::remove_file(home.join("field.freeze.json"));
        amend("share_rate_false", "").unwrap();
        assert!(amend("like_rate", "").unwrap_err().contains("changes `primary`"));
        amend("like_rate", " --nobody-has-joined").unwrap();
        let server = Server::start(home, &database);
        let offer: Value =
            client.get(format!("{}/studies/field-example", server.api())).send().unwrap().json().unwrap();
        let join = json!({ "token": server::new_token().unwrap(), "consent": offer["hash"], "answers": { "camp": "Left", "education": "Degree" } });
        client
            .post(format!("{}/studies/field-example/participants", server.api()))
            .json(&join)
            .send()
            .unwrap();
        let before = std::fs::read(home.join("field.freeze.json")).unwrap();
        std::fs::write(home.join("field.toml"), &source).unwrap();
        let mut freeze = command(home, "study freeze field.toml --amend Why --nobody-has-joined");
        let refused = freeze.env("CRUCIBLE_DATABASE", &database).output().unwrap();
        assert!(
            String::from_utf8(refused.stderr)
                .unwrap()
                .contains("People have joined `field-example`, so `primary`")
        );
        assert_eq!(std::fs::read(home.join("field.freeze.json")).unwrap(), before);
    }
}

#[test]
fn real_ratings_are_exported_for_the_camps_and_set_beside_simulated_ones() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    run(home, "study init").unwrap();
    run(home, "study simulate lab.toml --participants 60 --out data").unwrap();
    run(home, "study analyze data --out data --resamples 100").unwrap();
    let real = std::fs::read_to_string(home.join("data/camps.jsonl")).unwrap();
    let first: Value = serde_json::from_str(real.lines().next().unwrap()).unwrap();
    assert!(
        first["label"] == "TRUE"
            && first["left"].as_f64() > first["right"].as_f64()
            && first["left_raters"].as_u64() > Some(15)
    );
    let camps = json!([{ "id": "right", "baseline": first["right"] }, { "id": "left", "baseline": first["left"].as_f64().unwrap() - 0.2 }]);
    std::fs::write(
        home.join("data/simulated.jsonl"),
        json!({ "id": first["id"], "camps": camps }).to_string(),
    )
    .unwrap();
    let found = run(home, "study analyze data --out data --resamples 100").unwrap()["validation"].take();
    assert_eq!(
        (&found["error"], &found["gap_error"], &found["claims"][1]["simulated"]),
        (&json!(0.1), &json!(0.2), &Value::Null)
    );
    assert!(std::fs::read_to_string(home.join("data/report.html")).unwrap().contains("off by 0.10"));

    assert!(run(home, "study pilot data").unwrap_err().contains("field study"));
    run(home, "study simulate field.toml --participants 30 --out pilot").unwrap();
    assert!(run(home, "study pilot pilot").unwrap()["sample_sizes"][0]["total"].as_u64() > Some(30));
}
