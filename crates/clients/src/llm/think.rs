//! Hides the reasoning that some models leave in their text.

const TAGS: [(&str, &str); 11] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis", "<|channel|>final"),
];

pub fn is_marked(text: &str) -> bool {
    TAGS.iter().any(|(open, close)| text.contains(open) || text.contains(close))
}

/// Whether the model's template opened the thought, so that only its end is in `text`.
pub fn was_opened_for_it(text: &str) -> bool {
    let is_lone = |(open, close): &(&str, &str)| {
        text.split_once(close).is_some_and(|(before, _)| !before.contains(open))
    };
    // The last pair's end begins an answer, with or without a thought before it.
    TAGS[..TAGS.len() - 1].iter().any(is_lone)
}

/// `text` without reasoning. It takes the whole text so far, so a tag split across chunks is no different.
pub fn visible(text: &str) -> String {
    let mut shown = text.to_owned();
    for (open, close) in TAGS {
        let mut kept = String::new();
        for piece in shown.split_inclusive(close) {
            match (piece.ends_with(close), piece.find(open)) {
                (false, _) => kept.push_str(piece),
                (true, Some(start)) => kept.push_str(&piece[..start]),
                (true, None) => kept.clear(),
            }
        }
        shown = kept;
        shown.truncate(shown.find(open).unwrap_or(shown.len()));
    }
    let is_half_tag = |at: &usize| TAGS.iter().any(|(open, _)| open.starts_with(&shown[*at..]));
    let half_tag = shown.rfind(['<', '[', '◁']).filter(is_half_tag);
    let wrappers =
        text::pattern!(r"<\|(?:start|constrain)\|>\w*|<\|\w+\|>|<\|\w*\|?$|</?(?:response|answer)>");
    wrappers.replace_all(&shown[..half_tag.unwrap_or(shown.len())], "").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_never_shows() {
        assert_eq!(visible("<think></think>\n\nFalse"), "False");
        assert_eq!(visible("<think>True, surely"), "");
        assert_eq!(visible("True, surely</think>False"), "False");
        assert_eq!(visible("1 < 2 <thinking>x</thinking>holds [1]"), "1 < 2 holds [1]");
        let channels = "<|channel|>analysis<|message|>True?<|end|><|start|>assistant<|channel|>final<|message|>No<|return|>";
        for whole in TAGS
            .map(|(open, close)| format!("{open}True?{close}No"))
            .iter()
            .map(|own| &**own)
            .chain([channels])
        {
            assert_eq!(visible(whole), "No");
            for (end, _) in whole.char_indices() {
                assert!("No".starts_with(&visible(&whole[..end])), "{}", &whole[..end]);
            }
        }
    }
}
