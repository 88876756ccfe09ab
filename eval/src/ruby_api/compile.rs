//! What Ruby code may ask of a compile: its scopes, its catalog so far, and calls.

use bunraku_functions::{Block, Builtin, Flow};
use bunraku_model::program::{Definition, DefinitionKind};
use bunraku_model::value::Map;
use bunraku_model::{Diagnostic, Name, Place, Source, Span, Type, Value};
use smol_str::SmolStr;

use super::{RubyBlock, RubyFunction};

/// A compile. Errors and messages need no place: it knows the call and adds it.
pub(crate) trait Compile<'e>: Scopes<'e> + Catalog<'e> + Calls<'e> {}

/// Tells the compile which scope is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeHandle(pub(crate) u32);

impl ScopeHandle {
    pub(crate) const TOP: ScopeHandle = ScopeHandle(0);
}

/// Tells the compile which resource is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ResourceHandle(pub(crate) u32);

/// Where a scope stands.
pub(crate) struct ScopeView<'e> {
    /// Whose code runs there. The top scope has none.
    pub(crate) definition: Option<&'e Definition>,
    pub(crate) resource: ResourceHandle,
    pub(crate) parent: Option<ScopeHandle>,
    pub(crate) inherited: Option<ScopeHandle>,
    pub(crate) enclosing: Option<ScopeHandle>,
    /// Whether it is the top scope or that of a node.
    pub(crate) is_global: bool,
}

/// A resource as it is now, without its attributes and tags.
pub(crate) struct ResourceView<'e> {
    pub(crate) type_name: Name,
    pub(crate) title: SmolStr,
    /// The code that evaluating it runs, unless the agent applies it.
    pub(crate) definition: Option<&'e Definition>,
    /// The scope in which it was declared.
    pub(crate) scope: ScopeHandle,
    pub(crate) origin: Option<(&'e Source, Span)>,
    /// Whether the agent applies it.
    pub(crate) is_builtin: bool,
    pub(crate) is_virtual: bool,
    pub(crate) is_exported: bool,
    pub(crate) is_evaluated: bool,
}

/// An attribute of a resource, or a default.
pub(crate) struct Attribute<'e> {
    pub(crate) name: Name,
    pub(crate) value: Value,
    /// The class, defined type or node whose code set it. The main manifest is `None`.
    pub(crate) owner: Option<&'e Definition>,
}

/// The lambda that Ruby passes to a function.
pub(crate) enum Lambda {
    /// One that Puppet code has given to Ruby.
    Puppet(Block),
    Ruby(RubyBlock),
}

/// Scopes and their variables.
pub(crate) trait Scopes<'e> {
    /// The scope of the Puppet code that runs.
    fn current_scope(&self) -> ScopeHandle;

    fn scope(&self, scope: ScopeHandle) -> ScopeView<'e>;

    /// The scope of a class whose evaluation has begun.
    fn class_scope(&self, class: Name) -> Option<ScopeHandle>;

    /// A variable by its name in any form (`x`, `::x`, `a::x`, `1`), as code in `scope` sees it.
    fn variable(&self, scope: ScopeHandle, written: &str) -> Option<Value>;

    /// What a template in `scope` has as `@name`.
    fn template_variable(&self, scope: ScopeHandle, name: Name) -> Option<Value>;

    /// Tells that Ruby reads a variable at `place`, which may be a legacy fact.
    fn note_variable(
        &mut self,
        scope: ScopeHandle,
        written: &str,
        place: &dyn Fn() -> Option<Place>,
    );

    /// Whether a hash is `$facts` or a copy, with legacy facts that the agent no longer sends.
    fn has_stale_facts(&self, hash: &Map) -> bool;

    /// Tells that Ruby reads a key of `$facts` at `place`.
    fn note_fact(&mut self, name: &str, place: &dyn Fn() -> Option<Place>);

    /// Fails with a fault that only `strict` makes one. A survey records it at `place`, and goes on.
    fn refuse(&mut self, fault: Diagnostic, place: &dyn Fn() -> Option<Place>) -> Flow<()>;

    /// Whether `defined` would find the variable.
    fn is_variable_set(&mut self, scope: ScopeHandle, written: &str) -> bool;

    /// Whether the scope itself has the variable.
    fn is_variable_bound(&self, scope: ScopeHandle, name: Name) -> bool;

    /// Every variable that code in `scope` sees, outermost first.
    fn visible_variables(&self, scope: ScopeHandle) -> Map;

    /// The variables of one scope and of the lambdas that are active in it.
    fn own_variables(&self, scope: ScopeHandle) -> Map;

    fn assign_variable(&mut self, scope: ScopeHandle, name: Name, value: Value) -> Flow<()>;

    /// The defaults that the scope itself has for a resource type.
    fn own_defaults(&mut self, scope: ScopeHandle, type_name: Name) -> Flow<Vec<Attribute<'e>>>;

    /// Sets a default, or fails if the scope has one of that name.
    fn add_default(
        &mut self,
        scope: ScopeHandle,
        type_name: Name,
        default: Attribute<'e>,
    ) -> Flow<()>;

    /// Sets a default, whether or not the scope has one of that name.
    fn replace_default(
        &mut self,
        scope: ScopeHandle,
        type_name: Name,
        default: Attribute<'e>,
    ) -> Flow<()>;

    /// Visits the value of every variable, default and attribute, and says whether it is the
    /// attribute behind a parameter's variable.
    fn each_held_value(&mut self, visit: &mut dyn FnMut(&mut Value, bool));
}

