//! POSIX shared memory.
//!
//! A name outlasts its process. So on Linux an exporter keeps its segment locked, and one of
//! Strided's that nobody has locked was left by a process that was killed. Unlike a process id, a lock
//! means the same in every container that shares the mount. It lasts as long as the mapping, so the
//! file is closed at once, and a segment takes no descriptor.

use std::collections::BTreeSet;
use std::ffi::{CString, c_int};
use std::fs::{File, FileTimes, Metadata};
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant, UNIX_EPOCH};

use memmap2::{MmapOptions, MmapRaw};

use super::name::{gone, is_strideds, new_name};
use crate::block::system::total_memory;
use crate::{Code, Error, Result, bail, fork};

/// The search for abandoned segments takes at most this share of the time.
const SWEEP_SHARE: u32 = 20;

/// Opens a file without changing the time of its last access.
#[cfg(target_os = "linux")]
const UNNOTICED: c_int = libc::O_NOATIME;
#[cfg(not(target_os = "linux"))]
const UNNOTICED: c_int = 0;

/// The names that this process has made and not removed.
static OWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

fn own() -> MutexGuard<'static, BTreeSet<String>> {
    OWN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Mapping {
    memory: MmapRaw,
    made: Option<Made>,
}

/// The name of a segment of this process.
struct Made {
    name: String,
}

impl Drop for Made {
    fn drop(&mut self) {
        unlink(&self.name);
        own().remove(&self.name);
    }
}

impl Mapping {
    pub fn address(&self) -> usize {
        self.memory.as_mut_ptr() as usize
    }

    /// What the system lists for a segment of this process; `None` where it lists none.
    fn listing(&self) -> Option<io::Result<Metadata>> {
        let made = self.made.as_ref().filter(|_| cfg!(target_os = "linux"))?;
        Some(std::fs::metadata(format!("/dev/shm/{}", made.name)))
    }

    /// Mapping a file sets the time of its last access, unless it is opened as Strided opens it.
    pub fn was_opened_by_another_program(&self) -> bool {
        self.listing().is_some_and(|listing| listing.map_or(true, |facts| facts.atime() != 0))
    }

    pub fn has_lost_its_name(&self) -> bool {
        matches!(self.listing(), Some(Err(error)) if error.kind() == ErrorKind::NotFound)
    }

    /// Makes a segment of `length` bytes, for `size` bytes of data.
    pub fn create(size: usize, length: usize) -> Result<(String, Self)> {
        sweep(false);
        let create = || {
            if size > total_memory() {
                return Err(ErrorKind::OutOfMemory.into());
            }
            let (made, file) = Made::new()?;
            file.set_len(length as u64)?;
            reserve(&file, length)?;
            let memory = MmapOptions::new().len(length).map_raw(&file)?;
            if cfg!(target_os = "linux") {
                file.set_times(FileTimes::new().set_accessed(UNIX_EPOCH))?;
            }
            Ok((made.name.clone(), Self { memory, made: Some(made) }))
        };
        let again = |_| {
            sweep(true);
            create()
        };
        create()
            .or_else(again)
            .map_err(|error| failure(&format!("allocate {size} bytes of"), error))
    }

    /// Gives the size too.
    pub fn open(name: &str) -> Result<(Self, usize)> {
        let failed = |error| failure(&format!("open {name:?} in"), error);
        let flags = if is_strideds(name) { UNNOTICED } else { 0 };
        let file = match shm_open(name, libc::O_RDWR | flags) {
            Err(error) if error.kind() == ErrorKind::NotFound => return gone(name),
            opened => opened.map_err(failed)?,
        };
        if remove_if_abandoned(name, &file) {
            return gone(name);
        }
        let size = file.metadata().map_err(failed)?.len() as usize;
        if size == 0 {
            bail!(Bounds, "the shared memory segment {name:?} is empty; give it a size first");
        }
        if !is_strideds(name) {
            reserve(&file, size).map_err(failed)?;
        }
        let memory = MmapOptions::new().len(size).map_raw(&file).map_err(failed)?;
        Ok((Self { memory, made: None }, size))
    }
}

