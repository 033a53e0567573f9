//! Reads the events of a trace file, as far as the file goes.

use std::borrow::Cow;

use cyclelab_source::literal::{Reader, Result, Scalar, Shape};
use cyclelab_source::words::{count, grouped};
use cyclelab_source::{Diagnostic, Origin, OriginId, SourceMap};
use rustc_hash::FxHashMap;

use super::intervals::{self, Edge, Mark};
use super::{Slice, check_size};
use crate::MAX_SPANS;

/// From this many microseconds on, a float no longer holds a time to the nanosecond.
const LARGE_TIME: f64 = 1e12;

/// The slices of one thread, or a process's async events of one category.
#[derive(Default)]
pub struct Thread<'a> {
    /// The `pid` of its events.
    pub process: String,
    /// The `tid` of its events.
    pub id: String,
    /// The name of its rows, if the file gives one.
    pub name: Option<String>,
    /// The group to put its rows in. By default that is its process.
    pub group: Option<String>,
    /// Whether it holds async events, which overlap without being nested.
    pub is_async: bool,
    /// Its slices, in the order of the file.
    pub slices: Vec<Slice<'a>>,
    /// Indices of slices that have begun and not ended.
    open: Vec<usize>,
}

/// An event that marks a point in time.
pub struct Instant<'a> {
    /// The event's `name`.
    pub name: Cow<'a, str>,
    /// When it happens, on the clock of [`Slice::start`].
    pub time: f64,
    /// Where the event's `args` start in the file, if it has any.
    pub args_offset: Option<u32>,
}

/// What tells one counter from another.
#[derive(PartialEq, Eq, Hash)]
pub struct CounterKey {
    /// The counter's name, with its id and series if it has them.
    pub name: String,
    /// The `pid` of its events.
    pub process: String,
}

/// The events of a trace file. A reader that knows what wrote the file may rearrange them, before
/// [`Self::lay_out`] makes a trace of them.
#[derive(Default)]
pub struct Events<'a> {
    /// The threads, in the order in which they first appear.
    pub threads: Vec<Thread<'a>>,
    /// The names that the file gives its processes, by `pid`.
    pub process_names: FxHashMap<String, String>,
    /// Each counter's samples, as times and values.
    pub counters: FxHashMap<CounterKey, Vec<(f64, f32)>>,
    /// The instant events, in the order of the file.
    pub instants: Vec<Instant<'a>>,
    /// The keys beside `traceEvents`, each with the offset of its value in the file.
    pub properties: Vec<(Cow<'a, str>, u32)>,
    /// A sentence for each part of the file that was left out.
    pub notices: Vec<String>,
    pub(super) is_in_cycles: bool,
    pub(super) duration: f64,
    pub(super) source_map: SourceMap,
    text: &'a str,
    /// The microseconds that are taken off every time, so that large ones keep their nanoseconds.
    epoch: Option<i64>,
    /// Whether events were dropped for being past the limit.
    is_truncated: bool,
    /// How many events are of a type that is not shown.
    unknown_count: usize,
    /// Whether the file is an export whose events name their regions. Only then are their arguments read.
    has_regions: bool,
    /// The origin for each source and region that has been seen.
    origins: FxHashMap<[Cow<'a, str>; 2], OriginId>,
    thread_ids: FxHashMap<(Cow<'a, str>, Cow<'a, str>), usize>,
    async_marks: Vec<Mark<'a>>,
    slice_count: usize,
}

/// Reads a map's entries that are not lists or maps themselves.
pub(super) fn scalars<'a>(reader: &mut Reader<'a>) -> Result<Vec<(Cow<'a, str>, Scalar<'a>)>> {
    let mut entries = Vec::new();
    if reader.shape() != Shape::Map {
        return reader.skip().map(|()| entries);
    }
    reader.map(|reader, key| {
        reader.scalar_or_skip().map(|value| entries.extend(value.map(|value| (key, value))))
    })?;
    Ok(entries)
}

fn number(scalar: &Scalar) -> Option<f64> {
    let number = match scalar {
        Scalar::Integer(value) => *value as f64,
        Scalar::Float(value) => *value,
        Scalar::Text(text) => text.trim().parse().ok()?,
        _ => return None,
    };
    (number.abs() < 1e20).then_some(number)
}

