//! Connections, opened as they are needed.

use crate::StoreError;
use parking_lot::{Condvar, Mutex};

pub(crate) trait Pooled {
    fn is_reusable(&self) -> bool;
}

type Open<C> = Box<dyn Fn() -> Result<C, StoreError> + Send + Sync>;

pub(crate) struct Pool<C> {
    open: Open<C>,
    shelf: Mutex<Shelf<C>>,
    returned: Condvar,
}

struct Shelf<C> {
    idle: Vec<C>,
    /// How many more may be lent.
    spare: usize,
}

impl<C: Pooled> Pool<C> {
    pub(crate) fn new(
        size: usize,
        open: impl Fn() -> Result<C, StoreError> + Send + Sync + 'static,
    ) -> Self {
        let shelf = Mutex::new(Shelf { idle: Vec::new(), spare: size });
        Self { open: Box::new(open), shelf, returned: Condvar::new() }
    }

    /// Lends a connection to `job`.
    pub(crate) fn with<T>(
        &self,
        job: impl FnOnce(&C) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let mut loan = {
            let mut shelf = self.shelf.lock();
            self.returned.wait_while(&mut shelf, |shelf| shelf.spare == 0);
            shelf.spare -= 1;
            Loan { pool: self, connection: None }
        };
        job(loan.connection.insert(self.take()?))
    }

    /// Gives away all that are idle.
    #[cfg(feature = "sqlite")]
    pub(crate) fn drain(&self) -> Vec<C> {
        std::mem::take(&mut self.shelf.lock().idle)
    }

    /// Gives a connection away.
    pub(crate) fn take(&self) -> Result<C, StoreError> {
        let idle = std::iter::from_fn(|| self.shelf.lock().idle.pop()).find(C::is_reusable);
        idle.map_or_else(&self.open, Ok)
    }
}

struct Loan<'a, C: Pooled> {
    pool: &'a Pool<C>,
    connection: Option<C>,
}

impl<C: Pooled> Drop for Loan<'_, C> {
    fn drop(&mut self) {
        let reusable = self.connection.take().filter(C::is_reusable);
        let mut shelf = self.pool.shelf.lock();
        shelf.idle.extend(reusable);
        shelf.spare += 1;
        self.pool.returned.notify_one();
    }
}
