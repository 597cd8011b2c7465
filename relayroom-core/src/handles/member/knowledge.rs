//! A member's say over entries and proposals.

use super::handle::MemberHandle;
use crate::features::files::{Checkout, FileMark};
use crate::features::knowledge::{
    self, Bookmark, Dossier, EntryFilter, EntryRow, Flagged, ImportReport, Imported, KnowledgeFile,
    Learned, Listing, Marks, RetirementOffer, Revision, Rules, Ruling, Seen, Shelf, SyncReport,
};
use crate::features::reflection::{self, ProposalRow};
use crate::{Call, EntryId, ProposalId};
use relayroom_store::records::ProposalStatus;
use relayroom_trust::{State, Support};
use std::collections::BTreeMap;

impl MemberHandle {
    /// Up to `limit` entries in one state: candidates by how much they are wanted, trusted ones by
    /// how much they are used, and then the newest first.
    pub fn most_wanted(&self, state: State, limit: usize) -> Call<Vec<EntryRow>> {
        self.view(move |view| knowledge::most_wanted(view, state, limit))
    }

    /// Lists entries.
    pub fn entries(&self, filter: EntryFilter) -> Call<Vec<EntryRow>> {
        self.view(move |view| knowledge::list(view, &filter))
    }

    /// Up to `limit` entries of a shelf, from its start or from where an earlier page ended.
    pub fn browse(&self, shelf: Shelf, after: Option<Bookmark>, limit: usize) -> Call<Listing> {
        self.view(move |view| knowledge::browse(view, &shelf, after, limit))
    }

    /// Which entries are disputed, offered for retirement or pinned.
    pub fn flagged(&self) -> Call<Flagged> {
        self.view(knowledge::flagged)
    }

    /// The titles of these entries. One that is purged or unknown is left out.
    pub fn titles(&self, ids: Vec<EntryId>) -> Call<BTreeMap<EntryId, String>> {
        self.view(move |view| knowledge::titles(view, &ids))
    }

    /// The entries with these ids, each once. An id that names none is passed over.
    pub fn entries_by_id(&self, ids: Vec<EntryId>) -> Call<Vec<EntryRow>> {
        self.view(move |view| knowledge::with_ids(view, ids))
    }

    /// Everything about one entry.
    pub fn entry(&self, id: EntryId) -> Call<Dossier> {
        let member = self.clone();
        Call::blocking(move || {
            let meaning = member.project.resemblance(id)?;
            member.view(move |view| knowledge::dossier(view, id, &meaning)).wait()
        })
    }

    /// Supports entries as one issuer: "trust this once another agrees".
    pub fn support(&self, entries: Vec<EntryId>) -> Call<Vec<Ruling>> {
        self.support_as_seen(entries, Seen::Alone)
    }

    /// As [`support`](Self::support), for entries that were chosen from a list. It passes over any
    /// that resembles a blocked entry.
    pub fn support_from_list(&self, entries: Vec<EntryId>) -> Call<Vec<Ruling>> {
        self.support_as_seen(entries, Seen::InList)
    }

    fn support_as_seen(&self, entries: Vec<EntryId>, seen: Seen) -> Call<Vec<Ruling>> {
        let support = Support::member(self.name().as_str());
        self.change(move |change, me| knowledge::support(change, me, &support, &entries, seen))
    }

    /// Makes entries trusted on this owner's word alone, unless a contradiction blocks them.
    ///
    /// Given several, it passes over any that resembles a blocked entry: confirm that one alone.
    pub fn confirm(&self, entries: Vec<EntryId>) -> Call<Vec<Ruling>> {
        let seen = if entries.len() > 1 { Seen::InList } else { Seen::Alone };
        self.confirm_as_seen(entries, seen)
    }

    /// As [`confirm`](Self::confirm), for entries that were chosen from a list. It passes over any
    /// that resembles a blocked entry, even if that is the only one.
    pub fn confirm_from_list(&self, entries: Vec<EntryId>) -> Call<Vec<Ruling>> {
        self.confirm_as_seen(entries, Seen::InList)
    }

    fn confirm_as_seen(&self, entries: Vec<EntryId>, seen: Seen) -> Call<Vec<Ruling>> {
        let owner = self.name().clone();
        self.change_as_owner(move |change, me| {
            knowledge::confirm(change, me, &owner, &entries, seen)
        })
    }

