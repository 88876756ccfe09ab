//! From the Ruby class of a resource type to the plain data that all compiles share.

use std::sync::LazyLock;

use bunraku_functions::Flow;
use bunraku_model::lower::canonical_name;
use bunraku_model::{Name, Result, Source, Value, error, name};

use crate::node::Node;
use crate::resource_types::{ResourceType, TitlePattern, Titles};
use crate::ruby_api::bridge::Bridge;
use crate::ruby_api::errors::DEV_ERROR;
use crate::ruby_api::util::delegate;
use crate::ruby_api::{Codebase, Context, Raising, Ruby, Standalone};

/// The facts that a type's file sees, since what it declares must be the same for all nodes.
const SERVER_FACTS: &str = r#"{
    "kernel": "Linux", "kernelversion": "6.1.0", "kernelmajversion": "6.1",
    "kernelrelease": "6.1.0-18-amd64",
    "osfamily": "Debian", "operatingsystem": "Debian", "operatingsystemrelease": "12.5",
    "operatingsystemmajrelease": "12", "architecture": "amd64", "facterversion": "4.10.0",
    "os": {"family": "Debian", "name": "Debian", "architecture": "amd64", "hardware": "x86_64",
           "release": {"full": "12.5", "major": "12", "minor": "5"}, "selinux": {"enabled": false}}
}"#;

/// A title pattern's expression, and its groups, each as `[attribute, block]`.
type RubyPattern = (Ruby, Vec<Vec<Ruby>>);

/// What a type's file does beyond declaring its own attributes.
#[derive(Default)]
pub(in crate::ruby_api) struct Extras {
    /// The attributes that it gives to another type, or to all.
    additions: Vec<(Option<Name>, Name)>,
    /// Whether it has its own `valid_parameter?`.
    has_own_test: bool,
}

/// What providers read from `ENV` as they load, for commands that only an agent would run.
const AGENTS_VARIABLES: [(&str, &str); 2] =
    [("HOME", "/root"), ("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")];

impl Bridge<'_, '_> {
    /// The type's title patterns, unless it has none.
    fn title_patterns(&mut self, class: &Ruby) -> Raising<Option<Vec<RubyPattern>>> {
        let mut vm = self.vm();
        let Ruby::Array(patterns) = vm.call(class, "title_patterns", &[])? else { return Ok(None) };
        let read = |entry| {
            let entry = vm.to_ary(&entry)?;
            let groups = vm.to_ary(&entry.get(1).unwrap_or_default())?;
            let groups = groups
                .iter()
                .map(|group| Ok(vm.splat(&group)?.to_vec()))
                .collect::<Raising<_>>()?;
            Ok((entry.get(0).unwrap_or_default(), groups))
        };
        patterns.iter().map(read).collect::<Raising<_>>().map(Some)
    }

    /// Whether a property has its own words for a change, and they leave out the new value.
    fn redacts(&mut self, class: &Ruby) -> bool {
        const SAMPLE: &str = "7531";
        let Ok(property) = self.send(class, "allocate", &[]) else { return false };
        let words = (self.send(&property, "change_to_s", &["1".into(), SAMPLE.into()]))
            .or_else(|_| self.send(&property, "should_to_s", &[SAMPLE.into()]));
        words.and_then(|words| self.text(&words)).is_ok_and(|text| !text.contains(SAMPLE))
    }

    fn describe_type(&mut self, name: Name, class: &Ruby) -> Raising<ResourceType> {
        let mut namevars = self.namevars(class)?;
        namevars.sort_unstable();
        let mut patterns = Vec::new();
        let own_patterns = self.title_patterns(class)?;
        for (regex, groups) in own_patterns.iter().flatten() {
            let Value::Regexp(regex) = self.adopt(regex)? else {
                return Err(
                    self.error(&DEV_ERROR, "a title pattern must start with a regular expression")
                );
            };
            let capture = |group: &Vec<Ruby>| {
                Ok((
                    self.name(&group.first().cloned().into())?,
                    group.get(1).is_some_and(Ruby::is_truthy),
                ))
            };
            patterns.push(TitlePattern {
                regex,
                captures: groups.iter().map(capture).collect::<Raising<_>>()?,
            });
        }
        let titles = if own_patterns.is_none() && namevars.len() == 1 {
            Titles::Whole
        } else {
            Titles::Patterns(patterns)
        };
        let isomorphic = self.send(class, "isomorphic?", &[])?.is_truthy();
        let parameters = self.session().types.of(name).map(|attribute| attribute.name).collect();
        let is_capability = self
            .vm()
            .instance_variable(class, "@is_capability")?
            .is_some_and(|flag| flag.is_truthy());
        Ok(ResourceType { parameters, namevars, titles, isomorphic, is_capability })
    }

