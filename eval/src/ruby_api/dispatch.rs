//! The signatures of modern functions: how a file declares them, and which one a call takes.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use bunraku_functions::amount;
use bunraku_model::diagnostic::Raised;
use bunraku_model::types::wording;
use bunraku_model::{Diagnostic, Name, Type, Value, error, name};
use bunraku_ruby::classes::OBJECT;
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Class, Hash, Vm, methods};
use smol_str::SmolStr;

use super::bridge::Bridge;
use super::functions::{INTERNAL_FUNCTION, RubyFunction};
use super::{Codebase, Raising, Ruby, ScopeHandle};

pub(super) static BUILDER: NativeClass =
    NativeClass::class("Puppet::Functions::DispatcherBuilder", &OBJECT).methods(&[&PARAMETERS]);
pub(super) static INTERNAL_BUILDER: NativeClass =
    NativeClass::class("Puppet::Functions::InternalDispatchBuilder", &BUILDER)
        .methods(&[&INJECTIONS]);
pub(super) static ALIASES: NativeClass =
    NativeClass::class("Puppet::Functions::LocalTypeAliasesBuilder", &OBJECT)
        .methods(&[&LOCAL_TYPES]);
pub(super) static CACHE: NativeClass =
    NativeClass::class("Puppet::Pops::Adapters::ObjectIdCacheAdapter", &OBJECT)
        .methods(&[&CACHE_METHODS]);

/// An argument that the runtime supplies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Injection {
    Scope,
    Cache,
}

/// One `dispatch`, with its types as text.
#[derive(Clone, PartialEq)]
pub(super) struct Dispatch {
    pub(super) method: Name,
    /// Whether the method only words the error for these arguments.
    pub(super) is_mismatch: bool,
    /// Each with its position among the method's arguments.
    pub(super) injections: Vec<(usize, Injection)>,
    /// The type and the name of each.
    parameters: Vec<(SmolStr, Name)>,
    least: usize,
    most: usize,
    /// The type of the block, and whether it is required.
    block: Option<(SmolStr, bool)>,
    result: Option<SmolStr>,
}

impl Dispatch {
    fn new(method: Name, is_mismatch: bool) -> Dispatch {
        let (injections, parameters) = Default::default();
        Dispatch {
            method,
            is_mismatch,
            injections,
            parameters,
            least: 0,
            most: 0,
            block: None,
            result: None,
        }
    }

    fn takes(&self, signature: &Signature, arguments: &[Value]) -> bool {
        (self.least..=self.most).contains(&arguments.len())
            && signature.first_misfit(arguments).is_none()
    }

    fn usage(&self, function: Name) -> String {
        let parameters = self.parameters.iter().enumerate().map(|(index, (ty, name))| {
            let is_rest = self.most == usize::MAX && index + 1 == self.parameters.len();
            let (star, mark) =
                if is_rest { ("*", "") } else { ("", if index < self.least { "" } else { "?" }) };
            format!("{ty} {star}${name}{mark}")
        });
        let block = self
            .block
            .as_ref()
            .map(|(ty, required)| format!(" |{ty}|{}", if *required { "" } else { "?" }));
        format!(
            "usage: {function}({}){}",
            parameters.collect::<Vec<_>>().join(", "),
            block.unwrap_or_default()
        )
    }
}

/// What the body of `create_function` has declared.
#[derive(Clone, Default, PartialEq)]
struct Declared {
    /// Each as `Name = Type`.
    aliases: Vec<String>,
    dispatches: Vec<Dispatch>,
}

type Declaring = Rc<RefCell<Declared>>;

/// The types of a [`Dispatch`].
pub(super) struct Signature {
    parameters: Vec<Type>,
    block: Option<Type>,
    pub(super) result: Option<Type>,
}

impl Signature {
    /// The index of the first argument of the wrong type. The last parameter takes all the rest.
    fn first_misfit(&self, arguments: &[Value]) -> Option<usize> {
        (0..arguments.len()).find(|&index| {
            self.parameter(index).is_some_and(|ty| !ty.is_instance(&arguments[index]))
        })
    }

    fn parameter(&self, index: usize) -> Option<&Type> {
        self.parameters.get(index).or(self.parameters.last())
    }
}

/// Declarations with their types.
pub(super) struct Resolved {
    declared: Declared,
    signatures: Vec<Signature>,
    /// The types among them that a Ruby file declares. The function may use what that file loads.
    ruby_types: Vec<Type>,
}

/// A modern function that is ready to be called.
pub(super) struct Dispatcher {
    pub(super) name: Name,
    resolved: Arc<Resolved>,
}

