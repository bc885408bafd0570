//! What a post can add to a claim without a sentence of its own: tags, emoji, quotation marks and tense.
//!
//! The models read past all of these, and there is no end to them, so it is the harmless ones that are listed.

use crate::text::words::words;
use crate::text::{listed, pattern, post};

const TOPICS: &str =
    "science health history space nature fact facts truth trivia news breaking til psa fyi fun";
/// It ends with what only styles an emoji: its variation selector and the skin tones.
const HARMLESS: &str = ".,!':;()-–—…%$€£°&/+¡。，！、✅✔☑👍💯🚨❗‼📢👇👉👏🤯🌍🌎🌏\u{fe0f}🏻🏼🏽🏾🏿";

/// The text before its closing hashtags, and those.
pub fn split_tags(text: &str) -> (&str, &str) {
    text.split_at(pattern!(r"(?:\s+#\w+)+\s*$").find(text).map_or(text.len(), |tags| tags.start()))
}

fn adds_a_tag(tags: &str, claim: &str) -> bool {
    let known = words(claim);
    words(&post::plain(tags)).iter().any(|word| !known.contains(word) && !listed(TOPICS, word))
}

fn adds_a_symbol(text: &str, claim: &str) -> bool {
    let is_known =
        |c: char| c.is_alphanumeric() || c.is_whitespace() || HARMLESS.contains(c) || claim.contains(c);
    !text.chars().all(is_known)
}

/// Whether `text` may mean more or other than the words of `claim` that it repeats.
pub fn is_present(text: &str, claim: &str) -> bool {
    let (text, tags) = split_tags(text);
    let (text, claim) = (post::plain(text), post::plain(claim));
    let adds = |signs: &regex_lite::Regex| signs.find_iter(&text).count() > signs.find_iter(&claim).count();
    let drops = |signs: &regex_lite::Regex| signs.find_iter(&text).count() < signs.find_iter(&claim).count();
    adds_a_tag(tags, &claim)
        || adds_a_symbol(&text, &claim)
        || adds(pattern!(r#""|(?:^|\s)'\w|[:;]-?[()/DPp](?:\s|$)|\(!\)"#))
        || adds(pattern!(r"(?i)\b(?:used to|once|formerly|previously|back then)\b"))
        || (adds(pattern!(r"(?i)\b(?:was|were|had)\b")) && drops(pattern!(r"(?i)\b(?:is|are|has|have)\b")))
}

#[cfg(test)]
mod tests {
    use super::is_present;

    const CLAIM: &str = "The café's water is safe.";

    #[test]
    fn what_is_not_known_to_be_harmless_is_an_undertone() {
        for ending in ["#WaterKills", "#science #rigged", "#NotSafe", "👎", "🧢", "🐍", ";)", "*", "(!)", "™"]
        {
            assert!(is_present(&format!("{CLAIM} {ending}"), CLAIM), "{ending}");
        }
        for safe in [
            "is “safe”",
            "is 'safe'",
            "is «safe»",
            "is ~~safe~~",
            "is s\u{336}afe",
            "was safe",
            "used to be safe",
        ] {
            assert!(is_present(&CLAIM.replace("is safe", safe), CLAIM), "{safe}");
        }
    }

    #[test]
    fn plain_agreement_is_none() {
        for ending in ["", "#SafeWater #health", "✅", "👍🏽", "https://example.org/a?b=c#d"] {
            assert!(!is_present(&format!("{CLAIM} {ending}"), CLAIM), "{ending}");
        }
        assert!(!is_present("The cafe\u{301}’s water is safe!", CLAIM));
        assert!(!is_present("Borland was invaded by Ardia.", "Ardia invaded Borland."));
    }
}
