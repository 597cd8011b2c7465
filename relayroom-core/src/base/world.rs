use relayroom_store::Time;
pub use relayroom_store::records::Boot;
use std::time::SystemTime;

/// Where a room gets time and randomness. A simulation supplies its own.
pub trait World: Send + Sync {
    /// The time now.
    fn now(&self) -> Time;

    /// This run of the machine. With it, rate limits are not moved when the clock is set.
    fn boot(&self) -> Option<Boot> {
        None
    }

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

    #[cfg(unix)]
    fn boot(&self) -> Option<Boot> {
        use nix::time::ClockId;
        use std::sync::LazyLock;

        // The clock that is never set, and that goes on while the machine sleeps.
        #[cfg(target_os = "linux")]
        const UPTIME: ClockId = ClockId::CLOCK_BOOTTIME;
        #[cfg(not(target_os = "linux"))]
        const UPTIME: ClockId = ClockId::CLOCK_MONOTONIC;

        // Where the system does not name its run, each process stands for one.
        static ID: LazyLock<u64> = LazyLock::new(|| {
            std::fs::read("/proc/sys/kernel/random/boot_id")
                .map_or_else(|_| RealWorld.random(), |id| xxhash_rust::xxh3::xxh3_64(&id))
        });
        Some(Boot { id: *ID as u32, at: self.now() - UPTIME.now().ok()?.into() })
    }

    fn fill(&self, bytes: &mut [u8]) {
        getrandom::fill(bytes).expect("the system has a random generator");
    }
}
