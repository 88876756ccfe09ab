//! What tells one class from another.

use std::fmt;

use elsa::sync::LockFreeFrozenVec;

use crate::native::NativeClass;

/// A class or module. It is the same in every heap if it is native.
// From the lowest bit: its number, whether it is native, and how often `singleton_class` was asked.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class(u64);

const NATIVE: u64 = 1 << 32;
const META: u64 = 1 << 33;

/// The native classes by their numbers, which they get on first use.
static NATIVES: LockFreeFrozenVec<&'static NativeClass> = LockFreeFrozenVec::new();

impl From<&'static NativeClass> for Class {
    #[inline]
    fn from(native: &'static NativeClass) -> Class {
        Class(NATIVE | u64::from(*native.number.get_or_init(|| NATIVES.push(native) as u32)))
    }
}

impl Class {
    /// The class with this number among those that the code of a heap has made.
    pub(super) fn defined(number: usize) -> Class {
        Class(u64::from(number as u32))
    }

    /// Whether this is exactly the class `native`.
    #[inline]
    pub fn is(self, native: &'static NativeClass) -> bool {
        self == native.into()
    }

    pub(crate) fn is_native(self) -> bool {
        (NATIVE..META).contains(&self.0)
    }

    /// The declaration, if this is a native class.
    pub(crate) fn native(self) -> Option<&'static NativeClass> {
        if self.is_native() { NATIVES.get(self.0 as u32 as usize) } else { None }
    }

    /// The singleton class of this class.
    #[inline]
    pub(crate) fn metaclass(self) -> Class {
        Class(self.0 + META)
    }

    /// The class that this is the singleton class of.
    pub(crate) fn attached_class(self) -> Option<Class> {
        self.0.checked_sub(META).map(Class)
    }
}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.native(), self.attached_class()) {
            (Some(native), _) => f.write_str(native.name),
            (None, Some(attached)) => write!(f, "#<Class:{attached:?}>"),
            (None, None) => write!(f, "#<Class:0x{:016x}>", self.0 * 40),
        }
    }
}
