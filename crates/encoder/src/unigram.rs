//! SentencePiece's unigram model over one table. The library's own builds a tree of maps, which for the
//! verifier's 128,000 pieces takes about 90 MB in each worker.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tokenizers::models::unigram::UnigramTrainer;
use tokenizers::{Model, Result, Token};

/// How much less likely than the rarest piece an unknown character is.
const UNKNOWN_PENALTY: f64 = 10.0;

#[derive(Deserialize)]
struct Listed {
    unk_id: u32,
    vocab: Vec<(Box<str>, f64)>,
}

#[derive(Deserialize)]
#[serde(from = "Listed")]
pub struct Unigram {
    /// Each piece's id and log-probability.
    pieces: HashMap<Box<str>, (u32, f64)>,
    unknown: (u32, f64),
    longest: usize,
}

impl From<Listed> for Unigram {
    fn from(Listed { unk_id, vocab }: Listed) -> Self {
        let rarest = vocab.iter().map(|(_, score)| *score).fold(f64::INFINITY, f64::min);
        Self {
            unknown: (unk_id, rarest - UNKNOWN_PENALTY),
            longest: vocab.iter().map(|(piece, _)| piece.chars().count()).max().unwrap_or(1).max(1),
            pieces: vocab.into_iter().zip(0..).map(|((piece, score), id)| (piece, (id, score))).collect(),
        }
    }
}

/// The last piece of the likeliest way to some place in a word.
#[derive(Clone, Copy)]
struct Step {
    start: usize,
    id: u32,
    score: f64,
}

impl Model for Unigram {
    type Trainer = UnigramTrainer;

    fn tokenize(&self, word: &str) -> Result<Vec<Token>> {
        let mut best: Vec<Option<Step>> = vec![None; word.len() + 1];
        for (start, _) in word.char_indices() {
            let so_far = best[start].map_or(0.0, |step| step.score);
            for (at, last) in word[start..].char_indices().take(self.longest) {
                let end = start + at + last.len_utf8();
                let piece = self.pieces.get(&word[start..end]).or((at == 0).then_some(&self.unknown));
                if let Some(&(id, score)) = piece
                    && best[end].is_none_or(|other| so_far + score > other.score)
                {
                    best[end] = Some(Step { start, id, score: so_far + score });
                }
            }
        }
        let (mut tokens, mut end) = (Vec::<Token>::new(), word.len());
        while let Some(Step { start, id, .. }) = best[end] {
            match tokens.last_mut() {
                Some(next) if id == self.unknown.0 && next.id == id => next.offsets.0 = start,
                _ => tokens.push(Token::new(id, String::new(), (start, end))),
            }
            end = start;
        }
        tokens.reverse();
        Ok(tokens)
    }

    fn token_to_id(&self, piece: &str) -> Option<u32> {
        self.pieces.get(piece).map(|(id, _)| *id)
    }

    fn id_to_token(&self, id: u32) -> Option<String> {
        self.pieces.iter().find(|(_, own)| own.0 == id).map(|(piece, _)| piece.to_string())
    }

    fn get_vocab(&self) -> HashMap<String, u32> {
        self.pieces.iter().map(|(piece, (id, _))| (piece.to_string(), *id)).collect()
    }

    fn get_vocab_size(&self) -> usize {
        self.pieces.len()
    }

    fn save(&self, _: &Path, _: Option<&str>) -> Result<Vec<PathBuf>> {
        Err("this model is only read".into())
    }

    fn get_trainer(&self) -> UnigramTrainer {
        UnigramTrainer::default()
    }
}
