//! A scripted HTTP server on loopback, for tests only.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Heard {
    /// The path and the query.
    pub target: String,
    /// One a line, in lower case.
    pub headers: String,
    pub body: Value,
}

impl Heard {
    pub fn prompt(&self) -> &str {
        self.body["messages"][0]["content"].as_str().unwrap_or_default()
    }
}

pub struct Server {
    pub url: String,
    heard: Arc<Mutex<Vec<Heard>>>,
}

fn read(stream: &TcpStream) -> io::Result<Heard> {
    let mut reader = BufReader::new(stream);
    let lines: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let headers = lines.join("\n").to_lowercase();
    let length = headers.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let target = lines.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default().to_owned();
    Ok(Heard { target, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}

impl Server {
    /// `script` gets each request with the count of earlier ones, and gives the raw response.
    /// An empty one leaves the connection open and silent.
    pub fn start(script: impl Fn(&Heard, usize) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let heard = Arc::new(Mutex::new(Vec::new()));
        let log = heard.clone();
        std::thread::spawn(move || {
            let mut silent = Vec::new();
            for (count, mut stream) in listener.incoming().flatten().enumerate() {
                let Ok(request) = read(&stream) else { continue };
                let response = script(&request, count);
                log.lock().unwrap_or_else(PoisonError::into_inner).push(request);
                if stream.write_all(response.as_bytes()).is_ok() && response.is_empty() {
                    silent.push(stream);
                }
            }
        });
        Self { url, heard }
    }

    /// Gives these responses in turn, and the last one from then on.
    pub fn replying(responses: &[String]) -> Self {
        let responses = responses.to_vec();
        Self::start(move |_, count| responses[count.min(responses.len() - 1)].clone())
    }

    pub fn heard(&self) -> Vec<Heard> {
        self.heard.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// Each of `headers` ends with its own line break.
pub fn response(status: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} Status\r\nconnection: close\r\n{headers}\r\n{body}")
}

pub fn json(status: u16, body: &Value) -> String {
    response(status, "content-type: application/json\r\n", &body.to_string())
}

pub fn stream(body: &str) -> String {
    response(200, "content-type: text/event-stream\r\n", body)
}

pub fn chunk(delta: &Value, finish: Option<&str>) -> String {
    format!(
        "data: {}\n\n",
        json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }], "usage": null })
    )
}

/// A streamed chat completion with this text.
pub fn completion(text: &str, finish: &str) -> String {
    stream(&format!(
        "{}{}data: [DONE]\n\n",
        chunk(&json!({ "content": text }), None),
        chunk(&json!({}), Some(finish))
    ))
}

/// A one-token completion with these probabilities.
pub fn token(rivals: &[(&str, f64)]) -> String {
    let top: Vec<_> = rivals.iter().map(|(token, p)| json!({ "token": token, "logprob": p.ln() })).collect();
    let logprobs = json!({ "content": [{ "token": rivals[0].0, "top_logprobs": top }] });
    let choice =
        json!({ "delta": { "content": rivals[0].0 }, "logprobs": logprobs, "finish_reason": "length" });
    stream(&format!("data: {}\n\ndata: [DONE]\n\n", json!({ "choices": [choice] })))
}
