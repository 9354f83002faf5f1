//! What a call did to its instance's memory. Each page that it writes to is a fault in the server's
//! kernel, which no count of instructions shows.

const PAGE: usize = 4096;

pub struct Footprint {
    pub bytes: usize,
    /// Whether the call made the engine map more memory.
    pub has_grown: bool,
    /// Those of the pages that differ from a fresh instance's.
    pub written_bytes: usize,
}

impl Footprint {
    pub fn between(fresh: &[u8], used: &[u8]) -> Self {
        let is_written =
            |&at: &usize| used[at..at + PAGE] != *fresh.get(at..at + PAGE).unwrap_or(&[0; PAGE]);
        Self {
            bytes: used.len(),
            has_grown: used.len() > fresh.len(),
            written_bytes: (0..used.len()).step_by(PAGE).filter(is_written).count() * PAGE,
        }
    }
}
