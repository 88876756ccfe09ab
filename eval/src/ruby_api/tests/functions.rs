use super::{fault, node, open, show};

const FILE: &str = "lib/puppet/functions/m/f.rb";

fn modern(body: &str) -> String {
    format!(
        "Puppet::Functions.create_function(:'m::f', Puppet::Functions::InternalFunction) do\n{body}\nend"
    )
}

const OVERLOADED: &str = "
    local_types { type 'Tree = Array[Variant[Integer, Tree]]' }
    dispatch(:tree) { param 'Tree', :tree; return_type 'Integer' }
    dispatch(:named) { scope_param; param 'String', :name; optional_block_param 'Callable[1, 1]', :block }
    argument_mismatch(:refuse) { param 'Float', :number }
    def tree(tree) = tree.flatten.sum
    def named(scope, name) = block_given? ? yield(scope[name]) : scope[name]
    def refuse(number) = \"cannot take #{number}\"";

#[test]
fn a_call_takes_the_first_signature_that_fits() {
    let code = "[m::f([1, [2]]), m::f(role), m::f(role) |$x| { $x.upcase }]";
    assert_eq!(show(code, &[(FILE, &modern(OVERLOADED))]), "[3, web, WEB]");
}

#[test]
fn a_function_can_put_its_own_call_before_dispatch() {
    let body = "dispatch(:f) { param 'Any', :scope; param 'String', :name }
        def call(scope, *args) = self.class.dispatcher.dispatch(self, scope, [scope] + args)
        def f(scope, name) = scope[name]";
    assert_eq!(show("with(7) |$x| { m::f(x) }", &[(FILE, &modern(body))]), "7");
}

#[test]
fn a_change_to_an_argument_reaches_the_variable() {
    let code = r#"$text = "a${role}" $other = "b${role}" $list = [1] m::f($text, $list); [$text, $other, $list]"#;
    let body = "def f(text, list) = [text.upcase!, list.push(2)]";
    assert_eq!(show(code, &[(FILE, &modern(body))]), "[AWEB, bweb, [1, 2]]");
}

#[test]
fn state_lasts_for_one_compile() {
    let environment = open("", &[(FILE, &modern("def f = @calls = (@calls || 0) + 1"))]);
    for _ in 0..2 {
        assert_eq!(
            environment.evaluate(&node(), "[m::f(), m::f()]").result.unwrap().to_string(),
            "[1, 2]"
        );
    }
}

#[test]
fn rich_values_come_back_as_they_went() {
    let code = "$values = [Sensitive(a), /b/, File[c], Integer[1], Timespan(1), SemVer('1.0.0'), Binary('YQ=='), Deferred(f), URI('http://a/'), default]
        m::f($values) == $values";
    assert_eq!(show(code, &[(FILE, &modern("def f(values) = values.map(&:itself)"))]), "true");
}

#[test]
fn legacy_functions_get_copies_and_an_empty_string_for_undef() {
    let old = "Puppet::Parser::Functions.newfunction(:old, type: :rvalue) { |args| args[1] << 2; args.inspect }";
    let code = "$list = [undef]; [old(undef, $list, /a/), $list.length]";
    assert_eq!(
        show(code, &[("lib/puppet/parser/functions/old.rb", old)]),
        r#"[["", [nil, 2], "/a/"], 1]"#
    );
}

#[test]
fn a_stub_replaces_a_function_for_ruby_too() {
    let stub = ("../../stubs/md5.pp", "function md5($text) { 'stubbed' }");
    let code = r#"inline_template('<%= scope.function_md5(["a"]) %> <%= scope.call_function("md5", ["a"]) %>')"#;
    assert_eq!(show(code, &[stub]), "stubbed stubbed");
}

#[test]
fn a_data_type_runs_its_own_class() {
    let declaration = "Puppet::DataTypes.create_type('M::User') do
          interface 'attributes => { name => String }, functions => { greet => Callable[[String], String] }'
          load_file 'puppet_x/user'
          implementation_class PuppetX::User
        end";
    let class = "class PuppetX::User
          attr_reader :name
          def initialize(name) = @name = name.strip
          def greet(word) = [word, name].join(' ')
        end";
    let files = [("lib/puppet/datatypes/m/user.rb", declaration), ("lib/puppet_x/user.rb", class)];
    assert_eq!(show("$user = M::User(' a '); [$user.name, $user.greet(hi)]", &files), "[a, hi a]");
}

#[test]
fn faults_name_their_cause() {
    let faults = [
        ("m::f([1, [a]])", OVERLOADED),
        ("m::f()", OVERLOADED),
        ("m::f(1.5)", OVERLOADED),
        ("m::f()", "def f = raise(Puppet::ParseError, 'not today')"),
        ("m::f()", "def f = require('some_gem')"),
        ("m::f()", "def f = [].tap { |list| list << list }"),
        ("m::f()", "def other = 1"),
        ("m::f() || {\n fail(inside) }", "dispatch(:f) { block_param }\ndef f = yield"),
    ];
    insta::assert_snapshot!(
        faults.map(|(call, body)| fault(call, &[(FILE, &modern(body))])).join("\n\n")
    );
}
