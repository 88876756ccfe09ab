//! The server, driven over its protocol as an editor would.

mod completion;
mod diagnostics;
mod editor;
mod navigation;
mod values;

/// A control repository with two nodes, of which only the second has the class `web`.
const SITE: &[(&str, &str)] = &[
    ("bunraku.toml", "facts = 'facts'\n"),
    (".puppet-lint.rc", "--only-checks double_quoted_strings\n"),
    ("facts/a.json", r#"{ "clientcert": "db1", "os": { "family": "RedHat" } }"#),
    (
        "facts/b.json",
        r#"{ "clientcert": "web1", "os": { "family": "Debian", "release": { "major": "12" } } }"#,
    ),
    (
        "hiera.yaml",
        "version: 5\nhierarchy:\n  - { name: os, path: '%{facts.os.family}.yaml' }\n  - { name: all, path: common.yaml }\n",
    ),
    ("data/Debian.yaml", "---\nweb::port: 8080\n"),
    (
        "data/common.yaml",
        "web::port: 80\nmotd: hello\ntoken: hunter2hunter2\nlookup_options:\n  token: { convert_to: Sensitive }\n",
    ),
    ("manifests/site.pp", "$site = 'north'\nnode 'web1' { include role }\nnode default { }\n"),
    ("modules/role/manifests/init.pp", "class role {\n  include web\n}\n"),
    ("modules/web/manifests/init.pp", WEB),
    (
        "modules/web/manifests/vhost.pp",
        "# A site.\n# @param root Its files.\ndefine web::vhost (\n  String $root,\n  Web::Mode $mode = 'on',\n) {\n  file { $root: ensure => directory }\n}\n",
    ),
    ("modules/web/types/mode.pp", "type Web::Mode = Variant[Enum['on', 'off'], Boolean]\n"),
    ("modules/web/templates/page.epp", "<%- | String $heading | -%>\n<h1><%= $heading %></h1>\n"),
    ("modules/web/files/logo.png", ""),
    ("modules/web/lib/puppet/functions/web/pad.rb", PAD),
];

const WEB: &str = "# @summary Serves pages.
# @param port Where to listen.
class web (
  Integer   $port,
  Web::Mode $tls = false,
) {
  $url = \"http://${site}:${port}/\"
  $motd = lookup('motd')
  ['a', 'b'].each |$dir| {
    web::vhost { $dir: root => \"/srv/${dir}\" }
  }
  file { '/page': content => epp('web/page.epp', { heading => web::pad($motd, 7) }) }
  file { '/logo': source => 'puppet:///modules/web/logo.png' }
}
";

const PAD: &str = "# Pads a text.
Puppet::Functions.create_function(:'web::pad') do
  dispatch :pad do
    param 'Variant[String, Integer]', :text
    optional_param 'Integer', :width
  end
  def pad(text, width = 1) = text.ljust(width, '.')
end
";

const INIT: &str = "modules/web/manifests/init.pp";
