//! The Ruby in a list, run in the sandbox that templates get.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use bunraku_eval::host::Host;
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Manifest, Options};
use bunraku_model::{Diagnostic, DiagnosticCode, Place, Result, Source, Value, error, warning};
use serde::de::DeserializeOwned;

use crate::InstallOptions;

const TEMPLATE: &str = concat!("<% ", include_str!("lists.rb"), " %><%= answer.to_json %>");

pub(super) struct Ruby {
    environment: Environment,
    variables: Value,
    /// The environment variables that code has asked for in vain.
    lacked: RefCell<BTreeSet<String>>,
}

impl Ruby {
    pub(super) fn new(host: Arc<dyn Host>, root: &str, options: &InstallOptions) -> Result<Ruby> {
        let mut empty = Options::new(root);
        (empty.modulepath, empty.manifest) =
            (Some(Vec::new()), Some(Manifest::Code(String::new())));
        let variable = |(name, value): &(String, String)| (name.into(), value.into());
        Ok(Ruby {
            environment: Environment::open(host, empty)?,
            variables: options.variables.iter().map(variable).collect(),
            lacked: RefCell::default(),
        })
    }

    /// The folder of the list.
    pub(super) fn root(&self) -> &str {
        &self.environment.options().root
    }

    /// Calls a method of `ModuleLists` in `lists.rb`.
    pub(super) fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        arguments: [&str; 2],
    ) -> Result<T> {
        let given = [
            ("template", TEMPLATE.into()),
            ("root", self.root().into()),
            ("variables", self.variables.clone()),
            ("call", [method].into_iter().chain(arguments).map(Value::from).collect()),
        ];
        let mut node = Node::new("localhost");
        let given = given.into_iter().map(|(name, value)| (Value::from(name), value));
        node.facts = given.collect::<bunraku_model::value::Map>().into();
        let answer = self.environment.evaluate(&node, "inline_template($facts[template])").result;
        let (result, lacked): (T, Vec<String>) =
            serde_json::from_str(&answer.map_err(in_list)?.to_string()).map_err(|fault| {
                error!(BadModuleList, "the Ruby code gives no usable result: {fault}")
            })?;
        self.lacked.borrow_mut().extend(lacked);
        Ok(result)
    }

    /// The place of a line in any file that the code has run.
    pub(super) fn place(&self, own: &Arc<Source>, file: &str, line: u32) -> Option<Place> {
        let source = match own.path().is_some_and(|path| **path == *file) {
            true => own.clone(),
            false => super::read(&**self.environment.host(), file).ok()?,
        };
        Some(source.place(source.line_span(line)))
    }

    /// Says which variables are set, and would have made a difference.
    pub(super) fn warnings(&self) -> Vec<Diagnostic> {
        let warn = |name: &String| {
            warning!(
                BadModuleList,
                "the list of modules reads ENV['{name}'], which is kept from it"
            )
            .hint(format!("to let it see the variable, pass `--env {name}`"))
        };
        self.lacked.borrow().iter().filter(|it| std::env::var_os(it).is_some()).map(warn).collect()
    }
}

/// Moves an error from the template that runs a list to the list itself.
fn in_list(mut error: Diagnostic) -> Diagnostic {
    let mut places = error.labels.iter().chain(&error.trace).map(|label| &label.place);
    error.place = places.find(|place| place.source.is_file()).cloned();
    (error.labels, error.trace, error.hints) = Default::default();
    if error.code == DiagnosticCode::RubyError {
        error.code = DiagnosticCode::BadModuleList;
    }
    error
}
