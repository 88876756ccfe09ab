//! Carrying catalogs over from one state of the code to the next.

use crate::NodeCompiler;

impl NodeCompiler<'_> {
    /// Takes from `earlier` the stored catalogs of the nodes that `is_same` vouches for, so that a
    /// query need not compile them again. Those that rest on answers are left, and settle anew.
    pub fn inherit(&self, earlier: &NodeCompiler, is_same: impl Fn(&str) -> bool) {
        let (Some(own), Some(earlier)) = (&self.puppetdb, &earlier.puppetdb) else { return };
        let members = earlier.members.lock();
        let kept = members.iter().filter(|(name, it)| it.reads.is_none() && is_same(name));
        own.members.lock().extend(kept.map(|(name, member)| (name.clone(), member.clone())));
    }
}
