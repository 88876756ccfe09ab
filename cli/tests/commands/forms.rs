//! Files as people save them. Each gives Puppet's result, or an error that names the cause.

use crate::repo::{Repo, Run};

const SITE: &str = "include m
notify { [$a, $b, generate('/bin/x'), lookup(y), lookup(j)].join(' '): }
notify { [epp('m/t.epp'), template('m/t.erb'), file('m/t'), m::f()].join(' '): } # café
";
const HIERA: &str = "version: 5
hierarchy:
  - { name: café, path: all.yaml }
  - { name: json, path: all.json, data_hash: json_data }
";
const FUNCTION: &str = "Puppet::Functions.create_function(:'m::f') do\n  def f = 'café'\nend\n";
const METADATA: &str = r#"{"source": "", "author": "café", "version": "1.0.0", "license": "",
"dependencies": []}"#;

/// What becomes of a file that starts with UTF-8's byte-order mark.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Dropped,
    Warned,
    Refused,
}

const FILES: [(&str, &str, Mark); 14] = [
    ("manifests/site.pp", SITE, Mark::Refused),
    ("my modules/m/manifests/init.pp", "class m {\n} # café\n", Mark::Refused),
    ("my modules/m/templates/t.epp", "<% if true { -%>\ncafé<% } -%>\n", Mark::Refused),
    ("my modules/m/templates/t.erb", "<% if true -%>\ncafé<% end -%>\n", Mark::Dropped),
    ("my modules/m/files/t", "café", Mark::Dropped),
    ("my modules/m/lib/puppet/functions/m/f.rb", FUNCTION, Mark::Dropped),
    ("my modules/m/metadata.json", METADATA, Mark::Warned),
    ("environment.conf", "modulepath = my modules\n# café\n", Mark::Refused),
    ("hiera.yaml", HIERA, Mark::Warned),
    ("data/all.yaml", "y: café\n", Mark::Warned),
    ("data/all.json", "{\n\"j\": \"café\"\n}\n", Mark::Warned),
    ("fäcts.json", "{\n\"a\": \"café\"\n}\n", Mark::Dropped),
    ("answers.yaml", "commands:\n  /bin/x: café\n", Mark::Dropped),
    ("bunraku.toml", "fact.b = 'café'\n", Mark::Dropped),
];

fn compile_with(file: &str, bytes: impl AsRef<[u8]>) -> Run {
    let repo = Repo::new(&FILES.map(|(name, text, _)| (name, text)));
    repo.write(file, bytes);
    repo.run("compile --node a --facts fäcts.json --answers answers.yaml")
}

#[track_caller]
fn assert_as_clean(run: Run, file: &str) {
    assert_eq!(run.notes(), ["café café café café café", "café café café café"], "{file}");
}

#[test]
fn line_endings_change_nothing() {
    for (file, text, _) in FILES {
        assert_as_clean(compile_with(file, text.replace('\n', "\r\n")), file);
        assert_as_clean(compile_with(file, text.trim_end()), file);
    }
}

#[test]
fn a_byte_order_mark_is_dropped_or_named() {
    for (file, text, mark) in FILES {
        let run = compile_with(file, format!("\u{feff}{text}"));
        assert_eq!(run.err.contains("byte-order mark"), mark != Mark::Dropped, "{file}: {run:?}");
        match mark {
            Mark::Refused => drop(run.exits(1)),
            _ => assert_as_clean(run, file),
        }
    }
}

#[test]
fn utf_16_is_refused_by_name() {
    for (file, text, _) in FILES {
        let bytes = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        compile_with(file, Vec::into_boxed_slice(bytes)).fails("UTF-8");
    }
}

#[test]
fn latin_1_is_refused_by_name_where_text_must_be_utf_8() {
    let takes_any_bytes =
        |file: &str| [".erb", "/t", "metadata.json"].iter().any(|end| file.ends_with(end));
    for (file, text, _) in FILES.into_iter().filter(|(file, ..)| !takes_any_bytes(file)) {
        compile_with(file, Vec::from_iter(text.chars().map(|char| char as u8))).fails("UTF-8");
    }
}

#[test]
fn an_empty_file_is_empty_or_named() {
    assert!(compile_with("manifests/site.pp", "").notes().is_empty());
    assert_as_clean(compile_with("my modules/m/metadata.json", ""), "metadata.json");
    compile_with("data/all.yaml", "").fails("no value for 'y'");
    for file in ["hiera.yaml", "data/all.json", "fäcts.json"] {
        compile_with(file, "").fails(file);
    }
}

#[test]
fn a_module_with_broken_metadata_is_ignored_as_puppet_does() {
    compile_with("my modules/m/metadata.json", "{,}").fails("Puppet ignores the module 'm'");
    compile_with("my modules/m/metadata.json", r#"{"name": "m"}"#).fails("has no 'source'");
}

#[test]
fn a_file_that_is_named_json_is_read_so_after_a_comment() {
    compile_with("fäcts.json", "// web1\n{\n\"a\": 1\n}").exits(0);
    compile_with("fäcts.json", "// web1\n{\n\"a\": 1,\n}").fails("bad JSON");
}
