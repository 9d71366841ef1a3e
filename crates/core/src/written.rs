//! The files that this process has mapped for writing. Replacing one would lose its later writes.

use std::fs::File;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A file's volume, and its number there.
type Identity = (u64, u64);

/// A file is here once for each of its mappings.
static WRITTEN: Mutex<Vec<Identity>> = Mutex::new(Vec::new());

fn written() -> MutexGuard<'static, Vec<Identity>> {
    WRITTEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a file on the list.
pub struct Written(Identity);

impl Written {
    pub fn new(file: &File) -> io::Result<Self> {
        let identity = identity_of(file)?;
        written().push(identity);
        Ok(Self(identity))
    }
}

impl Drop for Written {
    fn drop(&mut self) {
        let mut written = written();
        if let Some(index) = written.iter().position(|each| *each == self.0) {
            written.swap_remove(index);
        }
    }
}

/// Whether any thread has, by Strided's own means.
pub fn is_mapped_for_writing(file: &File) -> bool {
    identity_of(file).is_ok_and(|identity| written().contains(&identity))
}

#[cfg(unix)]
fn identity_of(file: &File) -> io::Result<Identity> {
    use std::os::unix::fs::MetadataExt;

    file.metadata().map(|facts| (facts.dev(), facts.ino()))
}

#[cfg(windows)]
fn identity_of(file: &File) -> io::Result<Identity> {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Storage::FileSystem::GetFileInformationByHandle;

    let mut facts = Default::default();
    // SAFETY: the file is open, and the output is writable.
    if unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut facts) } == 0 {
        return Err(io::Error::last_os_error());
    }
    let number = u64::from(facts.nFileIndexHigh) << 32 | u64::from(facts.nFileIndexLow);
    Ok((facts.dwVolumeSerialNumber.into(), number))
}
