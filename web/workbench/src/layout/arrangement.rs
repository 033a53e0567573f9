//! Which of the workbench's panes are shown, and how they lie.

/// A part of the workbench that can be folded away or maximised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Task,
    Editor,
    Verdict,
    Timeline,
    Details,
}

impl Pane {
    pub const ALL: [Self; 5] = [Self::Task, Self::Editor, Self::Verdict, Self::Timeline, Self::Details];

    /// The pane's name. Its element has the class `NAME-pane`.
    pub fn name(self) -> &'static str {
        ["task", "editor", "verdict", "timeline", "details"][self as usize]
    }
}

/// A ready-made arrangement for one kind of work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    #[default]
    Overview,
    Writing,
    Profiling,
    Debugging,
}

impl Layout {
    pub const ALL: [Self; 4] = [Self::Overview, Self::Writing, Self::Profiling, Self::Debugging];

    pub fn name(self) -> &'static str {
        ["Overview", "Writing", "Profiling", "Debugging"][self as usize]
    }

    fn folded(self) -> &'static [Pane] {
        match self {
            Self::Overview => &[],
            Self::Writing => &[Pane::Timeline, Pane::Details],
            Self::Profiling | Self::Debugging => &[Pane::Task],
        }
    }
}

/// A layout, with the person's changes to it. At least one pane always shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arrangement {
    pub layout: Layout,
    is_folded: [bool; Pane::ALL.len()],
    pub maximised: Option<Pane>,
}

impl Arrangement {
    pub fn of(layout: Layout) -> Self {
        Self { layout, is_folded: Pane::ALL.map(|pane| layout.folded().contains(&pane)), maximised: None }
    }

    pub fn shows(self, pane: Pane) -> bool {
        self.maximised.map_or(!self.is_folded[pane as usize], |maximised| maximised == pane)
    }

    /// Shows or folds a pane. If one is maximised, the others come back.
    pub fn with(self, pane: Pane, is_shown: bool) -> Self {
        let mut changed = Self { maximised: None, ..self };
        changed.is_folded[pane as usize] = !is_shown;
        if changed.is_folded.contains(&false) { changed } else { self }
    }

    /// Maximises a pane, or restores the others if it is maximised already.
    pub fn toggle_maximised(self, pane: Pane) -> Self {
        Self { maximised: Some(pane).filter(|_| self.maximised != Some(pane)), ..self }
    }

    /// The names of the panes that do not show, between spaces.
    pub fn hidden_names(self) -> String {
        Vec::from_iter(Pane::ALL.into_iter().filter(|&pane| !self.shows(pane)).map(Pane::name)).join(" ")
    }

    /// The arrangement as a preference: its layout and its folded panes. Maximising is not remembered.
    pub fn to_preference(self) -> String {
        format!("{} {}", self.layout.name(), Self { maximised: None, ..self }.hidden_names())
    }

    /// Reads a preference, and passes over any word of it that is unknown.
    pub fn from_preference(text: &str) -> Self {
        let has = |name: &str| text.split(' ').any(|word| word == name);
        let layout = Layout::ALL.into_iter().find(|layout| has(layout.name())).unwrap_or_default();
        let folded = Pane::ALL.into_iter().filter(|pane| has(pane.name()));
        folded.fold(Self { layout, ..Self::default() }, |arrangement, pane| arrangement.with(pane, false))
    }
}

#[test]
fn an_arrangement_is_remembered_and_always_shows_a_pane() {
    let writing = Arrangement::of(Layout::Writing).with(Pane::Task, false);
    assert_eq!(Arrangement::from_preference("Writing task timeline details"), writing);
    assert_eq!(writing.toggle_maximised(Pane::Timeline).to_preference(), "Writing task timeline details");
    assert_eq!(writing.toggle_maximised(Pane::Timeline).hidden_names(), "task editor verdict details");
    assert_eq!(writing.toggle_maximised(Pane::Editor).toggle_maximised(Pane::Editor), writing);
    assert!(writing.with(Pane::Editor, false).with(Pane::Verdict, false).shows(Pane::Verdict));
    assert_eq!(Arrangement::from_preference("nonsense"), Arrangement::default());
}
