//! NVRTC on Windows opens no path with a letter from outside ASCII, as that of a user's folder may have.

use std::ffi::OsStr;
use std::os::windows::ffi::OsStrExt;

use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

/// The option, with the short name of the folder that it includes from, where the volume keeps one.
pub fn shortened(option: &str) -> String {
    let with_short_name = |prefix: &str| {
        let folder = option.strip_prefix(prefix).filter(|folder| !folder.is_ascii())?;
        let long: Vec<u16> = OsStr::new(folder).encode_wide().chain([0]).collect();
        let mut short = vec![0; 1 << 15];
        // SAFETY: the name ends with a zero, and the output has the stated room.
        let length =
            unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), short.len() as u32) };
        let name = short.get(..length as usize).filter(|name| !name.is_empty())?;
        Some(format!("{prefix}{}", String::from_utf16_lossy(name)))
    };
    ["--include-path=", "-I"].into_iter().find_map(with_short_name).unwrap_or_else(|| option.into())
}