    /// Demotes an entry and its twins at once, and blocks them for the project's window.
    pub fn contradict(&self, entry: EntryId, reason: impl Into<String>) -> Call<Vec<Ruling>> {
        let reason = reason.into();
        self.change(move |change, me| knowledge::contradict_as_member(change, me, entry, &reason))
    }

    /// Says that disputed entries stand as they are. A dispute is a report that a limit kept from
    /// demoting its entry, so this dismisses no contradiction.
    pub fn clear_dispute(&self, entries: Vec<EntryId>) -> Call<Vec<Ruling>> {
        self.change(move |change, me| knowledge::clear_dispute(change, me, &entries))
    }

    /// Up to `limit` disputed entries, the latest first.
    pub fn disputed(&self, limit: usize) -> Call<Vec<EntryRow>> {
        self.view(move |view| knowledge::disputed(view, limit))
    }

    /// Takes entries out of use for good, each trusted one with its trusted twins. Owners only.
    pub fn retire(&self, entries: Vec<EntryId>) -> Call<Vec<Ruling>> {
        self.change_as_owner(move |change, me| knowledge::retire(change, me, &entries))
    }

    /// Suggests that an entry be retired, in place of any earlier offer from the same `source`.
    /// Agents get the entry as before. Gives `None` if it is retired already.
    pub fn offer_retirement(
        &self,
        entry: EntryId,
        source: impl Into<String>,
        reason: impl Into<String>,
    ) -> Call<Option<RetirementOffer>> {
        let (source, reason) = (source.into(), reason.into());
        self.change(move |change, me| {
            knowledge::offer_retirement(change, me, entry, &source, &reason)
        })
    }

    /// The offers that wait for [`retire`](Self::retire) or [`keep`](Self::keep).
    pub fn retirement_offers(&self) -> Call<Vec<RetirementOffer>> {
        self.view(knowledge::retirement_offers)
    }

    /// Declines the offers to retire these entries, and gives those that had one.
    pub fn keep(&self, entries: Vec<EntryId>) -> Call<Vec<EntryId>> {
        self.change(move |change, me| knowledge::keep(change, me, &entries))
    }

    /// Writes a new candidate that retires `entry` once it is itself trusted. It has the entry's
    /// paths without their hashes, which [`recheck`](Self::recheck) gives it. Owners only.
    pub fn revise(&self, entry: EntryId, revision: Revision) -> Call<Learned> {
        self.revise_keeping(entry, revision, Vec::new())
    }

    /// The values that masking would take from `entry` with this revision. Nothing is written.
    pub fn would_mask(&self, entry: EntryId, revision: Revision) -> Call<Vec<String>> {
        self.view(move |view| revision.secrets(&view.entry(entry)?))
    }

    /// As [`revise`](Self::revise), but leaves readable the values in `kept`, which come from
    /// [`would_mask`](Self::would_mask). Any other secret is still masked. Owners only.
    pub fn revise_keeping(
        &self,
        entry: EntryId,
        revision: Revision,
        kept: Vec<String>,
    ) -> Call<Learned> {
        self.change_as_owner(move |change, me| {
            knowledge::revise(change, me, entry, &revision, &kept)
        })
    }

    /// Says that entries hold for their files as those are in `checkout`, so that only later
    /// changes are flagged. Any `paths` take the place of the entries' own. It is refused if one of
    /// the files is not there. Owners only.
    pub fn recheck(
        &self,
        entries: Vec<EntryId>,
        paths: Vec<String>,
        checkout: Checkout,
    ) -> Call<()> {
        self.change_as_owner(move |change, me| {
            knowledge::recheck(change, me, entries, &paths, &checkout)
        })
    }

    /// [`recheck`](Self::recheck) and [`set_when`](Self::set_when), both or neither. Owners only.
    pub fn recheck_and_set_when(
        &self,
        entries: Vec<EntryId>,
        paths: Vec<String>,
        checkout: Checkout,
        when: impl Into<String>,
    ) -> Call<Option<String>> {
        let when = when.into();
        self.change_as_owner(move |change, me| {
            knowledge::recheck(change, me, entries.clone(), &paths, &checkout)?;
            knowledge::set_when(change, me, entries, &when)
        })
    }

