//! The tree of exception classes.

use crate::classes::OBJECT;
use crate::native::NativeClass;

macro_rules! exceptions {
    ($($class:ident = $name:literal < $superclass:ident;)*) => {
        $(
            #[doc = concat!("`", $name, "`.")]
            pub static $class: NativeClass = NativeClass::class($name, &$superclass);
        )*
        pub(super) static PLAIN: &[&NativeClass] = &[$(&$class),*];
    };
}

exceptions! {
    EXCEPTION = "Exception" < OBJECT;
    SCRIPT_ERROR = "ScriptError" < EXCEPTION;
    LOAD_ERROR = "LoadError" < SCRIPT_ERROR;
    NOT_IMPLEMENTED_ERROR = "NotImplementedError" < SCRIPT_ERROR;
    SYNTAX_ERROR = "SyntaxError" < SCRIPT_ERROR;
    NO_MEMORY_ERROR = "NoMemoryError" < EXCEPTION;
    SECURITY_ERROR = "SecurityError" < EXCEPTION;
    SIGNAL_EXCEPTION = "SignalException" < EXCEPTION;
    INTERRUPT = "Interrupt" < SIGNAL_EXCEPTION;
    SYSTEM_EXIT = "SystemExit" < EXCEPTION;
    SYSTEM_STACK_ERROR = "SystemStackError" < EXCEPTION;
    STANDARD_ERROR = "StandardError" < EXCEPTION;
    ARGUMENT_ERROR = "ArgumentError" < STANDARD_ERROR;
    UNCAUGHT_THROW_ERROR = "UncaughtThrowError" < ARGUMENT_ERROR;
    ENCODING_ERROR = "EncodingError" < STANDARD_ERROR;
    FIBER_ERROR = "FiberError" < STANDARD_ERROR;
    IO_ERROR = "IOError" < STANDARD_ERROR;
    EOF_ERROR = "EOFError" < IO_ERROR;
    INDEX_ERROR = "IndexError" < STANDARD_ERROR;
    KEY_ERROR = "KeyError" < INDEX_ERROR;
    STOP_ITERATION = "StopIteration" < INDEX_ERROR;
    LOCAL_JUMP_ERROR = "LocalJumpError" < STANDARD_ERROR;
    NAME_ERROR = "NameError" < STANDARD_ERROR;
    NO_METHOD_ERROR = "NoMethodError" < NAME_ERROR;
    NO_MATCHING_PATTERN_ERROR = "NoMatchingPatternError" < STANDARD_ERROR;
    NO_MATCHING_PATTERN_KEY_ERROR = "NoMatchingPatternKeyError" < NO_MATCHING_PATTERN_ERROR;
    RANGE_ERROR = "RangeError" < STANDARD_ERROR;
    FLOAT_DOMAIN_ERROR = "FloatDomainError" < RANGE_ERROR;
    REGEXP_ERROR = "RegexpError" < STANDARD_ERROR;
    RUNTIME_ERROR = "RuntimeError" < STANDARD_ERROR;
    FROZEN_ERROR = "FrozenError" < RUNTIME_ERROR;
    THREAD_ERROR = "ThreadError" < STANDARD_ERROR;
    TYPE_ERROR = "TypeError" < STANDARD_ERROR;
    ZERO_DIVISION_ERROR = "ZeroDivisionError" < STANDARD_ERROR;
    SYSTEM_CALL_ERROR = "SystemCallError" < STANDARD_ERROR;
    ENOENT = "Errno::ENOENT" < SYSTEM_CALL_ERROR;
    EACCES = "Errno::EACCES" < SYSTEM_CALL_ERROR;
    EEXIST = "Errno::EEXIST" < SYSTEM_CALL_ERROR;
    EINVAL = "Errno::EINVAL" < SYSTEM_CALL_ERROR;
    EISDIR = "Errno::EISDIR" < SYSTEM_CALL_ERROR;
    ENOTDIR = "Errno::ENOTDIR" < SYSTEM_CALL_ERROR;
    EDOM = "Errno::EDOM" < SYSTEM_CALL_ERROR;
}
