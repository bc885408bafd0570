//! Starts a stock Ollama, and gives it a model.

use std::fs;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use anyhow::{Result, bail};
use models::{Model, Name};
use serde_json::Value;

use crate::shell::{command, run, step};
use crate::tools::OLLAMA;

pub struct Recipe {
    files: Name,
    /// Its name in Ollama's own library, if pulling it may be tried.
    library_name: Option<&'static str>,
    converted_name: &'static str,
    template: &'static str,
}

pub const DEFAULT_MODEL: Recipe = Recipe {
    files: Name::LocalLlm,
    library_name: Some("granite3.3:2b"),
    converted_name: "granite-3.3-2b:latest",
    template: "{{ range .Messages }}<|start_of_role|>{{ .Role }}<|end_of_role|>{{ .Content }}<|end_of_text|>\n\
               {{ end }}<|start_of_role|>assistant<|end_of_role|>",
};

pub const TEST_MODEL: Recipe = Recipe {
    files: Name::TestLlm,
    library_name: None,
    converted_name: "smollm2-135m:latest",
    template: "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n",
};

/// The models of the server at `address`, or `None` if no model server is there.
pub fn models_at(address: &str) -> Option<Vec<String>> {
    let client =
        reqwest::blocking::Client::builder().no_proxy().timeout(Duration::from_secs(3)).build().ok()?;
    let listing: Value = client.get(format!("http://{address}/v1/models")).send().ok()?.json().ok()?;
    let listed = listing.get("data")?.as_array().into_iter().flatten();
    Some(listed.filter_map(|model| model["id"].as_str().map(String::from)).collect())
}

pub struct Ollama {
    pub address: String,
    /// Set if it was started here, and so must be stopped here.
    child: Option<Child>,
}

impl Ollama {
    /// Uses the server at `address`, or starts one. `store` keeps its models apart from the user's own.
    pub fn at(address: &str, store: Option<&Path>) -> Result<Self> {
        let mut ollama = Self { address: address.to_owned(), child: None };
        if models_at(address).is_some() {
            return Ok(ollama);
        }
        fs::create_dir_all(models::cache_dir()?)?;
        let log = models::cache_dir()?.join("ollama.log");
        let mut serve = ollama.command("serve")?;
        serve.envs(store.map(|store| ("OLLAMA_MODELS", store))).env("OLLAMA_NO_CLOUD", "1");
        step(&format!("Starting Ollama on {address}"));
        let file = fs::File::create(&log)?;
        ollama.child = Some(serve.stdout(file.try_clone()?).stderr(file).spawn()?);
        for _ in 0..120 {
            if models_at(address).is_some() {
                return Ok(ollama);
            }
            std::thread::sleep(Duration::from_millis(500));
        }
        bail!("Ollama did not start. See {}", log.display())
    }

    fn command(&self, arguments: &str) -> Result<Command> {
        let mut command = command(OLLAMA.ensure()?, arguments);
        command.env("OLLAMA_HOST", &self.address);
        Ok(command)
    }

    /// The model's name on this server, once it is there.
    pub fn provide(&self, recipe: &Recipe) -> Result<&'static str> {
        let present = models_at(&self.address).unwrap_or_default();
        if let Some(name) = recipe
            .library_name
            .into_iter()
            .chain([recipe.converted_name])
            .find(|name| present.iter().any(|own| own == name))
        {
            return Ok(name);
        }
        if let Some(name) = recipe.library_name {
            step(&format!("Pulling {name}"));
            if run(self.command("pull")?.arg(name)).is_ok() {
                return Ok(name);
            }
        }
        step(&format!("Making {} from the model hub's files", recipe.converted_name));
        let model = Model::named(recipe.files)?;
        let gguf = model.folder()?.join("q4_0.gguf");
        if !gguf.exists() {
            models::gguf::convert(&model.fetch()?, &gguf)?;
        }
        let modelfile = gguf.with_file_name("Modelfile");
        fs::write(&modelfile, format!("FROM ./q4_0.gguf\nTEMPLATE \"\"\"{}\"\"\"\n", recipe.template))?;
        run(self.command("create")?.arg(recipe.converted_name).arg("-f").arg(modelfile))?;
        Ok(recipe.converted_name)
    }
}

impl Drop for Ollama {
    fn drop(&mut self) {
        let Some(child) = &mut self.child else { return };
        // Killed outright, it would leave its model runner behind.
        if run(command("kill", "").arg(child.id().to_string())).is_err() {
            let _ = child.kill();
        }
        let _ = child.wait();
    }
}
