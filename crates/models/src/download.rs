//! One file, resumed where it stopped and checked before it gets its name.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::StatusCode;
use sha2::{Digest, Sha256};

use crate::File;

const ATTEMPTS: usize = 3;

fn append(url: &str, file: &File, partial: &mut fs::File) -> Result<()> {
    let mut have = partial.seek(io::SeekFrom::End(0))?;
    if have >= file.bytes {
        return Ok(());
    }
    let client = reqwest::blocking::Client::builder().connect_timeout(Duration::from_secs(20));
    let mut request = client.timeout(Duration::from_secs(300)).build()?.get(url);
    if have > 0 {
        request = request.header("range", format!("bytes={have}-"));
    }
    let response = request.send()?.error_for_status()?;
    if response.status() != StatusCode::PARTIAL_CONTENT {
        partial.set_len(0)?;
        have = partial.seek(io::SeekFrom::Start(0))?;
    }
    eprintln!("Downloading {} ({} MB)", file.path, file.bytes.div_ceil(1_000_000));
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}")?;
    let bar = ProgressBar::new(file.bytes).with_style(style).with_position(have);
    io::copy(&mut bar.wrap_read(response.take(file.bytes - have)), partial)?;
    bar.finish_and_clear();
    Ok(())
}

pub fn verified(url: &str, file: &File, target: &Path) -> Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    let partial_path = target.with_added_extension("part");
    let mut partial =
        OpenOptions::new().create(true).truncate(false).read(true).write(true).open(&partial_path)?;
    partial.lock()?;
    // Another process may have finished it while this one waited for the lock.
    if target.metadata().is_ok_and(|found| found.len() == file.bytes) {
        return Ok(());
    }
    (1..ATTEMPTS)
        .fold(append(url, file, &mut partial), |last, _| last.or_else(|_| append(url, file, &mut partial)))?;

    let mut hasher = Sha256::new();
    partial.rewind()?;
    io::copy(&mut partial, &mut hasher)?;
    if format!("{:x}", hasher.finalize()) != file.sha256 {
        partial.set_len(0)?;
        bail!("its checksum is wrong, so it was thrown away. Try again");
    }
    Ok(fs::rename(partial_path, target)?)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    const HELLO: &str = "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";

    /// Downloads "hello" from a server that gives these replies in turn.
    fn download(replies: &'static [&'static str]) -> (Result<()>, Option<String>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/file", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for (reply, stream) in replies.iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .count();
                stream.write_all(reply.as_bytes()).unwrap();
            }
        });
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("file");
        let outcome = verified(&url, &File { path: "file".into(), bytes: 5, sha256: HELLO.into() }, &target);
        (outcome, fs::read_to_string(target).ok())
    }

    #[test]
    fn a_broken_download_resumes() {
        let (outcome, file) = download(&[
            "HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nhe",
            "HTTP/1.1 206 Rest\r\ncontent-length: 3\r\n\r\nllo",
        ]);
        outcome.unwrap();
        assert_eq!(file.as_deref(), Some("hello"));
    }

    #[test]
    fn a_wrong_file_never_gets_its_name() {
        let (outcome, file) = download(&["HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\njello"]);
        assert!(outcome.unwrap_err().to_string().contains("checksum"));
        assert_eq!(file, None);
    }
}
