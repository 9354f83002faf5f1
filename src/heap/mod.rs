//! Free lists for small blocks, and a [`Reserve`], in front of the system's allocator.
//!
//! A request makes hundreds of small allocations, and `dlmalloc` spends some 250 instructions on
//! making and freeing each. The general allocators for wasm cost about as much, and those that never
//! free would not keep a large merge within the engine's memory.

#![allow(unsafe_code)]

mod reserve;

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    ptr::null_mut,
};

use self::reserve::Reserve;

/// Every small block's size and address is a multiple of this.
const STEP: usize = 16;
const LARGEST: usize = 1024;
const CHUNK: Layout = Layout::new::<Chunk>();

#[repr(align(16))]
struct Chunk(#[expect(dead_code, reason = "only its size counts")] [u8; 16 * LARGEST]);

pub struct Heap {
    /// The first free block of each size. A free block starts with the address of the next.
    free: [Cell<*mut u8>; LARGEST / STEP],
    /// What has not been handed out of the newest chunk. Small blocks come from chunks once the
    /// reserve is used up, and chunks are never given back.
    unused: Cell<(*mut u8, usize)>,
    reserve: Reserve,
}

// SAFETY: without atomics a wasm module has one thread.
#[cfg(all(target_arch = "wasm32", not(target_feature = "atomics")))]
unsafe impl Sync for Heap {}

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static HEAP: Heap = Heap::new();

impl Heap {
    const fn new() -> Self {
        let free = [const { Cell::new(null_mut()) }; LARGEST / STEP];
        Self { free, unused: Cell::new((null_mut(), 0)), reserve: Reserve::new() }
    }

    /// `None` for a large block, or one that is aligned to more than [`STEP`].
    fn list_for(&self, size: usize, align: usize) -> Option<&Cell<*mut u8>> {
        self.free.get(size.wrapping_sub(1) / STEP).filter(|_| align <= STEP)
    }

    #[inline(never)]
    fn cut(&self, size: usize) -> *mut u8 {
        if let Some(block) = self.reserve.take(size) {
            return block.as_ptr();
        }
        let (mut block, mut left) = self.unused.get();
        if left < size {
            // SAFETY: a chunk's size is not zero.
            (block, left) = (unsafe { System.alloc(CHUNK) }, CHUNK.size());
            if block.is_null() {
                return block;
            }
        }
        self.unused.set((block.wrapping_add(size), left - size));
        block
    }

    #[inline(never)]
    unsafe fn alloc_large(&self, layout: Layout) -> *mut u8 {
        match (layout.align() <= STEP).then(|| self.reserve.take(layout.size())).flatten() {
            Some(block) => block.as_ptr(),
            // SAFETY: the caller's promises are the same for both allocators.
            None => unsafe { System.alloc(layout) },
        }
    }

    #[inline(never)]
    unsafe fn dealloc_large(&self, block: *mut u8, layout: Layout) {
        if self.reserve.holds(block) {
            // Any but the newest block stays unused from now on, which the reserve's size bounds.
            self.reserve.resize(block, layout.size(), 0);
        } else {
            // SAFETY: a large block outside the reserve came from the system allocator.
            unsafe { System.dealloc(block, layout) }
        }
    }
}

// SAFETY: every block spans its size, rounded up to `STEP` unless it is the system allocator's. A small
// one is either in use or on the one list for its size, because the caller frees a block with the
// layout that it has. Only the reserve resizes a block in place across the line between small and large.
//
// Inlined, these three would be copied to every place that allocates, and make the module too large.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(list) = self.list_for(layout.size(), layout.align()) else {
            // SAFETY: the caller's promises are passed on.
            return unsafe { self.alloc_large(layout) };
        };
        let block = list.get();
        if block.is_null() {
            return self.cut(layout.size().next_multiple_of(STEP));
        }
        // SAFETY: `dealloc` wrote this address, and nobody has had the block since.
        list.set(unsafe { block.cast::<*mut u8>().read() });
        block
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.list_for(layout.size(), layout.align()) {
            // SAFETY: the block is ours again, and is large and aligned enough for an address.
            Some(list) => unsafe { block.cast::<*mut u8>().write(list.replace(block)) },
            // SAFETY: with this layout it came from `alloc_large`.
            None => unsafe { self.dealloc_large(block, layout) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises a live block of the `old` layout, and a valid new size.
        unsafe {
            if self.reserve.holds(block) {
                if self.reserve.resize(block, old.size(), size) {
                    return block;
                }
            } else if self.list_for(old.size().min(size), old.align()).is_none() {
                return System.realloc(block, old, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, old.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, old.size().min(size));
                self.dealloc(block, old);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests;
