# `RSpec.configure`, and the filters by which it picks groups and examples.

module ::RSpec
  module Version
    STRING = '3.13.0'
  end

  module Support
    extend Partial

    module OS
      def self.windows? = false
      def self.windows_file_path? = false
    end
  end

  module Core
    Version = ::RSpec::Version

    # Conditions on metadata.
    module Filter
      # Turns `:slow, type: :class` into a hash.
      def self.from(arguments)
        hash = arguments.last.is_a?(Hash) ? arguments.pop.dup : {}
        hash[arguments.pop] = true while arguments.last.is_a?(Symbol)
        hash
      end

      def self.all?(filter, metadata) = filter.all? { |key, wanted| holds?(key, wanted, metadata) }
      def self.any?(filter, metadata) = filter.any? { |key, wanted| holds?(key, wanted, metadata) }

      def self.holds?(key, wanted, metadata)
        return false unless metadata.key?(key)

        value = metadata[key]
        case wanted
        when Proc then wanted.call(*[value, metadata].first(wanted.arity.negative? ? 1 : wanted.arity))
        when Hash then value.is_a?(Hash) && all?(wanted, value)
        when true then !!value
        else (value.is_a?(Array) ? value : [value]).any? { |item| wanted === item || wanted.to_s == item.to_s }
        end
      end
    end

    # Where hooks are declared: the configuration, and each group.
    module Hooks
      Hook = Struct.new(:block, :filter)
      SCOPES = { each: :example, example: :example, all: :context, context: :context, suite: :suite }.freeze

      def before(*arguments, &block) = add_hook(:before, :push, arguments, block)
      def prepend_before(*arguments, &block) = add_hook(:before, :unshift, arguments, block)
      def after(*arguments, &block) = add_hook(:after, :unshift, arguments, block)
      def append_after(*arguments, &block) = add_hook(:after, :push, arguments, block)
      def around(*arguments, &block) = add_hook(:around, :push, arguments, block)
      alias append_before before
      alias prepend_after after

      def hooks_at(position, scope) = @hooks&.dig(position, scope) || []

      private

      def add_hook(position, side, arguments, block)
        scope = SCOPES.key?(arguments.first) ? SCOPES[arguments.shift] : :example
        Core.hooks_added += 1
        (((@hooks ||= {})[position] ||= {})[scope] ||= []).send(side, Hook.new(block, Filter.from(arguments)))
      end
    end

    class << self
      # Tells a group when its list of hooks is out of date.
      attr_accessor :hooks_added
    end
    self.hooks_added = 0

    # Takes any call, and does nothing: for what only shapes RSpec's own output.
    class Ignored
      def method_missing(*) = self
      def respond_to_missing?(name, _) = !name.start_with?('to_')
      def message(text) = warn(text)
    end

    class Configuration
      include Hooks

      Mixin = Struct.new(:verb, :subject, :filter)
      Framework = Struct.new(:framework_name)

      # The command line decides on these, or they change no outcome.
      IGNORED = %i[
        add_formatter backtrace_exclusion_patterns backtrace_inclusion_patterns color color_enabled color_mode
        default_formatter deprecation_stream detail_color disable_monkey_patching! drb error_stream
        example_status_persistence_file_path exclude_pattern expose_dsl_globally fail_fast fail_if_no_examples
        filter_gems_from_backtrace formatter full_backtrace order output_stream pattern profile_examples
        raise_errors_for_deprecations! raise_on_warning seed silence_filter_announcements threadsafe tty
        treat_symbols_as_metadata_keys_with_true_values warnings
      ].freeze

      IGNORED.each do |name|
        define_method(name) { |*| name.end_with?('patterns') ? [] : nil }
        define_method("#{name}=") { |_| nil } unless name.end_with?('!')
      end

      attr_reader :inclusion_filter, :exclusion_filter, :mixins, :derivations
      attr_accessor :run_all_when_everything_filtered, :shared_context_metadata_behavior

      def initialize
        @inclusion_filter = {}
        @exclusion_filter = {}
        @mixins = []
        @derivations = []
      end

      def add_setting(name, options = {})
        variable = "@#{name}"
        instance_variable_set(variable, options[:default]) unless instance_variable_defined?(variable)
        singleton_class.attr_accessor(name)
        define_singleton_method("#{name}?") { !!send(name) }
      end

      def reporter = Ignored.new
      def files_to_run = Bunraku.files
      def mock_framework = Framework.new(@mock_framework || :rspec)
      def expect_with(*) = block_given? && yield(Ignored.new)

      def mock_with(framework)
        Native.unsupported("the mocks of #{framework}") unless %i[rspec mocha nothing].include?(framework)
        Bunraku.provide('mocha/api') if framework == :mocha
        @mock_framework = framework
        yield Mocks.configuration if block_given?
      end
      alias mock_framework= mock_with

      def filter_run_including(*arguments) = @inclusion_filter.merge!(Filter.from(arguments))
      def filter_run_excluding(*arguments) = @exclusion_filter.merge!(Filter.from(arguments))
      alias filter_run filter_run_including

      def filter_run_when_matching(*arguments)
        @run_all_when_everything_filtered = true
        filter_run_including(*arguments)
      end

      def define_derived_metadata(*arguments, &block) = @derivations << [Filter.from(arguments), block]

      %i[include extend prepend include_context].each do |verb|
        define_method(verb) do |subject, *arguments|
          @mixins << Mixin.new(verb, subject, Filter.from(arguments))
          ExampleGroup.descendants.each { |group| group.take_mixin(@mixins.last) }
        end
      end

      def alias_example_to(name, *arguments) = ExampleGroup.define_example_method(name, Filter.from(arguments))
      def alias_example_group_to(name, *arguments) = ExampleGroup.define_group_method(name, Filter.from(arguments))
      def alias_it_behaves_like_to(name, label = '') = ExampleGroup.define_nested_shared_method(name, label)
      alias alias_it_should_behave_like_to alias_it_behaves_like_to

      def respond_to_missing?(*) = false
      def method_missing(name, *) = Native.unsupported("the setting `#{name.to_s.chomp('=')}` of RSpec")
    end
  end

  class << self
    def configuration = @configuration ||= Core::Configuration.new
    def configure = block_given? && yield(configuration)
    def deprecate(*) = nil
    def const_missing(name) = Native.unsupported("the constant `RSpec::#{name}`")
    def world = Native.unsupported('`RSpec.world`')
    attr_accessor :current_example
  end
end
