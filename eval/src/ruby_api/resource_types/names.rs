//! The agent's classes, which type files inherit from or mix in.
//!
//! In a compile they are names only. `../agent` gives them their methods.

use bunraku_ruby::native::NativeClass;

use super::{LIST, PARAMETER, PROPERTY, PROVIDER};

/// Declares the classes and the modules, and lists them all.
macro_rules! names {
    (
        classes { $($class:ident = $class_name:literal < $parent:ident;)+ }
        modules { $($module:ident = $module_name:literal;)+ }
    ) => {
        $(static $class: NativeClass = NativeClass::class($class_name, &$parent);)+
        $(pub(in crate::ruby_api) static $module: NativeClass = NativeClass::module($module_name);)+
        pub(in crate::ruby_api) static CLASSES: &[&NativeClass] = &[$(&$class,)+ $(&$module,)+];
    };
}

names! {
    classes {
        FLAG = "Puppet::Parameter::Boolean" < PARAMETER;
        PATH = "Puppet::Parameter::Path" < PARAMETER;
        PACKAGE_OPTIONS = "Puppet::Parameter::PackageOptions" < PARAMETER;
        BOOLEAN = "Puppet::Property::Boolean" < PROPERTY;
        ENSURE = "Puppet::Property::Ensure" < PROPERTY;
        KEY_VALUE = "Puppet::Property::KeyValue" < PROPERTY;
        ORDERED_LIST = "Puppet::Property::OrderedList" < LIST;
        OWNER = "Puppet::Type::File::Owner" < PROPERTY;
        GROUP = "Puppet::Type::File::Group" < PROPERTY;
        MODE = "Puppet::Type::File::Mode" < PROPERTY;
        CONTENT = "Puppet::Type::File::Content" < PROPERTY;
        SOURCE = "Puppet::Type::File::ParameterSource" < PARAMETER;
        CHECKSUM = "Puppet::Type::File::ParameterChecksum" < PARAMETER;
        CONTEXT = "Puppet::SELFileContext" < PROPERTY;
        EXEC = "Puppet::Provider::Exec" < PROVIDER;
        NAME_SERVICE = "Puppet::Provider::NameService" < PROVIDER;
        PARSED_FILE = "Puppet::Provider::ParsedFile" < PROVIDER;
        PACKAGE = "Puppet::Provider::Package" < PROVIDER;
    }
    modules {
        BACKUPS = "Puppet::Util::Backups";
        COLORS = "Puppet::Util::Colors";
        DIFF = "Puppet::Util::Diff";
        DOCS = "Puppet::Util::Docs";
        FILE_PARSING = "Puppet::Util::FileParsing";
        POSIX = "Puppet::Util::POSIX";
        SELINUX = "Puppet::Util::SELinux";
        FILE_MODE = "Puppet::Util::SymbolicFileMode";
        WARNINGS = "Puppet::Util::Warnings";
    }
}
