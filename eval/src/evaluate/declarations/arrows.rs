//! Evaluating arrows, and finding the resources that relationships name.

use bunraku_functions::Flow;
use bunraku_model::catalog::split_reference;
use bunraku_model::diagnostic::{Original, Raised};
use bunraku_model::program::{Arrow, Expr, ExprKind};
use bunraku_model::value::each_leaf;
use bunraku_model::{Diagnostic, DiagnosticCode, Name, Value, bail, error};
use smallvec::SmallVec;

use crate::evaluate::Evaluator;
use crate::ids::ResourceId;
use crate::resources::{
    End, Links, Relationship, Resolved, ends, is_relationship, reference_parts, reference_text,
};

impl<'e> Evaluator<'e> {
    /// Evaluates a chain of arrows from left to right. A long one takes no more stack.
    pub(in crate::evaluate) fn relate(&mut self, chain: &'e Expr) -> Flow {
        let (mut first, mut links) = (chain, smallvec::SmallVec::<[_; 4]>::new());
        while let ExprKind::Relationship(arrow, operands) = &first.kind {
            links.push((first.span, *arrow, &operands[1]));
            first = &operands[0];
        }
        let mut left = self.eval(first)?;
        for (span, arrow, right) in links.into_iter().rev() {
            left = self
                .at(span, |this| this.add_arrow(arrow, &left, right))
                .map_err(|unwind| self.frames.locate(unwind, span))?;
        }
        Ok(left)
    }

    /// Evaluates an arrow. Its value is its right side, so that arrows chain.
    fn add_arrow(&mut self, arrow: Arrow, left: &Value, right: &'e Expr) -> Flow {
        let right = self.eval(right)?;
        let (left, right) = (self.ends(left)?, self.ends(&right)?);
        let bridges = self.semantics.bridges_empty_links.then_some(&mut self.collectors);
        Ok(self.relationships.add(left, arrow, right, bridges, self.frames.site))
    }

    fn ends(&mut self, operand: &Value) -> Flow<Vec<End>> {
        ends(operand, |text| self.parse_type(text))
    }

    /// Turns all arrows into attributes.
    pub(crate) fn apply_relationships(&mut self) -> Flow<()> {
        let mut links = Links::default();
        let (mut sources, mut targets) = (Vec::new(), Vec::new());
        for arrow in self.relationships.take() {
            for source in &arrow.sources {
                self.collectors.expand(source, true, &mut sources);
                for target in arrow.targets.iter().filter(|_| !sources.is_empty()) {
                    self.collectors.expand(target, false, &mut targets);
                    self.link(&sources, &targets, &arrow, &mut links)
                        .map_err(|unwind| unwind.at(arrow.site.place()))?;
                }
            }
        }
        links.finish(&mut self.resources);
        Ok(())
    }

    fn link(
        &mut self,
        sources: &[Resolved],
        targets: &[Resolved],
        arrow: &Relationship<'e>,
        links: &mut Links,
    ) -> Flow<()> {
        links.count(sources.len() * targets.len())?;
        if targets.is_empty() {
            return Ok(());
        }
        let sources = sources
            .iter()
            .map(|source| self.resolve_end(source))
            .collect::<Flow<SmallVec<[_; 4]>>>()?;
        let mut entries = SmallVec::<[_; 2]>::new();
        for target in targets {
            let id = self.resolve_end(target)?;
            self.resources.note_arrows(&sources, id, arrow);
            entries.push(target.as_ref().map_or_else(
                |reference| Value::Type(reference.clone()),
                |_| self.resources[id].reference(),
            ));
        }
        for source in sources {
            links.add(&mut self.resources, source, arrow.attribute, &entries);
        }
        Ok(())
    }

    fn resolve_end(&mut self, end: &Resolved) -> Flow<ResourceId> {
        let reference = match end {
            Ok(id) => return Ok(*id),
            Err(reference) => reference,
        };
        let Some((type_name, title)) = reference_parts(reference) else {
            bail!(IllegalRelationship, "an arrow cannot lead from or to {reference}");
        };
        self.find_resource(type_name, title)?.ok_or_else(|| {
            let reference = reference_text(type_name, title);
            let error =
                error!(UnknownResource, "this arrow names {reference}, which is not declared")
                    .in_puppet(
                        Raised::Bare,
                        format!(
                            "Could not find resource '{reference}' for relationship {}",
                            Original::GAP
                        ),
                    );
            self.resources.suggest_title(error, type_name, title).into()
        })
    }

    /// Fails if a relationship attribute of a resource names one that is not declared.
    pub(super) fn check_relationships(&mut self, id: ResourceId) -> Flow<()> {
        for index in 0..self.resources[id].params.len() {
            let param = &self.resources[id].params[index];
            if is_relationship(param.name) {
                let (name, value, site) = (param.name, param.value.clone(), param.site);
                each_leaf(value.items(), &mut |entry| {
                    self.check_entry(id, name, entry).or_else(|unwind| {
                        let unwind = site.into_iter().fold(unwind, |it, site| it.at(site.place()));
                        self.judge_relationship(self.resources.trace_containers(unwind, id).into())
                    })
                })?;
            }
        }
        Ok(())
    }

    /// The older Puppets leave some faults to the agent.
    #[cold]
    fn judge_relationship(&mut self, fault: Diagnostic) -> Flow<()> {
        let is_spared = match fault.code {
            DiagnosticCode::UnknownResource => self.semantics.allows_missing_targets,
            DiagnosticCode::IllegalRelationship => self.semantics.text_values,
            _ => false,
        };
        if is_spared { self.by_strictness(fault) } else { Err(fault.into()) }
    }

    fn check_entry(&mut self, id: ResourceId, attribute: Name, entry: &Value) -> Flow<()> {
        let parts = match entry {
            Value::Undef => return Ok(()),
            Value::Type(reference) => reference_parts(reference),
            Value::String(text) => split_reference(text)
                .filter(|(type_name, title)| !type_name.is_empty() && !title.is_empty())
                .map(|(type_name, title)| (Name::new(type_name), title)),
            _ => None,
        };
        let Some((type_name, title)) = parts else {
            bail!(
                IllegalRelationship,
                "'{attribute}' of {} holds {}, which is not a reference",
                self.resources[id],
                entry.excerpt()
            );
        };
        if self.find_resource(type_name, title)?.is_none() {
            let (resource, target) = (&self.resources[id], reference_text(type_name, title));
            let error = error!(
                UnknownResource,
                "'{attribute}' of {resource} names {target}, which is not declared"
            )
            .in_puppet(
                Raised::Bare,
                format!("Could not find resource '{target}' in parameter '{attribute}'"),
            );
            return Err(self.resources.suggest_title(error, type_name, title).into());
        }
        Ok(())
    }
}
