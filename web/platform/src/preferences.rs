//! Small settings that it does no harm to lose, so a blocked store is passed over.

use gloo::utils::window;
use web_sys::Storage;

#[derive(Clone, Copy)]
pub enum Scope {
    Browser,
    Tab,
}

impl Scope {
    fn storage(self) -> Option<Storage> {
        match self {
            _ if crate::is_embedded() => None,
            Self::Browser => window().local_storage().ok()?,
            Self::Tab => window().session_storage().ok()?,
        }
    }

    pub fn get(self, key: &str) -> Option<String> {
        self.storage()?.get_item(&format!("cyclelab.{key}")).ok()?
    }

    pub fn set(self, key: &str, value: &str) {
        self.try_set(key, value);
    }

    pub fn try_set(self, key: &str, value: &str) -> bool {
        self.storage().is_some_and(|storage| storage.set_item(&format!("cyclelab.{key}"), value).is_ok())
    }

    pub fn remove(self, key: &str) {
        _ = self.storage().map(|storage| storage.remove_item(&format!("cyclelab.{key}")));
    }
}