    /// Runs the files of the type's providers until they have given it the attribute. Each gives
    /// `provider`, and a few add more. A file that fails counts only if no provider is declared.
    fn load_providers_for(&mut self, type_name: Name, attribute: Name) -> Raising<bool> {
        let before =
            delegate(&mut self.vm(), "ENV", "slice", &AGENTS_VARIABLES.map(|it| it.0.into()))?;
        self.offer_agents_variables()?;
        let outcome = self.run_providers_for(type_name, attribute);
        for (name, _) in AGENTS_VARIABLES {
            delegate(&mut self.vm(), "ENV", "delete", &[name.into()])?;
        }
        delegate(&mut self.vm(), "ENV", "update", &[before])?;
        outcome
    }

    fn run_providers_for(&mut self, type_name: Name, attribute: Name) -> Raising<bool> {
        self.type_class(type_name)?;
        self.session().types.loading = Some(type_name);
        let (code, mut failure) = (self.code, None);
        for file in code.provider_files(type_name) {
            let program = self.or_raise(code.ruby_file(file));
            let outcome = program.and_then(|program| self.vm().run(program));
            if self.session().types.of(type_name).any(|own| own.name == attribute) {
                return Ok(true);
            }
            failure = failure.or(outcome.err());
        }
        failure.filter(|_| attribute == name!("provider")).map_or(Ok(false), Err)
    }

    pub(in crate::ruby_api) fn offer_agents_variables(&mut self) -> Raising<()> {
        AGENTS_VARIABLES.into_iter().try_for_each(|(name, value)| {
            delegate(&mut self.vm(), "ENV", "[]=", &[name.into(), value.into()]).map(drop)
        })
    }

    fn accepts(&mut self, class: &Ruby, attribute: Name) -> Raising<bool> {
        Ok(self.send(class, "valid_parameter?", &[Ruby::from(attribute)])?.is_truthy())
    }
}

