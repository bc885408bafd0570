//! Reads probabilities for a question's labels: from a token's rivals, or from stated JSON.

use serde_json::{Map, Value, json};

use super::chat::Token;

/// With less probability than this on the labels, the model was about to say something else.
const MIN_MASS: f64 = 0.35;

fn normalise(weights: Vec<f64>, floor: f64) -> Vec<f64> {
    let total: f64 = weights.iter().map(|weight| weight.max(floor)).sum();
    weights.into_iter().map(|weight| weight.max(floor) / total).collect()
}

/// Only the first word counts: "Not true" must never be read from its second.
pub fn from_tokens(tokens: &[Token], labels: &[&str]) -> Option<Vec<f64>> {
    let first = tokens.iter().find(|token| token.text.chars().any(char::is_alphanumeric))?;
    let rivals = || first.rivals.iter().map(|(text, logprob)| (text, logprob.min(0.0).exp()));
    let mass = |label: &&str| {
        let begins_label = |text: &String| {
            let word = text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
            word.len() >= 2 && (label.starts_with(&word) || word.strip_suffix('s') == Some(label))
        };
        rivals().filter(|(text, _)| begins_label(text)).map(|(_, p)| p).sum::<f64>()
    };
    let masses: Vec<f64> = labels.iter().map(mass).collect();
    // A label that is not listed can be no likelier than the last that is, nor than all that is left.
    let unlisted =
        rivals().map(|(_, p)| p).fold(1.0 - rivals().map(|(_, p)| p).sum::<f64>(), f64::min).max(1e-9);
    let listed = |mass: &f64| if *mass > 0.0 { *mass } else { unlisted };
    (masses.iter().sum::<f64>() >= MIN_MASS).then(|| normalise(masses.iter().map(listed).collect(), 1e-9))
}

pub fn stating_prompt(prompt: &str, labels: &[&str]) -> String {
    let shape: Vec<_> = labels.iter().map(|label| format!("\"{label}\": number")).collect();
    format!(
        "{prompt}\n\nIn place of one word, give each answer's probability, from 0 to 1. Reply with this JSON alone: {{{}}}",
        shape.join(", ")
    )
}

pub fn schema(labels: &[&str]) -> Value {
    let properties: Map<_, _> =
        labels.iter().map(|label| (label.to_string(), json!({ "type": "number" }))).collect();
    json!({ "type": "object", "properties": properties, "required": labels, "additionalProperties": false })
}

pub fn from_json(text: &str, labels: &[&str]) -> Option<Vec<f64>> {
    let object: Value =
        serde_json::from_str(&text.get(text.find('{')?..=text.rfind('}')?)?.to_lowercase()).ok()?;
    let stated = |label: &&str| object[*label].as_f64().filter(|value| (0.0..=100.0).contains(value));
    let values: Vec<f64> = labels.iter().map(stated).collect::<Option<_>>()?;
    let total: f64 = values.iter().sum();
    let adds_up = (0.5..=1.5).contains(&total) || (50.0..=150.0).contains(&total);
    adds_up.then(|| normalise(values.iter().map(|value| value / total).collect(), 0.01))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(rivals: &[(&str, f64)]) -> Token {
        Token {
            text: rivals[0].0.into(),
            rivals: rivals.iter().map(|(text, p)| (text.to_string(), p.ln())).collect(),
        }
    }

    #[test]
    fn spellings_of_a_label_add_up() {
        let tokens =
            [token(&[("**", 1.0)]), token(&[("True", 0.5), (" true", 0.1), ("Fal", 0.2), ("T", 0.1)])];
        assert!((from_tokens(&tokens, &["true", "false"]).unwrap()[0] - 0.75).abs() < 1e-9);
    }

    #[test]
    fn another_first_word_is_no_answer() {
        let tokens = [token(&[("Not", 0.95), ("True", 0.01)]), token(&[(" true", 1.0)])];
        assert_eq!(from_tokens(&tokens, &["true", "false"]), None);
    }

    #[test]
    fn a_lone_rival_is_not_a_coin_toss() {
        let odds = from_tokens(&[token(&[("No", 0.99)])], &["yes", "no"]).unwrap();
        assert!((odds[1] - 0.99).abs() < 1e-9);
    }

    #[test]
    fn stated_probabilities_must_be_whole_and_sane() {
        let read = |text| from_json(text, &["yes", "no"]);
        assert_eq!(read("```json\n{\"Yes\": 75, \"no\": 25}\n```"), Some(vec![0.75, 0.25]));
        for text in [
            "yes",
            "{\"yes\": 0.9}",
            "{\"yes\": 0, \"no\": 0}",
            "{\"yes\": -1, \"no\": 2}",
            "{\"yes\": 0.01, \"no\": 0}",
            "} {",
            "{\"yes\": 0.",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
