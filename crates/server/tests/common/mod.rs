#![allow(dead_code, clippy::unwrap_used)]

use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use reqwest::{Client, Method};
use serde_json::{Value, json};
use server::{App, Config, Db, Publication, new_token};
use study::Study;
use study::freeze::{Parts, Version};

pub const LAB: &str = include_str!("../../../study/tests/formats/lab-1.toml");
pub const FIELD: &str = include_str!("../../../study/tests/formats/field-1.toml");
pub const RESEARCHER: &str = "the-researchers-own-token";
pub const KEY: &str = "sk-the-studys-own-key";

pub struct Site {
    pub app: App,
    pub db: Db,
    pub url: String,
    pub location: String,
    now: Arc<Mutex<Timestamp>>,
    client: Client,
}

pub struct Member {
    pub token: String,
    pub path: String,
    pub membership: Value,
}

/// Runs `test` on a new server for each kind of database.
pub async fn on_each_database(test: impl AsyncFn(Site)) {
    let folder = tempfile::tempdir().unwrap();
    for location in server::testing::databases(folder.path()).await.unwrap() {
        println!("On {location}");
        test(Site::start(&location).await).await;
    }
}

impl Site {
    pub async fn start(location: &str) -> Self {
        let db = Db::open(location).await.unwrap();
        db.set_researcher_token(RESEARCHER, true).await.unwrap();
        let now = Arc::new(Mutex::new("2030-01-02T12:00:00Z".parse().unwrap()));
        let clock = now.clone();
        let config = Config {
            public_url: None,
            clock: Arc::new(move || *clock.lock().unwrap()),
            environment: Arc::new(|_| Some(KEY.into())),
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let app = App::new(db.clone(), config).unwrap();
        tokio::spawn(server::serve(app.clone(), listener, std::future::pending()));
        Self {
            app,
            db,
            url,
            location: location.into(),
            now,
            client: Client::builder().no_proxy().build().unwrap(),
        }
    }

    pub fn now(&self) -> Timestamp {
        *self.now.lock().unwrap()
    }

    pub fn wait_days(&self, days: u16) {
        let mut now = self.now.lock().unwrap();
        *now = study::days_after(*now, days);
    }

    pub async fn publish(&self, source: &str) -> Result<bool, server::Error> {
        let (study, library) = (Study::parse(source).unwrap(), study::starters::LIBRARY.to_owned());
        let version = Version::new(Parts::of(&study, source, &library), *self.now.lock().unwrap(), "A test");
        self.db.publish(&Publication { study, source: source.into(), library, version, frozen: true }).await
    }

    pub async fn send(&self, method: Method, path: &str, token: &str, body: String) -> (u16, String) {
        let response = self
            .client
            .request(method, format!("{}{path}", self.url))
            .bearer_auth(token)
            .body(body)
            .send()
            .await
            .unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }

    pub async fn get(&self, path: &str, token: &str) -> (u16, String) {
        self.send(Method::GET, path, token, String::new()).await
    }

    pub async fn post(&self, path: &str, token: &str, body: &Value) -> (u16, Value) {
        let (status, text) = self.send(Method::POST, path, token, body.to_string()).await;
        (status, serde_json::from_str(&text).unwrap())
    }

    pub async fn form(&self, path: &str, fields: &[(&str, &str)]) -> (u16, String) {
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.send(Method::POST, path, "", body).await
    }

    pub async fn application(&self, study: &str, camp: &str) -> Value {
        let offer: Value =
            serde_json::from_str(&self.get(&format!("/api/v1/studies/{study}"), "").await.1).unwrap();
        json!({ "token": new_token().unwrap(), "consent": offer["hash"], "answers": { "camp": camp, "education": "Degree" } })
    }

    pub async fn admit(&self, study: &str, application: &Value) -> Member {
        let (status, membership) =
            self.post(&format!("/api/v1/studies/{study}/participants"), "", application).await;
        assert_eq!(status, 200, "{membership}");
        let path = format!("/api/v1/participants/{}", membership["participant"].as_str().unwrap());
        Member { token: application["token"].as_str().unwrap().into(), path, membership }
    }

    pub async fn join(&self) -> Member {
        self.admit("field-example", &self.application("field-example", "Left").await).await
    }

    pub async fn upload(&self, member: &Member, events: &[Value]) -> (u16, Value) {
        self.post(
            &format!("{}/events", member.path),
            &member.token,
            &json!({ "format": 1, "events": events }),
        )
        .await
    }

    pub async fn file(&self, study: &str, name: &str) -> String {
        let (status, text) = self.get(&format!("/dashboard/{study}/files/{name}"), RESEARCHER).await;
        assert_eq!(status, 200, "{text}");
        text
    }

    /// Every row of the database.
    pub async fn dump(&self) -> String {
        let mut bytes = Vec::new();
        self.db.back_up(&mut bytes).await.unwrap();
        String::from_utf8(bytes).unwrap()
    }
}

impl Member {
    pub fn seen(&self, number: usize) -> Value {
        json!({
            "id": format!("e{number}"), "at": "2030-01-02T12:00:00Z", "kind": "post_seen", "hash": self.membership["hash"],
            "version": "0.1.0", "site": "x.com", "post": format!("h_{number:032x}"), "seconds": 1,
        })
    }
}

pub fn with(mut object: Value, name: &str, value: impl Into<Value>) -> Value {
    object[name] = value.into();
    object
}

pub fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    text.split_once(start)?.1.split(end).next()
}

pub fn hidden<'a>(page: &'a str, name: &str) -> Option<&'a str> {
    between(page, &format!("name=\"{name}\" value=\""), "\"")
}

/// It keeps the last cookie that it was given, and follows redirects.
pub struct Browser<'a> {
    site: &'a Site,
    pub cookie: String,
}

impl<'a> Browser<'a> {
    pub fn on(site: &'a Site) -> Self {
        Self { site, cookie: String::new() }
    }

    pub async fn signed_in(site: &'a Site) -> Self {
        let mut browser = Self::on(site);
        assert_eq!(browser.open("/dashboard", Some(&format!("token={RESEARCHER}"))).await.0, 200);
        browser
    }

    pub async fn open(&mut self, path: &str, mut form: Option<&str>) -> (u16, String) {
        let client =
            Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        let mut path = path.to_owned();
        loop {
            let url = format!("{}{path}", self.site.url);
            let request =
                form.take().map_or_else(|| client.get(&url), |form| client.post(&url).body(form.to_owned()));
            let reply =
                request.header("cookie", &self.cookie).header("accept", "text/html").send().await.unwrap();
            let header =
                |name| Some(reply.headers().get(name)?.to_str().unwrap().split(';').next()?.to_owned());
            self.cookie = header("set-cookie").unwrap_or(self.cookie.clone());
            match header("location") {
                Some(next) => path = next,
                None => return (reply.status().as_u16(), reply.text().await.unwrap()),
            }
        }
    }
}
