//! Holds the crates to the layers that `docs/architecture.md` draws.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::shell::{command, output};

const PAGE: &str = "docs/architecture.md";

/// What is wrong with `crates`, each of which comes with those that it depends on.
fn faults(page: &str, crates: &[(&str, Vec<&str>)]) -> Vec<String> {
    let rows = page.lines().filter_map(|line| line.strip_prefix("║")?.split('│').nth(1));
    let order: Vec<_> = rows.rev().flat_map(str::split_whitespace).collect();
    let place = |name: &str| order.iter().position(|own| *own == name);
    let mut faults = Vec::new();
    for (name, needs) in crates {
        faults.extend(place(name).is_none().then(|| format!("`{name}` is in no layer")));
        let wrong =
            needs.iter().filter(|need| place(need) > place(name)).map(|need| format!("`{name}` → `{need}`"));
        faults.extend(wrong.filter(|edge| !page.contains(&format!("\n- {edge}:"))));
    }
    faults
}

pub fn check() -> Result<()> {
    fn folder(path: &Value) -> Option<&str> {
        path.as_str()?.rsplit(['/', '\\']).find(|part| *part != "Cargo.toml")
    }
    let workspace: Value =
        serde_json::from_str(&output(&mut command("cargo", "metadata --no-deps --format-version 1"))?)?;
    let crates = workspace["packages"].as_array().into_iter().flatten().filter_map(|package| {
        let needs = package["dependencies"].as_array()?.iter().filter(|need| need["kind"] != "dev");
        Some((folder(&package["manifest_path"])?, needs.filter_map(|need| folder(&need["path"])).collect()))
    });
    let faults = faults(&std::fs::read_to_string(PAGE)?, &crates.collect::<Vec<_>>());
    ensure!(
        faults.is_empty(),
        "These go against the layers in {PAGE}. Move the code:\n{}",
        faults.join("\n")
    );
    Ok(())
}

#[test]
fn an_edge_upwards_or_rightwards_is_a_fault_unless_it_is_named() {
    let page = "║ Top │ c d │ ║\n║ Base │ a b │ ║\n- `b` → `c`: a released path";
    let crates = [("d", vec!["c", "b"]), ("a", vec!["b"]), ("b", vec!["a", "c", "d"]), ("e", vec![])];
    assert_eq!(faults(page, &crates), ["`a` → `b`", "`b` → `d`", "`e` is in no layer"]);
}
