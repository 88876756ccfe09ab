//! Sorting by a comparison that may fail or contradict itself.

use std::cmp::Ordering;

/// Sorts stably, asking for the same comparisons as the merge sort of the GNU C library, which
/// Ruby calls on Linux.
///
/// The standard library's sorts may panic if `compare` is no total order. After an error, some
/// items may stand in the place of others.
pub fn merge_sort<T: Clone, E>(
    items: &mut [T],
    compare: &mut impl FnMut(&T, &T) -> Result<Ordering, E>,
) -> Result<(), E> {
    sort_with(items, &mut Vec::with_capacity(items.len() / 2), compare)
}

fn sort_with<T: Clone, E>(
    items: &mut [T],
    left: &mut Vec<T>,
    compare: &mut impl FnMut(&T, &T) -> Result<Ordering, E>,
) -> Result<(), E> {
    if items.len() < 2 {
        return Ok(());
    }
    let middle = items.len() / 2;
    sort_with(&mut items[..middle], left, compare)?;
    sort_with(&mut items[middle..], left, compare)?;
    left.extend_from_slice(&items[..middle]);
    let (mut free, mut right) = (0, middle);
    for item in left.drain(..) {
        while right < items.len() && compare(&item, &items[right])?.is_gt() {
            items.swap(free, right);
            (free, right) = (free + 1, right + 1);
        }
        items[free] = item;
        free += 1;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::cmp::Ordering::{Equal, Greater, Less};

    use super::merge_sort;

    #[test]
    fn a_comparison_that_contradicts_itself_loses_no_element() {
        let mut answers = [Less, Greater, Greater, Equal].into_iter().cycle();
        let mut items: Vec<usize> = (0..100).collect();
        merge_sort(&mut items, &mut |_, _| answers.next().ok_or(())).unwrap();
        items.sort_unstable();
        assert!(items.into_iter().eq(0..100));
    }
}
