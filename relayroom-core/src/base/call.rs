use crate::Result;
use futures_lite::future::{self, Boxed};
use std::fmt;

/// An operation that has not run yet. Run it with [`wait`](Self::wait) or `.await`.
///
/// ```
/// use relayroom_core::Room;
/// # tokio::runtime::Runtime::new().unwrap().block_on(async {
/// let room = Room::in_memory();
/// room.init("shop").await?;
/// assert_eq!(room.projects().wait()?.len(), 1);
/// # Ok::<(), relayroom_core::Error>(()) }).unwrap();
/// ```
#[must_use = "a call does nothing until you `.wait()` or `.await` it"]
pub struct Call<T>(Work<T>);

enum Work<T> {
    Blocking(Box<dyn FnOnce() -> Result<T> + Send>),
    Async(Boxed<Result<T>>),
    /// Told whether the caller is one that blocks.
    Either(Box<dyn FnOnce(bool) -> Call<T> + Send>),
}

impl<T: Send + 'static> Call<T> {
    /// A call whose work blocks a thread.
    pub fn blocking(work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        Self(Work::Blocking(Box::new(work)))
    }

    /// A call whose work is a future that needs no particular executor.
    pub fn future(work: impl Future<Output = Result<T>> + Send + 'static) -> Self {
        Self(Work::Async(Box::pin(work)))
    }

    pub(crate) fn either(choose: impl FnOnce(bool) -> Self + Send + 'static) -> Self {
        Self(Work::Either(Box::new(choose)))
    }

    /// Runs the call, blocking this thread until it ends.
    pub fn wait(self) -> Result<T> {
        match self.0 {
            Work::Blocking(work) => work(),
            Work::Async(work) => future::block_on(work),
            Work::Either(choose) => choose(true).wait(),
        }
    }

    /// The call that passes this one's result through `next`, which must not block.
    pub fn and_then<U: Send + 'static>(
        self,
        next: impl FnOnce(T) -> Result<U> + Send + 'static,
    ) -> Call<U> {
        match self.0 {
            Work::Blocking(work) => Call::blocking(|| next(work()?)),
            Work::Async(work) => Call::future(async { next(work.await?) }),
            Work::Either(choose) => Call::either(|may_block| choose(may_block).and_then(next)),
        }
    }
}

impl<T: Send + 'static> IntoFuture for Call<T> {
    type Output = Result<T>;
    type IntoFuture = Boxed<Result<T>>;

    fn into_future(self) -> Self::IntoFuture {
        match self.0 {
            Work::Blocking(work) => Box::pin(blocking::unblock(work)),
            Work::Async(work) => work,
            Work::Either(choose) => choose(false).into_future(),
        }
    }
}

impl<T> fmt::Debug for Call<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").finish_non_exhaustive()
    }
}