impl<'a> Events<'a> {
    /// Reads `text` as Chrome trace events. `file` is its name, for messages.
    ///
    /// A file that is cut off, or has more than [`MAX_SPANS`] slices, is read as far as it goes, with a notice.
    /// It fails if the file is too large, is malformed or has nothing to show.
    pub fn read(file: &str, text: &'a str) -> std::result::Result<Self, Box<Diagnostic>> {
        check_size(file, text.len() as u64)?;
        let mut events = Self { text, ..Self::default() };
        let error = events.read_all(&mut Reader::new(text)).err();
        let unpaired = events.place_async_events();
        let is_empty = events.threads.iter().all(|it| it.slices.is_empty()) && events.counters.is_empty();
        match error {
            Some(error) if is_empty || !error.is_cut_off => return Err(error.diagnostic(file, text).into()),
            None if is_empty => {
                let hint = "A trace is a JSON list of Chrome trace events, each with `ph`, `ts` and `dur`.";
                let message = format!("{file} has no events to show");
                return Err(Diagnostic::error("not-a-trace", message).hint(hint).into());
            }
            _ if events.is_truncated => events
                .notices
                .push(format!("Only the first {} events are shown, which is the limit.", grouped(MAX_SPANS))),
            Some(_) => {
                events.notices.push("The file is cut off. This is everything before the cut.".to_owned());
            }
            None => {}
        }
        for (number, cause) in [(unpaired, "with no beginning"), (events.unknown_count, "of an unknown type")]
        {
            if number > 0 {
                events.notices.push(format!("Not shown: {} {cause}.", count(number, "event")));
            }
        }
        Ok(events)
    }

    /// Gives each process's async events a thread for each category, and counts the ends with no beginning.
    fn place_async_events(&mut self) -> usize {
        let (marks, unpaired) = intervals::pair(std::mem::take(&mut self.async_marks));
        for Mark { process, slice, .. } in marks {
            let name = format!("async {}", slice.category).trim_end().to_owned();
            let thread = self.thread(process, name.clone().into());
            thread.name = Some(name);
            thread.is_async = true;
            thread.slices.push(slice);
        }
        unpaired
    }

    /// Reads a list of events, or an object that has one. On an error, what came before it is kept.
    fn read_all(&mut self, reader: &mut Reader<'a>) -> Result<()> {
        match reader.shape() {
            Shape::List => reader.list(|reader| self.event(reader))?,
            Shape::Map => reader.map(|reader, key| match &*key.to_ascii_lowercase() {
                "traceevents" => reader.list(|reader| self.event(reader)),
                "otherdata" => scalars(reader).map(|entries| self.other_data(&entries)),
                _ => {
                    self.properties.push((key, reader.offset() as u32));
                    reader.skip()
                }
            })?,
            Shape::Scalar => return Err(reader.expected("a list of trace events")),
        }
        reader.finish()
    }

    fn other_data(&mut self, entries: &[(Cow<str>, Scalar)]) {
        for (key, value) in entries {
            match &**key {
                "unit" => self.is_in_cycles = *value == Scalar::Text("cycle".into()),
                "duration" => self.duration = number(value).unwrap_or_default(),
                "regions" => self.has_regions = true,
                _ => {}
            }
        }
    }

    /// Where an exported event came from, by its arguments `source` and `region`.
    fn origin(&mut self, args: Vec<(Cow<'a, str>, Scalar<'a>)>) -> OriginId {
        let mut key = [Cow::default(), Cow::default()];
        for (name, value) in args {
            if let Some(field) = ["source", "region"].iter().position(|field| name == *field) {
                key[field] = value.into_text();
            }
        }
        let map = &mut self.source_map;
        *self.origins.entry(key).or_insert_with_key(|[source, region]| {
            let Some((file, line)) = source.rsplit_once(':') else { return OriginId::UNKNOWN };
            let (file, line) = (map.file_id(file), line.parse().unwrap_or(1));
            let region = (!region.is_empty()).then(|| map.region_id(region));
            map.add(Origin { file, line, region, ..Origin::default() })
        })
    }

    /// A time from the epoch. `written` is its text, whose digits are more exact than a large float.
    fn time(&mut self, value: f64, written: &str) -> f64 {
        let epoch = *self.epoch.get_or_insert(if value < LARGE_TIME { 0 } else { value as i64 });
        let exact = || {
            let (whole, fraction) = written.split_at(written.find('.').filter(|_| value >= LARGE_TIME)?);
            let fraction = fraction.parse::<f64>().ok().filter(|_| !fraction.contains(['e', 'E']))?;
            Some(whole.parse::<i64>().ok()?.checked_sub(epoch)? as f64 + fraction)
        };
        exact().unwrap_or(value - epoch as f64)
    }

