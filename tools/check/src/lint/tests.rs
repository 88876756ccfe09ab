//! Each rule's examples, the page that shows them, and the cases that examples leave out.

use std::fmt::Write;
use std::sync::Arc;

use bunraku_eval::host::Memory;
use bunraku_eval::{Environment, Options};
use bunraku_model::{Dialect, Source};

use super::rule::{Fixes, Reads};
use super::rules::GROUPS;
use super::{Linter, RULES, Rule, Settings};
use crate::index::Index;
use crate::{FileKind, Target};

/// The module that the examples use.
const NTP: [(&str, &str); 4] = [
    ("manifests/client.pp", "class ntp::client (Ntp::Port $port = 123) {}"),
    ("manifests/peer.pp", "define ntp::peer (String $host, Ntp::Port $port = 123) {}"),
    ("templates/ntp.conf.epp", "<%- | Integer $drift = 0 | -%>"),
    ("types/port.pp", "type Ntp::Port = Integer[0, 65535]"),
];

const MANIFEST: &str = "modules/ntp/manifests/init.pp";
const DATA: &str = "data/common.yaml";

/// One rule, in an environment that has [`NTP`] and some further files.
struct Trial {
    linter: Linter,
    index: Index,
}

impl Trial {
    fn new(rules: &str, files: &[(&str, &str)]) -> Trial {
        let memory = Memory::new();
        NTP.iter()
            .for_each(|(path, text)| memory.write(&format!("/env/modules/ntp/{path}"), *text));
        for (path, text) in [("hiera.yaml", "version: 5"), (MANIFEST, "")].iter().chain(files) {
            memory.write(&format!("/env/{path}"), *text);
        }
        let environment = Environment::open(Arc::new(memory.host()), Options::new("/env")).unwrap();
        let mut settings = Settings::default();
        settings.set("only-checks", rules).unwrap();
        Trial { linter: Linter::new(settings, Dialect::default()), index: Index::of(&environment) }
    }

    fn file(path: &str, text: &str) -> (Target, Arc<Source>) {
        let path = format!("/env/{path}");
        (
            Target { kind: FileKind::of_given(&path), path: path.clone(), namespace: None },
            Source::file(path, text),
        )
    }

    /// The findings that are not ignored, without any syntax error.
    fn lint(&self, path: &str, text: &str) -> Vec<String> {
        let (target, source) = Trial::file(path, text);
        let findings = self.linter.lint(&target, &source, Some(&self.index));
        let open =
            findings.iter().filter(|it| it.ignored.is_none() && it.diagnostic.code != "syntax");
        open.map(|it| it.diagnostic.to_string().replace(&format!("{}:", target.path), "")).collect()
    }

    fn fix(&self, path: &str, text: &str) -> String {
        let (target, source) = Trial::file(path, text);
        self.linter.fix(&target, &source).source.text().to_owned()
    }
}

fn path_for(rule: &Rule) -> &'static str {
    if rule.reads == Reads::NamesInData { DATA } else { MANIFEST }
}

#[test]
fn each_rule_finds_its_bad_example_and_fixes_it_to_the_good_one() {
    let mut all = String::new();
    for rule in RULES.iter() {
        let (trial, path) = (Trial::new(rule.name, &[]), path_for(rule));
        let findings = trial.lint(path, rule.bad);
        assert!(!findings.is_empty(), "{} passes its bad example", rule.name);
        all.extend(findings.iter().map(|finding| format!("{finding}\n")));
        for line_break in ["\n", "\r\n"] {
            let [bad, good] = [rule.bad, rule.good].map(|text| text.replace('\n', line_break));
            assert_eq!(trial.lint(path, &bad), findings, "{}", rule.name);
            assert_eq!(trial.lint(path, &good), [""; 0], "{}", rule.name);
            let fixed = if rule.fixes == Fixes::Nothing { &bad } else { &good };
            if bad.contains('\n') || line_break == "\n" {
                assert_eq!(&trial.fix(path, &bad), fixed, "{}", rule.name);
            }
        }
    }
    insta::assert_snapshot!(all);
}

