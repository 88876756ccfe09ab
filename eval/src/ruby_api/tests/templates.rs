use super::{compile, fault, show};

#[test]
fn expressions_give_what_they_give_in_puppet() {
    for line in include_str!("expressions.txt").lines().filter(|line| !line.starts_with('#')) {
        let (expression, expected) = line.split_once("  #=> ").unwrap();
        let template = format!("<%= ({expression}).inspect %>");
        assert_eq!(
            show("template('m/t.erb')", &[("templates/t.erb", &template)]),
            expected,
            "{expression}"
        );
    }
}

#[test]
fn variables_and_facts_are_instance_variables() {
    let code = "$u = undef [1].map |$x| { inline_template('<%= [@x, defined?(@u), @role, @with_dash] %>') }";
    assert_eq!(show(code, &[]), r#"[[1, nil, "web", 2]]"#);
    assert_eq!(show("inline_template('<%= (@os.clear rescue $!.class) %>')", &[]), "FrozenError");
}

#[test]
fn a_byte_order_mark_is_no_part_of_a_template() {
    assert_eq!(
        show("template('m/t.erb')", &[("templates/t.erb", "\u{feff}a<%= 1 %>\r\n")]),
        "a1\r\n"
    );
}

#[test]
fn a_change_reaches_the_variable_and_its_aliases() {
    let code = "$a = [1] $b = $a $h = {k => $a} inline_template('<% @a << 2 %>'); [$a, $b, $h]";
    assert_eq!(show(code, &[]), "[[1, 2], [1, 2], {k => [1, 2]}]");
}

#[test]
fn a_change_to_a_parameter_stays_in_its_class() {
    let manifest = "class c($a, $b) { $text = inline_template('<% @a << 2 %><%= @b %>') notify { inner: message => $text } }
        $list = [1]
        class { c: a => $list, b => $list }
        notify { outer: message => $list }";
    let catalog = compile(manifest, &[]).unwrap();
    let get = |kind, title, name| {
        catalog.resource(kind, title).unwrap().parameter(name).unwrap().to_string()
    };
    assert_eq!([get("Class", "C", "a"), get("Class", "C", "b")], ["[1, 2]", "[1]"]);
    assert_eq!(
        [get("Notify", "inner", "message"), get("Notify", "outer", "message")],
        ["[1]", "[1]"]
    );
}

#[test]
fn the_titles_of_one_body_share_a_parameter() {
    let manifest =
        "define d($p) { inline_template('<% @p << @title %>') } d { [a, b]: p => []; c: p => [] }";
    let catalog = compile(manifest, &[]).unwrap();
    let list = |title| catalog.resource("D", title).unwrap().parameter("p").unwrap().to_string();
    assert_eq!(["a", "b", "c"].map(list), ["[a, b]", "[a, b]", "[c]"]);
}

#[test]
fn a_large_value_that_was_changed_is_not_served_from_an_old_copy() {
    let code = "$a = 40.map |$i| { $i }
        $seen = ['<%= @a.size %>', '<% @a.pop %>', '<%= @a.size %>'].map |$text| { inline_template($text) }
        $seen + $a.length";
    assert_eq!(show(code, &[]), "[40, , 39, 39]");
}

#[test]
fn yaml_has_aliases_only_where_puppet_has_one_object() {
    let yaml = |code: &str| show(&format!("{code} inline_template('<%= @v.to_yaml %>')"), &[]);
    assert_eq!(yaml("$l = [1] $v = [$l, $l]"), "---\n- &1\n  - 1\n- *1\n");
    assert_eq!(yaml("$v = 2.map |$i| { [1] }"), "---\n- - 1\n- - 1\n");
}

#[test]
fn bytes_that_are_not_text_pass_through_whole() {
    let code =
        r#"$raw = inline_template('<%= "\xff\xfe" %>') inline_template('<%= @raw.bytes %>')"#;
    assert_eq!(show(code, &[]), "[255, 254]");
}

#[test]
fn faults_show_the_call_and_the_line_of_ruby() {
    let of = |text| fault("\n$x = template('m/t.erb')", &[("templates/t.erb", text)]);
    let texts = [
        "a\n<%= nil.upcase %>",
        "<% if %>",
        "<%= scope['nope'] %>",
        "<%= `id` rescue 1 %>",
        "<% scope.function_fail(['no']) %>",
    ];
    insta::assert_snapshot!(texts.map(of).join("\n\n"));
}
