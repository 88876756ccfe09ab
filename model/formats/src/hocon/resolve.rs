//! Substitutions, and the concatenations and merges that wait for them.

use std::rc::Rc;

use bunraku_primitives::with_stack;

use super::{Fields, Node, Override, Result, Substitution, merge};
use crate::{Error, ErrorKind, MAX_DEPTH};

/// How many values and bytes of joined text resolving may make.
const MAX_WORK: usize = 5_000_000;

pub(super) fn resolve(text: &str, root: &Node) -> Result<Node> {
    let mut resolver = Resolver { text, root, open: Vec::new(), work: 0, depth: 0 };
    Ok(resolver.node(root)?.unwrap_or_else(|| Node::Object(Rc::default())))
}

/// Its methods give `None` for an optional substitution that has no value.
struct Resolver<'a> {
    text: &'a str,
    root: &'a Node,
    /// The places of the substitutions being resolved.
    open: Vec<usize>,
    work: usize,
    depth: usize,
}

impl Resolver<'_> {
    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        let offset = self.open.last().copied().unwrap_or(0);
        if self.work > MAX_WORK {
            let message = format!("substitutions expand to more than {MAX_WORK} values");
            return Err(Error::new(ErrorKind::Limit, message, self.text, offset));
        } else if self.depth > MAX_DEPTH + 1 {
            return Err(Error::too_deep(MAX_DEPTH, self.text, offset));
        }
        Ok(())
    }

    fn node(&mut self, node: &Node) -> Result<Option<Node>> {
        self.select(node, &[])
    }

    /// The resolved value at `path` in `node`. As little else as possible is resolved, since the
    /// rest may be what is asking.
    fn select(&mut self, node: &Node, path: &[String]) -> Result<Option<Node>> {
        self.spend(1)?;
        with_stack(|| match (node, path) {
            (Node::Object(fields), [key, rest @ ..]) => {
                fields.get(key).map_or(Ok(None), |child| self.select(child, rest))
            }
            (Node::Override(link), _) => match self.select(&bind_self(&link.new, link), path)? {
                Some(new @ Node::Object(_)) => Ok(Some(match self.select(&link.old, path)? {
                    Some(old) => merge(new, old, &mut Vec::new()),
                    None => new,
                })),
                None => self.select(&link.old, path),
                simple => Ok(simple),
            },
            (Node::Array(_) | Node::Object(_), []) => {
                self.depth += 1;
                let resolved = self.children(node);
                self.depth -= 1;
                resolved.map(Some)
            }
            (Node::Concatenation(parts, offset), []) => self.concatenate(parts, *offset),
            (Node::Substitution(substitution), []) => self.substitute(substitution),
            (Node::Concatenation(..) | Node::Substitution(_), _) => {
                self.node(node)?.map_or(Ok(None), |whole| self.select(&whole, path))
            }
            (_, []) => Ok(Some(node.clone())),
            _ => Ok(None),
        })
    }

    fn children(&mut self, node: &Node) -> Result<Node> {
        Ok(match node {
            Node::Array(items) => {
                let items = items.iter().filter_map(|item| self.node(item).transpose());
                Node::Array(Rc::new(items.collect::<Result<_>>()?))
            }
            Node::Object(fields) => {
                let mut resolved = Fields::new();
                for (key, value) in fields.iter() {
                    resolved.extend(self.node(value)?.map(|value| (key.clone(), value)));
                }
                Node::Object(Rc::new(resolved))
            }
            other => other.clone(),
        })
    }

    fn substitute(&mut self, substitution: &Substitution) -> Result<Option<Node>> {
        let Substitution { path, is_optional, offset, earlier } = substitution;
        let is_cycle = self.open.contains(offset);
        let mut found = None;
        if !is_cycle {
            self.open.push(*offset);
            found = match earlier {
                Some((earlier, skipped)) => self.select(earlier, &path[*skipped..])?,
                None if self.is_own_field(path, *offset) => None,
                None => self.select(self.root, path)?,
            };
            self.open.pop();
        }
        if found.is_none() && !is_optional {
            let problem = if is_cycle { "needs its own value" } else { "has no value" };
            let message = format!("the substitution '{}' {problem}", path.join("."));
            return Err(Error::new(ErrorKind::Syntax, message, self.text, *offset));
        }
        Ok(found)
    }

    /// Whether the substitution at `offset` is part of the first value of the field that it names.
    fn is_own_field(&self, path: &[String], offset: usize) -> bool {
        let mut field = path.iter().try_fold(self.root, |node, key| match node {
            Node::Object(fields) => fields.get(key),
            _ => None,
        });
        while let Some(Node::Override(link)) = field {
            field = Some(&link.old);
        }
        let is_it = |part: &Node| matches!(part, Node::Substitution(own) if own.offset == offset);
        field.is_some_and(|field| match field {
            Node::Concatenation(parts, _) => parts.iter().any(is_it),
            other => is_it(other),
        })
    }

    fn concatenate(&mut self, parts: &[Node], offset: usize) -> Result<Option<Node>> {
        let mut joined = None;
        for part in parts {
            let Some(right) = self.node(part)? else { continue };
            joined = Some(match (joined, right) {
                (None, right) => right,
                (Some(Node::Bare(left)), right @ (Node::Array(_) | Node::Object(_)))
                    if left.trim().is_empty() =>
                {
                    right
                }
                (Some(left @ (Node::Array(_) | Node::Object(_))), Node::Bare(_)) => left,
                (Some(left @ Node::Object(_)), right @ Node::Object(_)) => {
                    merge(right, left, &mut Vec::new())
                }
                (Some(Node::Array(mut left)), Node::Array(right)) => {
                    Rc::make_mut(&mut left).extend_from_slice(&right);
                    Node::Array(left)
                }
                (
                    Some(Node::Text(left, _) | Node::Bare(left)),
                    Node::Text(right, _) | Node::Bare(right),
                ) => {
                    self.spend((left.len() + right.len()) / 16)?;
                    Node::Text([left, right].concat().into(), None)
                }
                _ => {
                    let message = "only values of one kind can be joined: texts, arrays or objects";
                    return Err(Error::new(ErrorKind::Syntax, message, self.text, offset));
                }
            });
        }
        Ok(joined.map(
            |joined| if let Node::Bare(text) = joined { Node::Text(text, None) } else { joined },
        ))
    }
}

/// Points the substitutions by which a field refers to itself at its earlier value.
fn bind_self(node: &Node, link: &Override) -> Node {
    match node {
        Node::Substitution(own) if own.path.starts_with(&link.path) => {
            let earlier = Some((link.old.clone(), link.path.len()));
            Node::Substitution(Rc::new(Substitution { earlier, ..(**own).clone() }))
        }
        Node::Concatenation(parts, offset) => Node::Concatenation(
            Rc::new(parts.iter().map(|part| bind_self(part, link)).collect()),
            *offset,
        ),
        other => other.clone(),
    }
}
