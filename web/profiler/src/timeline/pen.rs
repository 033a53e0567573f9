//! The strokes that the timeline is drawn with.

use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use super::layout::CHARACTER;
use super::palette::Colour;

/// A canvas's context, with the few strokes that the timeline uses.
pub struct Pen(pub CanvasRenderingContext2d);

impl Pen {
    pub fn of(canvas: &HtmlCanvasElement) -> Option<Self> {
        Some(Self(canvas.get_context("2d").ok()??.unchecked_into()))
    }

    pub fn ink(&self, colour: Colour) -> &Self {
        let css = colour.css();
        self.0.set_fill_style_str(&css);
        self.0.set_stroke_style_str(&css);
        self
    }

    pub fn fill(&self, x: f64, y: f64, width: f64, height: f64) {
        self.0.fill_rect(x.round(), y, width.round().max(1.0), height);
    }

    /// Writes as much of `text` as fits in `room`, centred on the height `y`.
    pub fn text(&self, text: &str, x: f64, y: f64, room: f64) {
        let fitting = (room / CHARACTER) as usize;
        let cut = text.char_indices().nth(fitting.saturating_sub(1));
        _ = match cut.filter(|_| text.chars().count() > fitting) {
            Some((end, _)) => self.0.fill_text(&format!("{}…", &text[..end]), x.round(), y.round()),
            None => self.0.fill_text(text, x.round(), y.round()),
        };
    }

    /// Writes `text` so that it ends at `x`.
    pub fn text_before(&self, text: &str, x: f64, y: f64) {
        _ = self.0.fill_text(text, (x - text.chars().count() as f64 * CHARACTER).round(), y.round());
    }

    /// Draws lines from now on in dashes of this length, or solid if it is 0.
    pub fn dashed(&self, length: f64) -> &Self {
        _ = self.0.set_line_dash(&js_sys::Array::of2(&length.into(), &length.min(3.0).into()));
        self
    }

    pub fn clipped(&self, (x, y, width, height): (f64, f64, f64, f64), draw: impl FnOnce()) {
        self.0.save();
        self.0.begin_path();
        self.0.rect(x, y, width, height);
        self.0.clip();
        draw();
        self.0.restore();
    }
}
