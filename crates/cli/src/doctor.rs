//! `crucible doctor`: what works on this machine, and the cure for what does not.

use std::rc::Rc;

use anyhow::{Context, Result, bail};
use check::profile::Profile;
use check::services::Llm;
use clients::http::Http;
use clients::llm::{Endpoint, Provider, list_models};
use clients::native::NativeHttp;
use models::OnDevice;
use serde_json::json;

use crate::embedder::LazyModels;
use crate::home::Home;
use crate::output;
use crate::shelf::Shelf;
use crate::toolkit::{EndpointArgs, Toolkit, sources};

const LOCAL_SERVERS: [Provider; 3] = [Provider::Ollama, Provider::LlamaCpp, Provider::LmStudio];
const PROBE_SECONDS: u64 = 3;

/// What is not a fault. A fault is an `Err`.
enum Finding {
    Fine(String),
    Advice(String),
}
use Finding::{Advice, Fine};

fn folder(home: &Home) -> Result<Finding> {
    let place = home.folder.display();
    std::fs::create_dir_all(&home.folder)
        .and_then(|()| tempfile::tempfile_in(&home.folder))
        .with_context(|| format!("Set CRUCIBLE_HOME to a folder that you can write to, unlike {place}"))?;
    let (camps, profiles) = (home.camps()?.len(), home.profiles()?.len());
    Ok(Fine(format!("{place}. Your own pairs of camps: {camps}. Your own profiles: {profiles}.")))
}

fn library(home: &Home) -> Result<Finding> {
    Ok(match Shelf::read(&Shelf::usual_path(home))?.library.borrow().len() {
        0 => Advice("It is empty, so nothing will match. `crucible library import` fills it.".into()),
        claims => Fine(format!("Claims: {claims}.")),
    })
}

fn matching() -> Result<Finding> {
    if !OnDevice::ALL.iter().all(|model| model.is_cached()) {
        return Ok(Advice(
            "Its models come on first use, about 420 MB. `crucible fetch` gets them now.".into(),
        ));
    }
    let (models, text) = (LazyModels::new(false), "Ice is cold.".to_owned());
    models.embed(std::slice::from_ref(&text))?;
    models.entail(&[(text.clone(), text)])?;
    Ok(Fine(format!("Both of its models run, from {}.", models::cache_dir()?.display())))
}

fn searches(home: &Home, http: &Rc<dyn Http>) -> Result<Finding> {
    let searches = sources(&home.settings).searches(http)?;
    let names: Vec<_> = searches.iter().map(|search| search.name()).collect();
    Ok(match names.is_empty() {
        true => Advice("None is on, so verdicts rest on memory. See `[sources]` in settings.toml.".into()),
        false => Fine(format!("{}. None was contacted.", names.join(", "))),
    })
}

async fn local_server(http: &dyn Http) -> Result<Finding> {
    for provider in LOCAL_SERVERS {
        let endpoint =
            Endpoint { url: provider.name().into(), timeout: Some(PROBE_SECONDS), ..Endpoint::default() };
        if let Some(model) = list_models(&endpoint, http).await.unwrap_or_default().first() {
            let (title, name) = (provider.title(), provider.name());
            return Ok(Advice(format!(
                "None is set up. {title} is running: --endpoint {name} --model {model}"
            )));
        }
    }
    let cure = "Install Ollama and run `ollama pull granite3.3:2b`, or give a hosted --endpoint and --model.";
    Ok(Advice(format!("None is set up or running, so checks give sources and no verdict. {cure}")))
}

async fn answers(llm: &dyn Llm, profiles: &[Profile]) -> Result<Finding> {
    let trial = check::trial(llm, profiles, jiff::Timestamp::now()).await?;
    let said = trial.lacks.iter().fold(trial.said.to_string(), |said, lack| format!("{said} {lack}"));
    Ok(if trial.lacks.is_empty() { Fine(said) } else { Advice(said) })
}

async fn language_models(args: &EndpointArgs, http: &dyn Http) -> Vec<Result<Finding>> {
    let ask = async {
        let toolkit = Toolkit::open(args, false, None)?;
        let (profiles, mut findings) = (toolkit.home.profiles()?, Vec::new());
        for llm in &toolkit.llms {
            findings.push(answers(llm.as_ref(), &profiles).await);
        }
        if findings.is_empty() {
            findings.push(local_server(http).await);
        }
        toolkit.record_spending();
        anyhow::Ok(findings)
    };
    ask.await.unwrap_or_else(|error| vec![Err(error)])
}

pub async fn run(args: &EndpointArgs, as_json: bool) -> Result<()> {
    let mut faults = 0;
    let mut report = |subject: &str, finding: Result<Finding>| {
        faults += usize::from(finding.is_err());
        let (status, detail) = match finding {
            Ok(Fine(detail)) => ("ok", detail),
            Ok(Advice(detail)) => ("note", detail),
            Err(error) => ("fault", format!("{error:#}")),
        };
        let line = format!("{status:<7}{subject:<10}{detail}");
        output::either(as_json, &json!({ "subject": subject, "status": status, "detail": detail }), &line)
    };
    let (version, system) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS);
    report("version", Ok(Fine(format!("{version}, on {system} {}.", std::env::consts::ARCH))))?;
    report("matching", matching())?;
    match Home::open() {
        Err(error) => report("home", Err(error))?,
        Ok(home) => {
            let http: Rc<dyn Http> = Rc::new(NativeHttp::new()?);
            report("home", folder(&home))?;
            report("library", library(&home))?;
            report("sources", searches(&home, &http))?;
            for finding in language_models(args, &*http).await {
                report("model", finding)?;
            }
        }
    }
    if faults > 0 {
        bail!("Faults found: {faults}.");
    }
    Ok(())
}
