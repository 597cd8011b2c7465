use crate::failure::cannot;
use relayroom_core::{Code, Error, Result};
use std::{fs::File, io::Read, path::Path};

/// The UTF-8 text of a file, or of standard input if it is `-`, without any byte-order mark.
pub(crate) fn read(file: &Path, max_bytes: usize) -> Result<String> {
    let (name, source): (&Path, Box<dyn Read>) = match file {
        dash if dash == "-" => ("standard input".as_ref(), Box::new(std::io::stdin())),
        file => (file, Box::new(File::open(file).map_err(cannot("read", file))?)),
    };
    // One byte past the limit, so that endless input is refused and not collected.
    let mut bytes = Vec::new();
    source.take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(cannot("read", name))?;
    if bytes.len() > max_bytes {
        return Err(Error::new(
            Code::TooLarge,
            format!(
                "{} is over the limit of {max_bytes} bytes ({} KiB)",
                name.display(),
                max_bytes / 1024
            ),
        ));
    }
    let text = String::from_utf8(bytes).map_err(|_| {
        Error::invalid(format!("{} is not UTF-8 text; save it as UTF-8", name.display()))
    })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The argument, or standard input if it is `-`.
pub(crate) fn text(argument: String) -> Result<String> {
    if argument == "-" {
        read(argument.as_ref(), relayroom_core::limits::MESSAGE_BYTES)
    } else {
        Ok(argument)
    }
}

/// Asks the person at the terminal. Anything but a yes is a no.
pub(crate) fn agrees(question: &str) -> Result<bool> {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).map_err(cannot("read", "the terminal"))?;
    Ok(is_yes(&answer))
}

pub(crate) fn is_yes(answer: &str) -> bool {
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
