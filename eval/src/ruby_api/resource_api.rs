//! `Puppet::ResourceApi.register_type`, which declares a resource type from a hash.

use bunraku_model::name;
use bunraku_ruby::classes::OBJECT;
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Hash};

use super::bridge::Bridge;
use super::errors::DEV_ERROR;
use super::{Raising, Ruby, util};

static RESOURCE_API: NativeClass = NativeClass::module("Puppet::ResourceApi")
    .class_methods(&[&RESOURCE_API_FUNCTIONS.methods])
    .incomplete();
static SIMPLE_PROVIDER: NativeClass =
    NativeClass::class("Puppet::ResourceApi::SimpleProvider", &OBJECT).incomplete();

pub(super) static CLASSES: &[&NativeClass] = &[&RESOURCE_API, &SIMPLE_PROVIDER];

bound! {
    static RESOURCE_API_FUNCTIONS;
    "register_type" (1) => register_type,
    "register_transport" (1) => |_, _, _| Ok(Ruby::Nil),
}

fn register_type(bridge: &mut Bridge<'_, '_>, _: &Ruby, args: Args<'_>) -> Raising {
    let definition = bridge.vm().to_hash(&args[0])?;
    let (Some(name), Some(Ruby::Hash(attributes))) =
        (definition.get_symbol("name"), definition.get_symbol("attributes"))
    else {
        return Err(bridge.error(
            &DEV_ERROR,
            "the definition of a type needs a :name and a hash of :attributes",
        ));
    };
    let name = bridge.name(&name)?;
    let class = Ruby::Class(bridge.new_type(name)?);
    let mut first_namevar = None;
    for (attribute, options) in attributes.iter() {
        let options = bridge.vm().to_hash(&options)?;
        let behaviour =
            options.get_symbol("behaviour").or(options.get_symbol("behavior")).unwrap_or_default();
        let behaviour = bridge.text(&behaviour)?;
        let is_property = !matches!(behaviour.as_str(), "namevar" | "parameter");
        let declared = bridge.add_attribute(
            Some(&class),
            Args::new(std::slice::from_ref(&attribute)),
            is_property,
        )?;
        if options.get_symbol("sensitive").is_some_and(|flag| flag.is_truthy()) {
            bridge.send(&declared, "sensitive", &[])?;
        }
        if behaviour == "namevar" {
            bridge.send(&declared, "isnamevar", &[])?;
            first_namevar.get_or_insert(attribute);
        }
    }
    let patterns = title_patterns(bridge, &definition, first_namevar)?;
    bridge.vm().set_instance_variable(&class, name!("title_patterns"), patterns)?;
    Ok(class)
}

/// The patterns in the form of `Puppet::Type.title_patterns`. Named groups give the attributes.
fn title_patterns(
    bridge: &mut Bridge<'_, '_>,
    definition: &Hash,
    first_namevar: Option<Ruby>,
) -> Raising {
    let mut vm = bridge.vm();
    let group = |name: Ruby| Ruby::from(vec![name]);
    let Some(Ruby::Array(entries)) = definition.get_symbol("title_patterns") else {
        let whole = util::delegate(&mut vm, "Regexp", "new", &["(?m)(.*)".into()])?;
        return Ok(first_namevar
            .map(|name| Ruby::pair(whole, vec![group(name)]))
            .into_iter()
            .collect());
    };
    let convert = |entry| {
        let pattern = vm.to_hash(&entry)?.get_symbol("pattern").unwrap_or_default();
        let pattern = util::delegate(&mut vm, "Regexp", "new", &[pattern])?;
        let names = vm.call(&pattern, "names", &[])?;
        Ok(Ruby::pair(pattern, vm.to_ary(&names)?.iter().map(group).collect::<Ruby>()))
    };
    entries.iter().map(convert).collect()
}
