//! A task's words: its statement, hints and lessons, read from the `guide.md` in its folder.

/// What a person reads about a task. In all of its prose, text in backquotes is code.
///
/// Its file starts with the summary and any pseudocode, and has the sections below. Each paragraph is one
/// line, and any section may be left out.
///
/// ````text
/// Add two arrays, word by word.
///
/// ```
/// sums[i] = a[i] + b[i]
/// ```
///
/// ## Layout
///
/// The header holds `n`, then the addresses of the three arrays.
///
/// ## Hints
///
/// - A vector has eight words.
///
/// ## Ladder
///
/// ### Eight words at once
///
/// Kernel: vectorised n=64
///
/// The same three bundles, on vectors.
///
/// Goal: Add eight words at once, in under 2,000 cycles.
///
/// Check: under=2000
/// ````
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Guide {
    /// A sentence or two that describe the task.
    pub summary: &'static str,
    /// The lines of pseudocode that say what to compute.
    pub pseudocode: Vec<&'static str>,
    /// A sentence or two on how the data lies in memory, shown beside the picture of it.
    pub layout: &'static str,
    /// Hints to reveal one at a time, the one that gives least away first.
    pub hints: Vec<&'static str>,
    /// The task's ladder: lessons in order, each adding one idea to the one before.
    pub lessons: Vec<Lesson>,
    /// Whether the lessons are an introduction that is shown at once, and not solutions that are hidden until
    /// asked for. Their section is then headed `Guided path`, in place of `Ladder`.
    pub is_guided: bool,
}

/// A step of a task's ladder: a library kernel with some knobs set, and what to look for.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Lesson {
    /// The idea that this step adds, in a few words.
    pub title: &'static str,
    /// What has changed and what to look for, in a sentence or two.
    pub text: &'static str,
    /// The name of the library kernel to open.
    pub kernel: &'static str,
    /// The names and values to set, as `--set` takes them: task parameters, or constants in the kernel.
    pub knobs: Vec<(&'static str, &'static str)>,
    /// What the person's own kernel should achieve in this step. Only a guided path has goals.
    pub goal: Option<Goal>,
}

/// What a correct kernel, run with its step's task parameters, must also do to finish the step.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Goal {
    /// The goal in a sentence.
    pub text: &'static str,
    /// `under=N`: the cycles to get below, or on a modelled machine, the microseconds.
    pub under: Option<u32>,
    /// `uses=WORD`: a word that its code must have.
    pub uses: Option<&'static str>,
    /// `draft=this`: whether it must be the step's own kernel, mended.
    pub is_mending: bool,
}

impl Goal {
    fn add_condition(&mut self, condition: &'static str) -> Option<()> {
        match condition.split_once('=')? {
            ("under", limit) => self.under = Some(limit.parse().ok()?),
            ("uses", word) => self.uses = Some(word),
            ("draft", "this") => self.is_mending = true,
            _ => return None,
        }
        Some(())
    }
}

impl Guide {
    /// Reads a guide. It also gives the lines that have no place in one, which a test of every task refuses.
    pub fn parse(markdown: &'static str) -> (Self, Vec<&'static str>) {
        let mut guide = Self::default();
        let mut stray_lines = Vec::new();
        let mut section = "";
        let mut lines = markdown.lines();
        while let Some(line) = lines.next() {
            if let Some(heading) = line.strip_prefix("## ") {
                section = heading;
                guide.is_guided |= heading == "Guided path";
            } else if line.starts_with("```") {
                guide.pseudocode = lines.by_ref().take_while(|line| !line.starts_with("```")).collect();
            } else if !line.is_empty() && guide.add(section, line).is_none() {
                stray_lines.push(line);
            }
        }
        (guide, stray_lines)
    }

    /// Takes one line of `section`, or gives `None` if there is no place for it.
    fn add(&mut self, section: &str, line: &'static str) -> Option<()> {
        match section {
            "" if self.summary.is_empty() => self.summary = line,
            "Layout" if self.layout.is_empty() => self.layout = line,
            "Hints" => self.hints.push(line.strip_prefix("- ")?),
            "Ladder" | "Guided path" => match line.strip_prefix("### ") {
                Some(title) => self.lessons.push(Lesson { title, ..Lesson::default() }),
                None => self.lessons.last_mut()?.add(line)?,
            },
            _ => return None,
        }
        Some(())
    }
}

impl Lesson {
    fn add(&mut self, line: &'static str) -> Option<()> {
        match line.split_once(": ") {
            Some(("Kernel", kernel_and_knobs)) => {
                let mut words = kernel_and_knobs.split(' ');
                self.kernel = words.next()?;
                self.knobs = words.map(|knob| knob.split_once('=')).collect::<Option<_>>()?;
            }
            Some(("Goal", text)) => self.goal = Some(Goal { text, ..Goal::default() }),
            Some(("Check", conditions)) => {
                let goal = self.goal.as_mut()?;
                conditions.split(' ').try_for_each(|condition| goal.add_condition(condition))?;
            }
            _ if self.text.is_empty() => self.text = line,
            _ => return None,
        }
        Some(())
    }
}

#[test]
fn a_guide_is_read_by_its_sections_and_no_line_is_passed_over() {
    let markdown = "Add.\r\nMore.\n\n```\na\n  b\n```\n## Hints\n- One.\nTwo.\n## Guided path\n### Step\nKernel: k n=8\nLook.\nGoal: Go.\nCheck: under=9 uses=pack";
    let goal = Some(Goal { text: "Go.", under: Some(9), uses: Some("pack"), is_mending: false });
    let lesson = Lesson { goal, title: "Step", text: "Look.", kernel: "k", knobs: vec![("n", "8")] };
    let guide = Guide {
        summary: "Add.",
        pseudocode: vec!["a", "  b"],
        layout: "",
        hints: vec!["One."],
        lessons: vec![lesson],
        is_guided: true,
    };
    assert_eq!(Guide::parse(markdown), (guide, vec!["More.", "Two."]));
}
