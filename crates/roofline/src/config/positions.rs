//! How far a config says that its positions reach.

use super::settings::Settings;

impl Settings<'_> {
    /// `max_position_embeddings`, or as far as the scaling of the rotary positions stretches it.
    pub fn rotary_positions(&self) -> Result<Option<u32>, String> {
        let key = self.key("max_position_embeddings");
        let key = if self.fields.has(key) { key } else { "model_max_length" };
        let Some(stated) = self.fields.optional(key)? else { return Ok(None) };
        let scaling = ["rope_scaling", "rope_parameters"].into_iter().find_map(|key| self.fields.object(key));
        let scaling = scaling.unwrap_or_default();
        let kind = scaling.text("rope_type").or_else(|| scaling.text("type")).unwrap_or_default();
        let unscaled = match kind.to_ascii_lowercase().as_str() {
            "yarn" => scaling.optional("original_max_position_embeddings")?.unwrap_or(stated),
            "linear" | "dynamic" => stated,
            // The other kinds, such as Llama 3.1's, state the length that they reach.
            _ => return Ok(Some(stated)),
        };
        let factor = scaling.text("factor").and_then(|factor| factor.parse().ok()).unwrap_or(1.0);
        Ok(Some(stated.max((f64::from(unscaled) * factor) as u32)))
    }
}
