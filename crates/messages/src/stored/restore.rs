//! Reads an export a piece at a time: once to see that it is whole, and again to take it in.

use crate::backup::{Contents, MAX_FILE_BYTES, MAX_LINE_BYTES, Restored};
use crate::t;

const PIECE_BYTES: usize = 2_000_000;

type Outcome<T> = Result<T, String>;

async fn pass(
    size: u64,
    read: &impl AsyncFn(u64, usize) -> Outcome<Vec<u8>>,
    take: impl AsyncFn(String, usize) -> Outcome<Restored>,
) -> Outcome<Restored> {
    let (mut outcome, mut waiting, mut done, mut first) = (Restored::default(), Vec::new(), 0, 1);
    while done < size {
        waiting.extend(read(done, PIECE_BYTES).await?);
        done += PIECE_BYTES as u64;
        let whole_lines = waiting.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let piece: Vec<u8> = waiting.drain(..if done < size { whole_lines } else { waiting.len() }).collect();
        if waiting.len() > MAX_LINE_BYTES {
            return Err(t!("data_long_line", megabytes = MAX_LINE_BYTES / 1_000_000));
        }
        // A byte that is not UTF-8 must spoil its line, and not be stored as another character.
        let parts = piece
            .utf8_chunks()
            .flat_map(|part| [part.valid(), if part.invalid().is_empty() { "" } else { "\0" }]);
        let lines: String = parts.collect();
        let count = lines.matches('\n').count();
        outcome.add(take(lines, first).await?);
        first += count;
    }
    Ok(outcome)
}

/// `read` gives the file's bytes from a place on, and `take` imports whole lines, the first with that number.
pub async fn restore(
    size: u64,
    read: impl AsyncFn(u64, usize) -> Outcome<Vec<u8>>,
    take: impl AsyncFn(String, usize) -> Outcome<Restored>,
) -> Outcome<Restored> {
    if size > MAX_FILE_BYTES {
        return Err(t!("data_too_large", gigabytes = MAX_FILE_BYTES / 1_000_000_000));
    }
    let look = async |lines: String, first| {
        let Contents { outcome, settings, .. } = Contents::read(&lines, first)?;
        Ok(Restored { has_settings: settings.is_some(), ..outcome })
    };
    let found = pass(size, &read, look).await?;
    if (found.started || found.has_settings) && !found.ended {
        return Err(t!("data_cut_off").into());
    }
    let outcome = pass(size, &read, take).await?;
    (outcome != Restored::default()).then_some(outcome).ok_or_else(|| t!("data_bad_line").into())
}
