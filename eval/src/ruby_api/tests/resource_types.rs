use super::compile;

const THING: (&str, &str) = (
    "lib/puppet/type/thing.rb",
    "Puppet::Type.newtype(:thing) do
       ensurable
       newparam(:path) { isnamevar; munge { raise 'only on the agent' } }
       newproperty(:size) { defaultto 1 }
       newparam(:apt) if Facter.value('os.family') == 'Debian'
     end",
);

fn outcome(manifest: &str, files: &[(&str, &str)]) -> &'static str {
    compile(manifest, files).map_or_else(|error| error.code.as_str(), |_| "compiles")
}

#[test]
fn a_type_file_declares_attributes_and_identity() {
    assert_eq!(
        outcome("thing { a: ensure => present, size => 2, apt => true }", &[THING]),
        "compiles"
    );
    assert_eq!(outcome("thing { a: colour => red }", &[THING]), "unknown-parameter");
    assert_eq!(outcome("thing { a: ; b: path => a }", &[THING]), "duplicate-declaration");
}

#[test]
fn provider_is_an_attribute_only_of_a_type_that_has_one() {
    let provider = ("lib/puppet/provider/thing/x.rb", "Puppet::Type.type(:thing).provide(:x) { }");
    assert_eq!(outcome("thing { a: provider => x }", &[THING]), "unknown-parameter");
    assert_eq!(outcome("thing { a: provider => x }", &[THING, provider]), "compiles");
    let with = |text| outcome("thing { a: provider => x }", &[THING, (provider.0, text)]);
    assert_eq!(with("Puppet::Type.type(:thing).send(:provide, :x) { }"), "compiles");
    assert_eq!(with("# Puppet::Type.type(:thing).provide(:x) { }"), "unknown-parameter");
    assert_eq!(with("require 'a_gem'; Puppet::Type.type(:thing).provide(:x)"), "unsupported");
}

#[test]
fn a_type_file_has_no_compile() {
    let file = (THING.0, "Puppet.lookup(:global_scope)['x']");
    let fault = super::fault("thing { a: }", &[file]);
    assert!(fault.contains("of a compile where none runs"), "{fault}");
}

#[test]
fn a_type_extends_another_only_in_a_compile_that_uses_it() {
    let child = "Puppet::Type.type(:thing).newparam(:extra)\nPuppet::Type.newtype(:child) { newparam(:name) }";
    let manifest = "if $trusted['certname'] == 'with' { child { c: } } thing { a: extra => 1 }";
    let environment = super::open(manifest, &[THING, ("lib/puppet/type/child.rb", child)]);
    let compiles = |name| environment.compile(&crate::node::Node::new(name)).result.is_ok();
    assert_eq!(["with", "without"].map(compiles), [true, false]);
}

#[test]
fn title_patterns_give_attributes() {
    let port = r"Puppet::Type.newtype(:port) do
          newparam(:number, namevar: true)
          newparam(:protocol, namevar: true)
          def self.title_patterns = [[%r{(\d+)/(\w+)}, [[:number], [:protocol, ->(text) { text.downcase }]]]]
        end";
    let route = "Puppet::ResourceApi.register_type(name: 'route',
          title_patterns: [{ pattern: /(?<net>.+) via (?<gateway>.+)/ }],
          attributes: { net: { behaviour: :namevar }, gateway: { behaviour: :namevar } })";
    let files = [("lib/puppet/type/port.rb", port), ("lib/puppet/type/route.rb", route)];
    let catalog = compile("port { '80/TCP': } route { 'a via b': }", &files).unwrap();
    let get = |kind, title, name| {
        catalog.resource(kind, title).unwrap().parameter(name).unwrap().to_string()
    };
    assert_eq!(
        [get("Port", "80/TCP", "protocol"), get("Route", "a via b", "gateway")],
        ["tcp", "b"]
    );
}

#[test]
fn a_type_file_can_name_the_agents_classes() {
    let key = "Puppet::Type.newtype(:key) do
          newparam(:name) { include Puppet::Util::SymbolicFileMode }
          newparam(:source, parent: Puppet::Type::File::ParameterSource)
          newproperty(:mode, parent: Puppet::Type.type(:file).attrclass(:mode))
        end
        Puppet::Type.type(:key).provide(:own, parent: Puppet::Type.type(:thing).provider(:base)) { }";
    let files = [THING, ("lib/puppet/type/key.rb", key)];
    assert_eq!(outcome("key { a: source => b, mode => c, provider => own }", &files), "compiles");
}

#[test]
fn a_provider_in_the_file_of_its_type_has_its_parent() {
    let file = "class Base < Puppet::Provider; def self.kind = resource_type.name; end
        type = Puppet::Type.newtype(:thing) { newparam(:name) }
        type.newparam(type.provide(:one, parent: Base) {}.kind)";
    compile("thing { a: thing => 1 }", &[("lib/puppet/type/thing.rb", file)]).unwrap();
}
