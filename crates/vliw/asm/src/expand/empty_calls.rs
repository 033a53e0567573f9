//! Remembers long macro calls that added nothing to the program, so that a repeat costs only its steps.
//!
//! Macros that each call the one before twice make a billion calls from thirty lines. If those calls place
//! slots, the limit on slots soon ends them. If not, the limit on steps is what ends them, and walking
//! through that many calls would take many seconds.

use rustc_hash::FxHashMap;

use super::value::Value;
use super::{Expander, Result};
use crate::ast::Symbol;
use crate::span::Span;

/// A call of fewer steps than this is quicker to repeat than to remember.
const MIN_REMEMBERED_STEPS: u64 = 1000;

/// The steps that each remembered call took. It holds only within one call from the top level, since the
/// top level's names and labels may change between two of those.
pub(super) type EmptyCalls = FxHashMap<CallKey, u64>;

/// All that a macro's body can depend on, apart from the top level's names and labels.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct CallKey {
    name: Symbol,
    arguments: Vec<Value>,
    /// The value of `here`.
    cursor: u32,
    /// How deep the call is, in calls and in scopes. Each has a limit.
    depths: [usize; 2],
}

impl Expander<'_> {
    /// Expands a call by running `body`, unless the same call is known to add nothing. Either way it costs
    /// the same steps.
    pub(super) fn expand_unless_empty(
        &mut self,
        name: Symbol,
        arguments: &[Value],
        span: Span,
        body: impl FnOnce(&mut Self),
    ) -> Result<()> {
        if !self.empty_calls.is_empty() {
            if self.calls.is_empty() {
                self.empty_calls = EmptyCalls::default();
            } else if let Some(key) = self.call_key(name, arguments)
                && let Some(&steps) = self.empty_calls.get(&key)
            {
                // The call may have read `here`.
                self.use_position();
                return self.spend(steps, span);
            }
        }
        let steps_before = self.steps;
        let added_before = (self.adding_statements, self.labels.len());
        body(self);
        let steps = self.steps - steps_before;
        if steps >= MIN_REMEMBERED_STEPS
            && added_before == (self.adding_statements, self.labels.len())
            && let Some(key) = self.call_key(name, arguments)
        {
            self.empty_calls.insert(key, steps);
        }
        Ok(())
    }

    /// A call with a list or a string has no key, since comparing those could take longer than the call.
    fn call_key(&self, name: Symbol, arguments: &[Value]) -> Option<CallKey> {
        let is_small = |value: &Value| !matches!(value, Value::List { .. } | Value::Text(_));
        arguments.iter().all(is_small).then(|| CallKey {
            name,
            arguments: arguments.to_vec(),
            cursor: self.bundles.cursor,
            depths: [self.calls.len(), self.scopes.depth()],
        })
    }
}
