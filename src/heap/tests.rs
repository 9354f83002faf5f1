use std::collections::BTreeSet;

use super::*;

fn bytes(size: usize) -> Layout {
    Layout::from_size_align(size, 1).unwrap()
}

/// Allocates, resizes and frees at random. Returns the addresses that small blocks had.
fn churn(heap: &Heap, seed: u64, steps: usize) -> BTreeSet<*mut u8> {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let (mut live, mut small_addresses) = (Vec::new(), BTreeSet::new());
    for _ in 0..steps {
        let (size, fill) = (rng.choice([1, 16, 17, 200, 1024, 1025, 3000]).unwrap(), rng.u8(..));
        let mut layout = Layout::from_size_align(size, rng.choice([1, 8, 64]).unwrap()).unwrap();
        // SAFETY: every block is used within its layout, and freed once.
        unsafe {
            let holds = |block, len, fill| {
                std::slice::from_raw_parts(block, len).iter().all(|&byte: &u8| byte == fill)
            };
            let block = if live.is_empty() || (live.len() < 100 && rng.bool()) {
                heap.alloc(layout)
            } else {
                // The newest block is the one that the reserve treats differently.
                let index = if rng.bool() { live.len() - 1 } else { rng.usize(..live.len()) };
                let (block, old, old_fill): (*mut u8, Layout, u8) = live.remove(index);
                assert!(holds(block, old.size(), old_fill), "seed {seed}");
                if rng.bool() {
                    heap.dealloc(block, old);
                    continue;
                }
                layout = Layout::from_size_align(size, old.align()).unwrap();
                let moved = heap.realloc(block, old, size);
                assert!(holds(moved, size.min(old.size()), old_fill), "seed {seed}");
                moved
            };
            assert!(block.addr().is_multiple_of(layout.align()), "seed {seed}");
            block.write_bytes(fill, size);
            live.push((block, layout, fill));
            small_addresses.extend(heap.list_for(size, layout.align()).map(|_| block));
        }
    }
    small_addresses
}

#[test]
fn blocks_are_aligned_and_keep_their_bytes_in_the_reserve_and_past_it() {
    for seed in 0..20 {
        let heap = Heap::new();
        let addresses = churn(&heap, seed, 3_000);
        assert!(addresses.iter().any(|&block| heap.reserve.holds(block)));
        assert!(heap.reserve.take(3000).is_none(), "seed {seed} did not use the reserve up");
    }
}

#[test]
fn small_blocks_are_used_again() {
    let addresses = churn(&Heap::new(), 1, 50_000).len();
    assert!(addresses <= 4 * 100, "{addresses}");
}

#[test]
fn the_newest_block_grows_in_place_and_gives_its_room_back() {
    let heap = Heap::new();
    // SAFETY: each block is live, with the layout that is given.
    unsafe {
        let block = heap.alloc(bytes(10));
        assert_eq!(heap.realloc(block, bytes(10), 5000), block);
        assert_eq!(heap.realloc(block, bytes(5000), 20), block);
        let next = heap.alloc(bytes(2000));
        assert_eq!(next, block.add(2 * STEP));
        heap.dealloc(next, bytes(2000));
        assert_eq!(heap.alloc(bytes(3000)), next);
        assert_ne!(heap.realloc(block, bytes(20), 40), block);
    }
}

#[test]
fn a_block_that_outgrows_the_reserve_moves_out_whole() {
    let (heap, size) = (Heap::new(), reserve::SIZE);
    // SAFETY: each block is live, with the layout that is given.
    unsafe {
        let block = heap.alloc(bytes(size));
        assert!(heap.reserve.holds(block.add(size - 1)) && !heap.reserve.holds(block.add(size)));
        block.write_bytes(7, size);
        let moved = heap.realloc(block, bytes(size), size + 1);
        assert!(!heap.reserve.holds(moved));
        assert_eq!(std::slice::from_raw_parts(moved, size), vec![7; size]);
        heap.dealloc(moved, bytes(size + 1));
        assert_eq!(heap.alloc(bytes(size)), block);
    }
}
