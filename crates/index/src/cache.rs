//! Results kept between runs.
//!
//! The cache is a folder of packs. A pack never changes: each run that learns something adds one
//! by an atomic rename, so any number of processes can share the folder without a lock. Whatever
//! is missing, damaged or unwritable is only a miss.

use std::fs;
use std::hash::Hash;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use memmap2::Mmap;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

/// More packs than this are merged, since a look-up may try each.
const MAX_PACKS: usize = 8;
/// A cache larger than this starts afresh.
const MAX_SIZE: usize = 256 << 20;
/// Packs of other builds of Pawl are removed at this age.
const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default)]
pub struct Cache {
    folder: Option<PathBuf>,
    packs: OnceLock<Vec<Pack>>,
    fresh: Mutex<FxHashMap<u128, Vec<u8>>>,
}

impl Cache {
    /// The cache in `folder`. The default cache keeps nothing beyond this run.
    pub fn at(folder: PathBuf) -> Self {
        Self { folder: Some(folder), ..Self::default() }
    }

    /// The value stored under `key`, or else `compute`'s, which is then stored.
    ///
    /// The key must hold all that the value depends on, and start with a word for its kind. The
    /// value may hold no secret.
    pub fn memo<T: Serialize + DeserializeOwned>(
        &self,
        key: impl Hash,
        compute: impl FnOnce() -> T,
    ) -> T {
        self.get(&key).unwrap_or_else(|| {
            let value = compute();
            self.put(&key, &value);
            value
        })
    }

    /// The newest value stored under `key`.
    pub fn get<T: DeserializeOwned>(&self, key: impl Hash) -> Option<T> {
        let key = digest(key);
        if let Some(bytes) = self.fresh().get(&key) {
            return postcard::from_bytes(bytes).ok();
        }
        postcard::from_bytes(self.packs().iter().find_map(|pack| pack.get(key))?).ok()
    }

    pub fn put<T: Serialize>(&self, key: impl Hash, value: &T) {
        if let Ok(bytes) = postcard::to_stdvec(value) {
            self.fresh().insert(digest(key), bytes);
        }
    }

    /// Writes what was stored in this run, if it can.
    pub(crate) fn save(&self) {
        let fresh = self.fresh();
        let Some(folder) = self.folder.as_deref().filter(|_| !fresh.is_empty()) else { return };
        let packs = self.packs();
        let is_full = packs.iter().map(|pack| pack.bytes.len()).sum::<usize>() > MAX_SIZE;
        let replaced = if is_full { packs } else { &packs[..merge_count(packs)] };

        let mut records: Vec<_> = fresh.iter().map(|(&key, bytes)| (key, &bytes[..])).collect();
        records.extend(replaced.iter().filter(|_| !is_full).flat_map(Pack::records));
        records.sort_by_key(|&(key, _)| key);
        records.dedup_by_key(|&mut (key, _)| key);
        if Pack::write(folder, &records).is_ok() {
            replaced.iter().for_each(|pack| _ = fs::remove_file(&pack.path));
            if packs.is_empty() || !replaced.is_empty() {
                remove_strangers(folder);
            }
        }
    }

    fn fresh(&self) -> MutexGuard<'_, FxHashMap<u128, Vec<u8>>> {
        self.fresh.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Newest first.
    fn packs(&self) -> &[Pack] {
        self.packs.get_or_init(|| {
            let mut paths: Vec<_> =
                self.folder.iter().flat_map(|it| list(it)).filter(|it| is_ours(it)).collect();
            paths.sort_by(|a, b| b.cmp(a));
            paths.into_iter().filter_map(Pack::open).collect()
        })
    }
}

