//! Claims a name in a way that is safe to repeat. The page makes the token, and keeps it before it asks.

use std::cell::RefCell;
use std::collections::BTreeMap;

use cyclelab_formats::api::{self, Claim, Identity};
use cyclelab_platform::preferences::Scope;

use super::api::Error;
use super::{Api, stored_identity};
use crate::server::Method;

thread_local! {
    /// The tokens of unanswered claims that the browser's store would not take, by their keys.
    static UNSTORED: RefCell<BTreeMap<String, String>> = RefCell::default();
}

/// The token of an earlier try under this key, from any tab, or else a new one.
fn token_for(key: &str) -> String {
    if let Some(token) = Scope::Browser.get(key).or_else(|| UNSTORED.with_borrow(|it| it.get(key).cloned())) {
        return token;
    }
    let token = api::new_token(cyclelab_platform::secret_bytes());
    if !Scope::Browser.try_set(key, &token) {
        UNSTORED.with_borrow_mut(|it| it.insert(key.to_owned(), token.clone()));
    }
    token
}

fn forget(key: &str) {
    Scope::Browser.remove(key);
    UNSTORED.with_borrow_mut(|it| it.remove(key));
}

async fn send(server: &Api, path: &str, name: String, token: String) -> Result<Identity, Error> {
    match server.send(Method::POST, path, &Claim { name: name.clone(), token: Some(token) }).await {
        // An older server cannot take a token, and gives one of its own.
        Err(error) if error.is("malformed") => {
            server.send(Method::POST, path, &Claim { name, token: None }).await
        }
        answer => answer,
    }
}

/// With the code of an `invitation`, the claim counts against the larger allowance of a class.
pub(super) async fn claim(address: &str, name: String, invitation: Option<&str>) -> Result<Identity, String> {
    let key = format!("claim.{address}.{}", name.replace(char::is_whitespace, "").to_lowercase());
    let identity =
        match send(&Api::anonymous(address), &api::claims_path(invitation), name, token_for(&key)).await {
            Ok(identity) => identity,
            Err(error) if error.is_final => {
                forget(&key);
                return Err(error.message);
            }
            Err(error) if error.code.is_none() => {
                return Err(format!("{}. It is safe to claim the name again", error.message));
            }
            Err(error) => return Err(error.message),
        };
    // Another tab may have claimed another name meanwhile, whose only token must not be written over.
    // This claim then stays as it is kept, so that repeating it gets its name back.
    match stored_identity(address) {
        Some(other) if other.token != identity.token => Ok(other),
        _ => {
            forget(&key);
            Ok(identity)
        }
    }
}