#[test]
fn the_page_is_current() {
    let mut page =
        "# Checks\n\nThese are the checks of [`bunraku lint`](lint.md). The examples of \
        names have this module installed:\n\n| File | Content |\n|---|---|\n"
            .to_owned();
    for (path, text) in NTP {
        writeln!(page, "| `ntp/{path}` | `{}` |", text.replace('|', "\\|")).unwrap();
    }
    for (title, rules) in GROUPS {
        writeln!(page, "\n## {title}").unwrap();
        for rule in rules {
            let mut traits = vec![
                if rule.level == bunraku_model::Level::Error { "Error" } else { "Warning" }
                    .to_owned(),
            ];
            traits.extend(rule.gem.map(|gem| format!("from `{gem}`")));
            traits.extend(rule.is_opt_in.then(|| "off by default".to_owned()));
            traits.extend((rule.fixes != Fixes::Nothing).then(|| "with fixes".to_owned()));
            let language = if path_for(rule) == DATA { "yaml" } else { "puppet" };
            let Rule { name, about, bad, good, .. } = rule;
            let [bad, good] = [bad, good].map(|text| text.strip_suffix('\n').unwrap_or(text));
            writeln!(page, "\n### {name}\n\n*{}.* {about}\n", traits.join(", ")).unwrap();
            writeln!(page, "```{language}\n# Found\n{bad}\n# Better\n{good}\n```").unwrap();
        }
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/checks.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, page).unwrap();
    } else {
        let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(stored == page, "docs/checks.md is stale: run with UPDATE_DOCS=1");
    }
}

#[test]
fn no_cut_or_gap_in_an_example_makes_a_rule_panic_or_a_fix_break_it() {
    let names: Vec<_> = RULES.iter().map(|rule| rule.name).collect();
    let trial = Trial::new(&names.join(","), &[]);
    let parses = |text: &str| bunraku_syntax::parse(text, Dialect::default()).errors.is_empty();
    let odd =
        "\u{feff}f(@(A), @(\"B\"))\n é\n |A\n ${[@(C)]\nx\nC\n} $b[0] é\n B\n/* é */ \"${a[ 1 ]}\"";
    for text in RULES.iter().map(|rule| rule.bad).chain([odd]) {
        for (at, char) in text.char_indices().step_by(if text == odd { 1 } else { 5 }) {
            for changed in
                [text[..at].to_owned(), [&text[..at], &text[at + char.len_utf8()..]].concat()]
            {
                trial.lint(MANIFEST, &changed);
                assert!(!parses(&changed) || parses(&trial.fix(MANIFEST, &changed)), "{changed}");
            }
        }
    }
}

#[test]
fn fixes_that_would_change_the_meaning_are_not_made() {
    for (rule, text) in [
        ("only_variable_string", "define a (Integer $n) { notice(\"${n}\") }"),
        ("only_variable_string", "define a (String $s) { [1].each |$s| { notice(\"${s}\") } }"),
        ("top_scope_facts", "notice($::site)"),
        ("variables_not_enclosed", "notice(\"$Name\")"),
        ("relative_classname_inclusion", "include ::node"),
        ("manifest_whitespace_closing_bracket_after", "$a = [1] [2].each |$b| {}"),
        ("manifest_whitespace_opening_brace_before", "if @(A)\nA\n{}"),
        ("star_comments", "f(/* a */ 1)"),
        ("ensure_first_param", "a { 'b':\n  c => 1,\n  ensure => 2, # why\n}"),
        ("strict_indent", "$a = @(A)\n      text\n      | A\n"),
        ("legacy_facts", "notice($::network_zone, $::interfaces, $h[\"$::fqdn\"])"),
    ] {
        let trial = Trial::new(rule, &[]);
        assert!(!trial.lint(MANIFEST, text).is_empty(), "{text}");
        assert_eq!(trial.fix(MANIFEST, text), text);
    }
}

#[test]
fn legacy_facts_are_fixed_in_each_kind_of_file() {
    let trial = Trial::new("legacy_facts", &[]);
    let host = "facts['networking']['hostname']";
    for (path, old, new) in [
        (
            "a.pp",
            "f(\"$::hostname[0] ${::hostname}\", $h[$::hostname])",
            "f(\"${#}[0] ${#}\", $h[$#])",
        ),
        (
            "a.pp",
            "f(\"${facts['hostname']}\", $::facts[hostname], $hostname)",
            "f(\"${#}\", $#, $hostname)",
        ),
        (
            "a.epp",
            "<%| $fqdn |%><%= $fqdn %> $::hostname <%= $hostname %>",
            "<%| $fqdn |%><%= $fqdn %> $::hostname <%= $# %>",
        ),
        (
            "a.erb",
            "é a@hostname <%# @hostname %><%= \"#{@hostname} @hostname\" -%>",
            "é a@hostname <%# @hostname %><%= \"#{@#} @hostname\" -%>",
        ),
        ("a.erb", "<%= scope['::hostname'] + @facts['hostname'] %>", "<%= @# + @# %>"),
        (
            "a.erb",
            "<% @id = 1 %><%= @id if defined?(@fqdn) %>",
            "<% @id = 1 %><%= @id if defined?(@fqdn) %>",
        ),
        ("hiera.yaml", ":hierarchy: ['%{fqdn}']", ":hierarchy: ['%{fqdn}']"),
        ("hiera.yaml", "version: 5\na: '%{id}'", "version: 5\na: '%{facts.identity.user}'"),
        (
            "hiera.yaml",
            "# %{::fqdn}\npath: '%{::osfamily}/%{facts.id}'",
            "# %{::fqdn}\npath: '%{facts.os.family}/%{facts.identity.user}'",
        ),
    ] {
        let new = ["{#", "$#", "@#"]
            .iter()
            .fold(new.to_owned(), |text, mark| text.replace(mark, &mark.replace('#', host)));
        assert_eq!(trial.fix(path, old), new);
    }
}

