//! The sort of Ruby 4.0's `sort_by` for keys that are all integers or all floats.
//!
//! It is not stable, and code can see the order of equal keys. So this is the same algorithm:
//! Hoare's partition around the median of three, and insertion for short runs.

const SHORT_RUN: usize = 16;

/// Sorts `items` by their keys. `None` if the pivots were so poor that Ruby changes to a heapsort.
pub(super) fn quicksort<K: PartialOrd + Copy, T>(items: &mut [(K, T)]) -> Option<()> {
    if items.is_sorted_by(|a, b| a.0 <= b.0) {
        return Some(());
    }
    partition(items, 2 * items.len().ilog2())
}

fn partition<K: PartialOrd + Copy, T>(items: &mut [(K, T)], depth: u32) -> Option<()> {
    if items.len() <= SHORT_RUN {
        for end in 1..items.len() {
            let place = items[..end].partition_point(|earlier| earlier.0 <= items[end].0);
            items[place..=end].rotate_right(1);
        }
        return Some(());
    }
    let (first, middle, last) = (items[0].0, items[items.len() / 2].0, items[items.len() - 1].0);
    let (low, high) = if first < middle { (first, middle) } else { (middle, first) };
    let pivot = if last < low {
        low
    } else if high < last {
        high
    } else {
        last
    };
    // What lies before `start` is not above the pivot, and what lies from `end` on is not below.
    let (mut start, mut end) = (0, items.len());
    while start < end {
        start += items[start..].iter().position(|item| item.0 >= pivot)?;
        end = items[..end].iter().rposition(|item| item.0 <= pivot)? + 1;
        if start < end {
            items.swap(start, end - 1);
            (start, end) = (start + 1, end - 1);
        }
    }
    let depth = depth.checked_sub(1)?;
    partition(&mut items[end..], depth)?;
    partition(&mut items[..start], depth)
}
