//! A part leaves the roster, and those who wait for its results are told.

use crate::base::{Actor, Change, Done};
use crate::features::{mail, roster};
use crate::{Name, Result};
use relayroom_store::records::PartStatus;

pub(crate) fn depart(change: &mut Change<'_>, part: &Name) -> Result<Done> {
    let departure = roster::depart(change, part)?;
    if departure.ok {
        mail::report_departure(change, part)?;
    }
    Ok(departure)
}

pub(crate) fn set_status(
    change: &mut Change<'_>,
    me: &Actor,
    part: Name,
    status: PartStatus,
) -> Result<()> {
    roster::set_status(change, me, part.clone(), status)?;
    if status == PartStatus::Removed {
        mail::report_departure(change, &part)?;
    }
    Ok(())
}
