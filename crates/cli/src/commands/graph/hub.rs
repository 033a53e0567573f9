//! Downloads a model from Hugging Face, or from the mirror that `HF_ENDPOINT` names.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytes::Bytes;
use cyclelab_graph::{MAX_BYTES, Model, check_size};
use cyclelab_lab::hub::{ERROR_HEADER, HUB, HubName, Refusal, Token};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ureq::http::{Response, Uri, header};
use ureq::{Agent, Body};

use super::terminal::or_tell;

const MAX_REDIRECTS: usize = 10;

struct Hub {
    agent: Agent,
    /// Its address, with no slash at the end.
    endpoint: String,
    token: Option<String>,
}

/// Gives the model with its name.
pub fn open(name: &HubName) -> Result<(String, Model)> {
    let hub = Hub::from_environment()?;
    for path in &name.paths {
        if let Some(bytes) = hub.download(name, path)? {
            let sibling = |file: &str| or_tell(hub.download(name, &HubName::beside(path, file)));
            let model = Model::read(&name.file_name, bytes, sibling).map_err(|cause| anyhow!(cause))?;
            return Ok((name.file_name.clone(), model));
        }
    }
    Err(anyhow!(name.not_found()))
}

impl Hub {
    fn from_environment() -> Result<Self> {
        let setting = |name| Some(std::env::var(name).ok()?.trim().to_owned()).filter(|it| !it.is_empty());
        let token = setting("HF_TOKEN");
        ensure!(
            token.iter().flat_map(|token| token.bytes()).all(|byte| byte.is_ascii_graphic()),
            "`HF_TOKEN` has a space, or another character that no token has"
        );
        let config = Agent::config_builder()
            .tls_config(cyclelab_client::tls_config(ureq::tls::RootCerts::PlatformVerifier))
            .timeout_connect(Some(Duration::from_secs(15)))
            .http_status_as_error(false)
            .max_redirects(0);
        let endpoint = setting("HF_ENDPOINT").as_deref().unwrap_or(HUB).trim_end_matches('/').to_owned();
        Ok(Self { agent: config.build().into(), endpoint, token })
    }

    /// `None` if the repository has no such file.
    fn download(&self, name: &HubName, path: &str) -> Result<Option<Bytes>> {
        let response = self.get(path).with_context(|| format!("cannot get {path} from {}", self.endpoint))?;
        if !response.status().is_success() {
            let code = response.headers().get(ERROR_HEADER).and_then(|code| code.to_str().ok());
            let refusal =
                Refusal { status: response.status().as_u16(), code: code.unwrap_or_default().to_owned() };
            let token = if self.token.is_some() { Token::Sent } else { Token::Unset };
            return name.explain(&refusal, token).map_or(Ok(None), |cause| Err(anyhow!(cause)));
        }
        let mut body = response.into_body();
        let (size, mut bytes) = (body.content_length().unwrap_or(0), Vec::new());
        check_size(path, size).map_err(|cause| anyhow!(cause))?;
        let style = ProgressStyle::with_template("Downloading {wide_bar} {bytes} of {total_bytes}")?;
        let bar = ProgressBar::new(size).with_style(style).with_finish(ProgressFinish::AndClear);
        bar.wrap_read(body.as_reader().take(MAX_BYTES + 1))
            .read_to_end(&mut bytes)
            .with_context(|| format!("the download of {path} broke off"))?;
        Ok(Some(bytes.into()))
    }

    /// Follows redirects itself, so that the token goes to the hub's own scheme, host and port, and to no other.
    fn get(&self, path: &str) -> Result<Response<Body>> {
        let first: Uri = format!("{}/{path}", self.endpoint).parse()?;
        let mut uri = first.clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut request = self.agent.get(&uri);
            if let Some(token) = self.token.as_ref().filter(|_| origin(&uri) == origin(&first)) {
                request = request.header(header::AUTHORIZATION, format!("Bearer {token}"));
            }
            let response = request.call()?;
            match response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection()) {
                Some(location) => uri = resolve(&uri, location.to_str()?).parse()?,
                None => return Ok(response),
            }
        }
        bail!("it redirects more than {MAX_REDIRECTS} times")
    }
}

fn origin(uri: &Uri) -> String {
    format!("{}://{}", uri.scheme_str().unwrap_or_default(), uri.authority().map_or("", |it| it.as_str()))
}

/// The address that a redirect from `base` leads to.
fn resolve(base: &Uri, location: &str) -> String {
    if location.starts_with("https://") || location.starts_with("http://") {
        location.to_owned()
    } else if location.starts_with("//") {
        format!("{}:{location}", base.scheme_str().unwrap_or_default())
    } else if location.starts_with('/') {
        format!("{}{location}", origin(base))
    } else {
        let folder = base.path().rsplit_once('/').map_or("", |(folder, _)| folder);
        format!("{}{folder}/{location}", origin(base))
    }
}
