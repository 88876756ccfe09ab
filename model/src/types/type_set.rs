//! `TypeSet`: several types that are defined and versioned together.

use std::cell::RefCell;
use std::sync::OnceLock;

use bunraku_syntax::tree::{Entry, Expr, ExprKind};
use parking_lot::{Mutex, MutexGuard};
use smol_str::{SmolStr, format_smolstr};

use super::expression::{Reader, known};
use super::object::hash;
use super::table::{declare, define};
use super::{Kind, Resolver, Type};
use crate::value::{Map, SemVer, SemVerRange};
use crate::{Dialect, Result, Value, bail};

const RUNTIME_AUTHORITY: &str = "http://puppet.com/2016.1/runtime";

/// What `TypeSet[{…}]` defines. Its members go by `Set::Member`.
#[derive(Debug)]
pub struct TypeSet {
    name: SmolStr,
    /// The definition, with the types in it resolved.
    definition: OnceLock<Box<Map>>,
    /// The members and the sets referred to, by their short names, as far as they have been read.
    members: Mutex<Vec<(SmolStr, Type)>>,
}

impl TypeSet {
    pub(super) const fn any() -> TypeSet {
        TypeSet::declare(SmolStr::new_static("DefaultTypeSet"))
    }

    pub(super) const fn declare(name: SmolStr) -> TypeSet {
        TypeSet { name, definition: OnceLock::new(), members: Mutex::new(Vec::new()) }
    }

    /// The type that the expression `TypeSet[definition]` gives.
    pub(super) fn anonymous(definition: &Map) -> Result<Type> {
        let set = TypeSet::declare(
            definition.get("name").map(Value::to_string).unwrap_or_default().into(),
        );
        set.check(definition)?;
        set.definition.get_or_init(|| Box::new(definition.clone()));
        Ok(Kind::TypeSet(set).into())
    }

    /// Reads the hash of `type Name = TypeSet[{…}]`.
    pub(super) fn read(&self, body: &Expr, reader: Reader) -> Result<()> {
        let ExprKind::Hash(entries) = &body.kind else {
            bail!(BadType, "TypeSet takes a hash that defines it")
        };
        let mut definition = Map::from_iter([("name_authority".into(), RUNTIME_AUTHORITY.into())]);
        let mut members = Vec::new();
        for Entry { key, value, .. } in entries {
            let key = reader.value(key)?;
            let value = match (key.as_str(), &value.kind) {
                (Some("types"), ExprKind::Hash(types)) => {
                    members = named(types, reader)?;
                    members
                        .iter()
                        .map(|(name, _)| (name.clone().into(), Type::ANY.into()))
                        .collect()
                }
                (Some("references"), ExprKind::Hash(references)) => named(references, reader)?
                    .into_iter()
                    .map(|(name, details)| Ok((name.into(), reader.value(details)?)))
                    .collect::<Result<_>>()?,
                _ => reader.value(value)?,
            };
            definition.insert(key, value);
        }
        self.check(&definition).map_err(|fault| reader.blame(body, fault))?;
        for (alias, reference) in
            definition.get("references").and_then(Value::as_hash).into_iter().flatten()
        {
            self.add(alias.to_string().into(), self.follow(reference, reader.resolver)?);
        }
        let scope = Scope { set: self, reader, waiting: RefCell::new(members.clone()) };
        let types =
            members.iter().map(|(name, _)| Ok((name.clone().into(), scope.resolve(name)?.into())));
        if !members.is_empty() {
            definition.insert("types".into(), types.collect::<Result<_>>()?);
        }
        self.definition.get_or_init(|| Box::new(definition));
        Ok(())
    }

