use serde::{Deserialize, Serialize};

/// The result of an operation that has nothing more to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Done {
    /// True, unless a wait ran out or there was nothing to do.
    pub ok: bool,
}
