//! The way from an agent to BigQuery, which is called with that agent's Google credentials.

use url::Url;

use super::Agent;
use super::address::{self, Address};
use crate::bigquery::{self, Client};
use crate::conversation::Failure;
use crate::settings::{ResourceName, Settings};

impl Agent {
    pub(crate) fn bigquery(&self, settings: &Settings) -> Result<Client<'_>, Failure> {
        let url = self.address.credentials_url(self.options.transport)?;
        let is_at_google = url.as_ref().is_some_and(address::is_google_host);
        let setting = settings.warehouse.bigquery_endpoint.as_ref();
        let root = bigquery::root_for(url.as_ref(), is_at_google, setting)?;
        Client::new(&self.signer, root)
    }

    /// Its resource name, and the URL that Google's service begins at, if it has such an address.
    pub(super) fn resource(&self) -> Option<(ResourceName<'_>, Url)> {
        let Address::Url(url) = &self.address else {
            return None;
        };
        let (versioned, tenant) = url.path().split_once("/a2a/")?;
        let name = ResourceName::parse(tenant.trim_end_matches("/v1/card"))?;
        let mut root = url.clone();
        root.set_path(versioned.rsplit_once('/')?.0);
        Some((name, root))
    }

    /// The project in its resource name.
    pub(crate) fn project(&self) -> Option<&str> {
        self.resource()?.0.path.split('/').nth(1)
    }
}
