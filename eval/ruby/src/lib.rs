//! An embeddable evaluator for Ruby and ERB, which follows either [`Version`] 3.1 or 4.0.
//!
//! - A [`Program`] is a Ruby file or ERB template, parsed and lowered once for all threads.
//! - A [`Heap`] holds all that running code changes: constants, globals, classes and patches to
//!   the core classes. It is cheap to make, and dropping it frees everything, cycles included.
//! - A [`Vm`] is a heap joined with an [`Embedder`] for the length of one entry into Ruby. The
//!   embedder is the only way to the outside, and may enter Ruby again while Ruby is calling it.
//! - Classes written in Rust are static tables. [`native`] shows how to declare one.
//!
//! What real Ruby has and this evaluator lacks ends in [`Unwind::Unsupported`], which no `rescue`
//! catches.
//!
//! ```
//! use bunraku_ruby::{Heap, Isolated, Program};
//!
//! let source = b"<% %w[a b].each do |x| -%>\n<%= x %>;<% end %>";
//! let template = Program::erb("motd.erb", source, "-").unwrap();
//! let (heap, mut outside) = (Heap::new(), Isolated);
//! let mut vm = heap.vm(&mut outside);
//! let text = vm.run(&template).and_then(|text| vm.to_text(&text)).unwrap();
//! assert_eq!(text, "a;b;");
//! ```

pub mod native;

mod core;
mod embedder;
mod erb;
mod error;
mod heap;
mod interpreter;
mod library;
mod lower;
mod program;
mod serialization;
mod stdlib;
mod value;
mod version;
mod vm;

pub use crate::core::classes;
pub use embedder::{
    Account, Caller, CommandOutput, Embedder, FileKind, Isolated, Required, Response, Stream,
};
pub use error::{Error, Location, Result, Unwind};
pub use heap::{Class, Heap, Marks, Override, Visit};
pub use lower::with_parser_stack;
pub use program::{Program, SyntaxError};
pub use value::{Array, Encoding, Float, Hash, Object, Proc, Range, Str, Symbol, Value};
pub use version::Version;
pub use vm::{Args, Vm, limits};

/// What a file of native methods needs.
pub mod prelude {
    pub use bunraku_primitives::{Name, name};

    pub use crate::classes::*;
    pub use crate::native::{Methods, NativeClass};
    pub(crate) use crate::version::Change;
    pub use crate::{
        Args, Array, Class, Encoding, Error, Hash, Proc, Range, Result, Str, Symbol, Value, Vm,
        methods,
    };
}
