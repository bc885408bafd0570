//! The services that the settings call for. They last until the settings change, and so does what a model's client learnt.

use std::rc::Rc;

use async_lock::Semaphore;
use check::Result;
use check::services::{Llm, Recall, Search, Services};
use clients::evidence::WebPages;
use clients::llm::{Endpoint, Meter, Model, Provider};
use messages::settings::Settings;

use crate::Ports;

const HOSTED_CHECKS_AT_ONCE: usize = 3;

pub struct Toolkit {
    pub settings: Settings,
    /// Checks take turns on a local server, whose prompt cache holds one check at a time.
    pub turns: Semaphore,
    models: Vec<Model>,
    searches: Vec<Box<dyn Search>>,
    pages: Option<WebPages>,
    ports: Ports,
}

pub fn model(endpoint: &Endpoint, ports: &Ports, meter: &Rc<Meter>) -> Result<Model> {
    let http = ports.http.clone();
    if endpoint.provider != Provider::Browser {
        return Model::new(endpoint.clone(), http, meter.clone());
    }
    let built_in = Endpoint {
        provider: Provider::Browser,
        model: Provider::Browser.title().into(),
        ..Endpoint::default()
    };
    Ok(Model::over(ports.browser.built_in_model(), built_in, http, meter.clone()))
}

impl Toolkit {
    pub fn new(settings: Settings, ports: &Ports, meter: &Rc<Meter>) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            turns: Semaphore::new(if settings.endpoint.is_local() { 1 } else { HOSTED_CHECKS_AT_ONCE }),
            models: settings
                .endpoints()
                .map(|endpoint| model(endpoint, ports, meter))
                .collect::<Result<_>>()?,
            searches: settings.sources.searches(&ports.http)?,
            pages: settings.sources.read_pages.then(|| WebPages(ports.http.clone())),
            ports: ports.clone(),
            settings,
        })
    }

    pub fn services<'a>(&'a self, library: &'a dyn Recall) -> Services<'a> {
        Services {
            llms: self.models.iter().map(|model| model as &dyn Llm).collect(),
            embedder: Some(&*self.ports.embedder),
            entailer: Some(&*self.ports.entailer),
            recall: Some(library),
            searches: self.searches.iter().map(AsRef::as_ref).collect(),
            pages: self.pages.as_ref().map(|pages| pages as _),
            profiles: self.settings.profiles.clone(),
        }
    }
}
