//! A worker's side of the calls for what leaves the browser, or comes back: links, exports and submissions.

use std::ops::Range;

use cyclelab_formats::api::Submission;
use cyclelab_formats::export::{self, Work};
use cyclelab_formats::{Project, link};

use crate::{Bytes, Form, Job, Session};

impl Session {
    pub(crate) fn encode_link(&self, project: Project, range: Option<Range<u32>>) -> Result<String, String> {
        link::encode_with_range(&project, range).map_err(|error| error.to_string())
    }

    pub(crate) fn decode_link(&self, link: String) -> Result<(Project, Option<Range<u32>>), String> {
        let (project, range) = link::decode_with_range(&link).map_err(|error| error.to_string())?;
        cyclelab_tasks::find(&project.setup.task)
            .map_err(|error| format!("this link cannot be opened: {error}"))?;
        Ok((project, range))
    }

    pub(crate) fn import_work(
        &self,
        name: String,
        bytes: Bytes,
        here: Work,
        id_stem: String,
    ) -> Result<Work, String> {
        let mut count = 0;
        Ok(export::read(&name, bytes.into_vec())?.news(&here, || {
            count += 1;
            format!("{id_stem}-{count}")
        }))
    }

    pub(crate) fn submission(
        &self,
        job: Job,
        name: String,
        title: String,
        publish: bool,
    ) -> Result<Bytes, String> {
        let program = match &job.python {
            None => job.project.entry().text().map(ToString::to_string).unwrap_or_default(),
            Some(output) if cyclelab_tasks::find(&job.project.setup.task)?.is_tile() => {
                output.timed_program().to_owned()
            }
            Some(_) => self.convert(job.clone(), Form::Json).map_err(|error| error.to_string())?,
        };
        Submission::new(&job.project, program, name, title, publish).compressed().map(Bytes::from)
    }
}
