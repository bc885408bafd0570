//! Cut-offs that hold for one model only, and so are kept in its descriptor.

/// Panics if `assets/models.json` lacks it, which any test of its user shows.
pub(crate) fn threshold(role: &str, name: &str) -> f64 {
    let all: serde_json::Value =
        serde_json::from_str(include_str!("../../../assets/models.json")).unwrap_or_default();
    let mut models = all["models"].as_object().into_iter().flat_map(|models| models.values());
    let found =
        models.find(|model| model["role"] == role).and_then(|model| model["thresholds"][name].as_f64());
    found.unwrap_or_else(|| panic!("the model for {role} has no threshold \"{name}\""))
}
