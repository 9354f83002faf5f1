//! Memory that the module starts with, handed out from front to back.
//!
//! The engine maps new memory for every request. Growing it is a system call, and the first write to
//! each page is a fault in the kernel. So an everyday request gets all of its blocks here, with no
//! gaps between them. Pages that nobody writes cost nothing.

use std::{
    cell::{Cell, UnsafeCell},
    ptr::NonNull,
};

use super::STEP;

pub const SIZE: usize = 256 * 1024;

/// In this order, so that `used` lies on the same page as the first blocks.
#[repr(C)]
pub struct Reserve {
    used: Cell<usize>,
    bytes: UnsafeCell<Bytes>,
}

#[repr(align(16))]
struct Bytes(#[expect(dead_code, reason = "only its size counts")] [u8; SIZE]);

impl Reserve {
    pub const fn new() -> Self {
        Self { used: Cell::new(0), bytes: UnsafeCell::new(Bytes([0; SIZE])) }
    }

    /// A block whose address is a multiple of [`STEP`], if there is room.
    pub fn take(&self, size: usize) -> Option<NonNull<u8>> {
        let start = self.used.get();
        (size <= SIZE - start).then(|| self.used.set(start + size.next_multiple_of(STEP)))?;
        NonNull::new(self.start().wrapping_add(start))
    }

    pub fn holds(&self, block: *mut u8) -> bool {
        self.offset(block) < SIZE
    }

    /// Whether the block could be given another size where it is. Only the newest one can.
    pub fn resize(&self, block: *mut u8, old: usize, new: usize) -> bool {
        let start = self.offset(block);
        let fits = start + old.next_multiple_of(STEP) == self.used.get() && new <= SIZE - start;
        if fits {
            self.used.set(start + new.next_multiple_of(STEP));
        }
        fits
    }

    fn start(&self) -> *mut u8 {
        self.bytes.get().cast()
    }

    fn offset(&self, block: *mut u8) -> usize {
        block.addr().wrapping_sub(self.start().addr())
    }
}
