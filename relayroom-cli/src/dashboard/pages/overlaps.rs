//! The files on which parts' edits or commits collide.

use crate::dashboard::layout::Frame;
use crate::dashboard::widgets::table;
use maud::{Html, html};
use relayroom_core::files::Collision;
use relayroom_core::{Name, Result, reveal};

const SHOWN: usize = 100;

pub(super) struct Overlap {
    path: String,
    parts: Vec<Name>,
    how: &'static str,
}

pub(super) fn of_project(frame: &Frame) -> Result<Vec<Overlap>> {
    let mut overlaps = of_commits(frame.me.collisions().wait()?);
    let edits = frame.me.first_overlaps(10 * SHOWN).wait()?;
    overlaps.extend(edits.into_iter().map(|(path, parts)| Overlap {
        path,
        parts,
        how: "Uncommitted edits",
    }));
    Ok(overlaps)
}

/// The conflicts come first.
pub(super) fn of_commits(mut collisions: Vec<Collision>) -> Vec<Overlap> {
    collisions.sort_by_key(|it| !it.clash.is_conflict);
    let files = |Collision { part, rival, clash, .. }| {
        let how = if clash.is_conflict { "Commits conflict" } else { "Commits overlap" };
        let parts = vec![part, rival];
        clash.paths.into_iter().map(move |path| Overlap { path, parts: parts.clone(), how })
    };
    collisions.into_iter().flat_map(files).take(SHOWN + 1).collect()
}

pub(super) fn list(frame: &Frame, overlaps: &[Overlap]) -> Html {
    let rows = overlaps.iter().take(SHOWN).map(|overlap| {
        html! {
            td.wide { code { (reveal(&overlap.path)) } }
            td { (frame.part_links(&overlap.parts)) }
            td.meta { (overlap.how) }
        }
    });
    html! {
        (table(&["File", "Parts", "How"], rows, "No two parts' edits or commits collide."))
        @if overlaps.len() > SHOWN {
            p.more.meta { "These are the first " (SHOWN) "." }
        }
    }
}