impl dyn Codebase + '_ {
    /// Does `work` in a heap of its own, in which `Facter` answers as a Debian server would.
    pub(in crate::ruby_api) fn on_server<T>(
        &self,
        work: impl FnOnce(&mut Bridge<'_, '_>) -> Raising<T>,
    ) -> Result<T> {
        static SERVER: LazyLock<Node> =
            LazyLock::new(|| match crate::node::read_value(&Source::inline(SERVER_FACTS)) {
                Ok(Value::Hash(facts)) => Node { facts, ..Node::new("puppet") },
                _ => unreachable!("the server's facts are a JSON object"),
            });
        let context: &mut dyn Context = &mut Standalone::new(self, &SERVER);
        Ok(context.in_ruby(work)?)
    }

    /// Whether Ruby code gives the type an attribute that its own file does not declare. `in_use`
    /// are the types that the compile has loaded, whose files may have extended it.
    pub(crate) fn adds_attribute(
        &self,
        type_name: Name,
        attribute: Name,
        in_use: impl Iterator<Item = Name>,
    ) -> Result<bool> {
        let type_name = canonical_name(&type_name);
        let extras = |name: Name| self.shared().type_extras.get_or_init(&name, Extras::default);
        let is_added = |(owner, name): &(Option<Name>, Name)| {
            *name == attribute && owner.is_none_or(|owner| owner == type_name)
        };
        let mut in_use = in_use.map(|name| canonical_name(&name));
        let passes_test = || {
            let test = |bridge: &mut Bridge<'_, '_>| {
                bridge.type_class(type_name).and_then(|class| bridge.accepts(&class, attribute))
            };
            let key = (type_name, attribute);
            self.shared().accepted.get_or_init(&key, || self.on_server(test)).clone()
        };
        Ok(in_use.any(|name| extras(name).additions.iter().any(is_added))
            || self.providers_add(type_name, attribute)?
            || extras(type_name).has_own_test && passes_test()?)
    }

    /// The attributes that a type marks as sensitive, themselves or in a class that they extend,
    /// or whose value it leaves out of the message of a change.
    pub(crate) fn sensitive_attributes(&self, type_name: Name) -> Result<Vec<Name>> {
        self.on_server(|bridge| {
            bridge.session().types.runs_properties = true;
            bridge.type_class(type_name)?;
            let attributes = bridge.session().types.of(type_name);
            let mut pending: Vec<_> = attributes.map(|own| (own.name, own.class.clone())).collect();
            let redacting = pending.iter().filter(|(name, _)| *name != name!("ensure"));
            let redacting = redacting.filter(|(_, class)| bridge.redacts(class));
            let mut marked: Vec<_> = redacting.map(|(name, _)| *name).collect();
            while let Some((name, class)) = pending.pop() {
                match bridge.vm().instance_variable(&class, "@sensitive")? {
                    Some(mark) => marked.extend(mark.is_truthy().then_some(name)),
                    None => {
                        let parent = bridge.send(&class, "superclass", &[])?;
                        pending.extend(parent.is_truthy().then_some((name, parent)));
                    }
                }
            }
            Ok(marked)
        })
    }

    /// The files of a type's providers. Of two with one name, the first module's hides the other.
    pub(crate) fn provider_files(&self, type_name: Name) -> &[String] {
        let list = |folder: &str| self.host().list(folder).unwrap_or_default();
        let folders = self.shared().provider_folders.get_or_init(&(), || {
            let roots = self.modules().map(|module| module.path).chain([self.root()]);
            let tops = roots.map(|root| format!("{root}/lib/puppet/provider"));
            tops.flat_map(|top| list(&top).into_iter().map(move |entry| (entry.name, top.clone())))
                .collect()
        });
        self.shared().provider_files.get_or_init(&type_name, || {
            let mut files = indexmap::IndexMap::new();
            for (name, top) in folders.iter().filter(|(name, _)| *name == *type_name) {
                for entry in list(&format!("{top}/{name}"))
                    .into_iter()
                    .filter(|entry| entry.name.ends_with(".rb"))
                {
                    files
                        .entry(entry.name)
                        .or_insert_with_key(|file| format!("{top}/{name}/{file}"));
                }
            }
            files.into_values().collect()
        })
    }

    /// Whether the files of the type's providers give it the attribute.
    fn providers_add(&self, type_name: Name, attribute: Name) -> Result<bool> {
        if self.provider_files(type_name).is_empty() {
            return Ok(false);
        }
        let find = || self.on_server(|bridge| bridge.load_providers_for(type_name, attribute));
        self.shared().provided.get_or_init(&(type_name, attribute), find).clone()
    }
}

/// Runs the file that declares a resource type.
pub(crate) fn load_resource_type(
    code: &dyn Codebase,
    name: Name,
    file: &str,
) -> Result<Option<ResourceType>> {
    code.on_server(|bridge| {
        let class = bridge.type_class(name)?;
        if class.is_nil() {
            let error = error!(BadType, "'{file}' does not define the type '{name}'");
            return Err(bridge.raise(error.into()));
        }
        let described = bridge.describe_type(name, &class)?;
        let own_methods = bridge.send(&class, "singleton_methods", &[false.into()])?;
        let is_test = |method: Ruby| {
            ["valid_parameter?", "validattr?"]
                .iter()
                .any(|name| method.is_same(&Ruby::symbol(name)))
        };
        let has_own_test = bridge.vm().to_ary(&own_methods)?.iter().any(is_test);
        let attributes = bridge.session().types.attributes.iter();
        let foreign = attributes.filter(|attribute| attribute.owner != attribute.declared_by);
        let additions = foreign.map(|attribute| (attribute.owner, attribute.name)).collect();
        code.shared().type_extras.get_or_init(&name, || Extras { additions, has_own_test });
        Ok(Some(described))
    })
}

impl dyn Context<'_> + '_ {
    /// Passes a group of a title pattern through the block that the type has for it.
    pub(crate) fn convert_title_part(
        &mut self,
        type_name: Name,
        pattern: usize,
        group: usize,
        text: Value,
    ) -> Flow {
        self.in_ruby(|bridge| {
            let class = bridge.type_class(canonical_name(&type_name))?;
            let patterns = bridge.title_patterns(&class)?.unwrap_or_default();
            let block = patterns
                .get(pattern)
                .and_then(|(_, groups)| groups.get(group)?.get(1))
                .cloned()
                .unwrap_or_default();
            let text = bridge.to_ruby(&text)?;
            let converted = bridge.send(&block, name!("call"), &[text])?;
            bridge.adopt(&converted)
        })
    }
}
