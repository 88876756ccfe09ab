# puppetlabs_spec_helper's own helpers.

Bunraku.provide('mocha/api') unless ::RSpec.configuration.instance_variable_get(:@mock_framework)

module ::PuppetlabsSpec
  FIXTURE_DIR = 'spec/fixtures'

  module PuppetInternals
    extend Partial
  end

  module Files
    def make_absolute(path) = File.expand_path(path)
    def tmpfilename(name) = Dir.unused_name(name, nil)
    def tmpdir(name) = Dir.mktmpdir(name)
    def self.cleanup = nil
  end

  module Fixtures
    def fixtures(*parts) = File.join(FIXTURE_DIR, *parts)
    def my_fixture_dir = fixtures(caller(0).join("\n")[%r{.*/spec/(.*)_spec\.rb:}, 1])
    def my_fixture_read(name) = File.read(my_fixture(name))

    def my_fixture(name)
      File.join(my_fixture_dir, name).tap { |file| raise "the fixture '#{file}' cannot be read" unless File.readable?(file) }
    end

    def my_fixtures(pattern = '*', flags = 0, &block)
      files = Dir.glob(File.join(my_fixture_dir, pattern), flags)
      raise "no fixture in #{my_fixture_dir} matches '#{pattern}'" if files.empty?

      block ? files.each(&block) : files
    end
  end

  # Each example has one as `@logs`, but a compile's messages do not reach it.
  class Log
    include Partial

    def clear = self
  end
  ::RSpec.configuration.prepend_before { @logs = Log.new }

  ::RSpec::Core::ExampleGroup.extend(Files, Fixtures).include(Fixtures)
  ::RSpec::Matchers.define(:have_matching_element) { |pattern| match { |items| items.any? { |item| item =~ pattern } } }
end