impl Made {
    fn new() -> io::Result<(Self, File)> {
        static AT_EXIT: Once = Once::new();
        fork::watch();
        // SAFETY: the addon is never unloaded.
        AT_EXIT.call_once(|| _ = unsafe { libc::atexit(remove_own) });
        loop {
            let name = new_name();
            let file = shm_open(&name, libc::O_RDWR | libc::O_CREAT | libc::O_EXCL)?;
            own().insert(name.clone());
            let made = Self { name };
            // Until it is locked, another process may take it for abandoned.
            if !cfg!(target_os = "linux")
                || (lock(&file, libc::LOCK_EX)? && file.metadata()?.nlink() > 0)
            {
                return Ok((made, file));
            }
        }
    }
}

extern "C" fn remove_own() {
    if !fork::is_child() {
        own().iter().for_each(|name| unlink(name));
    }
}

fn failure(doing: &str, error: io::Error) -> Error {
    let code = Error::code_of(&error);
    let remedy = match code {
        Code::OutOfMemory => {
            "; close() unused arrays, let receivers open what they were sent, or enlarge /dev/shm, as \
             with docker's --shm-size"
        }
        _ => "",
    };
    Error::new(code, format!("cannot {doing} shared memory: {error}{remedy}"))
}

fn path_of(name: &str) -> CString {
    CString::new(format!("/{name}")).expect("names are checked")
}

fn shm_open(name: &str, flags: c_int) -> io::Result<File> {
    // SAFETY: the path is a C string.
    match unsafe { libc::shm_open(path_of(name).as_ptr(), flags, 0o600) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, and ours.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}

fn unlink(name: &str) {
    // SAFETY: the path is a C string.
    unsafe { libc::shm_unlink(path_of(name).as_ptr()) };
}

/// Returns false if another holds a lock that forbids this one.
fn lock(file: &File, kind: c_int) -> io::Result<bool> {
    // SAFETY: the file is open.
    if unsafe { libc::flock(file.as_raw_fd(), kind | libc::LOCK_NB) } == 0 {
        return Ok(true);
    }
    let error = io::Error::last_os_error();
    if error.kind() == ErrorKind::WouldBlock { Ok(false) } else { Err(error) }
}

/// Pages that are not reserved are a SIGBUS when the mount turns out to be full.
fn reserve(_file: &File, _size: usize) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    // SAFETY: the file is open.
    while unsafe { libc::fallocate(_file.as_raw_fd(), 0, 0, _size as _) } != 0 {
        let error = io::Error::last_os_error();
        match error.kind() {
            ErrorKind::Interrupted => {}
            ErrorKind::Unsupported => break,
            _ => return Err(error),
        }
    }
    Ok(())
}

fn remove_if_abandoned(name: &str, file: &File) -> bool {
    let is_abandoned = cfg!(target_os = "linux")
        && is_strideds(name)
        && lock(file, libc::LOCK_SH).is_ok_and(|is_locked| is_locked);
    if is_abandoned {
        unlink(name);
    }
    is_abandoned
}

/// Removes the segments of killed processes, where the system lists them.
fn sweep(is_urgent: bool) {
    static DUE: Mutex<Option<(Instant, Duration)>> = Mutex::new(None);
    let mut due = DUE.lock().unwrap_or_else(PoisonError::into_inner);
    if !is_urgent && due.is_some_and(|(last, pause)| last.elapsed() < pause) {
        return;
    }
    let started = Instant::now();
    for entry in std::fs::read_dir("/dev/shm").into_iter().flatten().flatten() {
        let name = entry.file_name().into_string().unwrap_or_default();
        if is_strideds(&name)
            && !own().contains(&name)
            && let Ok(file) = shm_open(&name, libc::O_RDWR)
        {
            remove_if_abandoned(&name, &file);
        }
    }
    *due = Some((started, started.elapsed() * SWEEP_SHARE));
}
