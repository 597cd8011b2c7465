use relayroom_store::Time;
use std::time::SystemTime;

/// Where a room gets time and randomness. A simulation supplies its own.
pub trait World: Send + Sync {
    /// The time now.
    fn now(&self) -> Time;

    /// Fills `bytes` with randomness. Keys are made of it.
    fn fill(&self, bytes: &mut [u8]);

    /// 64 random bits.
    fn random(&self) -> u64 {
        let mut bytes = [0; 8];
        self.fill(&mut bytes);
        u64::from_le_bytes(bytes)
    }
}

/// The system's clock and its secure random generator.
#[derive(Clone, Copy, Debug)]
pub struct RealWorld;

impl World for RealWorld {
    fn now(&self) -> Time {
        SystemTime::now().into()
    }

    fn fill(&self, bytes: &mut [u8]) {
        getrandom::fill(bytes).expect("the system has a random generator");
    }
}
