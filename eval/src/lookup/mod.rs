//! Hiera, as a compile uses it.

use std::marker::PhantomData;

use bunraku_functions::{Flow, HieraCall};
use bunraku_model::{Name, Place, Value, bail};

use crate::Options;
use crate::compiler::Compiler;

/// What all compiles of an environment share.
pub(crate) struct Shared;

impl Shared {
    pub(crate) fn new(_options: &Options, _environment: Name) -> Shared {
        Shared
    }
}

/// What belongs to one compile.
#[derive(Default)]
pub(crate) struct Session<'e>(PhantomData<&'e ()>);

impl<'e> Compiler<'e> {
    /// The value that Hiera has for a class parameter. The current scope is that of the class.
    pub(crate) fn class_parameter(&mut self, _key: Name) -> Flow<Option<Value>> {
        Ok(None)
    }

    /// Where the value of `key` stands in the data.
    pub(crate) fn data_place(&mut self, _key: Name) -> Option<Place> {
        None
    }

    /// Runs one of Hiera's functions.
    pub(crate) fn call_hiera(&mut self, _call: HieraCall<'_>) -> Flow {
        bail!("unsupported", "Hiera is not available")
    }

    /// The texts that this compile has decrypted.
    pub(crate) fn decrypted_texts(&mut self) -> Vec<String> {
        Vec::new()
    }
}
