//! The compile as the built-in functions see it.

use std::time::SystemTime;

use bunraku_functions::{
    Block, Context, Declaration, Defined, Flow, Folder, FunctionState, HieraCall, Inclusion,
    Template,
};
use bunraku_model::lower::canonical_name;
use bunraku_model::program::{DefinitionKind, Form};
use bunraku_model::{Diagnostic, Dialect, Level, Name, Type, Value, bail};
use bunraku_reads::{Read, note_name};

use crate::evaluate::Evaluator;
use crate::host::Command;

impl Context for Evaluator<'_> {
    fn dialect(&self) -> Dialect {
        self.env.dialect()
    }

    fn state(&mut self) -> &mut FunctionState {
        &mut self.functions
    }

    fn keeps(&self, level: Level) -> bool {
        self.messages.keeps(level)
    }

    fn log(&mut self, message: Diagnostic) {
        Evaluator::log(self, message);
    }

    fn now(&mut self) -> SystemTime {
        self.env.host.now()
    }

    fn call_block(&mut self, block: Block, arguments: &mut [Value]) -> Flow {
        match self.semantics.text_values {
            true => self.call_loose_block(block, arguments),
            false => self.call_closure(block, arguments),
        }
    }

    fn block_only_appends(&self, block: Block) -> bool {
        self.closure_only_appends(block)
    }

    fn block_type(&mut self, block: Block) -> Flow<Type> {
        self.closure_type(block)
    }

    fn call_function(&mut self, name: &str, arguments: &mut [Value], block: Option<Block>) -> Flow {
        self.call_by_name(canonical_name(name), arguments, block)
    }

    fn variable(&mut self, name: &str) -> Option<Value> {
        let remark = self.legacy_variable(self.scopes.current, name);
        self.remark(remark, None);
        self.scopes.variable(self.scopes.current, name)
    }

    fn note_key(&mut self, hash: &Value, key: &Value) {
        let remark = self.legacy_key(hash, key);
        self.remark(remark, None);
    }

    fn parse_type(&mut self, text: &str) -> Flow<Type> {
        Evaluator::parse_type(self, text)
    }

    fn initialize(&mut self, instance: Value) -> Flow {
        self.ruby_api().initialize(instance)
    }

    fn find_file(&mut self, folder: Folder, path: &str) -> Option<String> {
        let folder = if folder == Folder::Files { "files" } else { "templates" };
        self.env.find_file(folder, path).map(str::to_owned)
    }

    fn read_file(&mut self, path: &str) -> Flow<Vec<u8>> {
        Ok(self.env.host.read(path).map_err(|error| error.to_error(path))?)
    }

    fn read_csv(&mut self, path: &str) -> Flow {
        let bytes = self.read_file(path)?;
        let rows = self
            .ruby_api()
            .parse_csv(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'));
        rows.map_err(|unwind| unwind.map_error(|error| error.hint(format!("the file is '{path}'"))))
    }

    fn add_namespace(&mut self, namespace: &str) {
        self.search_namespace(canonical_name(namespace));
    }

    fn module_directory(&mut self, name: &str) -> Option<String> {
        self.env.module(name).map(|module| module.path.clone())
    }

    fn query_puppetdb(&mut self, query: &Value) -> Flow {
        self.ask_puppetdb(query)
    }

    fn run_program(&mut self, command: &[String]) -> Flow<Vec<u8>> {
        let mut output = self.env.host.run(Command::Generate(command))?;
        output.stdout.append(&mut output.stderr);
        if output.status != 0 {
            let (program, text) = (command.join(" "), String::from_utf8_lossy(&output.stdout));
            let (status, text) = (output.status, text.trim_end());
            let colon = if text.is_empty() { "" } else { ": " };
            bail!(CommandFailed, "'{program}' ended with status {status}{colon}{text}");
        }
        Ok(output.stdout)
    }

    fn render_epp(&mut self, template: Template<'_>, parameters: Option<Value>) -> Flow {
        Evaluator::render_epp(self, template, parameters.as_ref().and_then(Value::as_hash))
    }

    fn render_erb(&mut self, template: Template<'_>) -> Flow {
        self.nested(|this| this.ruby_api().render_erb(template))
    }

    fn include_classes(&mut self, names: &[&str], how: Inclusion) -> Flow<()> {
        self.include(names.iter().map(|name| canonical_name(name)), how)
    }

    fn declare(&mut self, declaration: Declaration<'_>) -> Flow<()> {
        let form = match declaration {
            Declaration { exported: true, .. } => Form::Exported,
            Declaration { is_virtual: true, .. } => Form::Virtual,
            _ => Form::Regular,
        };
        // Even dialect 3.2 needs the full name of a defined type here.
        let type_name = canonical_name(declaration.type_name);
        self.create_resources(type_name, form, declaration.entries, declaration.defaults)
    }

    fn inspect_reference(&mut self, reference: &Type) -> Flow<String> {
        Evaluator::inspect_reference(self, reference)
    }

    fn realize(&mut self, resources: &[(&str, &str)]) -> Flow<()> {
        let wanted =
            resources.iter().map(|(type_name, title)| (Name::new(type_name), (*title).into()));
        self.collectors.add_wanted(wanted.collect(), self.frames.current_site());
        Ok(())
    }

    fn tag(&mut self, tag: &str) -> Flow<()> {
        self.resources.add_tag(self.scopes.here().resource, tag)
    }

    fn is_tagged(&mut self, tag: &str) -> bool {
        self.resources.catalog_tags().contains(tag)
            || self.resources.has_tag(self.scopes.here().resource, tag)
    }

    fn is_defined(&mut self, question: Defined<'_>) -> Flow<bool> {
        Ok(match question {
            Defined::Variable(
                "module_name" | "caller_module_name" | "::module_name" | "::caller_module_name",
            ) => true,
            Defined::Variable(name) => {
                let remark = self.legacy_variable(self.scopes.current, name);
                self.remark(remark, None);
                self.scopes.is_variable_set(self.scopes.current, name)
            }
            Defined::ResourceType(name) => {
                // Only a defined type answers to a name that starts with `::`.
                let is_absolute = name.starts_with("::");
                let name = self.relative_name(DefinitionKind::Define, name)?;
                let is_hidden = is_absolute && self.env.resource_type(name)?.is_some();
                !is_hidden
                    && !matches!(name.as_str(), "class" | "node")
                    && self.find_type(name)?.is_some()
            }
            Defined::Class("" | "settings") => true,
            Defined::Class(name) => {
                let name = self.relative_name(DefinitionKind::Class, name)?;
                let class = self.find_definition(DefinitionKind::Class, name)?;
                class.inspect(|class| note_name(Read::Class(&class.name))).is_some()
            }
            Defined::Resource { type_name, title } => {
                self.find_resource(Name::new(type_name), title)?.is_some()
            }
        })
    }

    fn hiera(&mut self, call: HieraCall<'_>) -> Flow {
        let (lookups, site) = (self.lookups, self.frames.current_site());
        lookups.call(self, call, site)
    }
}
