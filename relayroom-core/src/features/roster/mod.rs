//! Who is in a project, and who is online.

mod listing;
mod parts;
mod presence;
mod repository;
mod token;
mod work;

pub use listing::{Identity, Roster, RosterRequest, RosterRow, WhoamiRequest};
pub use parts::Departure;
pub use presence::{Attendance, Client, HEARTBEAT};
pub use relayroom_store::records::{PartStatus, WorkState};
pub use repository::{Enrolled, Enrolment};
pub use token::TokenRow;
pub use work::{NoteRequest, WorkReport};

pub(crate) use listing::{list, threads_of, whoami};
pub(crate) use parts::{
    Holder, depart, derive, find_active, is_listed, is_registered, is_unattended, make_main,
    parse_member, parse_name, parse_part, register, register_beside, seat_main, set_status,
    unknown,
};
pub(crate) use presence::{Presence, attend, calling_as, has_server, last_seen, note_call};
pub(crate) use repository::enrol;
pub(crate) use token::{
    find_token, issue_token, project_of_token, revoke_token, revoke_tokens, tokens_issued_by,
};
pub(crate) use work::{is_news, note, report_work, set_note};