/// How many of the newest packs to merge: none while they are few, and a large one only when the
/// newer ones have grown to match it, so that an ordinary run writes little.
fn merge_count(packs: &[Pack]) -> usize {
    if packs.len() < MAX_PACKS {
        return 0;
    }
    let mut size = 0;
    let worth_merging = packs.iter().enumerate().take_while(|(position, pack)| {
        let is_small = *position < 2 || pack.bytes.len() <= 2 * size;
        size += pack.bytes.len();
        is_small
    });
    worth_merging.count()
}

/// Values, then a sorted table of [`Row`]s, then the number of rows.
struct Pack {
    path: PathBuf,
    bytes: Mmap,
}

/// A key, then the offset, length and checksum of its value.
type Row = [u8; 32];

impl Pack {
    fn open(path: PathBuf) -> Option<Self> {
        let file = fs::File::open(&path).ok()?;
        #[expect(unsafe_code, reason = "a pack is never written once it has its name")]
        let bytes = unsafe { Mmap::map(&file) }.ok()?;
        Some(Self { path, bytes })
    }

    fn rows(&self) -> &[Row] {
        let table = self.bytes.split_last_chunk().and_then(|(rest, count)| {
            let size = (u32::from_le_bytes(*count) as usize).checked_mul(size_of::<Row>())?;
            rest.get(rest.len().checked_sub(size)?..)
        });
        table.unwrap_or_default().as_chunks().0
    }

    fn get(&self, key: u128) -> Option<&[u8]> {
        let rows = self.rows();
        let found = rows.binary_search_by(|row| row[..16].cmp(&key.to_be_bytes())).ok()?;
        Some(self.record(&rows[found])?.1)
    }

    fn records(&self) -> impl Iterator<Item = (u128, &[u8])> {
        self.rows().iter().filter_map(|row| self.record(row))
    }

    fn record(&self, row: &Row) -> Option<(u128, &[u8])> {
        let key = u128::from_be_bytes(*row.first_chunk()?);
        let offset = u32::from_be_bytes(*row[16..].first_chunk()?) as usize;
        let length = u32::from_be_bytes(*row[20..].first_chunk()?) as usize;
        let value = self.bytes.get(offset..offset + length)?;
        (row[24..] == checksum(key, value)).then_some((key, value))
    }

    fn write(folder: &Path, records: &[(u128, &[u8])]) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut out = BufWriter::new(tempfile::NamedTempFile::new_in(folder)?);
        let (mut table, mut offset) = (Vec::new(), 0u32);
        for &(key, value) in records {
            out.write_all(value)?;
            let length = value.len() as u32;
            table.extend(key.to_be_bytes());
            table.extend([offset, length].map(u32::to_be_bytes).as_flattened());
            table.extend(checksum(key, value));
            offset += length;
        }
        out.write_all(&table)?;
        out.write_all(&(records.len() as u32).to_le_bytes())?;
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let name = format!("{}-{now:020}-{}.pack", build(), std::process::id());
        out.into_inner()?.persist(folder.join(name))?;
        Ok(())
    }
}

fn checksum(key: u128, value: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(value, key as u64 ^ (key >> 64) as u64).to_be_bytes()
}

/// The hash by which the cache knows `key`.
pub fn digest(key: impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    key.hash(&mut hasher);
    hasher.digest128()
}

/// Names this very program. A version number would let a rebuilt one trust outdated results.
fn build() -> &'static str {
    static BUILD: OnceLock<String> = OnceLock::new();
    BUILD.get_or_init(|| {
        let program = std::env::current_exe().and_then(fs::metadata).ok();
        let stamp = program.map(|file| (file.len(), file.modified().ok()));
        format!("{:016x}", digest((env!("CARGO_PKG_VERSION"), stamp)) as u64)
    })
}

fn list(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_ours(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(build().as_bytes()))
}

/// Removes what other builds and killed runs left behind.
fn remove_strangers(folder: &Path) {
    for path in list(folder).filter(|path| !is_ours(path)) {
        let age = fs::metadata(&path).ok().and_then(|file| file.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > MAX_AGE) {
            _ = fs::remove_file(path);
        }
    }
}
