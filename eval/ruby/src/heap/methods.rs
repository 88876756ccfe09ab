//! Finding and defining methods.

use std::rc::Rc;

use bunraku_primitives::Name;

use super::{Class, Heap};
use crate::native::{NativeClass, NativeMethod};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Visibility {
    #[default]
    Public,
    Protected,
    Private,
}

#[derive(Clone)]
pub(crate) struct Method {
    /// The name that it was defined with, which `super` looks for.
    pub(crate) name: Name,
    pub(crate) owner: Class,
    pub(crate) visibility: Visibility,
    pub(crate) body: MethodBody,
}

#[derive(Clone)]
pub(crate) enum MethodBody {
    Native(&'static NativeMethod),
}

impl Heap {
    pub(crate) fn declarations(
        &self,
        native: &'static NativeClass,
    ) -> impl Iterator<Item = &'static NativeClass> {
        self.0
            .packages
            .into_iter()
            .flat_map(move |package| package.reopenings(native))
            .copied()
            .chain([native])
    }

    pub(crate) fn find_method(&self, class: Class, name: Name) -> Option<Rc<Method>> {
        self.ancestors(class).into_iter().find_map(|owner| {
            let native = owner.attached_class().unwrap_or(owner).native()?;
            let of_class = owner.attached_class().is_some();
            let &(method, private) =
                self.declarations(native).find_map(|part| part.table(of_class).get(&name))?;
            let visibility = if private { Visibility::Private } else { Visibility::Public };
            Some(Rc::new(Method { name, owner, visibility, body: MethodBody::Native(method) }))
        })
    }
}
