//! Windows calls the console's handlers on a new thread, newest first. This one flushes and passes the
//! event on, to a listener of Node's or else to the handler that ends the process.

use std::sync::Once;
use std::time::Duration;

use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::core::BOOL;

use super::flush::flush_files;

pub fn install() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        // SAFETY: the addon is never unloaded.
        unsafe { SetConsoleCtrlHandler(Some(on_event), 1) };
    });
}

extern "system" fn on_event(_: u32) -> BOOL {
    flush_files(Duration::ZERO);
    0
}
