//! Runs of the module in `demo`, whose examples say how each must end.

use std::fs;
use std::path::Path;

use bunraku_project::fleet::Workers;
use bunraku_project::{Project, ProjectOptions};
use bunraku_spec::{Format, Options, Report, Selection, Status, Suite};
use tempfile::TempDir;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

/// A copy of the module.
struct Demo(TempDir);

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.file_type().unwrap().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

impl Demo {
    fn new() -> Demo {
        let demo = Demo(tempfile::tempdir().unwrap());
        copy(Path::new(&format!("{TESTS}/demo")), Path::new(&demo.path("")));
        demo
    }

    fn path(&self, relative: &str) -> String {
        format!("{}/demo/{relative}", self.0.path().canonicalize().unwrap().display())
    }

    fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(Path::new(&self.path(relative)).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    fn open(&self, options: Options) -> Suite {
        let project = ProjectOptions { environment: Some(self.path("")), ..Default::default() };
        let options = Options { facterdb: Some(format!("{TESTS}/facterdb")), ..options };
        Suite::open(&Project::open(&project).unwrap(), options).unwrap()
    }

    fn run(&self, selection: &Selection) -> Report {
        self.open(Options::default()).run(selection, &Workers::default()).unwrap()
    }

    fn only(&self, path: &str) -> Selection {
        Selection { paths: vec![self.path(path)], ..Default::default() }
    }
}

fn ids(report: &Report) -> Vec<&str> {
    report.examples.iter().map(|example| example.id.rsplit('/').next().unwrap()).collect()
}

#[test]
fn each_example_ends_as_its_group_says() {
    let demo = Demo::new();
    let mut report = demo.run(&Selection::default());
    for example in &report.examples {
        let wanted = match &*example.groups[1] {
            "passes" => Status::Passed,
            "fails" => Status::Failed,
            "is pending" => Status::Pending,
            _ => Status::Unsupported,
        };
        assert_eq!(example.status, wanted, "{}: {}", example.id, example.message);
    }
    report.seconds = 0.0;
    insta::assert_snapshot!(
        report.render(Format::Documentation, false).replace(&demo.path(""), "")
    );
}

#[test]
fn examples_are_chosen_by_place_description_and_tag() {
    let demo = Demo::new();
    let chosen = |selection: Selection| ids(&demo.run(&selection)).join(" ");
    let file = "spec/type_aliases/port_spec.rb";
    assert_eq!(chosen(demo.only(&format!("{file}:7"))), "port_spec.rb[1:1:2]");
    assert_eq!(chosen(demo.only(&format!("{file}:4"))), "port_spec.rb[1:1:1] port_spec.rb[1:1:2]");
    assert_eq!(chosen(demo.only(&format!("{file}[1:2]"))), "port_spec.rb[1:2:1]");
    let descriptions = vec!["Port fails".into()];
    assert_eq!(chosen(Selection { descriptions, ..demo.only(file) }), "port_spec.rb[1:2:1]");
    let tags = vec!["speed:slow".into()];
    assert_eq!(chosen(Selection { tags, ..demo.only("spec/aliases") }), "rspec_spec.rb[1:1:15]");
    demo.write(".rspec", "\u{feff}--color\r\n--tag ~speed\r\n");
    assert!(!chosen(demo.only("spec/aliases")).contains("[1:1:15]"));
    let stopped = demo.run(&Selection { most_failures: Some(2), ..demo.only("spec/aliases") });
    assert_eq!(stopped.count(Status::Failed), 2);
}

#[test]
fn failures_are_remembered_until_they_pass() {
    let demo = Demo::new();
    let run = |only_failures| {
        let options = Options { history: Some(demo.path("history")), ..Options::default() };
        let selection = Selection { only_failures, ..demo.only("spec/type_aliases") };
        demo.open(options).run(&selection, &Workers::default()).unwrap()
    };
    assert_eq!(run(false).summary(), "3 examples, 1 failure");
    demo.write("types/port.pp", "type Demo::Port = Integer");
    assert_eq!(run(true).summary(), "1 example, 0 failures");
    assert!(run(true).examples.is_empty());
}

#[test]
fn a_watch_reruns_the_files_that_a_save_can_reach() {
    let demo = Demo::new();
    fs::remove_dir_all(demo.path("spec/classes")).unwrap();
    fs::remove_dir_all(demo.path("spec/aliases")).unwrap();
    let (mut suite, all) =
        (demo.open(Options { is_watched: true, ..Options::default() }), Selection::default());
    let mut rerun = |file: &str, text: &str| {
        demo.write(file, text);
        assert!(suite.has_changed(&all), "{file}");
        let report = suite.run(&all, &Workers::default()).unwrap();
        assert!(!suite.has_changed(&all), "{file}");
        let mut files: Vec<_> =
            ids(&report).iter().map(|id| id.split('_').next().unwrap()).collect();
        files.dedup();
        files.join(" ")
    };
    assert_eq!(rerun("README.md", ""), "site functions port");
    assert_eq!(rerun("types/port.pp", "type Demo::Port = Integer"), "port");
    assert_eq!(rerun("manifests/site.pp", "define demo::site {}"), "site");
    assert_eq!(rerun("functions/double.pp", "function demo::double($x) { $x }"), "functions");
    assert_eq!(rerun("spec/hosts/new_spec.rb", "describe('a') { it { 1 } }"), "new");
    assert_eq!(rerun("spec/spec_helper.rb", "require 'rspec-puppet'"), "site functions new port");
}

#[test]
fn what_specs_print_is_kept_once_and_in_order() {
    let demo = Demo::new();
    demo.write("spec/hosts/a_spec.rb", "puts 'loaded'\ndescribe('a') { it { warn 'é' } }");
    demo.write("spec/hosts/b_spec.rb", "describe('b') { it { p :b } }");
    assert_eq!(demo.run(&demo.only("spec/hosts")).output, "loaded\né\n:b\n");
}

#[test]
fn threads_change_no_outcome() {
    let demo = Demo::new();
    // Each file leaves its number behind, and must not find that of a later one.
    for (number, size) in [(1, 100), (2, 200), (3, 300)] {
        let text = format!(
            "describe('x') {{ seen = 0; {size}.times {{ |n| it {{
                expect((seen += 1) - 1).to eq(n)
                expect($last = [$last || 0, {number}].max).to eq({number}) }} }} }}"
        );
        demo.write(&format!("spec/hosts/{number}_spec.rb"), &text);
    }
    let workers = Workers { threads: 2, ..Workers::default() };
    let report = demo.open(Options::default()).run(&demo.only("spec/hosts"), &workers).unwrap();
    assert_eq!(
        (report.summary().as_str(), ids(&report)[100]),
        ("600 examples, 0 failures", "2_spec.rb[1:1]")
    );
}

