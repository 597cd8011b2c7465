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
    }
    KEY(name: Name);
}

table! {
    /// A lease that shows a part as online.
    Connection in "connections", wide: false {
        /// The part.
        part: Name,
        /// Tells the part's connections apart.
        id: u32,
        /// The client's display name.
        client: String,
        /// When it began.
        connected_at: Time,
        /// When it ends unless renewed.
        expires_at: Time,
    }
    KEY(part: Name, id: u32);
}
