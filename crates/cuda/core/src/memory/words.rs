//! The bytes of one allocation. They are kept in pages that are made when first used, so that a sample of a
//! large launch needs little memory.

use std::rc::Rc;

pub(crate) const PAGE_BYTES: usize = 4096;
/// The unit in which global memory is fetched.
pub(crate) const SECTOR_BYTES: u32 = 32;
const PAGE_WORDS: usize = PAGE_BYTES / 4;
const PAGE_SECTORS: usize = PAGE_BYTES / SECTOR_BYTES as usize;

/// What an array holds before anything is written to it.
#[derive(Clone)]
pub enum Contents {
    /// Every word is 0.
    Zeros,
    /// Each 32-bit word is what this function gives for its index.
    Generated(Rc<dyn Fn(usize) -> u32>),
}

/// The contents of an array, as 32-bit words.
pub struct Words {
    contents: Contents,
    size: usize,
    pages: Vec<Option<Box<Page>>>,
}

pub(crate) struct Page {
    /// Eight spare bytes let any number be read as a whole `u64`.
    pub bytes: [u8; PAGE_BYTES + 8],
    /// A bit for each word that has been written.
    written: [u32; PAGE_WORDS / 32],
    /// A bit for each sector that the running launch has used.
    touched: [u64; PAGE_SECTORS / 64],
    /// For each sector, the number of the race checker's record of it in the running launch, or 0.
    pub shadows: [u32; PAGE_SECTORS],
}

impl Page {
    /// Notes that the running launch uses the byte at `at`, and says whether that is its first use of the page.
    #[inline]
    pub fn touch(&mut self, at: usize) -> bool {
        let sector = at / SECTOR_BYTES as usize;
        let (word, bit) = (sector / 64, 1 << (sector % 64));
        if self.touched[word] & bit != 0 {
            return false;
        }
        let is_first = self.touched.iter().all(|&word| word == 0);
        self.touched[word] |= bit;
        is_first
    }

    /// Forgets a launch that has ended, and gives the number of the sectors that it used.
    pub fn end_launch(&mut self) -> u32 {
        self.shadows.fill(0);
        std::mem::take(&mut self.touched).into_iter().map(u64::count_ones).sum()
    }

    /// The eight bytes from `at` on.
    #[inline]
    pub fn read(&self, at: usize) -> u64 {
        self.bytes[at % PAGE_BYTES..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
    }

    #[inline]
    pub fn write(&mut self, at: usize, bytes: &[u8]) {
        self.bytes[at..at + bytes.len()].copy_from_slice(bytes);
        for word in at / 4..(at + bytes.len()).div_ceil(4) {
            self.written[word / 32] |= 1 << (word % 32);
        }
    }

    #[inline]
    pub fn is_written(&self, at: usize) -> bool {
        let word = at % PAGE_BYTES / 4;
        self.written[word / 32] >> (word % 32) & 1 == 1
    }
}

impl Words {
    pub(crate) fn new(size: usize, contents: Contents) -> Self {
        let pages = std::iter::repeat_with(|| None).take(size.div_ceil(PAGE_BYTES)).collect();
        Self { contents, size, pages }
    }

    /// The word with this index.
    pub fn get(&self, index: usize) -> u32 {
        match (&self.pages[index / PAGE_WORDS], &self.contents) {
            (Some(page), _) => page.read(4 * index) as u32,
            (None, Contents::Zeros) => 0,
            (None, Contents::Generated(word)) => word(index),
        }
    }

    /// Whether the program has written the word with this index.
    pub fn is_written(&self, index: usize) -> bool {
        self.pages[index / PAGE_WORDS].as_ref().is_some_and(|page| page.is_written(4 * index))
    }

    /// Its size in bytes.
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn page_count(&self) -> usize {
        self.pages.iter().flatten().count()
    }

    /// The page that has the byte at `offset`. If it has to be made, that is added to `page_count`.
    #[inline]
    pub(crate) fn page(&mut self, offset: usize, page_count: &mut usize) -> &mut Page {
        let number = offset / PAGE_BYTES;
        self.pages[number].get_or_insert_with(|| {
            *page_count += 1;
            new_page(&self.contents, number * PAGE_WORDS..self.size.div_ceil(4))
        })
    }
}

/// Makes the page that starts with the first of `words`.
#[cold]
fn new_page(contents: &Contents, words: std::ops::Range<usize>) -> Box<Page> {
    let mut page = Box::new(Page { bytes: [0; _], written: [0; _], touched: [0; _], shadows: [0; _] });
    if let Contents::Generated(word) = contents {
        for (bytes, index) in page.bytes[..PAGE_BYTES].chunks_exact_mut(4).zip(words) {
            bytes.copy_from_slice(&word(index).to_le_bytes());
        }
    }
    page
}
