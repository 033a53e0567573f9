//! Unpacks a zip in memory, within a limit.

use std::borrow::Cow;

use cyclelab_source::File;
use cyclelab_source::words::excerpt;
use rawzip::{CompressionMethod, ZipArchive};

/// Whether a path lies in what tools leave in a folder and nobody means to bring: anything hidden, or such
/// folders as `__pycache__` and `node_modules`.
pub fn is_clutter(path: &str) -> bool {
    path.split('/').any(|part| {
        part.starts_with('.')
            || ["__pycache__", "__MACOSX", "node_modules", "venv", "site-packages"].contains(&part)
    })
}

/// A file's path and bytes. One that is not compressed is a slice of the zip.
type Entry<'a> = (String, Cow<'a, [u8]>);

/// Unpacks a zip into each file's path and bytes, leaving out folders and whatever [`is_clutter`] matches.
/// `name` is the zip's, for messages.
///
/// `check_size` is called before each file is unpacked, with the total bytes that it would bring, and can
/// refuse. It also fails if the zip is damaged, has a path that leaves its folder, or uses a compression
/// other than deflate.
pub fn unzip<'a>(
    name: &str,
    bytes: &'a [u8],
    check_size: impl Fn(u64) -> Result<(), String>,
) -> Result<Vec<Entry<'a>>, String> {
    let damaged = || format!("{name} is damaged, or is not a zip");
    let archive = ZipArchive::from_slice(bytes).map_err(|_| damaged())?;
    let (mut entries, mut files, mut total) = (archive.entries(), Vec::new(), 0);
    while let Some(entry) = entries.next_entry().map_err(|_| damaged())? {
        // Zips made on Windows may have backslashes, and some tools start each path with `./`.
        let path = String::from_utf8_lossy(entry.file_path().as_ref())
            .replace('\\', "/")
            .trim_start_matches("./")
            .to_owned();
        if path.is_empty() || path.ends_with('/') {
            continue;
        }
        if !File::is_safe_name(&path) {
            return Err(format!("{name} has a path that leaves its folder: {:?}", excerpt(&path)));
        }
        if is_clutter(&path) {
            continue;
        }
        // The stated size is checked first, and the real one is never allowed past it.
        let size = entry.uncompressed_size_hint();
        total = size.saturating_add(total);
        check_size(total)?;
        let (start, end) =
            archive.get_entry(entry.wayfinder()).map_err(|_| damaged())?.compressed_data_range();
        let data = bytes.get(start as usize..end as usize).ok_or_else(damaged)?;
        let unpacked = match entry.compression_method() {
            CompressionMethod::STORE => {
                Some(data).filter(|data| data.len() as u64 == size).map(Cow::Borrowed)
            }
            CompressionMethod::DEFLATE => {
                miniz_oxide::inflate::decompress_to_vec_with_limit(data, size as usize).ok().map(Cow::Owned)
            }
            _ => {
                return Err(format!(
                    "{name} uses a compression other than deflate. Unpack it, and bring the folder"
                ));
            }
        };
        files.push((
            path,
            unpacked.filter(|unpacked| rawzip::crc32(unpacked) == entry.crc32()).ok_or_else(damaged)?,
        ));
    }
    Ok(files)
}
