use crate::{Name, Time};

words! {
    /// Whether a part may act.
    PartStatus {
        /// It may.
        Active = "active",
        /// An owner has stopped it. It still receives mail.
        Paused = "paused",
        /// An owner has taken it off the roster. Its name stays reserved.
        Removed = "removed",
        /// Its worktree was deleted. It is back as soon as its name is used again.
        Gone = "gone",
    }
}

table! {
    /// An agent's stable address in a project.
    Part in "parts", wide: false {
        /// The address.
        name: Name,
        /// Whether it may act.
        status: PartStatus,
        /// The git worktree whose name it took.
        worktree: Option<String>,
        /// Whether it is the main part, and no worktree is left to hold it.
        is_vacant: bool,
        /// The mark of the clone that has its worktree, since clones' worktrees can share a name.
        clone_mark: Option<i64>,
    }
    KEY(name: Name);
}

table! {
    /// A lease that shows a part as online.
    Connection in "connections", wide: false {
        /// The part.
        part: Name,
        /// Tells the part's servers apart. Zero stands for its calls to a hub.
        id: u32,
        /// The client's display name.
        client: String,
        /// When it began.
        connected_at: Time,
        /// When it ends unless renewed.
        expires_at: Time,
        /// Whether something on its machine delivers wakes.
        wakes: bool,
    }
    KEY(part: Name, id: u32);
}

table! {
    /// What lets its holder act as one part on a hub.
    Token in "tokens", wide: false {
        /// The SHA-256 of the token.
        hash: [u8; 32],
        /// The part.
        part: Name,
        /// When it was issued.
        created_at: Time,
        /// The member who issued it. Format version 1 kept that only in the ledger.
        issued_by: Option<Name>,
    }
    KEY(hash: [u8; 32]);
    BY_PART(part: Name, hash: [u8; 32]);
}

words! {
    /// Whether an agent is in a turn.
    WorkState {
        /// It is.
        Busy = "busy",
        /// It waits for its user, or for mail.
        Idle = "idle",
    }
}

table! {
    /// What a part is working on. It is apart from [`Part`], which every call reads.
    Work in "work", wide: true {
        /// The part.
        part: Name,
        /// The git branch that it is on.
        branch: Option<String>,
        /// Whether it is in a turn, if that is known.
        state: Option<WorkState>,
        /// When its branch or its state last changed.
        reported_at: Time,
        /// What it is doing and what is left, in its own words.
        note: Option<String>,
    }
    KEY(part: Name);
}
