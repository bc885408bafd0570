//! Wire formats of model and evidence services, over one HTTP trait.

pub mod evidence;
pub mod http;
pub mod llm;
#[cfg(feature = "testing")]
pub mod loopback;
#[cfg(not(target_arch = "wasm32"))]
pub mod native;
mod pace;
