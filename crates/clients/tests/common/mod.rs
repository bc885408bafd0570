#![allow(dead_code)]

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use check::Result;
use clients::http::{Http, Request, Response};
use clients::loopback::Server;
use clients::native::NativeHttp;
use futures::{StreamExt, stream};
use jiff::Timestamp;

/// Sends every request to one loopback server, whatever its host, and hands each reply over a byte
/// at a time. Pauses are noted, and only move its clock. Timeouts are really waited for.
pub struct Rig {
    pub server: Server,
    pub pauses: RefCell<Vec<f64>>,
    pub hosts: RefCell<Vec<String>>,
    http: NativeHttp,
}

impl Rig {
    pub fn new(responses: &[String]) -> Rc<Self> {
        Self::over(Server::replying(responses))
    }

    pub fn over(server: Server) -> Rc<Self> {
        let http = NativeHttp::new().unwrap();
        Rc::new(Self { server, pauses: RefCell::default(), hosts: RefCell::default(), http })
    }
}

#[async_trait(?Send)]
impl Http for Rig {
    async fn send(&self, mut request: Request) -> Result<Response> {
        self.hosts.borrow_mut().push(request.url.host_str().unwrap().into());
        request.url =
            format!("{}{}", self.server.url, &request.url[url::Position::BeforePath..]).parse().unwrap();
        let mut response =
            self.http.send(request.header("x-now", self.now().as_second().to_string())).await?;
        let bytes = |chunk: Result<Vec<u8>>| match chunk {
            Ok(bytes) => bytes.into_iter().map(|byte| Ok(vec![byte])).collect(),
            Err(failure) => vec![Err(failure)],
        };
        response.body = response.body.flat_map(move |chunk| stream::iter(bytes(chunk))).boxed_local();
        Ok(response)
    }

    async fn sleep(&self, time: Duration) {
        if [20, 30, 120, 300, 600].map(Duration::from_secs).contains(&time) {
            return self.http.sleep(time).await;
        }
        self.pauses.borrow_mut().push(time.as_secs_f64());
    }

    fn now(&self) -> Timestamp {
        "2026-12-25T12:00:00Z".parse::<Timestamp>().unwrap()
            + Duration::from_secs_f64(self.pauses.borrow().iter().sum())
    }
}
