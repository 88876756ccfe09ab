//! Ruby code that replaces Puppet's methods or changes its settings.

use super::compile;

/// The `noop` of each `Notify`, after `hook()` has run `body`, or the code of the error.
fn outcome(manifest: &str, body: &str) -> String {
    let function = format!(
        "Puppet::Functions.create_function(:hook, Puppet::Functions::InternalFunction) do
           dispatch(:run) {{ scope_param }}
           def run(scope) = ({body}; nil)
         end"
    );
    let files = [("lib/puppet/functions/hook.rb", &*function)];
    let catalog = match compile(manifest, &files) {
        Ok(catalog) => catalog,
        Err(error) => return error.code.as_str().to_owned(),
    };
    let notices = catalog.resources.iter().filter(|it| it.type_name.as_str() == "Notify");
    let noops = notices.map(|it| it.parameter("noop").map_or("-".to_owned(), ToString::to_string));
    noops.collect::<Vec<_>>().join(" ")
}

const CLASSES: &str = "class inner { notify { below: ; own: noop => false } }
    class outer { notify { before: } hook() notify { after: } include inner }
    include outer notify { outside: }";
const NOOP: &str = "Puppet::Parser::Resource::Param.new(name: :noop, value: true)";

#[test]
fn a_scope_can_decide_its_defaults() {
    for body in [
        format!("def scope.lookupdefaults(type) = super.merge(noop: {NOOP})"),
        format!("scope.extend(Module.new {{ def lookupdefaults(_) = super.merge(noop: {NOOP}) }})"),
        format!("scope.define_settings('Notify', {NOOP})"),
        format!("scope.instance_variable_get(:@defaults)['Notify'][:noop] = {NOOP}"),
    ] {
        assert_eq!(outcome(CLASSES, &body), "- true true false -", "{body}");
    }
    let all = format!("def lookupdefaults(_) = super.merge(noop: {NOOP})");
    let body = format!("Puppet::Parser::Scope.prepend(Module.new {{ {all} }})");
    assert_eq!(outcome(CLASSES, &body), "- true true false true");
}

#[test]
fn other_overrides_are_refused() {
    for body in [
        "c = scope.catalog; def c.add_resource(*) = nil",
        "scope.compiler.singleton_class.send(:undef_method, :finish)",
        "m = Module.new; scope.extend(m); m.define_method(:setvar) { |*| }",
        "Puppet::Parser::Resource.class_eval { alias_method :tag, :tagged? }",
        "Puppet::Util::Package.define_singleton_method(:versioncmp) { |*| 0 } rescue nil",
        "String.class_eval { def upcase = self }",
    ] {
        assert_eq!(outcome(CLASSES, body), "unsupported", "{body}");
    }
    let added = "def scope.new_helper = 1; String.class_eval { def shout = upcase }";
    assert_eq!(outcome(CLASSES, added), "- - - false -");
}

#[test]
fn a_setting_changes_for_the_rest_of_the_compile() {
    let manifest = "hook() notify { n: noop => $unknown }";
    assert_eq!(outcome(manifest, "1"), "unknown-variable");
    assert_eq!(outcome(manifest, "Puppet[:strict] = :off; Puppet[:strict_variables] = false"), "-");
    assert_eq!(outcome(manifest, "Puppet[:storeconfigs] = true"), "unsupported");
}