/// Readies the class of a new function for its declarations.
pub(super) fn begin(vm: &mut Vm<'_>, class: Class, name: Name) -> Raising<()> {
    vm.set_instance_variable(
        &Ruby::Class(class),
        name!("declared"),
        Ruby::native(&ALIASES, Declaring::default()),
    )?;
    vm.set_instance_variable(&Ruby::Class(class), name!("@func_name"), name.as_str().into())
}

/// The object in which the class of a function collects its declarations.
fn declarations(vm: &mut Vm<'_>, class: &Ruby) -> Raising {
    Ok(vm.instance_variable(class, name!("declared"))?.unwrap_or_default())
}

methods! {
    pub(super) static DECLARATIONS for Ruby;
    "name" (0) => |vm, this, _| {
        Ok(vm.instance_variable(this, name!("@func_name"))?.unwrap_or_default())
    },
    "dispatcher" (0) => |_, _, _| Ok(Ruby::object(&super::functions::DISPATCHER)),
    "dispatch" (1) => |vm, this, args| declare(vm, this, args, false),
    "argument_mismatch" (1) => |vm, this, args| declare(vm, this, args, true),
    "local_types" (0) => |vm, this, args| {
        let (aliases, body) = (declarations(vm, this)?, args.need_block(vm)?);
        vm.instance_exec(&aliases, body, Args::default())
    },
}

methods! {
    static LOCAL_TYPES for Ruby;
    "type" (1) => |vm, this, args| {
        let alias = vm.to_text(&args[0])?;
        vm.payload::<Declaring>(this)?.borrow_mut().aliases.push(alias);
        Ok(Ruby::Nil)
    },
}

fn declare(vm: &mut Vm<'_>, class: &Ruby, args: Args<'_>, is_mismatch: bool) -> Raising {
    let is_internal =
        matches!(class, &Ruby::Class(class) if vm.heap().inherits(class, &INTERNAL_FUNCTION));
    let dispatch = RefCell::new(Dispatch::new(vm.to_name(&args[0])?, is_mismatch));
    let builder = Ruby::native(if is_internal { &INTERNAL_BUILDER } else { &BUILDER }, dispatch);
    let body = args.need_block(vm)?;
    vm.instance_exec(&builder, body, Args::default())?;
    let dispatch =
        vm.payload::<RefCell<Dispatch>>(&builder)?.replace(Dispatch::new(name!(""), false));
    let declared = declarations(vm, class)?;
    vm.payload::<Declaring>(&declared)?.borrow_mut().dispatches.push(dispatch);
    Ok(Ruby::Nil)
}

methods! {
    static PARAMETERS for Ruby;
    "param" | "required_param" (2) => |vm, this, args| add_parameter(vm, this, args, true, false),
    "optional_param" (2) => |vm, this, args| add_parameter(vm, this, args, false, false),
    "repeated_param" | "optional_repeated_param" (2) => |vm, this, args| {
        add_parameter(vm, this, args, false, true)
    },
    "required_repeated_param" (2) => |vm, this, args| add_parameter(vm, this, args, true, true),
    "block_param" | "required_block_param" (0..=2) => |vm, this, args| {
        add_block(vm, this, args, true)
    },
    "optional_block_param" (0..=2) => |vm, this, args| add_block(vm, this, args, false),
    "return_type" (1) => |vm, this, args| {
        let ty = type_text(vm, &args[0])?;
        edit(vm, this, |dispatch| {
            dispatch.result = Some(ty);
            Ok(())
        })
    },
}

methods! {
    static INJECTIONS for Ruby;
    "scope_param" (0) => |vm, this, _| add_injection(vm, this, Injection::Scope),
    "cache_param" (0) => |vm, this, _| add_injection(vm, this, Injection::Cache),
}

methods! {
    static CACHE_METHODS for Ruby;
    "retrieve" (1) => |vm, this, args| {
        let (stores, key) = (vm.payload::<Hash>(this)?, vm.call(&args[0], "object_id", &[])?);
        let store = stores.get(vm, &key)?.unwrap_or_else(|| Hash::new().into());
        stores.insert(vm, key, store.clone())?;
        Ok(store)
    },
}

fn type_text(vm: &mut Vm<'_>, ty: &Ruby) -> Raising<SmolStr> {
    match (ty, ty.payload()) {
        (Ruby::Str(text), _) => Ok(SmolStr::new(&*text.text())),
        (_, Some(Value::Type(ty))) => Ok(ty.to_string().into()),
        _ => Err(vm.argument_error("a type in a signature must be a String")),
    }
}

fn edit(
    vm: &mut Vm<'_>,
    builder: &Ruby,
    change: impl FnOnce(&mut Dispatch) -> Result<(), &'static str>,
) -> Raising {
    let outcome = change(&mut vm.payload::<RefCell<Dispatch>>(builder)?.borrow_mut());
    outcome.map(|()| Ruby::Nil).map_err(|fault| vm.argument_error(fault))
}

