//! Compares the public Rust interface with the release's, through cargo-semver-checks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::shell::{command, output, run, step};

pub const RELEASE: &str = "d024324";
const CHECKER: &str = "cargo-semver-checks@0.51.0";
/// The structs that Crucible gives back, which may gain fields. Callers may build any other as a literal.
const RESULTS: &str = "Report Evidence Passage Ruling Findings Robustness Setup Insight Comparison Signals \
    Turn Profile Failure Card BadgeView Contents Parts Version Offer Membership Import Tally Case";
/// Set when cargo runs xtask in rustdoc's place, to the folder for the JSON.
pub const AS_RUSTDOC: &str = "CRUCIBLE_RUSTDOC_JSON";

/// JSON needs `RUSTC_BOOTSTRAP`. Given to cargo itself, that would rebuild every dependency.
pub fn rustdoc(folder: &Path) -> Result<()> {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let out = arguments.iter().position(|argument| argument == "-o").context("Cargo named no folder")?;
    arguments[out + 1] = folder.into();
    let flags = "-Z unstable-options --output-format json --document-private-items --document-hidden-items --cap-lints allow";
    let is_shell = arguments.iter().any(|argument| argument == "cdylib");
    // Not through `command`, which would drop cargo's variables for the crate.
    let mut rustdoc = std::process::Command::new("rustdoc");
    rustdoc.args(flags.split(' ')).args(arguments).env("RUSTC_BOOTSTRAP", "1");
    if is_shell { Ok(()) } else { run(&mut rustdoc) }
}

fn renumber(value: &mut Value, is_id: bool, new: &impl Fn(u64) -> u64) {
    let keys = ["id", "parent", "items", "impls", "fields", "variants", "tuple", "implementations"];
    match value {
        Value::Number(id) if is_id => *value = id.as_u64().map(new).into(),
        Value::Array(items) => items.iter_mut().for_each(|item| renumber(item, is_id, new)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, field)| renumber(field, keys.contains(&&**key), new))
        }
        _ => {}
    }
}

/// All crates as the modules of one. The checker cannot follow a re-export into another crate.
fn merged(crates: &[Value]) -> Value {
    let entries = |at: usize, map: &str| crates[at][map].as_object().into_iter().flatten();
    let shifted = |at: usize, id: &str| (at as u64 + 1) * 1_000_000 + id.parse::<u64>().unwrap_or(0);
    let name = |path: &Value| format!("{}{}", path["kind"], path["path"]);
    let own = |at| {
        entries(at, "paths")
            .filter(|(_, path)| path["crate_id"] == 0)
            .map(move |(id, path)| (name(path), shifted(at, id)))
    };
    let defined: HashMap<_, _> = (0..crates.len()).flat_map(own).collect();
    let (mut all, mut roots) = (crates[0].clone(), Vec::new());
    (all["root"], all["index"], all["paths"]) = (json!(0), json!({}), json!({}));
    for (at, one) in crates.iter().enumerate() {
        let new = |id: u64| {
            let foreign = Some(&one["paths"][id.to_string()]).filter(|path| path["crate_id"] != 0);
            foreign.and_then(|path| defined.get(&name(path)).copied()).unwrap_or(shifted(at, &id.to_string()))
        };
        entries(at, "paths").for_each(|(id, path)| all["paths"][shifted(at, id).to_string()] = path.clone());
        for (id, item) in entries(at, "index") {
            let mut item = item.clone();
            renumber(&mut item, false, &new);
            if item["inner"]["struct"].is_object() && RESULTS.split(' ').any(|name| item["name"] == name) {
                item["attrs"] = json!(["non_exhaustive"]);
            }
            if item["inner"]["module"]["is_crate"] == true {
                roots.push(item["id"].clone());
                all["index"]["0"] = item.clone();
                item["inner"]["module"]["is_crate"] = false.into();
            }
            all["index"][shifted(at, id).to_string()] = item;
        }
    }
    let root = &mut all["index"]["0"];
    (root["id"], root["name"], root["inner"]["module"]["items"]) =
        (json!(0), json!("crucible"), json!(roots));
    all
}

/// Writes the interface of the workspace in `folder`, from one run of `cargo doc`.
fn describe(folder: &Path, to: &Path) -> Result<()> {
    let (json, target) =
        (tempfile::tempdir()?, std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let mut doc = command("cargo", "doc --quiet --workspace --lib --no-deps --all-features --target-dir");
    doc.arg(std::path::absolute(target)?).current_dir(folder).env(AS_RUSTDOC, json.path());
    // A new flag each time, so that cargo never finds it up to date.
    run(doc
        .env("RUSTDOC", std::env::current_exe()?)
        .env("RUSTDOCFLAGS", format!("--cfg run_{}", std::process::id())))?;
    let read =
        |file: std::io::Result<std::fs::DirEntry>| Ok(serde_json::from_slice(&std::fs::read(file?.path())?)?);
    let crates = std::fs::read_dir(json.path())?.map(read).collect::<Result<Vec<Value>>>()?;
    Ok(std::fs::write(to, merged(&crates).to_string())?)
}

fn checker() -> Result<PathBuf> {
    let root = models::cache_dir()?.join("tools").join(CHECKER.replace('@', "-"));
    let program = root.join("bin/cargo-semver-checks").with_extension(std::env::consts::EXE_EXTENSION);
    if !program.exists() {
        step("Installing cargo-semver-checks");
        // Optimising it would take longer than it ever runs.
        let flags = r#"install --locked --debug --config profile.dev.package."*".opt-level=0 --config profile.dev.debug=false"#;
        run(command("cargo", flags).args([CHECKER, "--root"]).arg(root))?;
    }
    Ok(program)
}

pub fn check() -> Result<()> {
    let (checker, work) = (checker()?, tempfile::tempdir()?);
    step(&format!("The public interface, against {RELEASE}"));
    let (then, now) = (work.path().join("release.json"), work.path().join("now.json"));
    let (archive, release) = (work.path().join("release.zip"), work.path().join("release"));
    output(command("git", "archive -o").arg(&archive).arg(RELEASE))
        .with_context(|| format!("This clone lacks the release, {RELEASE}. Run `git fetch --unshallow`"))?;
    zip::ZipArchive::new(std::fs::File::open(archive)?)?.extract(&release)?;
    // Under a version of their own, its crates share today's build folder and are not taken for today's.
    let manifest = std::fs::read_to_string(release.join("Cargo.toml"))?;
    std::fs::write(
        release.join("Cargo.toml"),
        manifest.replace("version = \"0.1.0\"", "version = \"0.0.1\""),
    )?;
    describe(&release, &then)?;
    describe(Path::new("."), &now)?;
    let mut compare = command(checker, "semver-checks --release-type minor --baseline-rustdoc");
    run(compare.arg(then).arg("--current-rustdoc").arg(now))
        .context("Keep each released path. A result that has gained a field belongs in `RESULTS`, in xtask")
}
