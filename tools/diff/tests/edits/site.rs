//! A small site that can be edited at random.

use std::collections::BTreeMap;
use std::path::Path;

use bunraku_primitives::random::Random;

pub const ROLES: [&str; 3] = ["db", "lb", "web"];
const CLASSES: usize = 5;
const VALUES: usize = 10;

/// Each resource, with `#` where it has a value that edits change.
const RESOURCES: [&str; 10] = [
    "file { '/etc/app': ensure => directory, mode => '075#' }",
    "file { '/etc/app/conf': content => epp('m/conf.epp', { n => # }) }",
    "file { '/etc/motd': source => [\"puppet:///modules/m/${role}\", 'puppet:///modules/m/motd'] }",
    "file { '/srv/tree': source => 'puppet:///modules/m/tree', recurse => true }",
    "exec { '/bin/reload': refreshonly => true }",
    "service { 'app': ensure => running }",
    "user { 'app': groups => lookup('groups', Array, 'unique') }",
    "m::wrap { 'one': value => lookup('value') }",
    "@@host { $trusted['certname']: ip => '192.0.2.#' }",
    "if $role == lb { Host <<| |>> }",
];

#[derive(Clone)]
pub struct Site {
    /// The resources in the order of the code, each with its class.
    resources: Vec<(usize, usize)>,
    /// The classes of each role, in order.
    roles: [Vec<usize>; 3],
    /// How a class takes in a later one, or how it is related to it.
    links: BTreeMap<(usize, usize), &'static str>,
    values: [u64; VALUES],
    /// The served files, plug-ins and data files, which come and go.
    files: BTreeMap<&'static str, u64>,
}

const OPTIONAL_FILES: [&str; 8] = [
    "modules/m/files/web",
    "modules/m/files/tree/b",
    "modules/m/files/tree/deep/c",
    "modules/m/files/unused",
    "modules/m/lib/facter/f.rb",
    "modules/m/facts.d/f.txt",
    "data/db.yaml",
    "data/web.yaml",
];

impl Site {
    pub fn new() -> Site {
        Site {
            resources: (0..RESOURCES.len()).map(|at| (at, at / 2)).collect(),
            roles: [vec![0, 3, 4], vec![4, 1], vec![0, 1, 2, 4]],
            links: BTreeMap::from([((0, 2), "~>"), ((1, 3), "contain")]),
            values: [0; VALUES],
            files: BTreeMap::new(),
        }
    }

    pub fn edit(&mut self, chance: &mut Random) {
        let mut below = |bound: usize| chance.below(bound as u64) as usize;
        match below(8) {
            0 => self.resources[below(RESOURCES.len())].1 = below(CLASSES),
            1 => self.resources.swap(below(RESOURCES.len()), below(RESOURCES.len())),
            2 => {
                let (classes, class) = (&mut self.roles[below(ROLES.len())], below(CLASSES));
                classes.retain(|other| *other != class);
                classes.splice(..0, (below(3) > 0).then_some(class));
            }
            3 | 4 => {
                let from = below(CLASSES - 1);
                let known = self.links.keys().nth(below(6)).copied();
                let ends = known.unwrap_or((from, from + 1 + below(CLASSES - 1 - from)));
                self.links.insert(ends, ["include", "contain", "->", "~>", ""][below(5)]);
            }
            5 => self.values[below(VALUES)] = below(4) as u64,
            _ => {
                let file = OPTIONAL_FILES[below(OPTIONAL_FILES.len())];
                match below(3) {
                    0 => self.files.remove(file),
                    value => self.files.insert(file, value as u64),
                };
            }
        }
    }

    /// Brings a folder up to date, and touches no file that is so already.
    pub fn write(&self, root: &Path) {
        let texts = self.texts();
        for file in OPTIONAL_FILES.iter().filter(|file| !texts.contains_key(**file)) {
            let _ = std::fs::remove_file(root.join(file));
        }
        for (file, text) in texts {
            let file = root.join(file);
            if std::fs::read_to_string(&file).ok().as_ref() != Some(&text) {
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::write(file, text).unwrap();
            }
        }
    }

    fn texts(&self) -> BTreeMap<String, String> {
        let value = |at: usize| self.values[at];
        let hierarchy = "[{name: all, paths: ['%{facts.role}.yaml', common.yaml]}]";
        let fixed = [
            ("hiera.yaml", format!("version: 5\nhierarchy: {hierarchy}")),
            ("data/common.yaml", format!("value: {}\ngroups: [g{}]", value(2), value(3))),
            ("manifests/site.pp", "include \"role::${role}\"".to_owned()),
            ("modules/m/templates/conf.epp", format!("<%= $n %> <%= $role %> {}\n", value(4))),
            ("modules/m/files/motd", format!("motd {}\n", value(5))),
            ("modules/m/files/tree/a", format!("a {}\n", value(6))),
            (
                "modules/m/manifests/wrap.pp",
                format!(
                    "define m::wrap($value, $idle = {}) {{ notify {{ $title: message => $value }} }}",
                    value(7)
                ),
            ),
        ];
        let mut texts = BTreeMap::from(fixed.map(|(file, text)| (file.to_owned(), text)));
        for (file, value) in &self.files {
            texts.insert((*file).to_owned(), format!("value: {value}\n"));
        }
        for (role, classes) in ROLES.iter().zip(&self.roles) {
            let body: String =
                classes.iter().map(|class| format!("include m::c{class}\n")).collect();
            texts.insert(
                format!("modules/role/manifests/{role}.pp"),
                format!("class role::{role} {{\n{body}}}"),
            );
            let facts = format!(r#"{{"name": "{role}1", "values": {{"role": "{role}"}}}}"#);
            texts.insert(format!("facts/{role}1.json"), facts);
        }
        for class in 0..CLASSES {
            let own = self.resources.iter().filter(|(_, own)| *own == class);
            let own = own.map(|(at, _)| RESOURCES[*at].replace('#', &value(*at).to_string()));
            let links =
                self.links.iter().filter(|((from, _), link)| *from == class && !link.is_empty());
            let links = links.map(|((_, to), link)| match *link {
                "include" | "contain" => format!("{link} m::c{to}"),
                arrow => format!("include m::c{to} Class[m::c{class}] {arrow} Class[m::c{to}]"),
            });
            let body = own.chain(links).collect::<Vec<_>>().join("\n");
            texts.insert(
                format!("modules/m/manifests/c{class}.pp"),
                format!("class m::c{class} {{\n{body}\n}}"),
            );
        }
        texts
    }
}
