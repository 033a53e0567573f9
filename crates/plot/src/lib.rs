//! What a plot shows, apart from how it is drawn: two scales, and marks at values along them.

mod scale;

pub use scale::Scale;

pub type Point = (f64, f64);

#[derive(Clone, PartialEq)]
pub struct Plot {
    pub title: String,
    pub x: Scale,
    pub y: Scale,
    pub marks: Vec<Mark>,
}

/// Each `title` is what a pointer is told, and each `label` is drawn.
#[derive(Clone, PartialEq)]
pub enum Mark {
    Line(Vec<Point>),
    /// One of several lines, which a legend tells apart.
    Series {
        points: Vec<Point>,
        label: String,
    },
    Dot {
        at: Point,
        label: String,
        title: String,
    },
    Bar {
        across: (f64, f64),
        height: f64,
        title: String,
    },
    /// A line across the plot.
    Level {
        y: f64,
        label: String,
        title: String,
    },
    /// A line down it. It is strong if it marks where the reader stands.
    Rule {
        x: f64,
        label: String,
        title: String,
        is_strong: bool,
    },
}

impl Mark {
    pub fn dot(at: Point, title: String) -> Self {
        Self::Dot { at, label: String::new(), title }
    }

    pub fn level(y: f64, label: String) -> Self {
        Self::Level { y, title: label.clone(), label }
    }

    pub fn rule(x: f64, label: String) -> Self {
        Self::Rule { x, title: label.clone(), label, is_strong: false }
    }

    fn xs_and_ys(&self) -> (Vec<f64>, Vec<f64>) {
        match self {
            Self::Line(points) | Self::Series { points, .. } => points.iter().copied().unzip(),
            Self::Dot { at, .. } => (vec![at.0], vec![at.1]),
            Self::Bar { across, height, .. } => (vec![across.0, across.1], vec![*height]),
            Self::Level { y, .. } => (Vec::new(), vec![*y]),
            Self::Rule { x, .. } => (vec![*x], Vec::new()),
        }
    }
}

impl Plot {
    /// With scales that take in all the marks.
    pub fn fitted(
        title: impl Into<String>,
        marks: Vec<Mark>,
        x: impl FnOnce(Vec<f64>) -> Scale,
        y: impl FnOnce(Vec<f64>) -> Scale,
    ) -> Self {
        let (xs, ys): (Vec<_>, Vec<_>) = marks.iter().map(Mark::xs_and_ys).unzip();
        Self { title: title.into(), x: x(xs.concat()), y: y(ys.concat()), marks }
    }
}

/// `count` values from `least` to `most`, each the same multiple of the one before.
pub fn spaced(least: f64, most: f64, count: u32) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |index| least * (most / least).powf(f64::from(index) / f64::from(count - 1)))
}
