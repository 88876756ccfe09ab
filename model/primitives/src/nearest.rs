//! Guessing what a misspelt word meant.

/// The candidate closest to `wrong`, if it is close enough to be a slip of the hand.
pub fn nearest<S: AsRef<str>>(wrong: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let allowed = (wrong.len() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|word| {
            word.as_ref() != wrong && word.as_ref().len().abs_diff(wrong.len()) <= allowed
        })
        .map(|word| (strsim::osa_distance(wrong, word.as_ref()), word))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, word)| word)
}