    fn event(&mut self, reader: &mut Reader<'a>) -> Result<()> {
        const FIELDS: [&str; 8] = ["ts", "ph", "name", "cat", "pid", "tid", "dur", "id"];
        let offset = reader.offset() as u32;
        if reader.shape() != Shape::Map {
            return Err(reader.expected("a trace event, in braces"));
        }
        let mut start = reader.clone();
        let mut fields = [const { Scalar::Null }; FIELDS.len()];
        let mut args = None;
        let mut scoped_id = None;
        let mut written_time = "";
        reader.map(|reader, key| {
            let from = reader.offset();
            match FIELDS.iter().position(|field| key.eq_ignore_ascii_case(field)) {
                Some(field) => {
                    fields[field] = reader.scalar_or_skip()?.unwrap_or(Scalar::Null);
                    if field == 0 {
                        written_time = &self.text[from..reader.consumed()];
                    }
                }
                None if key == "id2" => scoped_id = Some(reader.json()?),
                None => {
                    if key.eq_ignore_ascii_case("args") {
                        args = Some(reader.clone());
                    }
                    reader.skip()?;
                }
            }
            Ok(())
        })?;

        let [time, phase, name, category, process, thread, duration, id] = fields;
        let (name, process) = (name.into_text(), process.into_text());
        let category = if category == Scalar::Null { Cow::default() } else { category.into_text() };
        let args_offset = args.as_mut().map(|args| args.offset() as u32);
        let mut args = || args.as_mut().map_or(Ok(Vec::new()), scalars);
        let mut required = |field: &Scalar, name: &str| {
            number(field).ok_or_else(|| start.error(format!("this event needs a number for `{name}`")))
        };
        let slice =
            |name, start, end, origin| Slice { name, category, start, end, offset, args_offset, origin };
        match &*phase.into_text() {
            phase @ ("X" | "B") => {
                let at = self.time(required(&time, "ts")?, written_time);
                let end =
                    if phase == "X" { at + required(&duration, "dur")?.max(0.0) } else { f64::INFINITY };
                let origin = if self.has_regions { self.origin(args()?) } else { OriginId::UNKNOWN };
                self.slice(process, thread.into_text(), slice(name, at, end, origin));
            }
            "E" => {
                let end = self.time(required(&time, "ts")?, written_time);
                let thread = self.thread(process, thread.into_text());
                if let Some(open) = thread.open.pop() {
                    thread.slices[open].end = end;
                }
            }
            // The capitals are the format's older spelling.
            phase @ ("b" | "S" | "e" | "F" | "n" | "T" | "p") => {
                let at = self.time(required(&time, "ts")?, written_time);
                let edge = match phase {
                    "b" | "S" => Edge::Begin,
                    "e" | "F" => Edge::End,
                    _ => Edge::Instant,
                };
                if edge == Edge::End || self.take_room() {
                    let id = scoped_id.unwrap_or_else(|| id.into_text().into_owned());
                    self.async_marks.push(Mark {
                        edge,
                        process,
                        id,
                        slice: slice(name, at, at, OriginId::UNKNOWN),
                    });
                }
            }
            "C" => {
                let at = self.time(required(&time, "ts")?, written_time);
                let name =
                    if id == Scalar::Null { name } else { format!("{name} {}", id.into_text()).into() };
                for (key, value) in args()? {
                    let name = if key == "value" { name.to_string() } else { format!("{name} {key}") };
                    self.counters
                        .entry(CounterKey { name, process: process.to_string() })
                        .or_default()
                        .extend(number(&value).map(|value| (at, value as f32)));
                }
            }
            "i" | "I" | "R" => {
                let time = self.time(required(&time, "ts")?, written_time);
                self.instants.push(Instant { name, time, args_offset });
            }
            // Flows only join events that are shown in their own right.
            "s" | "t" | "f" => {}
            "M" => {
                let given = args()?
                    .into_iter()
                    .find(|(key, _)| key == "name")
                    .map(|(_, name)| name.into_text().into_owned());
                match (&*name, given) {
                    ("process_name", Some(given)) => {
                        _ = self.process_names.insert(process.into_owned(), given);
                    }
                    ("thread_name", given) => self.thread(process, thread.into_text()).name = given,
                    _ => {}
                }
            }
            _ => self.unknown_count += 1,
        }
        Ok(())
    }

    /// Counts one more slice, unless that would pass the limit.
    fn take_room(&mut self) -> bool {
        self.is_truncated |= self.slice_count == MAX_SPANS;
        self.slice_count += usize::from(!self.is_truncated);
        !self.is_truncated
    }

    fn slice(&mut self, process: Cow<'a, str>, thread: Cow<'a, str>, slice: Slice<'a>) {
        // The original simulator puts an empty `init` on each row, only so that the row shows.
        if (slice.start == slice.end && slice.name == "init") || !self.take_room() {
            return;
        }
        let thread = self.thread(process, thread);
        if slice.end.is_infinite() {
            thread.open.push(thread.slices.len());
        }
        thread.slices.push(slice);
    }

    fn thread(&mut self, process: Cow<'a, str>, id: Cow<'a, str>) -> &mut Thread<'a> {
        let index = *self.thread_ids.entry((process, id)).or_insert_with_key(|(process, id)| {
            self.threads.push(Thread {
                process: process.to_string(),
                id: id.to_string(),
                ..Thread::default()
            });
            self.threads.len() - 1
        });
        &mut self.threads[index]
    }
}
