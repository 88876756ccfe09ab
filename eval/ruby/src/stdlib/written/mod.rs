//! Libraries that are written in Ruby, because modules subclass them, patch them or hand them
//! their own objects. One runs when code first requires it or names its module.

use crate::native::Library;
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[&MODULES, &PROCESS_IDS];

static DEEP_MERGE: Library = Library::new("deep_merge/core", &[include_str!("deep_merge.rb")]);
static HASH_MERGING: Library =
    Library::new("deep_merge", &["::Hash.include(::DeepMerge::DeepMergeHash)"]);
static ETC: Library = Library::new("etc", &[include_str!("etc.rb")]);
static FIND: Library = Library::new("find", &[include_str!("find.rb")]);
static NET: Library =
    Library::new("net/http", &[include_str!("net/messages.rb"), include_str!("net/http.rb")]);
static OPEN_URI: Library = Library::new("open-uri", &[include_str!("net/open_uri.rb")]);
static RACC: Library = Library::new("racc/parser", &[include_str!("racc.rb")]);
static REXML: Library = Library::new(
    "rexml",
    &[
        include_str!("rexml/nodes.rb"),
        include_str!("rexml/attributes.rb"),
        include_str!("rexml/element.rb"),
        include_str!("rexml/document.rb"),
        include_str!("rexml/formatters.rb"),
        include_str!("rexml/xpath.rb"),
    ],
);

static MODULES: NativeClass = NativeClass::reopen(&OBJECT).constants(&[
    ("DeepMerge", |vm| DEEP_MERGE.module(vm, &OBJECT, "DeepMerge")),
    ("Etc", |vm| ETC.module(vm, &OBJECT, "Etc")),
    ("Find", |vm| FIND.module(vm, &OBJECT, "Find")),
    ("Net", |vm| NET.module(vm, &OBJECT, "Net")),
    ("OpenURI", |vm| OPEN_URI.module(vm, &OBJECT, "OpenURI")),
    ("Racc", |vm| RACC.module(vm, &OBJECT, "Racc")),
    ("REXML", |vm| REXML.module(vm, &OBJECT, "REXML")),
]);

static PROCESS_IDS: NativeClass =
    NativeClass::reopen(&crate::core::runtime::PROCESS).class_methods(&[&IDS]);

methods! {
    static IDS for Value;
    "uid" | "euid" (0) => |vm, _, _| own_id(vm, "OWN_USER"),
    "gid" | "egid" (0) => |vm, _, _| own_id(vm, "OWN_GROUP"),
}

/// The number of the user or the group that the code runs as.
pub(super) fn own_id(vm: &mut Vm<'_>, name: &str) -> Result {
    let etc = vm.constant(&OBJECT, "Etc")?;
    vm.call(&etc, "const_get", &[name.into()])
}

/// Answers `require feature`, if it names one of these libraries.
pub(crate) fn require(vm: &mut Vm<'_>, feature: &str) -> Result<Option<bool>> {
    // Most only define their module, which can wait until code names it.
    match feature {
        "deep_merge" | "deep_merge/deep_merge_hash" => HASH_MERGING.load(vm).map(Some),
        "open-uri" => OPEN_URI.load(vm).map(Some),
        "deep_merge/core" | "racc/parser" => Ok(Some(false)),
        _ if feature.starts_with("rexml/") => Ok(Some(false)),
        _ => Ok(None),
    }
}
