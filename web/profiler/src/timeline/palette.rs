//! The timeline's colours, read from the style sheet so that they follow the theme.

use cyclelab_trace::{Span, Trace};
use cyclelab_ui::GROUP_COLOURS;
use yew::prelude::*;

use crate::view::Colouring;

const CATEGORIES: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    /// `share` of the way from this to `other`.
    #[inline(always)]
    pub fn towards(self, other: Self, share: f32) -> Self {
        let share = (share * 256.0) as i32;
        let mix =
            |from: u8, to: u8| (i32::from(from) + (((i32::from(to) - i32::from(from)) * share) >> 8)) as u8;
        let ([r, g, b, opacity], to) = (self.0, other.0);
        Self([mix(r, to[0]), mix(g, to[1]), mix(b, to[2]), opacity])
    }

    pub fn css(self) -> String {
        format!("#{:08x}", u32::from_be_bytes(self.0))
    }

    pub fn with_opacity(self, opacity: u8) -> Self {
        Self([self.0[0], self.0[1], self.0[2], opacity])
    }
}

pub struct Palette {
    pub background: Colour,
    /// An empty stretch of a row.
    pub lane: Colour,
    pub line: Colour,
    pub text: Colour,
    pub muted: Colour,
    pub accent: Colour,
    pub marker: Colour,
    pub font: String,
    groups: [Colour; GROUP_COLOURS],
    categories: [Colour; CATEGORIES],
}

impl Palette {
    pub fn from_styles() -> Self {
        let styles =
            gloo::utils::window().get_computed_style(&gloo::utils::document_element()).ok().flatten();
        let value = |name: &str| {
            styles
                .as_ref()
                .and_then(|styles| styles.get_property_value(&format!("--{name}")).ok())
                .unwrap_or_default()
        };
        let colour = |name: &str| {
            // The minifier shortens `#ffffff` to `#fff`.
            let digits = value(name).replace(['#', ' '], "");
            let digits = if digits.len() == 3 {
                digits.chars().flat_map(|digit| [digit; 2]).collect()
            } else {
                digits
            };
            Colour((u32::from_str_radix(&digits, 16).unwrap_or(0x80_8080) << 8 | 0xFF).to_be_bytes())
        };
        Self {
            background: colour("surface"),
            lane: colour("sunken"),
            line: colour("line"),
            text: colour("text"),
            muted: colour("muted"),
            accent: colour("accent"),
            marker: colour("warning"),
            font: format!("9.5px {}", value("mono")),
            groups: std::array::from_fn(|index| colour(&format!("engine-{index}"))),
            categories: std::array::from_fn(|index| colour(&format!("category-{index}"))),
        }
    }

    pub fn group(&self, group: u16) -> Colour {
        self.groups[usize::from(group) % GROUP_COLOURS]
    }

    pub fn category(&self, category: usize) -> Colour {
        self.categories[category % CATEGORIES]
    }

    #[inline]
    pub fn span(&self, colouring: Colouring, trace: &Trace, span: &Span) -> Colour {
        let origin = || trace.source_map.get(span.origin);
        let category = match colouring {
            Colouring::Engine => return self.group(trace.tracks[usize::from(span.track)].group),
            Colouring::Operation => Some(usize::from(span.kind)),
            Colouring::Line => origin().map(|origin| origin.line as usize),
            Colouring::Region => origin().and_then(|origin| origin.region).map(usize::from),
        };
        category.map_or(self.muted, |category| self.category(category))
    }
}

/// The colour that the timeline gives to a category, for a legend.
pub fn swatch(category: usize) -> Html {
    html! { <i class="swatch" style={format!("--colour:var(--category-{})", category % CATEGORIES)} /> }
}
