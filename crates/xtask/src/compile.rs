//! Builds the extension for each browser, and the command.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use models::{Catalogue, OnDevice};
use serde_json::{Value, json};
use wasm_bindgen_cli_support::Bindgen;

use crate::shell::{command, npm_tool, output, run, step};
use crate::tools::{self, WASM};

pub const MODULES: [&str; 3] = ["engine", "inference", "ui"];
/// `inference` is built both with and without this feature, and the worker loads what the browser can run.
pub const RELAXED_SIMD: &str = "inference/relaxed-simd";

/// Rough processor time from empty caches.
const WASM_CORE_MINUTES: usize = 24;
const COMMAND_CORE_MINUTES: usize = 26;
/// A few large crates wait on each other, so further cores gain little.
const USEFUL_CORES: usize = 6;

/// For a first build only, which is one that has not left its `output` yet. Cargo's bar shows the progress.
fn estimate(output: &Path, core_minutes: usize) -> String {
    let cores = std::thread::available_parallelism().map_or(1, usize::from).min(USEFUL_CORES);
    let minutes = core_minutes.div_ceil(cores);
    if output.exists() { String::new() } else { format!(" (about {minutes} minutes, the first time only)") }
}

pub fn target_folder() -> Result<PathBuf> {
    let metadata: Value =
        serde_json::from_str(&output(&mut command("cargo", "metadata --no-deps --format-version 1"))?)?;
    Ok(metadata["target_directory"].as_str().context("no target folder")?.into())
}

