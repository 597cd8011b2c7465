//! Erasing text for good, after saying where else it stands.

use crate::failure::Outcome;
use crate::{Context, output};
use relayroom_core::purge::{Link, Place, Purge, Purged, Trace};
use relayroom_core::{Error, MemberHandle, Result};
use std::io::{self, IsTerminal};

#[derive(clap::Args)]
pub(crate) struct Reach {
    /// Say what would be erased and where else the words stand, and erase nothing
    #[arg(long)]
    dry_run: bool,
    /// Also erase the look-alikes, revisions, threads, proposals, events and backups that it names
    #[arg(long)]
    everywhere: bool,
}

pub(super) fn run(
    context: &Context,
    owner: &MemberHandle,
    places: Vec<Place>,
    reach: &Reach,
) -> Outcome {
    let mut request = Purge::of(places).everywhere(reach.everywhere).dry_run(reach.dry_run);
    let can_ask = !context.json && io::stdin().is_terminal() && io::stdout().is_terminal();
    if can_ask && !reach.dry_run && !reach.everywhere {
        let plan = owner.erase(request.clone().dry_run(true)).wait()?;
        if plan.could_go_further() {
            output::print(&tables(&plan))?;
            request = request.everywhere(wants_everywhere()?);
        }
    }
    context.print(&owner.erase(request).wait()?, |purged| tables(purged) + &advice(purged))
}

fn wants_everywhere() -> Result<bool> {
    loop {
        eprint!("Erase it there too? [y]es, [n]o, only what I asked for, or [q]uit: ");
        // Input that ends or fails is no consent.
        let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or("q".into());
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            "q" | "quit" => return Err(Error::invalid("nothing was erased")),
            _ => {}
        }
    }
}

fn tables(purged: &Purged) -> String {
    let table = |traces: &[Trace]| {
        let row = |it: &Trace| [it.place.to_string(), it.what.clone(), it.link.to_string()];
        output::table(["WHERE", "WHAT", "WHY"], traces.iter().map(row), "")
    };
    let verb = if purged.dry_run { "Would erase" } else { "Erased" };
    let mut text = format!("{verb}:\n{}", table(&purged.erased));
    if !purged.remaining.is_empty() {
        text += &format!("\nThe words may also stand in:\n{}", table(&purged.remaining));
    }
    text
}

fn advice(purged: &Purged) -> String {
    let places = |wanted: fn(Link) -> bool| {
        let traces = purged.remaining.iter().filter(|it| wanted(it.link));
        traces.map(|it| output::line(&it.place.to_string())).collect::<Vec<_>>().join(" ")
    };
    let mut text = String::from("\n");
    if purged.dry_run {
        text += "Nothing was erased.\n";
        if purged.could_go_further() {
            text += "With --everywhere, a purge erases those too.\n";
        }
    } else {
        let records = places(|link| !matches!(link, Link::Correction | Link::Backup));
        if !records.is_empty() {
            text += &format!("To erase those: relayroom knowledge purge {records}\n");
        }
        let backups = places(|link| link == Link::Backup);
        if !backups.is_empty() {
            text += &format!("Delete {backups} once you no longer need it.\n");
        }
    }
    let corrections = places(|link| link == Link::Correction);
    if !corrections.is_empty() {
        text += &format!("A trusted correction stays unless you purge it by its id: {corrections}");
    }
    text
}