fn add_parameter(
    vm: &mut Vm<'_>,
    this: &Ruby,
    args: Args<'_>,
    required: bool,
    repeated: bool,
) -> Raising {
    let ty = type_text(vm, &args[0])?;
    edit(vm, this, |dispatch| {
        let Ruby::Symbol(name) = &args[1] else {
            return Err("the name of a parameter must be a Symbol");
        };
        if dispatch.block.is_some() || dispatch.most == usize::MAX {
            return Err("no parameter can follow a block or a repeated parameter");
        }
        if required && dispatch.least != dispatch.most {
            return Err("a required parameter cannot follow an optional one");
        }
        dispatch.parameters.push((ty, name.name()));
        dispatch.least += usize::from(required);
        dispatch.most = if repeated { usize::MAX } else { dispatch.most + 1 };
        Ok(())
    })
}

fn add_block(vm: &mut Vm<'_>, this: &Ruby, args: Args<'_>, required: bool) -> Raising {
    let ty = if args.len() == 2 { type_text(vm, &args[0])? } else { "Callable".into() };
    edit(vm, this, |dispatch| match dispatch.block.replace((ty, required)) {
        None => Ok(()),
        Some(_) => Err("a signature can have only one block"),
    })
}

fn add_injection(vm: &mut Vm<'_>, this: &Ruby, injection: Injection) -> Raising {
    edit(vm, this, |dispatch| {
        dispatch
            .injections
            .push((dispatch.parameters.len() + dispatch.injections.len(), injection));
        Ok(())
    })
}

impl Declared {
    fn resolve(self, code: &dyn Codebase) -> bunraku_model::Result<Resolved> {
        let signatures = code.with_local_types(&self.aliases, |resolver| {
            let parse = |text: &SmolStr| Type::parse(text, resolver);
            let signature = |dispatch: &Dispatch| {
                Ok(Signature {
                    parameters: dispatch
                        .parameters
                        .iter()
                        .map(|(ty, _)| parse(ty))
                        .collect::<bunraku_model::Result<_>>()?,
                    block: dispatch.block.as_ref().map(|(ty, _)| parse(ty)).transpose()?,
                    result: dispatch.result.as_ref().map(parse).transpose()?,
                })
            };
            self.dispatches.iter().map(signature).collect::<bunraku_model::Result<_>>()
        })?;
        let texts = self.dispatches.iter().flat_map(|dispatch| {
            dispatch.parameters.iter().map(|(ty, _)| ty).chain(&dispatch.result)
        });
        let names = texts
            .flat_map(|text| text.split(['[', ']', ',', ' ']))
            .filter(|name| name.contains("::"));
        let ruby_types = names.filter_map(|name| code.ruby_data_type(name)).collect();
        Ok(Resolved { declared: self, signatures, ruby_types })
    }
}

impl Bridge<'_, '_> {
    /// Readies the class that a function's file made, unless it is not that of the function.
    pub(super) fn dispatcher(
        &mut self,
        function: &RubyFunction,
        class: Class,
    ) -> Raising<Option<Dispatcher>> {
        let (name, class_value) = (function.name, Ruby::Class(class));
        let declared = declarations(&mut self.vm(), &class_value)?;
        let Some(mut declared) = declared.payload::<Declaring>().map(|declared| declared.take())
        else {
            return Ok(None);
        };
        let given_name = self.send(&class_value, name!("name"), &[])?;
        if self.text(&given_name)? != *name {
            return Ok(None);
        }
        if declared.dispatches.is_empty() {
            declared.dispatches.push(self.implicit_dispatch(name, class)?);
        }
        let resolved = match function.resolved.get().filter(|known| known.0.declared == declared) {
            Some((known, trace)) => {
                trace.replay();
                Arc::clone(known)
            }
            None => {
                let (resolved, trace) = bunraku_reads::traced(|| declared.resolve(self.code));
                let resolved = Arc::new(self.or_raise(resolved)?);
                function.resolved.get_or_init(|| (Arc::clone(&resolved), trace));
                resolved
            }
        };
        resolved.ruby_types.iter().try_for_each(|ty| self.implementation(ty).map(drop))?;
        Ok(Some(Dispatcher { name, resolved }))
    }

    /// The signature of a function that declares none: that of the method with its name.
    fn implicit_dispatch(&mut self, function: Name, class: Class) -> Raising<Dispatch> {
        let method = Name::new(function.rsplit("::").next().unwrap_or_default());
        let Some(arity) = self.heap.method_arity(class, method) else {
            let error = error!(
                BadFunction,
                "the function '{function}' has no dispatch, and no method '{method}'"
            );
            return Err(self.raise(error.into()));
        };
        // Ruby itself refuses too many arguments for a method with optional ones.
        let (least, most) = usize::try_from(arity)
            .map_or(((-arity - 1) as usize, usize::MAX), |count| (count, count));
        Ok(Dispatch { least, most, ..Dispatch::new(method, false) })
    }