fn copy(from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<()> {
    let (from, to) = (from.as_ref(), to.as_ref());
    if from.is_dir() {
        return fs::read_dir(from)?
            .flatten()
            .try_for_each(|entry| copy(entry.path(), to.join(entry.file_name())));
    }
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::copy(from, to).map(drop).with_context(|| format!("Could not copy {}", from.display()))
}

/// The folder with each module's wasm and its bindings.
fn compile_wasm() -> Result<PathBuf> {
    let target = target_folder()?;
    let bound = target.join("bindings");
    step(&format!("Compiling the extension{}", estimate(&bound, WASM_CORE_MINUTES)));
    // Every build names all the modules, so that their dependencies keep the same features.
    let build = |options: &[&str]| {
        run(command("cargo", "build --locked --profile wasm --target")
            .arg(WASM)
            .args(options)
            .args(MODULES.iter().flat_map(|name| ["-p", name])))
    };
    let bind = |module: &str, name: &str| -> Result<()> {
        let module = target.join(WASM).join("wasm").join(format!("{module}.wasm"));
        if !tools::is_current(&bound.join(format!("{name}.js")), &module) {
            eprintln!("Binding {name}");
            let mut bindgen = Bindgen::new();
            bindgen.input_path(module).out_name(name).web(true)?.omit_default_module_path(false);
            bindgen.reset_state_function(name == "engine");
            bindgen.typescript(false).remove_name_section(true).generate(&bound)?;
        }
        Ok(())
    };
    build(&["--lib", "--example", "pages", "--example", "popup"])?;
    bind("engine", "engine")?;
    bind("inference", "inference")?;
    bind("examples/pages", "ui")?;
    bind("examples/popup", "popup-ui")?;
    build(&["--features", RELAXED_SIMD, "--example", "relaxed"])?;
    bind("examples/relaxed", "inference-relaxed")?;
    Ok(bound)
}

fn manifest(browser: &str) -> Result<String> {
    let mut manifest: Value = serde_json::from_str(&fs::read_to_string("manifest.json")?)?;
    manifest["version"] = env!("CARGO_PKG_VERSION").into();
    if browser == "chrome" {
        manifest["minimum_chrome_version"] = "123".into();
        manifest["background"] = json!({ "service_worker": "background.js", "type": "module" });
        manifest["permissions"].as_array_mut().context("no permissions")?.push("offscreen".into());
    } else {
        manifest["background"] = json!({ "scripts": ["background.js"], "type": "module" });
        manifest["browser_specific_settings"] = json!({ "gecko": {
            "id": "{6f0d6d52-3c5e-4f0b-9a57-0c2c1b1e7a44}",
            "strict_min_version": "140.0",
            "data_collection_permissions": {
                "required": ["websiteContent", "personalCommunications"],
                "optional": ["websiteActivity", "personallyIdentifyingInfo"],
            },
        } });
    }
    Ok(serde_json::to_string_pretty(&manifest)?)
}

fn assemble(browser: &str, wasm: &Path) -> Result<()> {
    let folder = Path::new("dist").join(browser);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    copy(wasm, folder.join("wasm"))?;
    copy("assets/icons", folder.join("icons"))?;
    crate::locales::write(&folder)?;
    copy("assets/models.json", folder.join("models/models.json"))?;
    for (key, model) in Catalogue::built_in().models.iter().filter(|(_, model)| model.packaged) {
        let files = model.ready()?;
        copy(files.onnx, folder.join(format!("models/{key}.onnx")))?;
        copy(files.tokenizer, folder.join(format!("models/{key}-tokenizer.json")))?;
    }
    let is_chrome = browser == "chrome";
    for page in ["app.html", "popup.html"].into_iter().chain(is_chrome.then_some("offscreen.html")) {
        copy(Path::new("extension/pages").join(page), folder.join(page))?;
    }
    for notice in ["LICENSE-MIT", "LICENSE-APACHE"] {
        copy(notice, folder.join(notice))?;
    }
    fs::write(folder.join("manifest.json"), manifest(browser)?)?;

    let bundle = |arguments: &str| {
        run(npm_tool("esbuild", "--bundle --target=es2023 --log-level=warning")
            .args(arguments.split_whitespace())
            .arg(format!("--outdir=dist/{browser}")))
    };
    let offscreen = if is_chrome { "offscreen=extension/offscreen.ts" } else { "" };
    bundle(&format!(
        "--format=esm --external:./wasm/* background=extension/background-{browser}.ts app=extension/app.ts \
         popup=extension/popup.ts embedder-worker=extension/embedder-worker.ts app=extension/styles/app.css {offscreen}"
    ))?;
    bundle(
        "--format=iife --minify --loader:.css=text content=extension/content/main.ts \
        pictures=extension/content/pictures/main.ts",
    )
}

/// For the tests, which themselves talk only to loopback, and for `run`. Gives the models' keys.
pub fn fetch_models(multilingual: bool) -> Result<Vec<String>> {
    crate::rapidocr::fetch()?;
    let is_wanted = |role| multilingual || !models::Role::MULTILINGUAL.contains(&role);
    let on_device =
        Catalogue::built_in().models.iter().filter(|(_, model)| model.role.is_some_and(is_wanted));
    on_device.map(|(key, model)| model.fetch().and_then(|_| model.ready()).map(|_| key.clone())).collect()
}

/// For `drive/models.ts`, which puts the guard's model into each copy of the extension that it runs.
fn list_cached_models() -> Result<()> {
    OnDevice::Entailer.ready()?;
    let mut list = json!({});
    for (key, model) in Catalogue::built_in().models.iter().filter(|(_, model)| model.role.is_some()) {
        let files = model.runnable()?;
        list[key] = json!({ "folder": files.folder, "onnx": files.onnx, "tokenizer": files.tokenizer });
    }
    Ok(fs::write("dist/cached-models.json", list.to_string())?)
}

/// Leaves it in `dist/bin`, and gives its path.
pub fn build_command() -> Result<PathBuf> {
    step(&format!(
        "Compiling the command{}",
        estimate(&target_folder()?.join("release"), COMMAND_CORE_MINUTES)
    ));
    run(&mut command("cargo", "build --locked --release -p crucible"))?;
    let name = format!("crucible{}", std::env::consts::EXE_SUFFIX);
    let built = Path::new("dist/bin").join(&name);
    copy(target_folder()?.join("release").join(&name), &built)?;
    eprintln!("Built {}", built.display());
    Ok(built)
}

pub fn build(with_command: bool) -> Result<()> {
    tools::ensure_target(WASM)?;
    // One waits on the network and the other on the processor.
    let (wasm, packages) = std::thread::scope(|scope| {
        let packages = scope.spawn(tools::ensure_node_packages);
        (compile_wasm(), packages.join())
    });
    packages.map_err(|_| anyhow!("Node's packages could not be installed"))??;
    let wasm = wasm?;
    for browser in ["chrome", "firefox"] {
        assemble(browser, &wasm)?;
        eprintln!("Built dist/{browser}");
    }
    list_cached_models()?;
    if with_command {
        build_command()?;
    }
    Ok(())
}
