//! Answers the page's questions, and keeps the last models that they were about.

use std::rc::Rc;

use bytes::Bytes;
use cyclelab_graph::{Model, Outline, diff, draw};
use cyclelab_lab::{Data, Host, Lab, fx_rows, read_model, scripted, unsupported};
use serde::Serialize;

use crate::{Question, Sight, Subject, Topic};

/// Reads one of the files that came with a question.
type Files<'a> = &'a dyn Fn(usize) -> Result<Bytes, String>;
/// An encoded reply, then files.
type Parts = Vec<Vec<u8>>;

pub struct Session {
    host: Rc<dyn Host>,
    models: Vec<(String, Model)>,
    /// With its subject, whose version does not matter to it.
    lab: Option<(Subject, Lab)>,
}

fn encode<T: Serialize>(reply: &Result<T, String>) -> Vec<u8> {
    postcard::to_allocvec(reply).expect("replies are plain data")
}

fn reply<T: Serialize>(value: T, files: impl IntoIterator<Item = Vec<u8>>) -> Result<Parts, String> {
    Ok([encode(&Ok(value))].into_iter().chain(files).collect())
}

impl Session {
    pub fn new(host: Rc<dyn Host>) -> Self {
        Self { host, models: Vec::new(), lab: None }
    }

    pub fn answer(&mut self, question: &[u8], files: Files) -> Parts {
        let answer = match postcard::from_bytes(question) {
            Ok(Question::Open(id, names)) => self.open(id, &names, files),
            Ok(Question::About(subject, topic)) => self.about(&subject, topic, files),
            Err(_) => Err("the site has been updated. Reload the page".to_owned()),
        };
        answer.unwrap_or_else(|cause| vec![encode::<()>(&Err(cause))])
    }

    fn open(&mut self, id: String, names: &[String], files: Files) -> Result<Parts, String> {
        (self.models, self.lab) = (Vec::new(), None);
        let file = files(0)?;
        let mut needs_writing = file.starts_with(b"PK");
        let model = read_model(&names[0], file, |wanted| {
            let last_part = |path: &str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
            let exact = names.iter().position(|name| name.ends_with(wanted));
            let at = exact.or(names.iter().position(|name| last_part(name) == last_part(wanted)));
            needs_writing |= at.is_some();
            files(at?).ok()
        })?;
        self.models.push((id, model.clone()));
        reply(model.missing_files(), needs_writing.then(|| model.write()))
    }

    fn about(&mut self, subject: &Subject, topic: Topic, files: Files) -> Result<Parts, String> {
        self.models.retain(|(id, _)| [&subject.original, &subject.version].contains(&id));
        self.lab
            .take_if(|(known, _)| *known != Subject { version: known.version.clone(), ..subject.clone() });
        let model = self.model(&subject.version, &subject.name, files, 1)?;
        let outline = || Outline::new(&model, &subject.bindings);
        match topic {
            Topic::Look => reply(
                Sight { outline: outline(), problems: [model.damage.clone(), unsupported(&model)].concat() },
                [],
            ),
            Topic::Draw(open) => reply(draw(&outline(), &open)?, []),
            Topic::FxRows => reply(fx_rows(&model), []),
            Topic::Diff => reply(diff(&self.model(&subject.original, &subject.name, files, 0)?, &model), []),
            Topic::Figures => reply(self.lab(subject, files)?.figures(&model)?, []),
            Topic::Profile => reply(self.lab(subject, files)?.profile(&model)?, []),
            Topic::Compare => reply(self.lab(subject, files)?.compare(&model)?, []),
            Topic::Describe => {
                let (graph, weights) = scripted::describe(&model);
                reply((), [graph.into_bytes(), weights])
            }
            Topic::Apply(step, edit) => {
                let (made, outcome) = self.lab(subject, files)?.apply(&model, &step, &edit)?;
                reply(outcome, [made.write()])
            }
        }
    }

    /// The model with this id. If it is not kept, it is read from the question's file at `at`.
    fn model(&mut self, id: &str, name: &str, files: Files, at: usize) -> Result<Model, String> {
        if let Some((_, model)) = self.models.iter().find(|(known, _)| known == id) {
            return Ok(model.clone());
        }
        let model = read_model(name, files(at)?, |_| None)?;
        self.models.push((id.to_owned(), model.clone()));
        Ok(model)
    }

    fn lab(&mut self, subject: &Subject, files: Files) -> Result<&Lab, String> {
        let known = match self.lab.take() {
            Some(known) => known,
            None => {
                let original = self.model(&subject.original, &subject.name, files, 0)?;
                let samples = match &subject.samples {
                    Some((_, name)) => Some((name, files(2)?)),
                    None => None,
                };
                let data = samples.as_ref().map(|(name, bytes)| Data { name, bytes });
                (subject.clone(), Lab::new(self.host.clone(), original, &subject.bindings, data)?)
            }
        };
        Ok(&self.lab.insert(known).1)
    }
}
