//! What a run takes besides the source and the definition: parameters' values, and leave to send requests.

use leptos::prelude::*;

use super::Store;

impl Store {
    /// Reads again, this once sending what lookups and stepped reads need. Later edits reuse the replies.
    pub fn send_requests(self) {
        self.sending.set_value(true);
        self.read_again();
    }

    /// A web source is fetched with the new value at the next Refresh.
    pub fn set_parameter(self, name: String, value: Option<String>) {
        self.parameters.update(|given| {
            given.remove(&name);
            given.extend(value.map(|value| (name, value)));
        });
        self.read_again();
    }

    /// The values that the user gave to parameters that the definition still has.
    pub(super) fn given_parameters(self) -> Vec<(String, String)> {
        let is_declared = |name: &String| self.with_definition(|definition| definition.parameters.contains_key(name));
        untrack(|| self.parameters.get().into_iter().filter(|(name, _)| is_declared(name)).collect())
    }
}
