use super::{compile, show};

/// What Ruby code gives in a template, once `manifest` has run.
fn after(manifest: &str, ruby: &str) -> String {
    let code = format!("{manifest}\nnotify {{ r: message => template('m/t.erb') }}");
    let template = format!("<%= ({ruby}).inspect %>");
    let catalog = compile(&code, &[("templates/t.erb", &template)]).unwrap();
    catalog.resource("Notify", "r").unwrap().parameter("message").unwrap().to_string()
}

#[test]
fn the_parts_of_a_compile_keep_their_identity() {
    let parts =
        "[scope.catalog, scope.compiler, scope.environment, scope.compiler.node, scope.resource]";
    assert_eq!(after("", &format!("{parts}.zip({parts}).all? {{ |a, b| a.equal?(b) }}")), "true");
    let keep = "scope.catalog.instance_variable_set(:@kept, 1); scope.catalog.instance_variable_get(:@kept)";
    assert_eq!(after("", keep), "1");
}

#[test]
fn attributes_and_defaults_are_objects_with_values() {
    let manifest = "file { '/a': owner => o } Exec { path => '/bin' }";
    let attributes = "scope.findresource('File[/a]').parameters.transform_values(&:value)";
    assert_eq!(after(manifest, attributes), r#"{:owner=>"o"}"#);
    assert_eq!(after(manifest, "scope.lookupdefaults('Exec')[:path].value"), r#""/bin""#);
}

#[test]
fn a_class_shows_its_parameters_and_variables() {
    let manifest = "class c($a, $b = 2) { $c = 3 } class { c: a => 1 }";
    let class = "scope.environment.known_resource_types.hostclass('c')";
    assert_eq!(
        after(manifest, &format!("{class}.arguments.transform_values(&:nil?)")),
        r#"{"a"=>true, "b"=>false}"#
    );
    assert_eq!(
        after(manifest, &format!("scope.class_scope({class}).to_hash(false).keys.join(' ')")),
        r#""module_name caller_module_name title name a b c""#
    );
}

#[test]
fn a_removed_resource_is_gone_for_collectors_and_can_be_declared_again() {
    let remove = "Puppet::Parser::Functions.newfunction(:remove) { |args| catalog.remove_resource(findresource(args[0])) }";
    let manifest = "define d { fail(never) } d { x: } D <| |> remove('D[x]')
        file { a: path => '/a' } remove('File[a]') file { '/a': }";
    let catalog = compile(manifest, &[("lib/puppet/parser/functions/remove.rb", remove)]).unwrap();
    let is_there = |(kind, title)| catalog.resource(kind, title).is_some();
    assert_eq!([("D", "x"), ("File", "a"), ("File", "/a")].map(is_there), [false, false, true]);
}

#[test]
fn call_function_spreads_whatever_it_is_given() {
    let calls = "<%= scope.call_function('upcase', 'a') %> <%= scope.call_function('flatten', { 1 => 2 }) %> <%= scope.call_function('flatten', nil) %>";
    assert_eq!(show("template('m/t.erb')", &[("templates/t.erb", calls)]), "A [1, 2] []");
}

#[test]
fn a_legacy_file_can_define_further_functions() {
    let both = "module Puppet::Parser::Functions
        newfunction(:'m::inner', type: :rvalue) { |args| args[0] * 2 }
        newfunction(:outer, type: :rvalue) { |args| call_function('m::inner', args) }
      end";
    let files = [("lib/puppet/parser/functions/outer.rb", both)];
    assert_eq!(show("[outer(a), m::inner(b)]", &files), "[aa, bb]");
    assert_eq!(compile("m::inner(b)", &files).unwrap_err().code, "unknown-function");
}

#[test]
fn a_function_can_render_with_its_own_wrapper() {
    let render = "Puppet::Parser::Functions.newfunction(:render, type: :rvalue) do |args|
        wrapper = Puppet::Parser::TemplateWrapper.new(self)
        wrapper.instance_variable_set(:@extra, 1)
        wrapper.instance_variable_set(:@role, 'hidden')
        wrapper.file = args[0]
        [wrapper.result, wrapper.result('<%= @extra + 1 %>')]
      end";
    let files = [
        ("lib/puppet/parser/functions/render.rb", render),
        ("templates/t.erb", "<%= @role %><%= @extra %>"),
    ];
    assert_eq!(show("render('m/t.erb')", &files), "[web1, 2]");
}

#[test]
fn what_is_not_known_is_unsupported() {
    for ruby in [
        "Puppet::Parser::Scope.new(scope.compiler)",
        "Puppet::Type.type(:file).validproperties",
        "Puppet::Type.type(:package).provider(:apt)",
        "Concurrent",
    ] {
        let template = format!("<%= ({ruby}) rescue 0 %>");
        let error = compile("template('m/t.erb')", &[("templates/t.erb", &template)]).unwrap_err();
        assert_eq!(error.code, "unsupported", "{ruby}");
    }
}
