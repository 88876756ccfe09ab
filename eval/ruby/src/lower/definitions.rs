//! Methods, blocks, classes and their parameters.

use bunraku_primitives::{Name, name};
use ruby_prism::{ConstantId, ConstantList, DefNode, Node, ParametersNode};

use super::calls::Forwarded;
use super::exits::without_exits;
use super::{Lowerer, at, line, name, names};
use crate::program::tree::{BodyId, Def, Expr, Jump, Opening, Parameters, Slot, Subject, Target};
use crate::version::Change;

impl Lowerer {
    pub(super) fn definition(&mut self, node: &Node<'_>) -> Option<Expr> {
        let definition = by_kind!(match node {
            as_def_node(n) => self.def(&n),
            as_lambda_node(n) =>
                Expr::Lambda(self.block(node, &n.locals(), n.parameters(), n.body())),
            as_class_node(n) => {
                let subject = Subject::Class(
                    self.constant(&n.constant_path()),
                    n.superclass().map(|n| self.expr(&n)),
                );
                self.opening(node, subject, &n.locals(), n.body())
            }
            as_module_node(n) => {
                let subject = Subject::Module(self.constant(&n.constant_path()));
                self.opening(node, subject, &n.locals(), n.body())
            }
            as_singleton_class_node(n) => {
                let subject = Subject::Singleton(self.expr(&n.expression()));
                self.opening(node, subject, &n.locals(), n.body())
            }
            as_alias_method_node(n) => Expr::Alias(self.both(&n.new_name(), &n.old_name())),
            as_undef_node(n) =>
                Expr::Undef(n.names().iter().map(|name| self.expr(&name)).collect()),
            _ => return None,
        });
        Some(at(node, definition))
    }

    fn opening(
        &mut self,
        node: &Node<'_>,
        subject: Subject,
        locals: &ConstantList<'_>,
        code: Option<Node<'_>>,
    ) -> Expr {
        let body = self
            .body(node, names(locals), false, |this| (Parameters::default(), this.optional(code)));
        Expr::Open(Box::new(Opening { subject, body }))
    }

    fn def(&mut self, node: &DefNode<'_>) -> Expr {
        self.first_def.get_or_insert_with(|| line(&node.location()));
        let receiver = node.receiver().map(|receiver| self.expr(&receiver));
        let body = self.body(&node.as_node(), names(&node.locals()), false, |this| {
            let parameters = this.parameters(node.parameters());
            this.scope().forwarded = Some(forwarded(&parameters));
            (parameters, without_exits(this.optional(node.body()), Jump::Return))
        });
        Expr::Def(Box::new(Def { receiver, name: name(node.name()), body }))
    }

    pub(super) fn block(
        &mut self,
        node: &Node<'_>,
        locals: &ConstantList<'_>,
        parameters: Option<Node<'_>>,
        code: Option<Node<'_>>,
    ) -> BodyId {
        let takes_it =
            parameters.as_ref().is_some_and(|list| list.as_it_parameters_node().is_some());
        let locals = takes_it.then(|| name!("%it")).into_iter().chain(names(locals)).collect();
        self.body(node, locals, true, |this| {
            let parameters = match parameters.as_ref().and_then(Node::as_numbered_parameters_node) {
                Some(numbered) => {
                    let slot = |number| Target::Local(this.slot(Name::new(&format!("_{number}"))));
                    let required = (1..=numbered.maximum()).map(slot).collect();
                    this.finish(Parameters { required, ..Parameters::default() })
                }
                None if takes_it => {
                    let required = vec![Target::Local(this.slot(name!("%it")))];
                    this.finish(Parameters { required, ..Parameters::default() })
                }
                None => this.parameters(
                    parameters.and_then(|list| list.as_block_parameters_node()?.parameters()),
                ),
            };
            (parameters, without_exits(this.optional(code), Jump::Next))
        })
    }

    /// Of several parameters named `_`, the first is the one that can be read.
    pub(super) fn parameter_slot(&mut self, id: ConstantId<'_>, is_repeated: bool) -> Slot {
        if is_repeated { self.declare(name!("%repeated")) } else { self.slot(name(id)) }
    }

