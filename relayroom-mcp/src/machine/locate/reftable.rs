//! Reading `HEAD` from git's reftable format, since a hook has no time to run git.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

/// References are sorted, so `HEAD` comes long before this many bytes of a table.
const READ_BYTES: u64 = 4_096;

/// The reference that `HEAD` points to, unless it is detached.
pub(super) fn head(git_dir: &Path) -> Option<String> {
    let folder = git_dir.join("reftable");
    let names = fs::read_to_string(folder.join("tables.list")).ok()?;
    // A later table overrides an earlier one.
    for name in names.lines().rev() {
        let mut table = Vec::new();
        File::open(folder.join(name)).ok()?.take(READ_BYTES).read_to_end(&mut table).ok()?;
        if let Some(target) = head_in(&table) {
            return str::from_utf8(target).ok().filter(|it| !it.is_empty()).map(str::to_owned);
        }
    }
    None
}

/// The target of the table's record for `HEAD`, which is empty if that names no reference.
fn head_in(table: &[u8]) -> Option<&[u8]> {
    let (mut records, hash_bytes) = first_records(table)?;
    let mut name = Vec::<u8>::new();
    loop {
        // A name is stored as how much it shares with the last one, and the rest.
        name.truncate(varint(&mut records)?);
        let length_and_kind = varint(&mut records)?;
        name.extend(records.split_off(..length_and_kind >> 3)?);
        let _update_index = varint(&mut records)?;
        let target = match length_and_kind & 0b111 {
            hashes @ 0..=2 => records.split_off(..hashes * hash_bytes).map(|_| &[][..])?,
            _ => varint(&mut records).and_then(|length| records.split_off(..length))?,
        };
        if name == b"HEAD" {
            return Some(target);
        }
    }
}

/// The records of the table's first block of references, and the size of a hash in them.
fn first_records(table: &[u8]) -> Option<(&[u8], usize)> {
    let (header_bytes, hash_bytes) = match table.strip_prefix(b"REFT")?.first()? {
        1 => (24, 20),
        _ => (28, if table.get(24..28)? == b"s256" { 32 } else { 20 }),
    };
    let [b'r', length @ ..] = table.get(header_bytes..header_bytes + 4)? else { return None };
    let records = match table.get(..big_endian(length)) {
        // A block ends with three bytes for each of its restart points, and their count.
        Some(block) => {
            let (rest, count) = block.split_last_chunk::<2>()?;
            &rest[..rest.len().checked_sub(3 * big_endian(count))?]
        }
        None => table,
    };
    Some((records.get(header_bytes + 4..)?, hash_bytes))
}

fn big_endian(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

/// Takes a number in git's encoding: seven bits a byte, and one added for each further byte.
fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut number = 0_usize;
    loop {
        let byte = *bytes.split_off_first()?;
        number = number.checked_add(usize::from(byte & 0x7f))?;
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(0x80)?;
    }
}
