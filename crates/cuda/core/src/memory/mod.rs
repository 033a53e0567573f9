//! All of a program's memory but the host's stack: a list of allocations, each of which knows its bounds.

mod words;

use cyclelab_cuda_lang::{Address, Error, Fallible, Program, Site, Space};
use cyclelab_source::words::{byte_size, count, grouped, megabytes};

pub use self::words::{Contents, Words};
pub(crate) use self::words::{PAGE_BYTES, Page, SECTOR_BYTES};
use crate::Chip;

/// The most bytes of memory that a program may use. What it allocates and never uses does not count.
const MAX_USED_BYTES: usize = 1 << 30;

pub(crate) struct Allocation {
    /// What the program calls it. One from `malloc` or `cudaMalloc` has no name.
    pub name: String,
    /// Where it is declared or allocated.
    pub site: Site,
    pub space: Space,
    pub words: Words,
    /// Whether all of it may be read before the program has written it.
    pub is_initialised: bool,
    pub is_freed: bool,
}

impl Allocation {
    pub fn new(name: &str, site: Site, space: Space, size: usize) -> Self {
        let words = Words::new(size, Contents::Zeros);
        Self { name: name.to_owned(), site, space, words, is_initialised: true, is_freed: false }
    }

    /// What a message calls it.
    pub fn title(&self) -> String {
        match self.name.as_str() {
            "" if self.space == Space::Literal => "a string".to_owned(),
            "" => "an allocation".to_owned(),
            name => format!("`{name}`"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Memory {
    pub allocations: Vec<Allocation>,
    /// The number of pages that have been made.
    pub page_count: usize,
    /// A number that changes whenever memory that a kernel can read does.
    pub version: u64,
}

/// Fails if a program's variables would not fit.
pub(crate) fn check_globals(program: &Program) -> Fallible {
    let (mut all_bytes, mut constant_bytes) = (0, 0);
    for global in &program.globals {
        all_bytes += u64::from(global.size);
        constant_bytes += if global.space == Space::Constant { u64::from(global.size) } else { 0 };
        let limits = [
            ("`__constant__` variables", constant_bytes, Chip::CONSTANT_BYTES),
            ("variables", all_bytes, MAX_USED_BYTES as u64),
        ];
        if let Some((what, _, limit)) = limits.into_iter().find(|(_, bytes, limit)| bytes > limit) {
            let message =
                format!("with `{}`, the program's {what} take more than {}", global.name, byte_size(limit));
            return Err(Error::new(Error::LIMIT, message, global.site));
        }
    }
    Ok(())
}

impl Memory {
    pub fn new(program: &Program) -> Self {
        let mut memory = Self::default();
        // These stand for null pointers and for the host's stack.
        for _ in 0..Address::FIRST_GLOBAL {
            memory.add(Allocation::new("", Site::default(), Space::Host, 0));
        }
        for global in &program.globals {
            let allocation = Allocation::new(&global.name, global.site, global.space, global.size as usize);
            memory.add_holding(allocation, &global.bytes);
        }
        memory
    }

    /// Adds an allocation, and gives its number.
    pub fn add(&mut self, allocation: Allocation) -> u32 {
        self.allocations.push(allocation);
        self.allocations.len() as u32 - 1
    }

    /// Adds an allocation that starts with these bytes, and gives its number. Nothing that a kernel could read
    /// before has changed, so the version stays.
    pub fn add_holding(&mut self, allocation: Allocation, bytes: &[u8]) -> u32 {
        let number = self.add(allocation);
        self.store(number, 0, bytes);
        number
    }

    /// The allocation with this number, which must be one that there is.
    pub fn get(&self, allocation: u32) -> &Allocation {
        &self.allocations[allocation as usize]
    }

    /// Gives an allocation a new size and new contents, and gives back the old.
    pub fn replace(&mut self, allocation: u32, size: usize, contents: Contents) -> Words {
        let old =
            std::mem::replace(&mut self.allocations[allocation as usize].words, Words::new(size, contents));
        self.page_count -= old.page_count();
        old
    }

    pub fn free(&mut self, allocation: u32) {
        self.replace(allocation, 0, Contents::Zeros);
        self.allocations[allocation as usize].is_freed = true;
    }

    pub fn check_limit(&self, site: Site) -> Fallible {
        if self.page_count * PAGE_BYTES <= MAX_USED_BYTES {
            return Ok(());
        }
        let message = format!("the program uses more than {} of memory", megabytes(MAX_USED_BYTES as u64));
        Err(Error::new(Error::LIMIT, message, site).hint("Give it a smaller size."))
    }

    /// Reads bytes that lie within an allocation.
    #[inline]
    pub fn read(&mut self, allocation: u32, mut offset: usize, mut bytes: &mut [u8]) {
        let words = &mut self.allocations[allocation as usize].words;
        while !bytes.is_empty() {
            let at = offset % PAGE_BYTES;
            let (part, rest) = bytes.split_at_mut(bytes.len().min(PAGE_BYTES - at));
            part.copy_from_slice(&words.page(offset, &mut self.page_count).bytes[at..at + part.len()]);
            (offset, bytes) = (offset + part.len(), rest);
        }
    }

    /// Writes bytes that lie within an allocation.
    #[inline]
    pub fn write(&mut self, allocation: u32, offset: usize, bytes: &[u8]) {
        self.version += u64::from(self.get(allocation).space != Space::Host);
        self.store(allocation, offset, bytes);
    }

    #[inline]
    fn store(&mut self, allocation: u32, mut offset: usize, mut bytes: &[u8]) {
        let allocation = &mut self.allocations[allocation as usize];
        while !bytes.is_empty() {
            let at = offset % PAGE_BYTES;
            let (part, rest) = bytes.split_at(bytes.len().min(PAGE_BYTES - at));
            allocation.words.page(offset, &mut self.page_count).write(at, part);
            (offset, bytes) = (offset + part.len(), rest);
        }
    }

    /// The string at a pointer. It ends at a zero byte, or with its allocation.
    pub fn string(&mut self, pointer: u64) -> Option<String> {
        let Address { allocation, offset } = Address::of(pointer);
        let size = self.allocations.get(allocation as usize)?.words.size();
        let start = usize::try_from(offset).ok().filter(|&start| start < size)?;
        let mut bytes = vec![0; (size - start).min(PAGE_BYTES)];
        self.read(allocation, start, &mut bytes);
        Some(text_of(&bytes))
    }
}

/// The text of the bytes before the first zero.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// Says where an access at `offset` lies, when that is not within the `size` bytes of what `title` names.
pub(crate) fn outside(title: &str, size: usize, offset: i32) -> String {
    match offset {
        ..0 => format!("{} before the start of {title}", count(offset.unsigned_abs(), "byte")),
        _ => format!("at byte {} of {title}, which has {}", grouped(offset), count(size, "byte")),
    }
}
