//! Saves the timeline, as it is shown, as a PNG file for a write-up.

use cyclelab_platform::files::download_blob;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement};

use super::palette::Palette;

/// The height of the caption's strip, in CSS pixels.
const CAPTION_HEIGHT: f64 = 24.0;

/// The caption goes beneath the timeline, so that the picture says by itself what its times are.
pub fn save(timeline: &HtmlCanvasElement, caption: &str) -> Result<(), JsValue> {
    let (palette, scale) = (Palette::from_styles(), gloo::utils::window().device_pixel_ratio());
    let picture: HtmlCanvasElement = gloo::utils::document().create_element("canvas")?.unchecked_into();
    picture.set_width(timeline.width());
    picture.set_height(timeline.height() + (CAPTION_HEIGHT * scale) as u32);
    let pen: CanvasRenderingContext2d = picture.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    pen.set_fill_style_str(&palette.background.css());
    pen.fill_rect(0.0, 0.0, picture.width().into(), picture.height().into());
    pen.draw_image_with_html_canvas_element(timeline, 0.0, 0.0)?;
    pen.scale(scale, scale)?;
    pen.set_font(&palette.font);
    pen.set_fill_style_str(&palette.muted.css());
    pen.fill_text(caption, 8.0, f64::from(picture.height()) / scale - 8.0)?;
    let on_encoded = Closure::once_into_js(|blob: Blob| download_blob("timeline.png", blob));
    picture.to_blob(on_encoded.unchecked_ref())
}
