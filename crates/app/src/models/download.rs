//! One pinned file, kept in parts so that it can resume, and checked as it lies on the disk.

use std::time::Duration;

use check::{Cause, Failure, Result};
use clients::http::{Request, place, within};
use futures::StreamExt;
use messages::t;
use models::File;
use sha2::{Digest, Sha256};
use url::Url;

use crate::Ports;

/// The most that a crash can lose.
const PART_BYTES: usize = 4_000_000;
/// How many requests in a row may bring nothing.
const ATTEMPTS: u64 = 3;
const SILENCE_SECONDS: u64 = 60;

pub struct Download<'a> {
    pub ports: &'a Ports,
    pub url: Url,
    pub file: &'a File,
    /// A part's name is this, and then where in the file it ends.
    pub folder: String,
    /// Is told how many of the file's bytes there are.
    pub progress: &'a dyn Fn(u64),
}

impl Download<'_> {
    async fn parts(&self) -> Result<Vec<String>> {
        let mut names = self.ports.device().files().await?;
        names.retain(|name| name.starts_with(&self.folder));
        names.sort();
        Ok(names)
    }

    async fn stored_bytes(&self) -> Result<u64> {
        let last = self.parts().await?.pop();
        Ok(last.and_then(|name| name[self.folder.len()..].parse().ok()).unwrap_or(0))
    }

    async fn store(&self, have: &mut u64, bytes: &mut Vec<u8>) -> Result<()> {
        if !bytes.is_empty() {
            *have += bytes.len() as u64;
            self.ports.device().write(&format!("{}{have:012}", self.folder), &std::mem::take(bytes)).await?;
        }
        Ok(())
    }

    async fn append(&self, mut have: u64) -> Result<()> {
        let (http, url, host) = (&*self.ports.http, &self.url, place(&self.url));
        let mut request = Request { may_redirect: true, ..Request::get(url.clone()) };
        if have > 0 {
            request = request.header("range", format!("bytes={have}-"));
        }
        let mut response = within(http, SILENCE_SECONDS, url, http.send(request)).await?;
        if !response.is_success() {
            return Err(Failure::new(
                Cause::Service,
                t!("models_refused", host = host, status = response.status),
            ));
        }
        // A server that cannot resume sends the whole file again.
        let mut repeated = if response.status == 206 { 0 } else { have };
        let mut pending = Vec::new();
        let outcome = loop {
            let lacking = self.file.bytes - have - pending.len() as u64;
            if lacking == 0 {
                break Ok(());
            }
            let next = async { response.body.next().await.transpose() };
            let chunk = match within(http, SILENCE_SECONDS, url, next).await {
                Ok(Some(chunk)) => chunk,
                Ok(None) => break Err(Failure::new(Cause::CutOff, t!("models_cut_off", host = host))),
                Err(failure) => break Err(failure),
            };
            let skipped = repeated.min(chunk.len() as u64);
            repeated -= skipped;
            let fresh = &chunk[skipped as usize..];
            pending.extend_from_slice(&fresh[..lacking.min(fresh.len() as u64) as usize]);
            (self.progress)(have + pending.len() as u64);
            if pending.len() >= PART_BYTES {
                self.store(&mut have, &mut pending).await?;
            }
        };
        self.store(&mut have, &mut pending).await.and(outcome)
    }

    /// The names of the file's parts, in order. A wrong checksum fails as [`Cause::Unreadable`].
    pub async fn run(&self) -> Result<Vec<String>> {
        let (mut have, mut vain) = (self.stored_bytes().await?, 0);
        (self.progress)(have);
        while have < self.file.bytes {
            let outcome = self.append(have).await;
            let before = std::mem::replace(&mut have, self.stored_bytes().await?);
            vain = if have > before { 0 } else { vain + 1 };
            match outcome {
                Err(failure) if vain == ATTEMPTS || failure.cause == Cause::Storage => return Err(failure),
                Err(_) => self.ports.clock.sleep(Duration::from_secs(1 + vain)).await,
                Ok(()) => break,
            }
        }
        let (parts, mut hasher) = (self.parts().await?, Sha256::new());
        for part in &parts {
            hasher.update(self.ports.device().read(part).await?);
        }
        if format!("{:x}", hasher.finalize()) != self.file.sha256 {
            return Err(Failure::new(
                Cause::Unreadable,
                t!("models_wrong_checksum", host = place(&self.url)),
            ));
        }
        Ok(parts)
    }
}