#[test]
fn control_comments_cover_a_line_or_a_stretch() {
    let trial = Trial::new("legacy_facts,double_quoted_strings", &[]);
    let lines = |path, text| -> Vec<_> {
        trial.lint(path, text).iter().map(|it| it.split(':').next().unwrap().to_owned()).collect()
    };
    let text = "f(\"a\") # lint:ignore:double_quoted_strings why\nf(\"b\")\n\
        # lint:ignore:legacy_facts lint:ignore:double_quoted_strings\n  # lint:ignore:other\n\
        f($::id)\n# lint:endignore\nf(\"c\")\n# lint:endignore\nf($::id)\n# lint:endignore";
    assert_eq!(lines(MANIFEST, text), ["2", "9", "10"]);
    assert_eq!(trial.fix(MANIFEST, text).matches('"').count(), 4);
    assert_eq!(lines("a.erb", "<%= @id %><%# lint:ignore:legacy_facts -%>\n<%= @id %>"), ["2"]);
    assert_eq!(lines(DATA, "a: '%{::id}'\nb: '%{::id}' # lint:ignore:legacy_facts"), ["1"]);
}

#[test]
fn names_are_reported_only_when_nothing_can_explain_them() {
    let rules: Vec<_> = RULES.iter().filter(|it| it.needs_index()).map(|it| it.name).collect();
    let other = |text| ("manifests/site.pp", text);
    // Each text has a finding, until the further file is there.
    for (path, text, further) in [
        (MANIFEST, "pick(1)", ("Puppetfile", "mod 'puppetlabs/stdlib', '9.0.0'")),
        (
            MANIFEST,
            "pick(1)",
            ("modules/ntp/metadata.json", r#"{"dependencies":[{"name":"a-b"}]}"#),
        ),
        (MANIFEST, "ntp::peer { 'a': }", other("Ntp::Peer { host => 'a' }")),
        (MANIFEST, "ntp::peer { 'a': }", other("Ntp::Peer <| |> { host => 'a' }")),
        (MANIFEST, "include ntp::extra", other("class ntp::extra {}")),
        (
            MANIFEST,
            "epp('ntp/ntp.conf', { drift => 'a' })",
            ("modules/ntp/templates/ntp.conf.epp", ""),
        ),
        (DATA, "ntp::client::a: 1", other("lookup({ name => 'ntp::client::a.b' })")),
        (DATA, "ntp::client::a: 1", ("modules/ntp/templates/a.erb", "<%= f('ntp::client::a') %>")),
        (DATA, "ntp::client::a: 1", other("lookup(\"ntp::${b}::a\")")),
        (DATA, "ntp::client::a: 1", ("data/b.yaml", "b: \"%{alias('ntp::client::a')}\"")),
        (
            DATA,
            "ntp::client::port: '1'",
            ("data/b.yaml", "lookup_options: {'^ntp::': {convert_to: Integer}}"),
        ),
    ] {
        assert_eq!(Trial::new(&rules.join(","), &[]).lint(path, text).len(), 1, "{text}");
        assert_eq!(Trial::new(&rules.join(","), &[further]).lint(path, text), [""; 0], "{text}");
    }
    let trial = Trial::new(&rules.join(","), &[]);
    for text in [
        "include apache  class { 'apt::x': a => Stdlib::Port }  template('apt/x', '/etc/x')",
        "if defined('ntp::extra') { include ntp::extra }  defined(Ntp::Gone['a'])",
        "ntp::peer { default: host => 'a'; 'b': port => undef, tag => c }  ntp::peer { 'c': * => $d }",
        "define own ($a = 1) {}  own { 'a': a => 2, name => 3 }",
    ] {
        assert_eq!(trial.lint(MANIFEST, text), [""; 0], "{text}");
    }
    assert_eq!(trial.lint(DATA, "ntp::client::port: \"%{alias('a')}\"\nother::a: 1"), [""; 0]);
}
