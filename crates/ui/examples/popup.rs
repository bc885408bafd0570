//! The popup's module. It is kept small, since Firefox compiles all of it each time that the popup opens.
#![cfg(target_arch = "wasm32")]

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn mount() {
    ui::mount_in_popup();
}
