//! A post's text without the furniture of social media.

use super::pattern;
use super::words::{normal, sentences, squeeze, word_count};

/// More than most sites allow.
const MAX_CHARS: usize = 10_000;
/// Ends a text of which there is more. Site adapters add it too.
const GOES_ON: &str = "[…]";
/// One vector blurs more words than this.
const PIECE_WORDS: usize = 60;

/// As much of a post as is read, with each run of white space as one character, and marked if that is not all.
pub fn bounded(text: &str) -> String {
    let lines = text.lines().map(squeeze).filter(|line| !line.is_empty());
    let mut text = lines.collect::<Vec<_>>().join("\n");
    if let Some((end, _)) = text.char_indices().nth(MAX_CHARS) {
        text.replace_range(end.., GOES_ON);
    }
    text
}

/// Whether nothing of the post is left unread.
pub fn is_whole(text: &str) -> bool {
    !bounded(text).ends_with(GOES_ON)
}

/// A long post's [`plain`] text in runs of sentences. A short one has none.
pub fn pieces(plain: &str) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    let is_long = word_count(plain) > 2 * PIECE_WORDS;
    for sentence in plain.lines().filter(|_| is_long) {
        match pieces.last_mut().filter(|last| word_count(last) + word_count(sentence) <= PIECE_WORDS) {
            Some(last) => last.extend(["\n", sentence]),
            None => pieces.push(sentence.into()),
        }
    }
    pieces
}

/// "#DefundTheBank" and "@NewsDesk_7" as words.
fn spell_out(tag: &str) -> String {
    let spaced = pattern!("([a-z])([A-Z0-9])").replace_all(tag, "$1 $2");
    pattern!("([A-Z])([A-Z][a-z])").replace_all(&spaced, "$1 $2").replace('_', " ")
}

/// Models read a shouted sentence as strings of rare syllables.
fn calm(sentence: &str) -> String {
    let count = |test: fn(char) -> bool| sentence.chars().filter(|c| test(*c)).count();
    let shouted = count(char::is_uppercase) > 2 * count(char::is_lowercase) + 8;
    let lower = |word: &regex_lite::Captures<'_>| word[0].to_lowercase();
    if shouted {
        sentence.to_lowercase()
    } else {
        pattern!(r"\b[A-Z]{6,}\b").replace_all(sentence, lower).into()
    }
}

/// The line that an embedded post ends with: "— Name (@handle) May 1, 2020".
fn signature() -> &'static regex_lite::Regex {
    pattern!(r"—\s*([^—()]{0,60})\(@\w+\)\s*(?:([A-Z][a-z]+) \d{1,2}, (\d{4}))?")
}

/// What the post says, a sentence a line: no addresses or signatures, tags as words, and no shouting.
pub fn plain(text: &str) -> String {
    let text = normal(bounded(text).trim_end_matches(GOES_ON));
    let text = text.replace(['’', '‘'], "'").replace(['“', '”'], "\"").replace("&amp;", "&");
    // Text that has been through a tokenizer spells its brackets out.
    let text = text.replace("-LRB- ", "(").replace("-RRB-", ")").replace("-LSB- ", "[").replace("-RSB-", "]");
    let text = pattern!(r"(?:https?://|www\.|pic\.twitter\.com/)[^\s—]+").replace_all(&text, " ");
    let text = signature().replace_all(&text, "\n");
    let text = pattern!(r"(?m)((?:[ \t]*#[A-Za-z]\w*)+)[ \t]*$").replace_all(&text, "\n$1");
    let text = pattern!(r" +([,;:.)])(\s|$)").replace_all(&text, "$1$2");
    let text = pattern!(r"[#@]([A-Za-z]\w*)")
        .replace_all(&text, |found: &regex_lite::Captures<'_>| format!(" {}", spell_out(&found[1])));
    sentences(&text).into_iter().map(|sentence| squeeze(&calm(sentence))).collect::<Vec<_>>().join("\n")
}

/// Who signed an embedded post, and in which month. A claim often names both.
pub fn signers(text: &str) -> String {
    let parts = |found: regex_lite::Captures<'_>| {
        squeeze(&found.iter().skip(1).flatten().map(|part| part.as_str()).collect::<Vec<_>>().join(" "))
    };
    signature().captures_iter(text).take(3).map(parts).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn furniture_goes_and_words_stay() {
        let post =
            "THE BRIDGE IS CLOSED TODAY! #CityHallFailhttps://t.example/x — Jo Example (@jo) May 1, 2020";
        assert_eq!(plain(post), "the bridge is closed today!\nCity Hall Fail");
        assert_eq!(signers(post), "Jo Example May 2020");
        assert_eq!(plain("NASA’s probe reached Mars."), "NASA's probe reached Mars.");
    }
}
