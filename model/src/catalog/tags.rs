//! The tags of a resource or a catalog.

use std::sync::Arc;

use bunraku_primitives::regex::Regex;
use bunraku_primitives::{allowance, split_first_segment};
use smallvec::SmallVec;
use smol_str::{SmolStr, StrExt};

/// A set of tags, in the order in which they were added.
///
/// Most of a resource's tags are those of its container, so all the resources of one container
/// share that part.
#[derive(Clone, Debug, Default)]
pub struct Tags {
    /// Those that are not among the shared ones.
    pub(super) own: SmallVec<[SmolStr; 2]>,
    pub(super) shared: Option<Arc<[SmolStr]>>,
}

impl Tags {
    /// Whether Puppet accepts `text` as a tag.
    pub fn is_valid(text: &str) -> bool {
        if !text.is_ascii() && !crate::Semantics::current().plain_tags {
            let pattern = Regex::new(r"\A[[:alnum:]_][[:alnum:]_:.-]*\Z");
            return pattern.and_then(|pattern| pattern.is_match(text)).unwrap_or(false);
        }
        let text = text.strip_suffix('\n').unwrap_or(text);
        let is_allowed =
            |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':' | b'.' | b'-');
        !text.is_empty() && !text.starts_with([':', '.', '-']) && text.bytes().all(is_allowed)
    }

    /// The tags that `text` stands for: itself in lower case and, if it is qualified, its segments.
    pub fn implied_by(text: &SmolStr) -> impl Iterator<Item = SmolStr> + use<> {
        let is_lower = text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        let tag = if is_lower { text.clone() } else { text.to_lowercase_smolstr() };
        let mut implied = SmallVec::<[SmolStr; 5]>::new();
        if split_first_segment(&tag).is_some() {
            let mut rest = tag.as_str();
            while let Some(shorter) = rest.strip_suffix("::") {
                rest = shorter;
            }
            while let Some((segment, after)) = split_first_segment(rest) {
                implied.push(segment.into());
                rest = after;
            }
            implied.push(rest.into());
        }
        std::iter::once(tag).chain(implied)
    }

    /// Adds the tags that `text` stands for. The caller has made sure that it is valid.
    pub fn add(&mut self, text: &SmolStr) {
        if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase() && byte != b':') {
            return self.insert(text.clone());
        }
        Tags::implied_by(text).for_each(|tag| self.insert(tag));
    }

    /// Adds exactly one tag.
    pub fn insert(&mut self, tag: SmolStr) {
        if !self.contains(&tag) {
            self.own.push(tag);
        }
    }

    /// Adds all of a container's tags, without copying them if possible.
    /// Gives false if the set is as it was.
    pub fn inherit(&mut self, container: &Arc<[SmolStr]>) -> bool {
        match &self.shared {
            None => {
                self.own.retain(|tag| !holds(container, tag));
                self.shared = Some(Arc::clone(container));
            }
            Some(shared) if Arc::ptr_eq(shared, container) => return false,
            Some(_) => {
                let before = self.own.len();
                container.iter().for_each(|tag| self.insert(tag.clone()));
                return self.own.len() > before;
            }
        }
        true
    }

    /// How many tags were added one by one.
    pub fn own_count(&self) -> usize {
        self.own.len()
    }

    /// Whether `tag`, in lower case, is in the set.
    pub fn contains(&self, tag: &str) -> bool {
        holds(&self.own, tag) || holds(self.shared(), tag)
    }

    /// Each tag, once.
    pub fn iter(&self) -> impl Iterator<Item = &SmolStr> {
        self.own.iter().chain(self.shared())
    }

    /// The tags that come from the container, whose other resources have the very same slice.
    pub fn shared(&self) -> &[SmolStr] {
        self.shared.as_deref().unwrap_or_default()
    }
}

#[inline]
fn holds(tags: &[SmolStr], wanted: &str) -> bool {
    allowance::spend_on_text(size_of_val(tags));
    // Tags of one length mostly differ in their last byte, which is quicker to see than the rest.
    let last = wanted.as_bytes().last();
    tags.iter()
        .any(|tag| tag.len() == wanted.len() && tag.as_bytes().last() == last && tag == wanted)
}

impl FromIterator<SmolStr> for Tags {
    /// Collects tags that are distinct and already in lower case.
    fn from_iter<I: IntoIterator<Item = SmolStr>>(tags: I) -> Tags {
        Tags { own: SmallVec::new(), shared: Some(tags.into_iter().collect()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_qualified_tag_brings_its_segments_and_none_stands_twice() {
        let mut tags = Tags::default();
        tags.add(&"Apache::Mod".into());
        tags.inherit(&Arc::from(["class".into(), "apache".into()]));
        tags.inherit(&Arc::from(["class".into(), "node".into()]));
        assert_eq!(
            tags.iter().collect::<Vec<_>>(),
            ["apache::mod", "mod", "node", "class", "apache"]
        );
    }

    #[test]
    fn paths_and_phrases_are_not_tags() {
        assert!(Tags::is_valid("é.x-1") && !Tags::is_valid("a²"));
        assert!(
            !Tags::is_valid("/etc")
                && !Tags::is_valid("a b")
                && !Tags::is_valid("-a")
                && !Tags::is_valid("")
        );
    }
}