#[test]
fn a_file_that_does_not_load_fails_the_run_and_the_rest_go_on() {
    let demo = Demo::new();
    demo.write("spec/hosts/a_spec.rb", "describe 'a' do");
    demo.write("spec/hosts/b_spec.rb", "require 'no/such'");
    demo.write("Gemfile", "gem 'some-gem'");
    demo.write("spec/hosts/c_spec.rb", "require 'some/gem'\ndescribe('<c>') { it('&') { 1 }\nit { expect { Some }.to raise_error } }");
    let mut report = demo.run(&demo.only("spec/hosts"));
    assert_eq!(
        report.summary(),
        "2 examples, 0 failures, 1 unsupported, 2 errors outside of examples"
    );
    report.seconds = 0.0;
    report.examples.iter_mut().for_each(|example| example.seconds = 0.0);
    let texts = [Format::Junit, Format::Json].map(|format| report.render(format, false));
    insta::assert_snapshot!(
        texts.concat().replace(&demo.path(""), "").replace(env!("CARGO_PKG_VERSION"), "VERSION")
    );
}

#[test]
fn coverage_below_what_the_suite_demands_fails_it() {
    let demo = Demo::new();
    let text = "require 'spec_helper'\nRSpec.configure { |c| c.after(:suite) { RSpec::Puppet::Coverage.report!(50) } }
        RSpec::Puppet::Coverage.add_filter_regex('file', /conf$/)
        describe('demo') { it { is_expected.to contain_package('demo') } }";
    demo.write("spec/classes/demo_spec.rb", text);
    let report = demo.run(&demo.only("spec/classes/demo_spec.rb"));
    assert!(report.count(Status::Passed) == 1 && !report.is_success());
    assert_eq!(
        Vec::from_iter(report.coverage.unwrap().untouched),
        ["File[/etc/demo]", "Service[demo]"]
    );
}

#[test]
fn a_linked_fixture_is_seen_only_if_it_is_a_module() {
    let demo = Demo::new();
    demo.write("../other/manifests/init.pp", "class other {}");
    demo.write("../private/key", "secret");
    fs::create_dir_all(demo.path("spec/fixtures/modules")).unwrap();
    for name in ["other", "private"] {
        let link = demo.path(&format!("spec/fixtures/modules/{name}"));
        std::os::unix::fs::symlink(demo.path(&format!("../{name}")), link).unwrap();
    }
    let text = "require 'spec_helper'\ndescribe('other') { it { is_expected.to compile }
        it { expect(File.exist?('spec/fixtures/modules/private/key')).to be(false) } }";
    demo.write("spec/classes/demo_spec.rb", text);
    assert_eq!(
        demo.run(&demo.only("spec/classes/demo_spec.rb")).summary(),
        "2 examples, 0 failures"
    );
}

#[test]
fn a_bundled_gem_loads_as_far_as_it_can() {
    let demo = Demo::new();
    demo.write("Gemfile.lock", "GEM\n  specs:\n    some_gem (1.0)\n    hard (1.0)\n");
    let gems = "vendor/bundle/ruby/3.2.0/gems";
    demo.write(&format!("{gems}/some_gem-1.0/lib/some_gem.rb"), "require 'two'\nSomeGem = Two");
    demo.write(&format!("{gems}/two-1.0/lib/two.rb"), "Two = 2");
    demo.write(&format!("{gems}/hard-1.0/lib/hard.rb"), "require 'hard.so'\nHard = 1");
    let text = "require 'some_gem'\nrequire 'hard'
        describe('a') { it { expect(Two).to eq(SomeGem) }\nit { Hard } }";
    demo.write("spec/hosts/a_spec.rb", text);
    assert_eq!(
        demo.run(&demo.only("spec/hosts")).summary(),
        "2 examples, 0 failures, 1 unsupported"
    );
}

#[test]
fn a_spec_can_stand_in_for_the_main_class_of_its_module() {
    let demo = Demo::new();
    demo.write("manifests/part.pp", "class demo::part { notify { $demo::word: } }");
    let text = "require 'spec_helper'\ndescribe('demo::part') {
        let(:pre_condition) { 'class demo { $word = hello } include demo' }
        it { is_expected.to contain_notify('hello') } }";
    demo.write("spec/classes/demo_spec.rb", text);
    assert_eq!(
        demo.run(&demo.only("spec/classes/demo_spec.rb")).summary(),
        "1 example, 0 failures"
    );
}
