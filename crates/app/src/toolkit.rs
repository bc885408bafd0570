//! The services that the settings call for. They last until the settings change, and so does what a model's client learnt.

use std::rc::Rc;

use async_lock::Semaphore;
use check::Result;
use check::services::{Embedder, Entailer, Llm, Recall, Search, Services};
use clients::evidence::WebPages;
use clients::llm::{Endpoint, HostedSearch, Model, Provider};
use messages::settings::{AllSettings, More, Settings};

use crate::ports::{Browser, Http};
use crate::spending::{Counted, Spending};

const HOSTED_CHECKS_AT_ONCE: usize = 3;

/// What a shell gives a toolkit.
pub struct Means {
    pub http: Rc<dyn Http>,
    pub spending: Rc<Spending>,
    pub embedder: Rc<dyn Embedder>,
    pub entailer: Rc<dyn Entailer>,
    pub browser: Option<Rc<dyn Browser>>,
}

impl Means {
    pub(crate) fn model(&self, endpoint: &Endpoint) -> Result<Model> {
        let meter = self.spending.meter.clone();
        let Some(browser) = self.browser.as_ref().filter(|_| endpoint.provider == Provider::Browser) else {
            return Model::new(
                endpoint.clone(),
                Rc::new(Counted(self.http.clone(), self.spending.clone())),
                meter,
            );
        };
        let provider = Provider::Browser;
        let built_in = Endpoint { provider, model: provider.title().into(), ..Endpoint::default() };
        Ok(Model::over(browser.built_in_model(), built_in, self.http.clone(), meter))
    }
}

pub struct Toolkit {
    pub settings: Settings,
    pub more: More,
    /// One for each of the settings' endpoints.
    pub llms: Vec<Box<dyn Llm>>,
    /// Checks take turns on a local server, whose prompt cache holds one check at a time.
    pub(crate) turns: Semaphore,
    searches: Vec<Box<dyn Search>>,
    pages: Option<WebPages>,
    means: Rc<Means>,
}

impl Toolkit {
    pub fn new(AllSettings { base: settings, more }: AllSettings, means: &Rc<Means>) -> Result<Self> {
        let llm = |endpoint| Ok(Box::new(means.model(endpoint)?) as Box<dyn Llm>);
        let mut searches = settings.sources.searches(&means.http)?;
        if more.web_search && settings.sources.read_pages && settings.endpoint.is_set() {
            let http = Rc::new(Counted(means.http.clone(), means.spending.clone()));
            if let Ok(search) = HostedSearch::new(&settings.endpoint, http, means.spending.meter.clone()) {
                searches.push(Box::new(search));
            }
        }
        let toolkit = Self {
            turns: Semaphore::new(if settings.endpoint.is_local() { 1 } else { HOSTED_CHECKS_AT_ONCE }),
            llms: settings.endpoints().map(llm).collect::<Result<_>>()?,
            searches,
            pages: settings.sources.read_pages.then(|| WebPages(means.http.clone())),
            means: means.clone(),
            settings,
            more,
        };
        means.spending.meter.cap.set(toolkit.settings.cap);
        Ok(toolkit)
    }

    pub fn services<'a>(&'a self, library: Option<&'a dyn Recall>) -> Services<'a> {
        Services {
            llms: self.llms.iter().map(AsRef::as_ref).collect(),
            embedder: Some(&*self.means.embedder),
            entailer: Some(&*self.means.entailer),
            recall: library,
            searches: self.searches.iter().map(AsRef::as_ref).collect(),
            pages: self.pages.as_ref().map(|pages| pages as _),
            profiles: self.settings.profiles.clone(),
        }
    }
}