    /// An entry's files, with their hashes.
    pub fn marks(&self, entry: EntryId) -> Call<Marks> {
        self.view(move |view| knowledge::marks(view, view.entry(entry)?))
    }

    /// The same for every trusted entry that has files, to compare with a repository.
    pub fn trusted_marks(&self) -> Call<Vec<Marks>> {
        self.view(knowledge::all_marks)
    }

    /// Says that an entry holds for exactly these files, which may be none. Unlike
    /// [`recheck`](Self::recheck) it reads no worktree. Owners only.
    pub fn set_files(&self, entry: EntryId, files: Vec<FileMark>) -> Call<()> {
        self.change_as_owner(move |change, me| knowledge::set_files(change, me, entry, files))
    }

    /// Sets the tasks and symptoms by which agents find these entries, and gives that text as it
    /// was stored, with any secret masked. A blank text removes them. Owners only.
    pub fn set_when(&self, entries: Vec<EntryId>, when: impl Into<String>) -> Call<Option<String>> {
        let when = when.into();
        self.change_as_owner(move |change, me| knowledge::set_when(change, me, entries, &when))
    }

    /// Has every briefing give these trusted entries in full. A pin passes to the revision that
    /// replaces its entry. If they do not all fit, none is pinned. Owners only.
    pub fn pin(&self, entries: Vec<EntryId>) -> Call<()> {
        self.change_as_owner(move |change, me| knowledge::pin(change, me, &entries))
    }

    /// Undoes [`pin`](Self::pin). Owners only.
    pub fn unpin(&self, entries: Vec<EntryId>) -> Call<()> {
        self.change_as_owner(move |change, me| knowledge::unpin(change, me, &entries))
    }

    /// Writes the rules as candidates, all or none, calling `progress` after each.
    pub fn import(
        &self,
        rules: Rules,
        progress: impl Fn() + Send + 'static,
    ) -> Call<Vec<Imported>> {
        self.change(move |change, me| {
            Ok(knowledge::import(change, me, vec![rules], &progress)?.entries)
        })
    }

    /// As [`import`](Self::import), for several files. If one was imported before, a rule that has
    /// changed becomes a revision, and one that has gone is offered for retirement.
    pub fn import_files(
        &self,
        files: Vec<Rules>,
        progress: impl Fn() + Send + 'static,
    ) -> Call<ImportReport> {
        self.change(move |change, me| knowledge::import(change, me, files, &progress))
    }

    /// The files of the repository that held rules when they were last imported.
    pub fn imported_files(&self) -> Call<Vec<String>> {
        self.view(knowledge::imported_files)
    }

    /// Brings the room and a knowledge file in step. The file's new and changed entries become
    /// candidates, and those that were removed from it are offered for retirement. Then it is given
    /// the trusted entries, beside those of its own that wait. On an error, neither changes.
    pub fn sync(&self, file: KnowledgeFile) -> Call<SyncReport> {
        self.change(move |change, me| knowledge::sync(change, me, &file))
    }

    /// The first half of [`sync`](Self::sync): it writes candidates, and leaves the file alone.
    pub fn take_in(&self, file: KnowledgeFile) -> Call<SyncReport> {
        self.change(move |change, me| knowledge::take_in(change, me, &file))
    }

    /// The newest proposals with this status.
    pub fn proposals(&self, status: ProposalStatus, limit: usize) -> Call<Vec<ProposalRow>> {
        self.proposals_before(status, None, limit)
    }

    /// The newest proposals with this status that are older than `before`.
    pub fn proposals_before(
        &self,
        status: ProposalStatus,
        before: Option<ProposalId>,
        limit: usize,
    ) -> Call<Vec<ProposalRow>> {
        self.view(move |view| reflection::list(view, status, before, limit))
    }

    /// One proposal.
    pub fn proposal(&self, id: ProposalId) -> Call<ProposalRow> {
        self.view(move |view| reflection::one(view, id))
    }

    /// Writes a proposal, as edited, as a candidate. It is never trusted by this.
    pub fn approve(&self, id: ProposalId, edit: Revision) -> Call<Learned> {
        self.change(move |change, me| reflection::approve(change, me, id, &edit))
    }

    /// Turns proposals down. Their failures are never proposed again.
    pub fn reject(&self, ids: Vec<ProposalId>) -> Call<()> {
        self.change(move |change, me| reflection::reject(change, me, ids))
    }
}
