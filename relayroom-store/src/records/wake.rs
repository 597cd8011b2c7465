use crate::{MessageId, Name, Time};

table! {
    /// What a part has been told of its mail, short of seeing it.
    WakeState in "wakes", wide: false {
        /// The part.
        part: Name,
        /// The newest message that it has been woken for. Seeing that one confirms the wake.
        woken_for: Option<MessageId>,
        /// When it was last woken.
        woken_at: Time,
        /// When the first of the wakes that it has not answered went out.
        unanswered_since: Option<Time>,
        /// What `unanswered_since` was when the people were told that it is stuck.
        reported: Option<Time>,
        /// What `unanswered_since` was when a member dismissed that.
        dismissed: Option<Time>,
        /// How many times it has been woken for that message.
        attempts: u32,
        /// The newest message that it has been told of in the middle of a turn.
        noticed: Option<MessageId>,
        /// Until when its client is out of quota.
        parked_until: Option<Time>,
        /// The ticket with which the last wake was claimed.
        ticket: Option<u32>,
    }
    KEY(part: Name);
}
