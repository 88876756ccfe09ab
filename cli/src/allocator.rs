//! The process's allocator.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

/// mimalloc for small blocks, and the system's allocator for large ones.
///
/// mimalloc gives each size of large block a region of its own, and the kernel clears a huge page
/// for each. In a run of a few milliseconds that is a tenth of the time and half of the memory.
pub struct BySize;

const LARGEST_SMALL: usize = 8 << 10;

/// Makes the system's allocator keep freed memory, where it would give it back at once and fault it
/// in again. glibc raises its thresholds for that to fit the largest block that it has seen freed.
pub fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
}

// SAFETY: a block always goes back to the allocator that made it, since its size decides and the
// caller passes the size that it was made with.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for BySize {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe {
            if layout.size() <= LARGEST_SMALL {
                MiMalloc.alloc(layout)
            } else {
                System.alloc(layout)
            }
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe {
            if layout.size() <= LARGEST_SMALL {
                MiMalloc.dealloc(block, layout)
            } else {
                System.dealloc(block, layout)
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        unsafe {
            if layout.size().min(new_size) > LARGEST_SMALL {
                return System.realloc(block, layout, new_size);
            }
            let new = self.alloc(Layout::from_size_align_unchecked(new_size, layout.align()));
            if !new.is_null() {
                new.copy_from_nonoverlapping(block, layout.size().min(new_size));
                self.dealloc(block, layout);
            }
            new
        }
    }
}