    pub(super) fn inject(&mut self, injection: Injection, scope: ScopeHandle) -> Ruby {
        match injection {
            Injection::Scope => self.scope_object(scope),
            Injection::Cache => {
                self.sharing().mark_opaque();
                self.session()
                    .cache
                    .get_or_insert_with(|| Ruby::native(&CACHE, Hash::new()))
                    .clone()
            }
        }
    }
}

impl Dispatcher {
    /// The first signature that fits a call, whose block has the type `block`.
    pub(super) fn choose(
        &self,
        arguments: &[Value],
        block: Option<&Type>,
    ) -> bunraku_model::Result<(&Dispatch, &Signature)> {
        let Resolved { declared, signatures, .. } = &*self.resolved;
        let fitting = declared.dispatches.iter().zip(signatures).find(|(dispatch, signature)| {
            let takes_block = match (&signature.block, block) {
                (Some(expected), Some(actual)) => expected.is_assignable_from(actual),
                _ => {
                    block.is_none() && dispatch.block.as_ref().is_none_or(|(_, required)| !required)
                }
            };
            takes_block && dispatch.takes(signature, arguments)
        });
        fitting.ok_or_else(|| self.mismatch(arguments, block))
    }

    /// The declared result of the first signature that takes these arguments.
    pub(super) fn result_type(&self, arguments: &[Value]) -> bunraku_model::Result<Option<Type>> {
        let mut all = self.resolved.declared.dispatches.iter().zip(&self.resolved.signatures);
        let found = all.find(|(dispatch, signature)| dispatch.takes(signature, arguments));
        Ok(found.ok_or_else(|| self.mismatch(arguments, None))?.1.result.clone())
    }

    /// The declared result of each signature, up to the first that has none.
    pub(super) fn result_types(&self) -> Vec<Type> {
        self.resolved.signatures.iter().map_while(|signature| signature.result.clone()).collect()
    }

    /// Names the fault in the signature that comes closest, and lists all of them.
    #[cold]
    fn mismatch(&self, arguments: &[Value], block: Option<&Type>) -> Diagnostic {
        let (name, Resolved { declared, signatures, .. }) = (self.name, &*self.resolved);
        let all = || {
            declared.dispatches.iter().zip(signatures).filter(|(dispatch, _)| !dispatch.is_mismatch)
        };
        let counted = all()
            .filter(|(dispatch, _)| (dispatch.least..=dispatch.most).contains(&arguments.len()));
        let misfits = counted
            .map(|(dispatch, signature)| (signature.first_misfit(arguments), dispatch, signature));
        let error = match misfits.min_by_key(|(index, ..)| index.map(std::cmp::Reverse)) {
            Some((Some(index), dispatch, signature)) => {
                let parameter = dispatch.parameters[index.min(dispatch.parameters.len() - 1)].1;
                let expected = signature.parameter(index).cloned().unwrap_or(Type::ANY);
                expected
                    .mismatch(&arguments[index])
                    .to_diagnostic(format_args!("parameter '{parameter}' of '{name}'"))
            }
            Some((None, dispatch, _)) => match (&dispatch.block, block) {
                (None, _) => error!(BadArgument, "'{name}' takes no lambda"),
                (Some(_), None) => error!(BadArgument, "'{name}' needs a lambda"),
                (Some((expected, _)), Some(actual)) => error!(
                    TypeMismatch,
                    "the lambda of '{name}' must be a {expected}, not a {actual}"
                ),
            },
            None => {
                let least = all().map(|(dispatch, _)| dispatch.least).min().unwrap_or(0);
                let most = all().map(|(dispatch, _)| dispatch.most).max().unwrap_or(0);
                error!(
                    BadArgument,
                    "'{name}' takes {}, not {}",
                    amount(least, most),
                    arguments.len()
                )
            }
        };
        let worded = all().map(|(dispatch, signature)| {
            let names = dispatch.parameters.iter().map(|(_, name)| name.as_str());
            wording::Signature {
                parameters: names.zip(signature.parameters.iter().cloned()).collect(),
                arity: (dispatch.least, dispatch.most),
                block: signature.block.clone().zip(dispatch.block.as_ref().map(|block| block.1)),
            }
        });
        let words = wording::call(&name, &worded.collect::<Vec<_>>(), arguments, block.is_some());
        let is_for_block = all().any(|(dispatch, signature)| {
            block.is_some() && signature.block.is_some() && dispatch.takes(signature, arguments)
        });
        let error = if is_for_block { error } else { error.in_puppet(Raised::Argument, words) };
        let described = all().filter(|(dispatch, _)| !dispatch.parameters.is_empty());
        described.fold(error, |error, (dispatch, _)| error.hint(dispatch.usage(name)))
    }
}
