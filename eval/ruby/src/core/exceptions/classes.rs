//! The tree of exception classes.

use crate::classes::OBJECT;
use crate::native::NativeClass;

macro_rules! exceptions {
    ($($class:ident = $name:literal < $superclass:ident $(with $methods:ident)? $(having $number:literal)?;)*) => {
        $(
            #[doc = concat!("`", $name, "`.")]
            pub static $class: NativeClass =
                NativeClass::class($name, &$superclass)$(.methods(&[&super::$methods]))?
                    $(.constants(&[($number, |_| Ok(super::system::number(&$class).into()))]))?;
        )*
        pub(in crate::core) static PLAIN: &[&NativeClass] = &[$(&$class),*];
    };
}

exceptions! {
    EXCEPTION = "Exception" < OBJECT with EXCEPTION_METHODS;
    SCRIPT_ERROR = "ScriptError" < EXCEPTION;
    LOAD_ERROR = "LoadError" < SCRIPT_ERROR with LOAD_ERROR_METHODS;
    NOT_IMPLEMENTED_ERROR = "NotImplementedError" < SCRIPT_ERROR;
    SYNTAX_ERROR = "SyntaxError" < SCRIPT_ERROR;
    NO_MEMORY_ERROR = "NoMemoryError" < EXCEPTION;
    SECURITY_ERROR = "SecurityError" < EXCEPTION;
    SIGNAL_EXCEPTION = "SignalException" < EXCEPTION;
    INTERRUPT = "Interrupt" < SIGNAL_EXCEPTION;
    SYSTEM_EXIT = "SystemExit" < EXCEPTION with SYSTEM_EXIT_METHODS;
    SYSTEM_STACK_ERROR = "SystemStackError" < EXCEPTION;
    STANDARD_ERROR = "StandardError" < EXCEPTION;
    ARGUMENT_ERROR = "ArgumentError" < STANDARD_ERROR;
    UNCAUGHT_THROW_ERROR = "UncaughtThrowError" < ARGUMENT_ERROR with UNCAUGHT_THROW_METHODS;
    ENCODING_ERROR = "EncodingError" < STANDARD_ERROR;
    FIBER_ERROR = "FiberError" < STANDARD_ERROR;
    IO_ERROR = "IOError" < STANDARD_ERROR;
    EOF_ERROR = "EOFError" < IO_ERROR;
    INDEX_ERROR = "IndexError" < STANDARD_ERROR;
    KEY_ERROR = "KeyError" < INDEX_ERROR with KEY_ERROR_METHODS;
    STOP_ITERATION = "StopIteration" < INDEX_ERROR with STOP_ITERATION_METHODS;
    LOCAL_JUMP_ERROR = "LocalJumpError" < STANDARD_ERROR;
    NAME_ERROR = "NameError" < STANDARD_ERROR with NAME_ERROR_METHODS;
    NO_METHOD_ERROR = "NoMethodError" < NAME_ERROR;
    NO_MATCHING_PATTERN_ERROR = "NoMatchingPatternError" < STANDARD_ERROR;
    NO_MATCHING_PATTERN_KEY_ERROR = "NoMatchingPatternKeyError" < NO_MATCHING_PATTERN_ERROR;
    RANGE_ERROR = "RangeError" < STANDARD_ERROR;
    FLOAT_DOMAIN_ERROR = "FloatDomainError" < RANGE_ERROR;
    REGEXP_ERROR = "RegexpError" < STANDARD_ERROR;
    RUNTIME_ERROR = "RuntimeError" < STANDARD_ERROR;
    FROZEN_ERROR = "FrozenError" < RUNTIME_ERROR with FROZEN_ERROR_METHODS;
    THREAD_ERROR = "ThreadError" < STANDARD_ERROR;
    TYPE_ERROR = "TypeError" < STANDARD_ERROR;
    ZERO_DIVISION_ERROR = "ZeroDivisionError" < STANDARD_ERROR;
    SYSTEM_CALL_ERROR = "SystemCallError" < STANDARD_ERROR with SYSTEM_CALL_ERROR_METHODS;
    ENOENT = "Errno::ENOENT" < SYSTEM_CALL_ERROR having "Errno";
    EACCES = "Errno::EACCES" < SYSTEM_CALL_ERROR having "Errno";
    EEXIST = "Errno::EEXIST" < SYSTEM_CALL_ERROR having "Errno";
    EINVAL = "Errno::EINVAL" < SYSTEM_CALL_ERROR having "Errno";
    EISDIR = "Errno::EISDIR" < SYSTEM_CALL_ERROR having "Errno";
    ENOTDIR = "Errno::ENOTDIR" < SYSTEM_CALL_ERROR having "Errno";
    EPERM = "Errno::EPERM" < SYSTEM_CALL_ERROR having "Errno";
    EPIPE = "Errno::EPIPE" < SYSTEM_CALL_ERROR having "Errno";
    EAGAIN = "Errno::EAGAIN" < SYSTEM_CALL_ERROR having "Errno";
    ELOOP = "Errno::ELOOP" < SYSTEM_CALL_ERROR having "Errno";
    ECONNREFUSED = "Errno::ECONNREFUSED" < SYSTEM_CALL_ERROR having "Errno";
    ECONNRESET = "Errno::ECONNRESET" < SYSTEM_CALL_ERROR having "Errno";
    EHOSTUNREACH = "Errno::EHOSTUNREACH" < SYSTEM_CALL_ERROR having "Errno";
    ENETUNREACH = "Errno::ENETUNREACH" < SYSTEM_CALL_ERROR having "Errno";
    ETIMEDOUT = "Errno::ETIMEDOUT" < SYSTEM_CALL_ERROR having "Errno";
    EDOM = "Errno::EDOM" < SYSTEM_CALL_ERROR having "Errno";
}
