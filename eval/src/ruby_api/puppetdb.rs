//! `Puppet::Util::Puppetdb`, through which modules reach PuppetDB without `puppetdb_query`.

use bunraku_ruby::native::{Library, NativeClass};

use super::ScopeHandle;
use super::errors::ERROR;
use super::util::delegate;

pub(super) static CLASSES: &[&NativeClass] = &[&PUPPETDB, &NOT_FOUND];

static CLIENT: Library = Library::new("puppet/util/puppetdb", &[include_str!("puppetdb.rb")]);

static PUPPETDB: NativeClass = NativeClass::module("Puppet::Util::Puppetdb")
    .functions(&[&PUPPETDB_FUNCTIONS.methods])
    .constants(&[("Http", |vm| CLIENT.module(vm, &PUPPETDB, "Http"))])
    .incomplete();
static NOT_FOUND: NativeClass = NativeClass::class("Puppet::Util::Puppetdb::NotFoundError", &ERROR);

bound! {
    static PUPPETDB_FUNCTIONS;
    "config" (0) => |bridge, _, _| {
        delegate(&mut bridge.vm(), "Puppet::Util::Puppetdb::Http", "config", &[])
    },
    "query_puppetdb" (1) => |bridge, _, args| {
        let mut query = [bridge.adopt(&args[0])?];
        let function = bunraku_functions::find("puppetdb_query", bridge.code.dialect());
        let function = function.ok_or_else(|| bridge.heap.unsupported("PuppetDB in this dialect"))?;
        let rows =
            bridge.in_puppet(|compile| compile.call_builtin(ScopeHandle::TOP, function, &mut query))?;
        bridge.to_ruby(&rows)
    },
}
