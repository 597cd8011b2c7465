//! Parts that come and go with worktrees, and repositories that share a project.

use crate::scene::*;
use relayroom_core::roster::{Departure, Enrolment, PartStatus};

pub(crate) fn clone_of(folder: &str, marks: &[u64]) -> Enrolment {
    Enrolment { marks: marks.into(), folder: folder.into(), name: None, may_add: true }
}

on_every_store! {
    fn a_clone_is_known_by_any_mark_that_it_shares(s: &Scene) {
        let enrol = |clone| s.web.enrol(clone).wait().unwrap().result.repository;
        assert_eq!(enrol(clone_of("shop", &[1, 2])), None);
        assert_eq!(enrol(clone_of("copy", &[2, 3])), None);
        assert_eq!(enrol(Enrolment { may_add: false, ..clone_of("Shop", &[4]) }), None);
        assert_eq!(enrol(clone_of("Shop", &[4])), Some(name("shop-2")));
        for own_mark in 100..200 {
            assert_eq!(enrol(clone_of("runner", &[4, own_mark])), Some(name("shop-2")));
        }
    }

    fn the_next_holder_of_a_name_starts_with_an_empty_inbox(s: &Scene) {
        let thread = s.ask("Stop", "Drop your changes and stop.");
        s.owner.set_part_status(name("web"), PartStatus::Paused).wait()?;
        assert!(s.web.depart(Departure {}).wait()?.ok);

        let next = s.owner.project().join_worktree("web").wait()?;
        let all = InboxRequest { unread_only: Some(false), ..InboxRequest::default() };
        let inbox = next.inbox(all).wait()?;
        assert_eq!((next.part(), inbox.messages.len(), inbox.unread), (name("web"), 0, 0));
        assert_eq!(next.show(ShowRequest::new(thread)).wait()?.messages.len(), 1);
    }

    fn a_part_that_an_owner_removed_cannot_free_its_name_by_leaving(s: &Scene) {
        let token = s.owner.issue_token("web").wait()?;
        s.owner.set_part_status(name("web"), PartStatus::Removed).wait()?;
        assert!(s.web.depart(Departure {}).wait().is_err());
        assert!(s.room.depart(&token).wait().is_err());
        let again = s.owner.project().join("web").wait()?;
        assert_eq!(again.inbox(InboxRequest::default()).wait().unwrap_err().code, Code::Removed);
    }
}
