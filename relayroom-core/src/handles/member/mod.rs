//! A person's handle. Its methods are grouped by subject.

mod ci;
mod handle;
mod knowledge;
mod moving;
mod oversight;
mod people;
mod sign_in;
mod upkeep;
mod waiting;

pub use handle::MemberHandle;
