use bunraku_eval::Options;
use bunraku_eval::host::Memory;

use super::*;

const WEB: &str = "\
# @summary Serves pages.
#
# @param [Variant[Integer, Undef]] port
#   Where to listen.
# @example
#   include web
class web (
  Web::Port $port = 80,
  # Who runs it.
  $user,
) inherits web::base {
  [1].each |$port| { notice($port, $root, $site) }
  web::vhost { 'a': docroot => $port }
  file { '/a': content => epp('web/page', { title => shout(lookup('motd.text')) }) }
  gadget { 'a': colour => 'puppet:///modules/web/logo.png' }
}";

const GADGET: &str = "Puppet::Type.newtype(:gadget) do
  @doc = 'A gadget.'
  ensurable
  newproperty(:colour) do
    desc <<-END
      Its colour.
    END
    newvalues(:red, 'blue', /^#/)
  end
end";

const FUNCTION: &str = "# frozen_string_literal: true

# @summary Pads a text.
Puppet::Functions.create_function(:'web::pad') do
  dispatch :pad do
    param 'String', :text
    optional_param 'Integer', :width
    return_type 'String'
  end
end";

fn site() -> (Memory, Index) {
    let memory = Memory::new();
    for (path, text) in [
        ("manifests/site.pp", "$site = 1\nnode 'a', /b/ { class { 'web': port => $web::root } }"),
        ("hiera.yaml", "version: 5"),
        ("data/common.yaml", "web::port: 8080\nmotd: { text: \"%{lookup('web::port')}\" }"),
        ("modules/web/manifests/init.pp", WEB),
        (
            "modules/web/manifests/base.pp",
            "class web::base inherits web { $root = '/srv' class inner { } }",
        ),
        ("modules/web/manifests/vhost.pp", "define web::vhost ($docroot, Opt) { }"),
        ("modules/web/types/port.pp", "# A port.\ntype Web::Port = Integer[1, 65535]"),
        (
            "modules/web/templates/page.epp",
            "<%- | String $title | -%><%= $title %><%= $web::port %>",
        ),
        ("modules/web/files/logo.png", ""),
        ("modules/web/lib/puppet/type/gadget.rb", GADGET),
        ("modules/web/lib/puppet/functions/web/pad.rb", FUNCTION),
        (
            "modules/web/lib/puppet/functions/shout.rb",
            "Puppet::Functions.create_function(:shout) { def shout(a, b = 1, *c) = a }",
        ),
        (
            "modules/web/lib/puppet/parser/functions/old.rb",
            "module Puppet::Parser::Functions\nnewfunction(:old, :doc => 'Old.') { }\nend",
        ),
        (
            "modules/web/lib/puppet/type/api.rb",
            "Puppet::ResourceApi.register_type(name: 'api', docs: 'New.', attributes: { on: { type: 'Boolean', desc: 'If so.' } })",
        ),
    ] {
        memory.write(&format!("/site/{path}"), text);
    }
    let environment = Environment::open(Arc::new(memory.host()), Options::new("/site")).unwrap();
    (memory, Index::of(&environment))
}

#[test]
fn definitions_have_their_documentation_and_signatures() {
    let index = site().1;
    let mut all: Vec<_> = index.all().iter().flat_map(Found::all_in).collect();
    all.retain(|it| it.origin != Origin::BuiltIn);
    all.sort_by_key(|it| (it.kind, it.name.clone()));
    let mut lines = Vec::new();
    for it in all {
        let open = if it.is_open { " (open)" } else { "" };
        lines.push(format!("{:?} {}{open} {:?} {:?}", it.kind, it.name, it.signatures, it.doc));
        for Parameter { name, data_type, default, choices, doc, .. } in &it.parameters {
            lines.push(format!("  {name} {data_type:?} {default:?} {choices:?} {doc:?}"));
        }
    }
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn each_use_leads_to_its_definition() {
    let index = site().1;
    let outline = index.outline("/site/modules/web/manifests/init.pp").unwrap();
    let line = |used: &Use| {
        let meaning = match index.resolve(&outline, used) {
            Some(Meaning::File(file)) => file,
            Some(Meaning::Key(key)) => format!("the key {key}"),
            Some(other) => other.places().first().map_or("built in".into(), Place::to_string),
            None => "nothing".to_owned(),
        };
        format!("{:?} {}: {meaning}", used.kind, &WEB[used.span.range()])
    };
    insta::assert_snapshot!(outline.uses.iter().map(line).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_parameter_is_used_as_a_variable_an_attribute_and_a_key() {
    let index = site().1;
    let port = Meaning::Parameter(index.find(Kind::Class, "::Web").unwrap(), 0);
    let uses = index.uses_of(&port).into_iter().map(|(kind, place)| format!("{kind:?} {place}"));
    insta::assert_snapshot!(uses.collect::<Vec<_>>().join("\n"));
}

#[test]
fn it_follows_one_file_at_a_time() {
    let (memory, index) = site();
    let file = "/site/modules/web/manifests/new.pp";
    assert!(index.find(Kind::Class, "web::base::inner").is_some());
    assert!(index.find(Kind::Class, "web::new").is_none());
    index.put(&Source::file(file, "class web::new ($unsaved) { }"));
    assert!(index.find(Kind::Class, "web::new").unwrap().parameter("unsaved").is_some());
    memory.write(file, "class web::new ($saved) { }");
    index.forget(file);
    assert!(index.find(Kind::Class, "web::new").unwrap().parameter("saved").is_some());

    index.put(&Source::file("/site/manifests/site.pp", "define local { }"));
    assert!(index.find(Kind::ResourceType, "local").is_some());
    assert!(index.find(Kind::Function, "fresh").is_none());
    memory.write("/site/modules/web/lib/puppet/functions/fresh.rb", "syntax (");
    index.forget("/site/modules/web/lib/puppet/functions/fresh.rb");
    assert!(!index.find(Kind::Function, "fresh").unwrap().outline.is_whole);
}
