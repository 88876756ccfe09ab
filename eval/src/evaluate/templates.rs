//! EPP templates.

use std::mem;

use bunraku_functions::{Flow, Jump, Template as Reference, Unwind};
use bunraku_model::program::{Expr, Template};
use bunraku_model::value::{Map, Text};
use bunraku_model::{Name, Value, error};

use super::Evaluator;
use super::closures::Frame;

/// What a template has rendered so far.
#[derive(Default)]
pub(super) struct Output {
    text: Text,
    /// Whether any of it is `Sensitive`, which makes all of it so.
    is_sensitive: bool,
}

impl<'e> Evaluator<'e> {
    /// Renders `epp()` or `inline_epp()`.
    pub(super) fn render_epp(&mut self, reference: Reference<'_>, arguments: Option<&Map>) -> Flow {
        let loaded = match reference {
            Reference::File(name) => self.env.epp_file(name),
            Reference::Inline(text) => {
                self.env.epp_inline(text).map(|loaded| self.scratch.templates.push_get(loaded))
            }
        };
        // Puppet reports a template that does not parse at the call.
        let loaded = loaded.map_err(|mut error| match error.place.take() {
            Some(place) => error.label(place, "in this template"),
            None => error,
        })?;
        self.messages.add_all(&loaded.warnings);
        let template = &loaded.content;

        let is_inline = matches!(reference, Reference::Inline(_));
        let scope = if is_inline { self.scopes.current } else { self.scopes.global() };
        let frame = Frame {
            code: &template.code,
            source: &template.source,
            scope,
            hides_layers: !is_inline,
        };
        let fresh = Output { text: self.spare_text.pop().unwrap_or_default(), is_sensitive: false };
        let outer_output = mem::replace(&mut self.output, fresh);
        let result = self.in_frame(frame, |this| {
            this.bind_template_arguments(template, arguments.unwrap_or(&Map::default()))?;
            this.execute(&template.code.body)
        });
        let mut output = mem::replace(&mut self.output, outer_output);
        let text = output.text.to_value();
        let text = if output.is_sensitive { text.into_sensitive() } else { text };
        output.text.clear();
        self.spare_text.push(output.text);
        // `next` and `return` make their argument the result, and only the first is checked.
        let result = result.map(|()| text).or_else(|unwind| match unwind.catch(Jump::Next)? {
            text @ (Value::String(_) | Value::Sensitive(_)) => Ok(text),
            other => {
                Err(error!(TypeMismatch, "a template must give a string, not {}", other.describe())
                    .into())
            }
        });
        result.or_else(|unwind: Unwind| unwind.catch(Jump::Return))
    }

    fn bind_template_arguments(&mut self, template: &'e Template, arguments: &Map) -> Flow<()> {
        let code = &template.code;
        if !template.declares_parameters {
            for (name, value) in arguments {
                self.scopes.bind_local(Name::new(name.as_str().unwrap_or_default()), value.clone());
            }
            return Ok(());
        }
        let mut known = 0;
        for (slot, parameter) in code.parameters.iter().enumerate() {
            let given = arguments.get(parameter.name.as_str());
            known += usize::from(given.is_some());
            *self.scopes.local(slot) =
                given.filter(|value| !value.is_undef() || parameter.default.is_none()).cloned();
        }
        for (slot, parameter) in code.parameters.iter().enumerate() {
            if let (None, Some(default)) = (&*self.scopes.local(slot), &parameter.default) {
                *self.scopes.local(slot) = Some(self.guarded(|this| this.eval(default))?);
            }
        }
        if known < arguments.len() {
            let names = || code.parameters.iter().map(|parameter| parameter.name.as_str());
            let mut given = arguments
                .iter()
                .filter(|(_, value)| !value.is_undef())
                .filter_map(|(name, _)| name.as_str());
            if let Some(unknown) = given.find(|given| names().all(|name| name != *given)) {
                let error = error!(UnknownParameter, "the template has no parameter '{unknown}'");
                return Err(error.suggest(unknown, names()).into());
            }
        }
        for (slot, parameter) in code.parameters.iter().enumerate() {
            let value = self.scopes.local(slot).clone();
            let data_type = parameter
                .data_type
                .as_ref()
                .map(|data_type| self.declared_type(data_type))
                .transpose()?;
            self.check_named_argument(
                &"the template",
                &template.source,
                parameter,
                data_type.as_deref(),
                value.as_ref(),
            )?;
        }
        Ok(())
    }

    /// `<%= value %>`, or the text between tags.
    pub(super) fn render(&mut self, expr: &'e Expr) -> Flow {
        if let Some(text) = expr.constant() {
            return Ok(self.output.text.push(text).map(|()| Value::Undef)?);
        }
        match self.eval(expr)? {
            Value::Sensitive(secret) => {
                self.output.is_sensitive = true;
                self.output.text.push(&secret)?;
            }
            value => self.output.text.push(&value)?,
        }
        Ok(Value::Undef)
    }
}