    fn check(&self, definition: &Map) -> Result<()> {
        let name = &self.name;
        let ty = known!(
            r"Struct[{
                Optional[pcore_uri] => String,
                pcore_version => Variant[String[1], SemVer],
                Optional[name_authority] => String,
                Optional[name] => Pattern[/\A[A-Z]\w*(?:::[A-Z]\w*)*\z/],
                Optional[version] => Variant[String[1], SemVer],
                Optional[types] => Hash[Pattern[/\A[A-Z]\w*\z/], Variant[Type, Hash], 1],
                Optional[references] => Hash[Pattern[/\A[A-Z]\w*\z/], Struct[{
                    name => Pattern[/\A[A-Z]\w*(?:::[A-Z]\w*)*\z/],
                    version_range => Variant[String[1], SemVerRange],
                    Optional[name_authority] => String,
                    annotations => Optional[Hash[Type[Annotation], Hash]],
                }], 1],
                annotations => Optional[Hash[Type[Annotation], Hash]],
            }]"
        );
        ty.check(&definition.clone().into(), format_args!("the definition of the TypeSet {name}"))?;
        version(definition, "version")?;
        if version(definition, "pcore_version")?.is_none_or(|version| version.numbers[0] != 1) {
            bail!(BadType, "the pcore_version of the TypeSet {name} must be 1.x");
        }
        let keys =
            |key| definition.get(key).and_then(Value::as_hash).into_iter().flat_map(Map::keys);
        match keys("references").find(|alias| keys("types").any(|member| member == *alias)) {
            Some(alias) => {
                bail!(BadType, "{alias} is both a type and a reference in the TypeSet {name}")
            }
            None => Ok(()),
        }
    }

    /// The set that an entry of `references` names.
    fn follow(&self, reference: &Value, resolver: &dyn Resolver) -> Result<Type> {
        let get = |key| {
            reference.as_hash().and_then(|it| it.get(key)).map(Value::to_string).unwrap_or_default()
        };
        let (name, range) = (get("name"), get("version_range").parse::<SemVerRange>()?);
        let found = resolver.find(&name)?;
        if let Some(Kind::TypeSet(set)) = found.as_ref().map(Type::kind)
            && version(&set.init_hash(), "version")?.is_some_and(|version| range.includes(&version))
        {
            return Ok(found.unwrap_or(Type::TYPE_SET));
        }
        bail!(
            BadType,
            "the TypeSet {} refers to {name} {range}, but there is no such TypeSet",
            self.name
        )
    }

    fn members(&self) -> MutexGuard<'_, Vec<(SmolStr, Type)>> {
        self.members.lock()
    }

    fn add(&self, name: SmolStr, ty: Type) {
        self.members().push((name, ty));
    }

    /// The member that `Name` or `Reference::Name` stands for.
    fn get(&self, name: &str) -> Option<Type> {
        let (first, rest) = name.split_once("::").unwrap_or((name, ""));
        let found =
            self.members().iter().find(|(known, _)| known.eq_ignore_ascii_case(first))?.1.clone();
        if rest.is_empty() { Some(found) } else { found.member(rest) }
    }

    /// The hash that defines this set.
    pub(super) fn init_hash(&self) -> Map {
        let Some(definition) = self.definition.get() else {
            return hash([
                ("pcore_uri", Some("http://puppet.com/2016.1/pcore".into())),
                ("pcore_version", Some("1.0.0".into())),
                ("name_authority", Some(RUNTIME_AUTHORITY.into())),
                ("name", Some(self.name.clone().into())),
                ("version", Some("0.0.0".into())),
            ]);
        };
        let keys = [
            "annotations",
            "pcore_uri",
            "pcore_version",
            "name_authority",
            "name",
            "version",
            "types",
            "references",
        ];
        hash(keys.map(|key| match key {
            "name" => (key, Some(self.name.clone().into())),
            _ => (key, definition.get(key).cloned()),
        }))
    }
}

impl PartialEq for TypeSet {
    fn eq(&self, other: &TypeSet) -> bool {
        self.name == other.name
            && self.init_hash().get("version") == other.init_hash().get("version")
    }
}

impl Type {
    /// The member of this name, if this is a `TypeSet` that has one.
    pub fn member(&self, name: &str) -> Option<Type> {
        if let Kind::TypeSet(set) = self.kind() { set.get(name) } else { None }
    }

    /// The name that `ty` goes by inside this `TypeSet`, if it is a member.
    pub(super) fn member_name(&self, ty: &Type) -> Option<SmolStr> {
        let Kind::TypeSet(set) = self.kind() else { return None };
        let members = set.members().clone();
        members.iter().find_map(|(name, member)| match member.is(ty) {
            true => Some(name.clone()),
            false => member.member_name(ty).map(|inner| format_smolstr!("{name}::{inner}")),
        })
    }
}

fn version(definition: &Map, key: &str) -> Result<Option<SemVer>> {
    definition.get(key).map(|version| version.to_string().parse()).transpose()
}

/// The entries of a hash whose keys are the names of types.
fn named<'a>(entries: &'a [Entry], reader: Reader) -> Result<Vec<(SmolStr, &'a Expr)>> {
    let name = |key: &Expr| match &key.kind {
        ExprKind::TypeName(name) => Ok(name.clone()),
        _ => reader.value(key).map(|name| name.to_string().into()),
    };
    entries.iter().map(|entry| Ok((name(&entry.key)?, &entry.value))).collect()
}

/// Resolves names inside a set, where a member may mention any other by its short name.
struct Scope<'a> {
    set: &'a TypeSet,
    reader: Reader<'a>,
    waiting: RefCell<Vec<(SmolStr, &'a Expr)>>,
}

impl Resolver for Scope<'_> {
    fn dialect(&self) -> Dialect {
        self.reader.resolver.dialect()
    }

    fn resolve(&self, name: &str) -> Result<Option<Type>> {
        let short = name
            .strip_prefix(self.set.name.as_str())
            .and_then(|rest| rest.strip_prefix("::"))
            .unwrap_or(name);
        let unread = self
            .waiting
            .borrow_mut()
            .extract_if(.., |(member, _)| member.eq_ignore_ascii_case(short))
            .last();
        if let Some((member, value)) = unread {
            let ty = declare(&format!("{}::{member}", self.set.name), value);
            self.set.add(member, ty.clone());
            define(&ty, value, Reader { resolver: self, ..self.reader })?;
        }
        self.set.get(short).map_or_else(|| self.reader.resolver.resolve(name), |ty| Ok(Some(ty)))
    }
}
