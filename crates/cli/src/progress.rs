//! A spinner on a terminal, and nothing elsewhere.

use std::time::Duration;

use check::Event;
use check::text::words;
use indicatif::{ProgressBar, ProgressStyle};

pub struct Progress(ProgressBar);

impl Progress {
    pub fn start(row: usize, rows: usize) -> Self {
        let style = ProgressStyle::with_template("{spinner} {prefix}{elapsed} {wide_msg}");
        let bar =
            ProgressBar::new_spinner().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        bar.set_prefix(if rows > 1 { format!("{}/{rows} ", row + 1) } else { String::new() });
        bar.enable_steady_tick(Duration::from_millis(150));
        Self(bar)
    }

    pub fn show(&self, event: &Event) {
        match event {
            Event::Started(stage) => self.0.set_message(stage.title()),
            Event::Text(stage, text) => {
                self.0.set_message(format!(
                    "{}: {}",
                    stage.title(),
                    words::squeeze(text).replace(char::is_control, "")
                ));
            }
            Event::Notice(notice) => self.0.set_message(notice.replace(char::is_control, "")),
            _ => {}
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
