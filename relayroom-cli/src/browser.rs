//! Showing a page in the user's browser.

use std::io;
use std::process::{Command, Stdio};

/// Returns at once, since a browser that has just started may run for hours.
pub(crate) fn show(url: String) {
    std::thread::spawn(move || {
        if let Err(error) = launch(&url) {
            eprintln!("No browser could be opened ({error}); go to {url} yourself.");
        }
    });
}

fn launch(url: &str) -> io::Result<()> {
    let Some(browser) = std::env::var_os("BROWSER").filter(|it| !it.is_empty()) else {
        return open::that(url);
    };
    let mut command = Command::new(browser);
    command.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    match command.status()? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(format!("BROWSER ended with {status}"))),
    }
}
