//! The memory that one compile holds, counted by the allocator.
//!
//! A compile runs on one thread, so what that thread allocates and has not freed is the compile's.

use std::alloc::{GlobalAlloc, Layout};

use bunraku_primitives::allowance::record;

/// An allocator that lets compiles keep to [`Budget::memory`](super::Budget::memory).
///
/// ```
/// use std::alloc::System;
///
/// use bunraku_eval::limits::Metered;
///
/// #[global_allocator]
/// static ALLOCATOR: Metered<System> = Metered(System);
/// ```
#[derive(Debug)]
pub struct Metered<A>(pub A);

// SAFETY: each method hands its arguments and its result on unchanged, and counting cannot
// allocate or unwind.
#[allow(unsafe_code)]
unsafe impl<A: GlobalAlloc> GlobalAlloc for Metered<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        record(layout.size(), new_size);
        unsafe { self.0.realloc(block, layout, new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(layout.size(), 0);
        unsafe { self.0.dealloc(block, layout) }
    }
}
