//! Selection by a comparison that may fail or contradict itself.
//!
//! Ruby code can see the order of equal elements, so this follows the algorithm that MRI uses.

use std::cmp::Ordering;

/// The `count` least of `0..len`, in no particular order. Among equals it picks those that MRI's
/// `min(n)` picks.
pub(super) fn least<E>(
    len: usize,
    count: usize,
    compare: &mut impl FnMut(usize, usize) -> Result<Ordering, E>,
) -> Result<Vec<usize>, E> {
    let mut kept = Vec::new();
    if count == 0 {
        return Ok(kept);
    }
    let mut bound = None;
    for candidate in 0..len {
        if let Some(bound) = bound
            && compare(candidate, bound)?.is_ge()
        {
            continue;
        }
        kept.push(candidate);
        if kept.len() == count.saturating_mul(4) {
            bound = Some(keep_least(&mut kept, count, compare)?);
        }
    }
    if kept.len() > count {
        keep_least(&mut kept, count, compare)?;
    }
    Ok(kept)
}

/// Cuts `items` down to the `count` least by quickselect, and returns the last pivot.
fn keep_least<E>(
    items: &mut Vec<usize>,
    count: usize,
    compare: &mut impl FnMut(usize, usize) -> Result<Ordering, E>,
) -> Result<usize, E> {
    let mut window = 0..items.len();
    loop {
        let last = window.end - 1;
        items.swap(window.start + (last - window.start) / 2, last);
        let pivot = items[last];
        // The window becomes: less than the pivot, greater, not seen yet, equal.
        let (mut less_end, mut next, mut equal_start) = (window.start, window.start, last);
        while next < equal_start {
            match compare(items[next], pivot)? {
                Ordering::Equal => {
                    equal_start -= 1;
                    items.swap(next, equal_start);
                }
                Ordering::Less => {
                    items.swap(next, less_end);
                    less_end += 1;
                    next += 1;
                }
                Ordering::Greater => next += 1,
            }
        }
        let equal_end = less_end + window.end - equal_start;
        for (low, high) in
            (less_end..).zip((equal_start..window.end).rev()).take_while(|(low, high)| low < high)
        {
            items.swap(low, high);
        }
        if count < less_end {
            window.end = less_end;
        } else if count > equal_end {
            window.start = equal_end;
        } else {
            items.truncate(count);
            return Ok(pivot);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comparison_that_contradicts_itself_loses_no_element() {
        let mut answers = [Ordering::Less, Ordering::Greater, Ordering::Greater, Ordering::Equal]
            .into_iter()
            .cycle();
        let mut compare = |_, _| answers.next().ok_or(());
        assert_eq!(least(100, 7, &mut compare).unwrap().len(), 7);
    }
}