/// The catalog so far, and the definitions that it is made from.
pub(crate) trait Catalog<'e> {
    /// All resources, in the order of declaration.
    fn resources(&self) -> Vec<ResourceHandle>;

    /// A resource by its title or alias.
    fn find_resource(&mut self, type_name: Name, title: &str) -> Flow<Option<ResourceHandle>>;

    fn resource(&self, resource: ResourceHandle) -> ResourceView<'e>;

    /// Takes a resource out of the catalog, so that it can be declared again.
    fn remove_resource(&mut self, resource: ResourceHandle);

    /// The value of an attribute that was given, even if it is `undef`.
    fn attribute(&self, resource: ResourceHandle, name: Name) -> Option<Value>;

    /// The attributes that were given, in their order.
    fn attributes(&self, resource: ResourceHandle) -> Vec<Attribute<'e>>;

    /// The attributes that the title gives.
    fn title_attributes(&mut self, resource: ResourceHandle) -> Flow<Vec<(Name, Value)>>;

    fn set_attribute(&mut self, resource: ResourceHandle, name: Name, value: Value) -> Flow<()>;

    /// Whether `name` is an attribute of the resource's type.
    fn takes_attribute(&self, resource: ResourceHandle, name: Name) -> Flow<bool>;

    fn tags(&self, resource: ResourceHandle) -> Vec<SmolStr>;

    /// Whether the resource or a container of it has a tag, given in lower case.
    fn has_tag(&self, resource: ResourceHandle, tag: &str) -> bool;

    fn add_tag(&mut self, resource: ResourceHandle, tag: &str) -> Flow<()>;

    fn catalog_tags(&self) -> Vec<SmolStr>;

    /// The names of the classes that have been declared.
    fn classes(&self) -> &[SmolStr];

    /// A class, defined type or node definition that needs no loading.
    fn known_definition(&self, kind: DefinitionKind, name: Name) -> Option<&'e Definition>;

    /// A class or defined type, loaded from its module if need be.
    fn find_definition(&mut self, kind: DefinitionKind, name: Name)
    -> Flow<Option<&'e Definition>>;
}

/// Calls back into Puppet code. A callee may take the values out of its `arguments`.
pub(crate) trait Calls<'e> {
    fn has_function(&mut self, name: Name) -> Flow<bool>;

    /// The function `name`, if it is written in Ruby.
    fn ruby_function(&mut self, name: Name) -> Flow<Option<&'e RubyFunction>>;

    /// Calls any function, as code in `scope` would.
    fn call_function(
        &mut self,
        scope: ScopeHandle,
        name: Name,
        arguments: &mut [Value],
        lambda: Option<Lambda>,
    ) -> Flow;

    /// Calls a built-in function, whatever else has its name.
    fn call_builtin(
        &mut self,
        scope: ScopeHandle,
        builtin: &'static Builtin,
        arguments: &mut [Value],
    ) -> Flow;

    fn call_lambda(&mut self, lambda: Block, arguments: &mut [Value]) -> Flow;

    /// The `Callable` type of a lambda.
    fn lambda_type(&mut self, lambda: Block) -> Flow<Type>;

    /// The file and line of each active call, innermost first. The main manifest comes last.
    fn call_stack(&self) -> Box<dyn Iterator<Item = (&'e Source, u32)> + '_>;

    /// The file of the Puppet code that runs.
    fn current_source(&self) -> &'e Source;

    /// Records a warning, unless one with the same words has been.
    fn warn_once(&mut self, warning: Diagnostic);

    /// Fills in the `%{...}` of a value for the Hiera back end that is running.
    fn interpolate(&mut self, value: &Value) -> Flow;

    /// Whether anyone will read what a back end has to explain.
    fn is_explaining(&self) -> bool;

    /// Adds a back end's words to the explanation of the lookup under way.
    fn explain(&mut self, text: String);
}
