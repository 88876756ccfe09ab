//! The gems that suites require, and the Ruby of ours that stands for each.

use bunraku_ruby::Vm;
use bunraku_ruby::native::Library;

use crate::Raising;

macro_rules! libraries {
    ($($name:ident: $($file:literal)+;)+) => {
        $(static $name: &[&Library] = &[$({
            static LIBRARY: Library = Library::new($file, &[include_str!(concat!("../../ruby/", $file, ".rb"))]);
            &LIBRARY
        }),+];)+
    };
}

libraries! {
    RSPEC: "core/configuration" "expectations/expect" "expectations/values" "expectations/blocks"
        "expectations/custom" "mocks/stubs" "mocks/syntax" "core/example" "core/group" "core/runtime"
        "core/runner" "puppet/process" "puppet/mocks";
    RSPEC_PUPPET: "puppet/catalog" "puppet/support" "puppet/functions" "puppet/setup";
    FACTS: "helpers/facts";
    FIXTURES: "helpers/fixtures";
    PUPPETLABS: "helpers/puppetlabs";
    VOXPUPULI: "helpers/voxpupuli";
    MOCHA: "mocks/mocha";
    ITS: "helpers/its";
    TOOLS: "helpers/tools";
}

/// Loads what stands for the library `name`, and tells whether that was the first time.
pub(crate) fn provide(vm: &mut Vm<'_>, name: &str) -> Raising<Option<bool>> {
    let parts: &[_] = match name.trim_end_matches(".rb") {
        "rspec" | "rspec/core" | "rspec/expectations" | "rspec/matchers" | "rspec/mocks" => {
            &[RSPEC]
        }
        name if name.split('/').next() == Some("rspec-puppet") => &[RSPEC_PUPPET],
        "rspec-puppet-facts" | "facterdb" => &[FACTS],
        "puppetlabs_spec_helper/module_spec_helper" => &[FIXTURES, PUPPETLABS],
        "puppetlabs_spec_helper/puppet_spec_helper"
        | "puppetlabs_spec_helper/puppetlabs_spec_helper"
        | "puppetlabs_spec_helper/puppetlabs_spec/files"
        | "puppetlabs_spec_helper/puppetlabs_spec/fixtures"
        | "puppetlabs_spec_helper/puppetlabs_spec/puppet_internals" => &[PUPPETLABS],
        "voxpupuli/test/spec_helper" => &[VOXPUPULI, FIXTURES],
        "voxpupuli/test/facts" => &[VOXPUPULI],
        "mocha" | "mocha/api" => &[MOCHA],
        "rspec/its" => &[ITS],
        "simplecov" | "simplecov-console" | "codecov" | "coveralls" | "webmock"
        | "webmock/rspec" => &[TOOLS],
        "pry" | "pry-byebug" | "bundler/setup" | "rspec/github" | "rspec_junit_formatter" => &[],
        _ => return Ok(None),
    };
    parts.iter().copied().flatten().try_fold(false, |_, library| library.load(vm)).map(Some)
}