    fn named_or(&mut self, id: Option<ConstantId<'_>>, sigil: Name) -> Slot {
        match id {
            Some(id) => self.slot(name(id)),
            None => self.declare(sigil),
        }
    }

    fn parameters(&mut self, node: Option<ParametersNode<'_>>) -> Parameters {
        let Some(node) = node else { return self.finish(Parameters::default()) };
        let mut parameters = Parameters {
            required: self.targets(&node.requireds()),
            trailing: self.targets(&node.posts()),
            ..Parameters::default()
        };
        let (optionals, keywords) = (node.optionals(), node.keywords());
        for n in optionals
            .iter()
            .chain(node.rest())
            .chain(&keywords)
            .chain(node.keyword_rest())
            .chain(node.block())
        {
            by_kind!(match n {
                as_optional_parameter_node(n) => {
                    let slot = self.parameter_slot(n.name(), n.is_repeated_parameter());
                    parameters.optional.push((slot, self.expr(&n.value())));
                }
                as_rest_parameter_node(n) =>
                    parameters.rest = Some(self.named_or(n.name(), name!("*"))),
                as_implicit_rest_node(_) => parameters.spreads = true,
                as_required_keyword_parameter_node(n) => {
                    parameters.keywords.push((name(n.name()), self.slot(name(n.name())), None));
                }
                as_optional_keyword_parameter_node(n) => {
                    parameters.keywords.push((
                        name(n.name()),
                        self.slot(name(n.name())),
                        Some(self.expr(&n.value())),
                    ));
                }
                as_keyword_rest_parameter_node(n) =>
                    parameters.keyword_rest = Some(self.named_or(n.name(), name!("**"))),
                as_no_keywords_parameter_node(_) => parameters.refuses_keywords = true,
                as_block_parameter_node(n) =>
                    parameters.block = Some(self.named_or(n.name(), name!("&"))),
                as_forwarding_parameter_node(_) => {
                    parameters.rest = Some(self.declare(name!("*")));
                    parameters.keyword_rest = Some(self.declare(name!("**")));
                    parameters.block = Some(self.declare(name!("&")));
                }
                _ => {}
            });
        }
        self.finish(parameters)
    }

    /// Works out the summary flags.
    fn finish(&self, parameters: Parameters) -> Parameters {
        let Parameters {
            required, optional, rest, trailing, keywords, keyword_rest, block, ..
        } = &parameters;
        let positional = required.len() + optional.len() + trailing.len();
        let is_in_place = |(at, target): (usize, &Target)| match target {
            Target::Local(slot) => slot.index as usize == at,
            _ => false,
        };
        let is_simple = positional == required.len()
            && keywords.is_empty()
            && !parameters.refuses_keywords
            && [rest, keyword_rest, block].iter().all(|slot| slot.is_none())
            && required.iter().enumerate().all(is_in_place);
        let has_keywords = !keywords.is_empty() || keyword_rest.is_some();
        let keywords_spread = has_keywords && !self.version.has(Change::KeywordsKeepArraysWhole);
        let spreads = parameters.spreads
            || positional > 1
            || positional == 1 && optional.is_empty() && (rest.is_some() || keywords_spread);
        let count = u8::try_from(required.len()).ok();
        let exact_count = count.filter(|&count| is_simple && !(spreads && count == 1));
        Parameters { is_simple, spreads, exact_count, ..parameters }
    }
}

fn forwarded(parameters: &Parameters) -> Vec<Forwarded> {
    let plain = |target: &Target| {
        if let Target::Local(slot) = target { Some(Forwarded::Positional(*slot)) } else { None }
    };
    (parameters.required.iter().filter_map(plain))
        .chain(parameters.optional.iter().map(|(slot, _)| Forwarded::Positional(*slot)))
        .chain(parameters.rest.map(Forwarded::Rest))
        .chain(parameters.trailing.iter().filter_map(plain))
        .chain(parameters.keywords.iter().map(|(key, slot, _)| Forwarded::Keyword(*key, *slot)))
        .chain(parameters.keyword_rest.map(Forwarded::KeywordRest))
        .collect()
}
