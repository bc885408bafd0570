//! The module for a tab, with every page.
#![cfg(target_arch = "wasm32")]

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn mount() {
    ui::mount_in_tab();
}
