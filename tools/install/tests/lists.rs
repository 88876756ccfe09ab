//! What lists say, with nothing fetched.

use std::sync::Arc;

use bunraku_eval::host::Memory;
use bunraku_install::{InstallOptions, ModuleList, Origin, Part, Version};
use bunraku_model::{Diagnostic, Place, Result};

fn line(place: &Option<Place>) -> String {
    place
        .as_ref()
        .map_or_else(String::new, |it| format!("{}:{}", it.source.path().unwrap(), it.line()))
}

fn message(it: &Diagnostic) -> String {
    format!("{} {}[{}]: {}\n", line(&it.place), it.level.as_str(), it.code.as_str(), it.message)
}

fn describe(list: Result<ModuleList>) -> String {
    let list = match list {
        Ok(list) => list,
        Err(error) => return message(&error),
    };
    let mut text: String = list.warnings.iter().map(message).collect();
    for module in &list.modules {
        let origin = match &module.origin {
            Origin::Forge { forge, slug, version: Version::Within(range) } => {
                format!("{forge} {slug} {range}")
            }
            Origin::Forge { forge, slug, version } => format!("{forge} {slug} {version:?}"),
            other => format!("{other:?}"),
        };
        let part = (module.part != Part::default()).then(|| format!(" {:?}", module.part));
        text += &format!(
            "{} {} <- {origin}{}\n",
            line(&module.place),
            module.folder,
            part.unwrap_or_default()
        );
    }
    text
}

fn puppetfile(code: &str) -> String {
    let files = Memory::new()
        .with("/site/Puppetfile", code)
        .with("/site/more", "mod 'acme/extra'")
        .with("/site/pins.yaml", "acme-ntp: 1.0.0")
        .with("/outside", "secret");
    let host = bunraku_eval::host::Sandbox::over(Arc::new(files), "/site");
    let options = InstallOptions { branch: Some("topic".to_owned()), ..InstallOptions::default() };
    describe(ModuleList::puppetfile(Arc::new(host), "/site/Puppetfile", &options))
}

fn fixtures(yaml: &str) -> String {
    let files = Memory::new()
        .with("/work/puppet-clone/.fixtures.yml", yaml)
        .with("/work/puppet-clone/metadata.json", r#"{"name": "acme-web"}"#);
    let (root, file) = ("/work/puppet-clone", Some("/work/puppet-clone/.fixtures.yml"));
    describe(ModuleList::fixtures(Arc::new(files.host()), root, file, &InstallOptions::default()))
}

const PUPPETFILE: &str = "forge 'forge.puppetlabs.com'
mod 'acme/exact', '1.2.3'
mod 'acme-any'
mod 'acme/latest', :latest
mod 'acme/typed', type: 'forge', version: '2.0.0-rc1', exclude_spec: true
moduledir 'vendor'
mod 'plain', :git => 'git@git.test:acme/plain.git'
mod 'acme/tagged',
  git: 'https://git.test/tagged', branch: 'ignored', tag: 'v1', colour: 'red'
mod 'data', git: '../data', branch: :control_branch, default_branch: 'main', install_path: ''
mod 'own', local: true
mod 'old', svn: 'https://svn.test/old', rev: '4'
mod 'packed', type: 'tarball', source: 'https://files.test/a.tar.gz', version: 'AB'
def hosted(name) = mod(name, type: :git, source: \"ssh://[::1]/#{name}\", version: ENV.fetch('UNSET_REF', 'abc123'))
%w[one two].each { |name| hosted name }
require 'yaml'
YAML.load_file('pins.yaml').each { |name, version| mod name, version }
more = File.join(File.dirname(__FILE__), 'more')
instance_eval(File.read(more), more)
";

#[test]
fn a_puppetfile() {
    let clean = puppetfile(PUPPETFILE);
    insta::assert_snapshot!(clean);
    assert_eq!(puppetfile(&format!("\u{feff}{}", PUPPETFILE.replace('\n', "\r\n"))), clean);
    assert_eq!(puppetfile(""), "");
    assert!(puppetfile("# Modules\rmod 'acme/a'\r").contains("lone CR"));
}

#[test]
fn bad_puppetfiles() {
    let cases = [
        "mod 'a', git: '--upload-pack=touch x'",
        "mod 'a', git: 'ssh://-oProxyCommand=touch x/y'",
        "mod 'a', git: 'ext::touch x'",
        "mod 'a', git: 'helper://me:secret@git.test/a'",
        "mod 'a', git: 'x', ref: '--output=x'",
        "mod 'a', git: 'x', install_path: '../site2'",
        "mod 'a', git: 'x', install_path: '.git/hooks'",
        "moduledir '/etc'",
        "mod '../a', git: 'x'",
        "mod 'a', git: 'x'\nmod 'b', git: 'y', install_path: 'modules/a/link'",
        "mod 'one/a'\nmod 'two/a'",
        "mod 'a'",
        "mod 'acme/a', '>= 1'",
        "mod 'acme/a', tag: 'v1'",
        "forge 'ftp://forge.test'\nmod 'acme/a'",
        "\nmetadata",
        "\nmod 'acme/a', '1.0.0',,",
        "\nmod `whoami`",
        "\nmod File.read('/outside')",
    ];
    insta::assert_snapshot!(
        cases.map(|code| format!("{code}\n=> {}", puppetfile(code))).join("\n")
    );
}

const FIXTURES: &str = "defaults:
  forge_modules: { flags: '--module_repository=https://forge.test/api/' }
fixtures:
  symlinks:
    helper: '#{source_dir}/spec/#{module_name}_helper'
  repositories:
    plain: https://git.test/plain.git
    pinned: { repo: https://git.test/pinned.git, ref: origin/v1, branch: dev, flags: --depth 1 }
    inner: { repo: https://git.test/all.git, branch: dev, subdir: modules/inner, target: spec/other }
    old: { repo: https://git.test/old.git, puppet_version: '< 6.0.0' }
    deep: { repo: https://git.test/deep.git, flags: --recursive }
    mercury: { repo: https://hg.test/a, scm: hg }
  forge_modules:
    any: acme/any
    renamed: { repo: acme-exact, ref: 1.2.3 }
    ranged: { repo: acme/ranged, ref: '>= 1.0.0 < 2.0.0', flags: '' }
";

#[test]
fn fixtures_of_a_module() {
    let bad = [
        "",
        "repositories: {}",
        "fixtures:\n  repositories: [a]",
        "fixtures:\n  repositories:\n    a: { ref: v1 }",
        "fixtures:\n  repositories:\n    ../a: https://git.test/a",
        "fixtures:\n  symlinks:\n    a: { repo: /etc, target: /tmp }",
        "fixtures:\n  symlinks:\n    a: '#{`whoami`}'",
        "fixtures:\n  repositories:\n    a: { repo: x, target: spec/fixtures/modules/web }",
    ];
    let bad = bad.map(|yaml| format!("{yaml}\n=> {}", fixtures(yaml))).join("\n");
    let clean = fixtures(FIXTURES);
    insta::assert_snapshot!(format!("{clean}\n{bad}"));
    assert_eq!(fixtures(&FIXTURES.replace('\n', "\r\n")), clean);
    assert_eq!(fixtures(&format!("\u{feff}{FIXTURES}")), clean);
}
